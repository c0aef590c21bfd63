#include "engine/run/placing.h"

#include "engine/place/admission.h"
#include "engine/place/bindings.h"
#include "engine/place/executors.h"
#include "engine/place/pools.h"
#include "engine/place/routes.h"
#include "engine/place/seats.h"
#include "engine/place/shards.h"
#include "engine/place/slots.h"
#include "engine/run/deadlines.h"
#include "engine/run/lifecycle.h"
#include "engine/run/overlap.h"
#include "engine/run/spread.h"
#include "engine/run/start_within.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/state/runs.h"
#include "model/job/http_origin.h"

static void wait_in(Engine *engine, LiveRun *run, Pool *pool) {
    runs_join_line(run, &pool->line);
    run->pool = pool;
    start_within_watch(engine, run, pool);
}

static bool awaits_route_probe(const LiveRun *run) {
    return run->phase == PHASE_PLACING && run->probe;
}

static bool has_run_on(const LiveJob *job, const LiveExecutor *executor) {
    for (const GList *link = job->activity->active.head; link; link = link->next)
        for (const LiveRun *run = ((const Firing *)link->data)->first; run; run = run->next)
            if (run->executor == executor && run->phase != PHASE_IDLE && !awaits_route_probe(run))
                return true;
    return false;
}

static void wait_and_ask_again(Engine *engine, LiveRun *run) {
    lifecycle_delay(engine, run, LOOK_AGAIN_MS);
    lifecycle_note_wait(engine, run, WAIT_EXECUTOR);
}

/* For a route that probes: tries the pool's executors in order, from where the run left off. Only a
 * stock one has to be asked. NULL if the run now waits or has ended. */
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
        bindings_bind(executor, run);

        run->probe = ++engine->serial;
        changes_add_effect(engine, probe, run, run->probe);
        runs_act_in(engine, run, ANSWER_WITHIN_MS);
        return NULL;
    }
    run->asked = 0;
    if (run->found_busy)
        lifecycle_end(engine, run, RUN_FAILED, REASON_BUSY, "every executor is busy with this job");
    else if (!start_within_enforce(engine, run, pool))
        wait_and_ask_again(engine, run);
    return NULL;
}

void placing_probe_answered(Engine *engine, LiveRun *run, EventKind answer) {
    run->found_busy |= answer == EVENT_BUSY;
    if (answer != EVENT_IDLE)
        bindings_unbind(engine, run);
    runs_place_again(engine, run);
}

static LiveExecutor *pick_with_plugin(Engine *engine, LiveRun *run, GPtrArray *candidates) {
    g_autoptr(GError) error = NULL;
    LiveExecutor *executor = routes_pick_with_plugin(run, candidates, &error);
    if (!executor)
        lifecycle_end(engine, run, RUN_FAILED, REASON_STRATEGY, error->message);
    return executor;
}

static LiveExecutor *follow_route(Engine *engine, LiveRun *run, Pool *pool) {
    LiveJob *job = run->firing->job;
    const Route *route = routes_find(job->job->spec->route);
    bool is_flexible = route && route->is_flexible;
    GPtrArray *candidates =
        admission_candidates(engine, run, pool, is_flexible ? NEED_ROOM : NEED_REACHABLE);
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
    bool may_dodge = is_flexible && candidates->len > 1 &&
                     (job->job->spec->overlap_scope == OVERLAP_SCOPE_CLUSTER ||
                      job->job->spec->overlap == OVERLAP_ALLOW);
    if (!may_dodge || slots_are_free(engine, run, executor))
        return executor;
    candidates = admission_candidates(engine, run, pool, NEED_ROOM_AND_SLOTS);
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
    if (calls_full_url(job) && job->spec->shards && !run->firing->spread) {
        spread_calls(engine, run);
        return NULL;
    }
    if (calls_full_url(job))
        return caller_for(engine, run);
    LiveExecutor *executor = preferred_executor(run);
    if (executor && run->starved_at == NEVER)
        return executor;

    Pool *pool = pools_for_run(run);
    if (run->starved_at != NEVER && pool->executors->len && start_within_enforce(engine, run, pool))
        return NULL;
    if (executor)
        return executor;
    if (!run->firing->spread && routes_is_broadcast(job) && !detail_get(&run->detail, "executor")) {
        if (!spread_broadcast(engine, run, pool))
            wait_in(engine, run, pool);
        return NULL;
    }
    if (!job->spec->shards)
        return follow_route(engine, run, pool);

    GPtrArray *candidates = admission_candidates(engine, run, pool, NEED_REACHABLE);
    if (!candidates->len)
        wait_in(engine, run, pool);
    else if (!run->firing->spread)
        spread_shards(engine, run, pool, candidates);
    else
        return shards_rehome(engine, run, candidates);
    return NULL;
}

/* The job may have been edited since the run was bound. */
static bool binding_holds(Engine *engine, const LiveRun *run) {
    const Job *job = job_of(run);
    if (run->is_call != (job->spec->http != NULL))
        return false;
    if (calls_full_url(job))
        return run->executor == caller_for(engine, run);
    return run->executor->executor && pools_can_run(run->executor, job);
}

static void place(Engine *engine, LiveRun *run) {
    const Job *job = job_of(run);
    runs_leave_line(run);
    runs_clear_deadlines(engine, run);
    if (is_held(engine, partition_of(run))) {
        runs_join_line(run, &engine->partitions[partition_of(run)].parked);
        return;
    }
    if (run->firing->list != &run->firing->job->activity->active) {
        lifecycle_queue(engine, run);
        return;
    }
    if (run->firing->job->activity->unreadable) {
        lifecycle_end(engine, run, RUN_FAILED, REASON_REFUSED,
                      run->firing->job->activity->unreadable);
        return;
    }
    if (!seats_acquire(run)) {
        lifecycle_note_wait(engine, run, WAIT_TURN);
        return;
    }
    if (run->executor && !binding_holds(engine, run))
        bindings_unbind(engine, run);
    run->is_call = job->spec->http != NULL;
    if (job->spec->steps) {
        lifecycle_start_workflow(engine, run);
        return;
    }
    if (!run->executor) {
        LiveExecutor *executor = choose_executor(engine, run);
        if (!executor)
            return;
        bindings_bind(executor, run);
    }
    run->asked = 0;
    run->found_busy = false;
    Slot *taken = slots_acquire(engine, run);
    if (taken)
        overlap_meet_slot(engine, taken, run);
    else if (admission_allows(engine, run->executor, run, job->spec->cpu_millis,
                              job->spec->memory_bytes))
        lifecycle_start(engine, run);
    else
        wait_in(engine, run, pools_of_one(run->executor, job));
}

bool placing_step(Engine *engine) {
    LiveExecutor *executor = g_queue_peek_head(&engine->freed);
    if (executor) {
        LiveRun *run = admission_next_for(engine, executor);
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
        admission_mark_freed(engine, pool->executors->pdata[i]);
    start_within_watch(engine, run, pool);
}

void placing_on_timer(Engine *engine, LiveRun *run) {
    run->act_at = NEVER;
    if (run->pool)
        look_for_room(engine, run, run->pool);
    else if (awaits_route_probe(run))
        placing_probe_answered(engine, run, EVENT_SILENT);
    else if (run->phase == PHASE_QUEUED)
        start_within_watch_queued(engine, run);
    else if (!run->previous || run->previous->phase == PHASE_OVER)
        lifecycle_place(engine, run);
    else
        lifecycle_note_wait(engine, run, WAIT_TURN);
}
