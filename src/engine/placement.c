#include "engine/placement.h"

#include "engine/detail.h"
#include "engine/executors.h"
#include "engine/output.h"
#include "engine/plugins.h"
#include "engine/pools.h"
#include "engine/routes.h"
#include "engine/running.h"
#include "engine/runs.h"
#include "engine/shards.h"
#include "engine/slots.h"
#include "engine/starvation.h"
#include "model/job/http_origin.h"

static void wait_in(Engine *engine, LiveRun *run, Pool *pool) {
    runs_set_phase(run, PHASE_POOLED);
    runs_join_line(run, &pool->line);
    starvation_watch(engine, run, pool);
}

typedef enum {
    NEED_REACHABLE,
    NEED_ROOM,
    NEED_ROOM_AND_SLOTS,
} Need;

/* In the engine's scratch space. */
static GPtrArray *candidates_for(Engine *engine, const LiveRun *run, const Pool *pool, Need need) {
    GPtrArray *candidates = engine->candidates;
    g_ptr_array_set_size(candidates, 0);
    for (guint i = 0; i < pool->executors->len; i++) {
        LiveExecutor *executor = pool->executors->pdata[i];
        bool suits = need == NEED_REACHABLE
                         ? executors_is_reachable(executor)
                         : pools_admit(engine, executor, run, pool->cpu_millis, pool->memory_bytes);
        if (suits && (need != NEED_ROOM_AND_SLOTS || slots_are_free(engine, run, executor)))
            g_ptr_array_add(candidates, executor);
    }
    return candidates;
}

static bool has_run_on(const LiveJob *job, const LiveExecutor *executor) {
    for (const GList *link = job->active.head; link; link = link->next)
        for (const LiveRun *run = ((const Firing *)link->data)->first; run; run = run->next)
            if (run->executor == executor && run->phase != PHASE_IDLE && run->phase != PHASE_ASKING)
                return true;
    return false;
}

static void wait_and_ask_again(Engine *engine, LiveRun *run) {
    runs_delay(engine, run, LOOK_AGAIN_MS);
    runs_wait_for(engine, run, WAIT_EXECUTOR);
}

/* Goes down the pool from where it left off. Only a stock executor has to be asked. */
static LiveExecutor *ask_in_turn(Engine *engine, LiveRun *run, Pool *pool, EffectKind probe) {
    while (run->asked < pool->executors->len) {
        LiveExecutor *executor = pool->executors->pdata[run->asked++];
        if (!executors_is_reachable(executor))
            continue;
        if (probe == EFFECT_IDLE_BEAT && has_run_on(run->firing->job, executor)) {
            run->found_busy = true;
            continue;
        }
        if (is_linked(executor) || run->is_call)
            return executor;
        executors_bind(executor, run);
        runs_set_phase(run, PHASE_ASKING);
        run->probe = ++engine->serial;
        output_effect(engine, probe, run, run->probe);
        running_act_in(engine, run, ANSWER_WITHIN_MS);
        return NULL;
    }
    run->asked = 0;
    if (run->found_busy)
        runs_end(engine, run, RUN_FAILED, REASON_BUSY, "every executor is busy with this job");
    else if (!starvation_ends(engine, run, pool))
        wait_and_ask_again(engine, run);
    return NULL;
}

void placement_answered(Engine *engine, LiveRun *run, EventKind answer) {
    run->found_busy |= answer == EVENT_BUSY;
    if (answer != EVENT_IDLE)
        executors_unbind(engine, run);
    runs_make_ready(engine, run);
}

static LiveExecutor *pick_with_plugin(Engine *engine, LiveRun *run, GPtrArray *candidates) {
    g_autoptr(GError) error = NULL;
    LiveExecutor *executor = routes_pick_with_plugin(run, candidates, &error);
    if (!executor)
        runs_end(engine, run, RUN_FAILED, REASON_STRATEGY, error->message);
    return executor;
}

static LiveExecutor *follow_route(Engine *engine, LiveRun *run, Pool *pool) {
    LiveJob *job = run->firing->job;
    const Route *route = routes_find(job->job->route);
    bool is_flexible = route && route->is_flexible;
    GPtrArray *candidates =
        candidates_for(engine, run, pool, is_flexible ? NEED_ROOM : NEED_REACHABLE);
    if (!candidates->len) {
        run->asked = 0;
        wait_in(engine, run, pool);
        return NULL;
    }
    if (!route)
        return pick_with_plugin(engine, run, candidates);
    if (!route->pick)
        return ask_in_turn(engine, run, pool, route->probe);

    LiveExecutor *executor = route->pick(engine, job, candidates);
    /* With the scope `executor`, meeting the job's last run there is what `overlap` is for. */
    bool may_dodge =
        is_flexible && candidates->len > 1 &&
        (job->job->overlap_scope == OVERLAP_SCOPE_CLUSTER || job->job->overlap == OVERLAP_ALLOW);
    if (!may_dodge || slots_are_free(engine, run, executor))
        return executor;
    candidates = candidates_for(engine, run, pool, NEED_ROOM_AND_SLOTS);
    return candidates->len ? route->pick(engine, job, candidates) : executor;
}

static LiveExecutor *preferred_executor(const LiveRun *run) {
    if (!run->preferred)
        return NULL;
    LiveExecutor *executor = g_hash_table_lookup(run->firing->job->app->executors, run->preferred);
    bool suits =
        executor && pools_can_run(executor, job_of(run)) && executors_is_reachable(executor);
    return suits ? executor : NULL;
}

static LiveExecutor *caller_for(Engine *engine, const LiveRun *run) {
    g_autofree char *origin = http_origin_of(job_of(run));
    return executors_caller(engine, run->firing->job->app, origin);
}

/* NULL if the run now waits or has ended. */
static LiveExecutor *choose_executor(Engine *engine, LiveRun *run) {
    const Job *job = job_of(run);
    if (calls_full_url(job) && job->shards && !run->firing->spread) {
        shards_spread_calls(engine, run);
        return NULL;
    }
    if (calls_full_url(job))
        return caller_for(engine, run);
    LiveExecutor *executor = preferred_executor(run);
    if (executor && run->starved_at == NEVER)
        return executor;

    Pool *pool = pools_for_run(run);
    if (run->starved_at != NEVER && pool->executors->len && starvation_ends(engine, run, pool))
        return NULL;
    if (executor)
        return executor;
    if (!run->firing->spread && routes_is_broadcast(job) && !detail_get(&run->detail, "executor")) {
        if (!shards_broadcast(engine, run, pool))
            wait_in(engine, run, pool);
        return NULL;
    }
    if (!job->shards)
        return follow_route(engine, run, pool);

    GPtrArray *candidates = candidates_for(engine, run, pool, NEED_REACHABLE);
    if (!candidates->len)
        wait_in(engine, run, pool);
    else if (!run->firing->spread)
        shards_spread(engine, run, pool, candidates);
    else
        return shards_rehome(engine, run, candidates);
    return NULL;
}

/* The job may have been edited since the run was bound. */
static bool binding_holds(Engine *engine, const LiveRun *run) {
    const Job *job = job_of(run);
    if (run->is_call != (job->http != NULL))
        return false;
    if (calls_full_url(job))
        return run->executor == caller_for(engine, run);
    return run->executor->executor && pools_can_run(run->executor, job);
}

static void place(Engine *engine, LiveRun *run) {
    const Job *job = job_of(run);
    runs_set_phase(run, PHASE_PLACING);
    runs_clear_deadlines(engine, run);
    if (is_held(engine, partition_of(run))) {
        runs_join_line(run, &engine->partitions[partition_of(run)].parked);
        return;
    }
    if (run->firing->list != &run->firing->job->active) {
        runs_queue(engine, run);
        return;
    }
    if (run->firing->job->unreadable) {
        runs_end(engine, run, RUN_FAILED, REASON_REFUSED, run->firing->job->unreadable);
        return;
    }
    if (run->executor && !binding_holds(engine, run))
        executors_unbind(engine, run);
    run->is_call = job->http != NULL;
    if (job->steps) {
        running_start(engine, run);
        return;
    }
    if (!run->executor) {
        LiveExecutor *executor = choose_executor(engine, run);
        if (!executor)
            return;
        executors_bind(executor, run);
    }
    run->asked = 0;
    run->found_busy = false;
    if (!slots_acquire(engine, run)) {
        if (run->run.state == RUN_PENDING)
            runs_wait_for(engine, run, WAIT_TURN);
        return;
    }
    if (pools_admit(engine, run->executor, run, job->cpu_millis, job->memory_bytes))
        running_start(engine, run);
    else
        wait_in(engine, run, pools_of_one(run->executor, job));
}

bool placement_step(Engine *engine) {
    LiveExecutor *executor = g_queue_peek_head(&engine->freed);
    if (executor) {
        LiveRun *run = pools_next_for(engine, executor);
        const GQueue *line = run ? run->line : NULL;
        if (run)
            place(engine, run);
        if (!run || run->line == line) {
            g_queue_pop_head(&engine->freed);
            executor->freed = false;
        }
        return true;
    }
    if (!engine->ready.head)
        return false;
    place(engine, engine->ready.head->data);
    return true;
}

/* Room may have been kept for a run that has since been killed, or has started elsewhere. */
static void look_for_room(Engine *engine, LiveRun *run, const Pool *pool) {
    bool reserves = pool->cpu_millis || pool->memory_bytes;
    for (guint i = 0; reserves && pool->line.head->data == run && i < pool->executors->len; i++)
        executors_mark_freed(engine, pool->executors->pdata[i]);
    starvation_watch(engine, run, pool);
}

void placement_wake(Engine *engine, LiveRun *run) {
    run->act_at = NEVER;
    if (run->phase == PHASE_POOLED)
        look_for_room(engine, run, CONTAINER_OF(run->line, Pool, line));
    else if (run->phase == PHASE_ASKING)
        placement_answered(engine, run, EVENT_SILENT);
    else if (run->phase == PHASE_QUEUED)
        starvation_watch_queued(engine, run);
    else if (!run->previous || run->previous->phase == PHASE_OVER)
        runs_make_ready(engine, run);
    else
        runs_wait_for(engine, run, WAIT_TURN);
}
