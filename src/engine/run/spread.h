/* spread.h: gives a firing a run for each shard, or for each executor of a broadcast. Until then it
 * has one pending run, which becomes the first of them. Each run is left to be placed, or ended. */
#pragma once
#include "engine/state/state.h"

/* `candidates` (LiveExecutor) gets sorted. */
void spread_shards(Engine *engine, LiveRun *first, const Pool *pool, GPtrArray *candidates);

/* For an `http` job with a full URL, whose shards have no executor. */
void spread_calls(Engine *engine, LiveRun *first);

/* False if there is nobody to broadcast to. */
bool spread_broadcast(Engine *engine, LiveRun *first, const Pool *pool);
