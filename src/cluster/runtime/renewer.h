/* renewer.h: the thread that performs the rounds of this node's lease (core/node_lease.h). It has a
 * connection of its own, so no commit, however slow, holds it up. */
#pragma once
#include "cluster/core/node_lease.h"
#include "net/clock.h"
#include "net/loop.h"
#include "roster/roster.h"

typedef struct Renewer Renewer;

/* The struct is copied. All that it points to must outlast the renewer. */
typedef struct {
    Loop *loop;
    StorePool *stores;
    const Clock *clock;
    Roster *roster;
    const char *id, *name, *url;
    int64_t lease_ms;
    void (*report)(void *data, LeaseReport *report); /* On the loop. It may take the contents. */
    void *data;
} RenewerHost;

Renewer *renewer_start(const RenewerHost *host);
void renewer_hurry(Renewer *renewer);         /* Brings the next round forward. */
void renewer_mark_stopping(Renewer *renewer); /* From now on, plans give this node nothing. */
void renewer_stop(Renewer *renewer); /* Removes the node's record. Reports may still be posted. */
