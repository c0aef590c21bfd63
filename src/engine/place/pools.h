/* pools.h: which executors can run a job. Jobs with the same answer share a pool, so an executor
 * that has room again finds the runs that can use it by looking at the heads of a few lines. */
#pragma once
#include "engine/state/state.h"

/* Whether the executor is listed and fit for the job, with or without room. */
bool pools_can_run(const LiveExecutor *executor, const Job *job);

/* The app owns these, until its executors change. */
Pool *pools_for_job(LiveJob *job);
Pool *pools_for_run(const LiveRun *run); /* Narrowed to its executor, or for its outputs. */
Pool *pools_of_one(LiveExecutor *executor, const Job *job);

/* Whether the job's pool lacks an executor only because that is quiet. It will soon be back or
 * gone, and until then the pool is no ground for moving a shard that runs. */
bool pools_await_quiet(LiveJob *job);

/* REASON_NO_EXECUTOR, REASON_UNREACHABLE or, if any of the pool's executors answers, REASON_NONE.
 */
Reason pools_shortage(const Pool *pool);

/* Why the run's pool is empty, in words. The caller owns it. */
char *pools_explain(const LiveRun *run);

/* For a change of the app's executors. The runs that waited in its pools are placed again. */
void pools_drop(Engine *engine, LiveApp *app);
void pools_set_refuses_scripts(Engine *engine, LiveExecutor *executor, bool refuses);

/* Has shards_review_step look at the app, whose shards may now be dealt differently. */
void pools_ask_for_reshard(Engine *engine, LiveApp *app);
