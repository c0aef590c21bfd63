/* shards.h: which executor gets each shard, and when running shards should be dealt anew. */
#pragma once
#include "engine/state/state.h"

/* The LiveExecutor of each shard of the run's firing, by the job's strategy. The caller owns the
 * array. `candidates` gets sorted. */
GPtrArray *shards_deal(Engine *engine, const LiveRun *first, const Pool *pool,
                       GPtrArray *candidates, GError **error);

/* Another executor for a shard whose own is gone or unreachable. */
LiveExecutor *shards_rehome(Engine *engine, LiveRun *run, const GPtrArray *candidates);

/* The names in the app's `expect_executors` that are not listed. The caller owns only the array. */
GPtrArray *shards_absent_executors(const LiveApp *app);

/* Takes one app of the engine's `resharding`, and tells its linked executors of the shards that the
 * next firing would deal differently. False if there was none. */
bool shards_review_step(Engine *engine);
