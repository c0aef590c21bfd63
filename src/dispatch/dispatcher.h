/* dispatcher.h: performs the engine's effects on executors, each by the way that suits it.
 * For the loop's thread. */
#pragma once
#include "dispatch/link/links.h"
#include "net/client/guard.h"

typedef struct Dispatcher Dispatcher;

/* All that this points to must outlast the dispatcher. */
typedef struct {
    Loop *loop;
    const Clock *clock;
    StorePool *stores;
    Roster *roster;
    const Guard *guard;
    const char *ca_file, *shared_token; /* Either may be NULL. */
} DispatcherHost;

Dispatcher *dispatcher_new(const DispatcherHost *host, const Sink *sink);
void dispatcher_free(Dispatcher *dispatcher);

void dispatcher_perform(Dispatcher *dispatcher, Effect *effect); /* It may empty the effect. */

Links *dispatcher_links(Dispatcher *dispatcher);

/* What a hand-over waits for: starts that a stock executor has not answered, or that have not left
 * for a linked one; and the calls of `http` jobs. */
PartitionSet dispatcher_starting(const Dispatcher *dispatcher);
PartitionSet dispatcher_calling(const Dispatcher *dispatcher);

unsigned dispatcher_call_count(const Dispatcher *dispatcher);
