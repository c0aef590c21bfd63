/* roster.h: each app's executors, whether they registered, linked, were listed or discovered.
 * This is the part that any thread may call; roster_loop.h has the rest. */
#pragma once
#include "model/app/app.h"
#include "model/executor/executor.h"
#include "store/store.h"

typedef struct Roster Roster;

typedef struct {
    Executor *executor;
    int64_t seen_ms;  /* Its last heartbeat or answer; 0 if there has been none. */
    bool unreachable; /* This node's last call to it failed, or it has stopped polling. */
} RosterEntry;

/* Of RosterEntry, by app and name; app_id 0 for all. The caller owns it. */
GArray *roster_list(Roster *roster, int32_t app_id);

/* Why the app's discovered list is stale, or NULL. The caller owns it. */
char *roster_staleness(Roster *roster, int32_t app_id);

/* The rest block on the store, so the loop's thread must not call them. */

/* Marks or unmarks the executors of that name, also across restarts. When it returns, every node
 * that can reach the store has had time to act on it. */
bool roster_drain(Roster *roster, Store *store, int32_t app_id, const char *name, bool drained,
                  GError **error);

/* Stores the heartbeats that this node heard, and takes in those that others heard. One thread at a
 * time. */
bool roster_share(Roster *roster, Store *store, GError **error);
