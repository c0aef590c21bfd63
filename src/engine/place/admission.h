/* admission.h: whether an executor has room for a run now, and which run gets room that frees up.
 */
#pragma once
#include "engine/state/state.h"

/* Whether the run could be sent now, and would not take room that is kept for a larger one. */
bool admission_allows(const Engine *engine, const LiveExecutor *executor, const LiveRun *run,
                      int64_t cpu_millis, int64_t memory_bytes);

typedef enum {
    NEED_REACHABLE,
    NEED_ROOM,
    NEED_ROOM_AND_SLOTS,
} Need;

/* The pool's executors that meet the need. The engine owns the array, and the next call reuses it.
 */
GPtrArray *admission_candidates(Engine *engine, const LiveRun *run, const Pool *pool, Need need);

/* The executor may have room again, so the runs that wait for it are to be looked at. */
void admission_mark_freed(Engine *engine, LiveExecutor *executor);

/* The oldest waiting run for which the executor has room, or NULL. */
LiveRun *admission_next_for(const Engine *engine, const LiveExecutor *executor);
