/* routes.h: how a run's executor is picked: the job's `route`. CONTRIBUTING.md says how to add
 * one. How shards are spread is in strategies.h. */
#pragma once
#include "belfry_plugin.h"
#include "engine/state/state.h"

typedef struct {
    const char *name;
    /* Picks from candidates (LiveExecutor), of which there is at least one. NULL for a route that
     * takes the first executor whose answer to `probe` is a success. */
    LiveExecutor *(*pick)(Engine *engine, LiveJob *job, const GPtrArray *candidates);
    EffectKind probe;
    bool is_flexible; /* It is shown only executors with room. Other routes wait for room. */
} Route;

extern const Route routes[]; /* Ends with a NULL name. */

void routes_add(const BelfryRoute *route); /* A plugin's. Call before any thread starts. */
GStrv routes_names(void);                  /* The built-in ones first. The caller owns the list. */

/* NULL unless the route is built in. A NULL name gives the default. */
const Route *routes_find(const char *name);
bool routes_is_broadcast(const Job *job);

LiveExecutor *routes_pick_with_plugin(const LiveRun *run, const GPtrArray *candidates,
                                      GError **error);

/* What a plugin is shown. The caller frees `executors`, with g_free. */
BelfryPlacement routes_describe(const LiveRun *run, const GPtrArray *candidates);

/* XXL-JOB's hash: the first four bytes of the MD5, little-endian. */
uint32_t routes_hash(const char *text);
