#include "engine/run/deadlines.h"

#include "engine/state/changes.h"
#include "engine/state/runs.h"

#define RETRY_DELAY_MAX_MS DAY_MS /* Where back-off stops growing. */
#define HELD_UP_MS 250            /* After a longer commit, `started` is worth storing again. */
/* A floor under `lost_after`, so that an executor that is cut off has stopped the run by then. */
#define LINKED_LOST_AFTER_MIN_MS (30 * SECOND_MS)
/* The last owner's offer may never have left, and its job has waited for the takeover already. */
#define INHERITED_REPEAT_MS 500

int64_t deadlines_lost_after_ms(const LiveRun *run) {
    int64_t lost_after_ms = run->firing->job->app->app->lost_after_ms;
    bool may_be_cut_off = is_linked(run->executor) && run->phase == PHASE_RUNNING;
    return may_be_cut_off ? MAX(lost_after_ms, LINKED_LOST_AFTER_MIN_MS) : lost_after_ms;
}

int64_t deadlines_back_off_ms(const Job *job, int64_t first_ms, int64_t failures) {
    double delay_ms = (double)first_ms;
    double longest_ms = (double)MAX(first_ms, RETRY_DELAY_MAX_MS);
    for (int64_t i = 1; i < failures && delay_ms < longest_ms; i++)
        delay_ms *= job->spec->retry_backoff;
    return (int64_t)MIN(delay_ms, longest_ms);
}

int64_t deadlines_retry_delay_ms(const Job *job, int64_t failures) {
    return deadlines_back_off_ms(job, job->spec->retry_delay_ms, failures);
}

void deadlines_expect_news(Engine *engine, LiveRun *run) {
    run->lost_at = engine->steady + deadlines_lost_after_ms(run);
    runs_set_timer(engine, run);
}

static void set_limits(LiveRun *run) {
    const Job *job = job_of(run);
    if (job && job->spec->timeout_ms)
        run->timeout_at = run->started_at + job->spec->timeout_ms;
    if (job && job->spec->warn_after_ms)
        run->slow_at = run->started_at + job->spec->warn_after_ms;
}

static int64_t first_wait_ms(const LiveRun *run) {
    if (!run->executor || run->is_call)
        return NEVER;
    return is_linked(run->executor) ? REPEAT_MS : ANSWER_WITHIN_MS;
}

void deadlines_begin(Engine *engine, LiveRun *run) {
    if (engine->steady - run->started_at > HELD_UP_MS) {
        run->started_at = engine->steady;
        run->run.started_ms = engine->now_ms;
        changes_store_run(engine, run);
    }
    set_limits(run);
    runs_act_in(engine, run, first_wait_ms(run));
}

void deadlines_take_over(const Engine *engine, LiveRun *run) {
    run->started_at = engine->steady - MAX(engine->now_ms - run->run.started_ms, 0);
    if (run->phase == PHASE_RUNNING)
        set_limits(run);
}

void deadlines_restart(Engine *engine, LiveRun *run) {
    int64_t earliest_at = engine->steady + SETTLE_MS;
    run->timeout_at = MAX(run->timeout_at, earliest_at);
    if (run->lost_at != NEVER) {
        bool is_gone =
            run->is_call || (is_linked(run->executor) && run->executor->presence == EXECUTOR_GONE);
        run->lost_at = is_gone ? earliest_at : engine->steady + deadlines_lost_after_ms(run);
    }
    if (run->act_at != NEVER && (run->probe || run->unanswered))
        run->act_at = engine->steady + first_wait_ms(run);
    else if (run->act_at != NEVER && is_linked(run->executor))
        run->act_at = engine->steady + INHERITED_REPEAT_MS;
    runs_set_timer(engine, run);
}
