#include "engine/sending.h"

#include "engine/detail.h"
#include "engine/executors.h"
#include "engine/firings.h"
#include "engine/instants.h"
#include "engine/notices.h"
#include "engine/output.h"
#include "engine/running.h"
#include "engine/runs.h"

#define STALL_MS SECOND_MS /* A longer commit is worth a look at every job. */
#define HELD_UP_MS 250     /* After a longer commit, `started` is worth storing again. */

void sending_take_back(Engine *engine, LiveRun *run) {
    detail_set(&run->detail, "offers", json_integer(running_offer(run)));
    detail_set(&run->detail, "idle", NULL);
    detail_set(&run->detail, "continues", NULL);
    detail_set(&run->detail, "dead", NULL);
    executors_unbind(engine, run);
    runs_set_state(engine, run, RUN_PENDING);
    run->run.started_ms = 0;
    run->offered_again = run->unsent = false;
    text_replace(&run->run.incarnation, NULL);
    if (!detail_get(&run->detail, "executor"))
        text_replace(&run->run.executor, NULL);
    runs_make_ready(engine, run);
    firings_review(engine, run->firing);
    if (!job_of(run))
        runs_end(engine, run, RUN_SKIPPED, REASON_JOB_REMOVED, NULL);
}

static bool has_sent_any(const Firing *firing) {
    for (const LiveRun *run = firing->first; run; run = run->next)
        if (run->run.started_ms && !run->unsent)
            return true;
    return false;
}

/* Whether `misfire` would pass the instant over, had the node found it only after `held_ms`. */
static bool is_misfire(const Engine *engine, const Firing *firing, int64_t held_ms) {
    const Job *job = firing->job->job;
    const Run *run = &firing->first->run;
    if (held_ms <= job->misfire_after_ms || run->cause != CAUSE_SCHEDULE ||
        job->misfire == MISFIRE_ALL || has_sent_any(firing))
        return false;
    return job->misfire == MISFIRE_NONE ||
           (job->when != WHEN_FIXED_DELAY &&
            instants_any_open(engine, job, run->due_ms,
                              engine->now_ms - job->misfire_after_ms - 1));
}

static void miss(Engine *engine, Firing *firing) {
    for (LiveRun *run = firing->first; run; run = run->next)
        if (run->unsent)
            sending_take_back(engine, run);
    for (LiveRun *run = firing->first; run; run = run->next)
        if (run->run.state == RUN_PENDING)
            runs_end(engine, run, RUN_MISSED, REASON_LATE, "a stall of the store held it up");
    notices_missed(engine, firing->first);
}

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
        if (job->job && !list_misfires(engine, &job->active, misfires))
            list_misfires(engine, &job->queue, misfires);
    }
    for (guint i = 0; i < misfires->len; i++)
        miss(engine, misfires->pdata[i]);
}

static void count_from_now(Engine *engine, LiveRun *run) {
    if (engine->steady - run->started_at > HELD_UP_MS) {
        run->started_at = engine->steady;
        run->run.started_ms = engine->now_ms;
        output_run(engine, run);
    }
    running_sent(engine, run);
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
            count_from_now(engine, run);
    }
}

static bool executor_still_suits(const LiveRun *run) {
    const Executor *executor = run->executor->executor;
    return !executor || (run->executor->presence == PRESENCE_LISTED && !executor->draining);
}

static bool confirm(Engine *engine, Effect *start) {
    LiveRun *run = runs_find(engine, start->run.id);
    if (!run || run->phase != PHASE_RUNNING || start->serial != running_offer(run))
        return false;
    if (!run->unsent) /* The repeat of an offer. */
        return true;
    if (!job_of(run) || !executor_still_suits(run)) {
        sending_take_back(engine, run);
        return false;
    }
    count_from_now(engine, run);
    start->run.started_ms = run->run.started_ms;
    return true;
}

void sending_confirm(Engine *engine, const Batch *batch, GArray *effects) {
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
