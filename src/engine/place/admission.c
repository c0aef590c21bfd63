#include "engine/place/admission.h"

#include "engine/place/executors.h"
#include "engine/place/slots.h"
#include "engine/place/windows.h"

static bool is_awaited(const LiveExecutor *executor) {
    for (guint i = 0; i < executor->pools->len; i++)
        if (((const Pool *)executor->pools->pdata[i])->line.head)
            return true;
    return false;
}

void admission_mark_freed(Engine *engine, LiveExecutor *executor) {
    if (executor->freed || executor->presence != EXECUTOR_LISTED || !is_awaited(executor))
        return;
    executor->freed = true;
    g_queue_push_tail(&engine->freed, executor);
}

static bool has_room(const Engine *engine, const LiveExecutor *executor, bool for_call,
                     int64_t cpu_millis, int64_t memory_bytes) {
    if (span_is_set(&executor->rest) || !windows_have_room(engine, executor, for_call))
        return false;
    if (!is_linked(executor))
        return true;
    const Executor *stated = executor->executor;
    return (!stated->capacity || executor->running < stated->capacity) &&
           (!cpu_millis || executor->cpu_millis + cpu_millis <= stated->cpu_millis) &&
           (!memory_bytes || executor->memory_bytes + memory_bytes <= stated->memory_bytes);
}

/* Just one of a pool's executors keeps room, so that the rest go on working. */
static bool keeps_room(const Pool *pool, const LiveExecutor *executor) {
    for (guint i = 0; i < pool->executors->len; i++)
        if (executors_is_reachable(pool->executors->pdata[i]))
            return pool->executors->pdata[i] == executor;
    return false;
}

static bool fits_beside(const LiveExecutor *executor, const Pool *pool, int64_t cpu_millis,
                        int64_t memory_bytes) {
    return cpu_millis + pool->cpu_millis <= executor->executor->cpu_millis &&
           memory_bytes + pool->memory_bytes <= executor->executor->memory_bytes;
}

/* Whether all that is in the way of a waiting run is runs that overtook it. Until then, keeping
 * room would not bring its start nearer, and would delay others for as long as it waits. */
static bool is_crowded_out(const LiveExecutor *executor, const Pool *pool, const LiveRun *waiting) {
    if (fits_beside(executor, pool, executor->cpu_millis, executor->memory_bytes))
        return false;
    int64_t cpu_millis = 0, memory_bytes = 0;
    int32_t unseen = executor->running;
    for (const GList *link = executor->runs.head; link && unseen > 0; link = link->next) {
        const LiveRun *run = link->data;
        unseen -= run->occupies;
        if (run->occupies && run->run.id < waiting->run.id) {
            cpu_millis += run->cpu_millis;
            memory_bytes += run->memory_bytes;
        }
    }
    return fits_beside(executor, pool, cpu_millis, memory_bytes);
}

bool admission_allows(const Engine *engine, const LiveExecutor *executor, const LiveRun *run,
                      int64_t cpu_millis, int64_t memory_bytes) {
    if (!has_room(engine, executor, run->is_call, cpu_millis, memory_bytes))
        return false;
    for (guint i = 0; (cpu_millis || memory_bytes) && i < executor->pools->len; i++) {
        const Pool *pool = executor->pools->pdata[i];
        const LiveRun *waiting = pool->line.head ? pool->line.head->data : NULL;
        bool competes = (cpu_millis && pool->cpu_millis) || (memory_bytes && pool->memory_bytes);
        if (competes && waiting && waiting->run.id < run->run.id && keeps_room(pool, executor) &&
            is_crowded_out(executor, pool, waiting))
            return false;
    }
    return true;
}

LiveRun *admission_next_for(const Engine *engine, const LiveExecutor *executor) {
    LiveRun *oldest = NULL;
    for (guint i = 0; i < executor->pools->len; i++) {
        const Pool *pool = executor->pools->pdata[i];
        LiveRun *run = pool->line.head ? pool->line.head->data : NULL;
        if (run && (!oldest || run->run.id < oldest->run.id) &&
            admission_allows(engine, executor, run, pool->cpu_millis, pool->memory_bytes))
            oldest = run;
    }
    return oldest;
}

GPtrArray *admission_candidates(Engine *engine, const LiveRun *run, const Pool *pool, Need need) {
    GPtrArray *candidates = engine->candidates;
    g_ptr_array_set_size(candidates, 0);
    for (guint i = 0; i < pool->executors->len; i++) {
        LiveExecutor *executor = pool->executors->pdata[i];
        bool suits =
            need == NEED_REACHABLE
                ? executors_is_reachable(executor)
                : admission_allows(engine, executor, run, pool->cpu_millis, pool->memory_bytes);
        if (suits && (need != NEED_ROOM_AND_SLOTS || slots_are_free(engine, run, executor)))
            g_ptr_array_add(candidates, executor);
    }
    return candidates;
}
