/* pools.h: which executors can run a job. Jobs with the same answer share a pool, so an executor
 * that has room again finds the runs that can use it by looking at the heads of a few lines. */
#pragma once
#include "engine/live.h"

/* Leaves out whether it has room. */
bool pools_can_run(const LiveExecutor *executor, const Job *job);

/* The app owns these, until its executors change. */
Pool *pools_for_job(LiveJob *job);
Pool *pools_for_run(const LiveRun *run); /* Narrowed, if the run names its executor. */
Pool *pools_of_one(LiveExecutor *executor, const Job *job);

/* REASON_NO_EXECUTOR, REASON_UNREACHABLE or, if any of its executors answers, REASON_NONE. */
Reason pools_want(const Pool *pool);

/* Why the run's pool is empty, in words. The caller owns it. */
char *pools_explain(const LiveRun *run);

/* For a change of the app's executors. The runs that waited are placed anew. */
void pools_drop(Engine *engine, LiveApp *app);
void pools_new_for_caller(LiveExecutor *caller); /* Adds it to its `pools`. The caller owns it. */
void pools_free_one(void *pool);

bool pools_wait_for(const LiveExecutor *executor);

/* Whether the run could be sent now, and would not take room that is kept for a larger one. */
bool pools_admit(const Engine *engine, const LiveExecutor *executor, const LiveRun *run,
                 int64_t cpu_millis, int64_t memory_bytes);

/* The oldest waiting run for which the executor has room, or NULL. */
LiveRun *pools_next_for(const Engine *engine, const LiveExecutor *executor);
