#include "engine/entry/confirm.h"

#include "engine/entry/drain.h"
#include "engine/flow/notices.h"
#include "engine/run/deadlines.h"
#include "engine/run/lifecycle.h"
#include "engine/state/runs.h"
#include "engine/time/instants.h"

#define STALL_MS SECOND_MS /* A longer commit is worth a look at every job. */

static bool has_sent_any(const Firing *firing) {
    for (const LiveRun *run = firing->first; run; run = run->next)
        if (run->run.started_ms && run->phase != PHASE_STARTING)
            return true;
    return false;
}

/* Whether `misfire` would pass the instant over, had the node found it only after `held_ms`. */
static bool is_misfire(const Engine *engine, const Firing *firing, int64_t held_ms) {
    const Job *job = firing->job->job;
    const Run *run = &firing->first->run;
    if (held_ms <= job->spec->misfire_after_ms || run->cause != CAUSE_SCHEDULE ||
        job->spec->misfire == MISFIRE_ALL || has_sent_any(firing))
        return false;
    return job->spec->misfire == MISFIRE_NONE ||
           (job->when != WHEN_FIXED_DELAY &&
            instants_any_open(engine, job, run->due_ms,
                              engine->now_ms - job->spec->misfire_after_ms - 1));
}

static void miss(Engine *engine, Firing *firing) {
    for (LiveRun *run = firing->first; run; run = run->next)
        if (run->phase == PHASE_STARTING)
            lifecycle_take_back(engine, run);
    for (LiveRun *run = firing->first; run; run = run->next)
        if (run->run.state == RUN_PENDING)
            lifecycle_end(engine, run, RUN_MISSED, REASON_LATE, "a stall of the store held it up");
    drain_follow_ups(engine);
    notices_missed(engine, firing->first);
}

/* Adds to `misfires`. True if any of the firings has been sent. */
static bool list_misfires(const Engine *engine, const GQueue *firings, GPtrArray *misfires) {
    bool any_sent = false;
    for (const GList *link = firings->head; link; link = link->next) {
        Firing *firing = link->data;
        any_sent |= has_sent_any(firing);
        if (is_misfire(engine, firing, engine->steady - MAX(firing->created_at, engine->taken_at)))
            g_ptr_array_add(misfires, firing);
    }
    return any_sent;
}

/* A stall holds up every firing that has not been sent, unless it waits for one that has. */
static void miss_what_was_held_up(Engine *engine) {
    g_autoptr(GPtrArray) misfires = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->jobs);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const LiveJob *job = value;
        if (job->job && !list_misfires(engine, &job->activity->active, misfires))
            list_misfires(engine, &job->activity->queue, misfires);
    }
    for (guint i = 0; i < misfires->len; i++)
        miss(engine, misfires->pdata[i]);
}

/* A workflow's run has no effect: the commit itself starts its steps. */
static void confirm_workflows(Engine *engine, const Batch *batch) {
    for (guint i = 0; i < batch->runs->len; i++) {
        const RunChange *change = &g_array_index(batch->runs, RunChange, i);
        if (change->run.executor || change->run.state != RUN_RUNNING ||
            change->was_state != RUN_PENDING)
            continue;
        LiveRun *run = runs_find(engine, change->run.id);
        if (run && run->phase == PHASE_RUNNING && !run->executor)
            deadlines_begin(engine, run);
    }
}

static bool executor_still_suits(const LiveRun *run) {
    const Executor *executor = run->executor->executor;
    return !executor ||
           (run->executor->presence == EXECUTOR_LISTED && executor_takes_runs(executor));
}

static bool confirm(Engine *engine, Effect *start) {
    LiveRun *run = runs_find(engine, start->run.id);
    if (!run || start->serial != runs_offer_serial(run))
        return false;
    if (run->phase != PHASE_STARTING) /* An offer is repeated, or the run was ended meanwhile. */
        return run->phase == PHASE_RUNNING;
    if (!job_of(run) || !executor_still_suits(run)) {
        lifecycle_take_back(engine, run);
        drain_follow_ups(engine);
        return false;
    }
    lifecycle_send(engine, run);
    start->is_first = true;
    start->run.started_ms = run->run.started_ms;
    return true;
}

void confirm_starts(Engine *engine, const Batch *batch, GArray *effects) {
    if (engine->steady - engine->taken_at > STALL_MS)
        miss_what_was_held_up(engine);
    confirm_workflows(engine, batch);
    Effect *all = (Effect *)effects->data;
    guint kept = 0;
    for (guint i = 0; i < effects->len; i++) {
        Effect effect = all[i];
        if (effect.kind == EFFECT_START && !confirm(engine, &effect))
            continue;
        all[i] = all[kept];
        all[kept++] = effect;
    }
    g_array_set_size(effects, kept);
}
