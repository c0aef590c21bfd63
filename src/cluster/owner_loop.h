/* owner_loop.h: the owner's life, and how events reach it. For the loop's thread. */
#pragma once
#include "cluster/owner.h"
#include "dispatch/dispatcher.h"
#include "metrics/metrics.h"

/* The struct is copied. All that it points to must outlast the owner. */
typedef struct {
    Loop *loop;
    StorePool *stores;
    Clock *clock;
    Roster *roster;
    Metrics *metrics;
    const Guard *guard;
    const char *ca_file, *shared_token; /* Either may be NULL. */
    const char *id, *name;
    int64_t lease_ms;

    void (*defined)(void *data, const Definitions *definitions); /* Apps may have changed. */
    void (*chores)(void *data, bool ours); /* One node of a cluster does its background work. */
    void *data;
} OwnerHost;

/* Sets the clock and reads the apps, which blocks. */
Owner *owner_new(const OwnerHost *host, GError **error);
void owner_start(Owner *owner, const char *url); /* Joins the cluster. Borrows the URL. */

/* Hands every partition over, and then calls `stopped`, once. It goes on passing results to the
 * other nodes; call it again to wait until those are stored too. If the store is away, it gives up
 * after a while. */
void owner_stop(Owner *owner, LoopFunc stopped, void *data);

/* Ends its threads, and answers all that wait for it. Nothing but owner_free may follow, and that
 * only after the loop has turned again, since calls to the owner may still be posted. */
void owner_close(Owner *owner);
void owner_free(Owner *owner);

/* For an answer to an effect. The engine asks again if it goes astray. */
void owner_tell(Owner *owner, const Event *event);

/* For results. They are held until they are stored, here or in the mailbox of their owner, and then
 * `done` is called. With too many held, or at the end, it is called with false, maybe from in here.
 */
typedef void (*Stored)(bool stored, void *data);
void owner_report(Owner *owner, const Event *results, size_t count, Stored done, void *data);

/* Takes over a linked executor's poll, and answers it with what any node has for it. */
void owner_park(Owner *owner, const App *app, const char *incarnation, HttpExchange *exchange,
                int64_t wait_ms);

/* Whether the other nodes have long heard nothing of the executors that call this one. */
bool owner_is_cut_off(const Owner *owner);

NodeGauges owner_gauges(Owner *owner);
