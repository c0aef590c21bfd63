#include "engine/flow/retries.h"

#include <inttypes.h>

#include "engine/flow/steps.h"
#include "engine/flow/workflows.h"
#include "engine/run/deadlines.h"
#include "engine/run/lifecycle.h"
#include "engine/state/detail.h"
#include "engine/state/firings.h"
#include "engine/state/follow_ups.h"
#include "engine/state/runs.h"

#define MOVES_MAX 10 /* So that a shard that kills executors cannot go on for ever. */

static LiveRun *add_attempt(Engine *engine, LiveRun *run, int64_t moves) {
    LiveRun *retry = runs_add_like(engine, run);
    retry->run.attempt++;
    retry->previous = run;
    run->retry = retry;
    retry->preferred = text_share(run->preferred);
    if (detail_get(&run->detail, "executor"))
        retry->run.executor = text_share(run->run.executor);
    if (moves)
        detail_set(&retry->detail, "moves", json_integer(moves));
    return retry;
}

static bool shard_has_succeeded(const LiveRun *run) {
    for (; run; run = run->previous)
        if (run->run.state == RUN_SUCCEEDED)
            return true;
    return false;
}

void retries_plan(Engine *engine, LiveRun *run) {
    const Job *job = job_of(run);
    RunState state = run->run.state;
    if (state == RUN_KILLED || !job || run->firing->job->activity->unreadable ||
        shard_has_succeeded(run) || run->may_live_on || detail_get(&run->detail, "unmet") ||
        run->run.cause == CAUSE_RESIDENT || job->spec->resident)
        return;
    int64_t moves = number_in(run->detail.json, "moves");
    if (state == RUN_LOST && job->spec->shards && job->spec->shards->reassign &&
        moves < MOVES_MAX) {
        lifecycle_delay(engine, add_attempt(engine, run, moves + 1), 0);
        return;
    }
    int64_t failures = run->run.attempt - moves;
    if (failures > job->spec->retries)
        return;
    int64_t delay_ms = deadlines_retry_delay_ms(job, failures);
    LiveRun *retry = add_attempt(engine, run, moves);
    retry->run.not_before_ms = engine->now_ms + delay_ms;
    lifecycle_delay(engine, retry, delay_ms);
}

static bool check_latest(const LiveRun *run, GError **error) {
    int64_t id = run->run.id;
    if (!job_of(run))
        return error_set(error, BELFRY_ERROR_CONFLICT, "the job of run %" PRId64 " was removed",
                         id);
    if (run->firing->job->activity->unreadable)
        return error_set(error, BELFRY_ERROR_CONFLICT, "%s",
                         run->firing->job->activity->unreadable);
    if (run->run.cause == CAUSE_RESIDENT || job_of(run)->spec->resident)
        return error_set(error, BELFRY_ERROR_CONFLICT,
                         "a resident job's shards start again by themselves");
    if (run->retry)
        return error_set(error, BELFRY_ERROR_CONFLICT,
                         "run %" PRId64 " has already been retried, as run %" PRId64, id,
                         run->retry->run.id);
    return true;
}

static bool check_has_step(const LiveRun *run, const char *step, GError **error) {
    return steps_find(steps_of(run), step) ||
           error_set(error, BELFRY_ERROR_INVALID, "run %" PRId64 " has no step '%s'", run->run.id,
                     step);
}

static bool check_retry(const LiveRun *run, const char *step, GError **error) {
    int64_t id = run->run.id;
    RunState state = run->run.state;
    if (run->run.parent && detail_get(&run->detail, "unmet"))
        return error_set(error, BELFRY_ERROR_CONFLICT,
                         "run %" PRId64
                         " lacks what its workflow should have given it; retry that, "
                         "run %" PRId64,
                         id, run->run.parent);
    if (state == RUN_SKIPPED || state == RUN_MISSED)
        return error_set(error, BELFRY_ERROR_CONFLICT,
                         "run %" PRId64 " was %s; use backfill or trigger to run it", id,
                         run_state_name(state));
    if (!run_state_is_final(state))
        return error_set(error, BELFRY_ERROR_CONFLICT, "run %" PRId64 " is still %s", id,
                         run_state_name(state));
    if (step)
        return check_has_step(run, step, error);
    if (shard_has_succeeded(run))
        return error_set(error, BELFRY_ERROR_CONFLICT,
                         "run %" PRId64 "%s succeeded; use trigger to run it again", id,
                         state == RUN_SUCCEEDED ? "" : " followed an attempt that");
    return true;
}

static LiveRun *add_requested_attempt(Engine *engine, LiveRun *run, const char *by) {
    firings_reopen(engine, run->firing);
    LiveRun *retry = add_attempt(engine, run, number_in(run->detail.json, "moves"));
    text_replace(&retry->run.by, text_new(by));
    lifecycle_delay(engine, retry, 0);
    follow_ups_review(engine, run->firing);
    return retry;
}

LiveRun *retries_request(Engine *engine, LiveRun *run, const char *by, const char *step,
                         GError **error) {
    if (!check_latest(run, error) || !check_retry(run, step, error))
        return NULL;
    LiveRun *retry = add_requested_attempt(engine, run, by);
    workflows_carry_over(retry, run, step);
    return retry;
}

static bool check_failed(const json_t *step, GError **error) {
    if (steps_has_failed(step) && !steps_was_passed_over(step))
        return true;
    return error_set(error, BELFRY_ERROR_CONFLICT,
                     "only a step that has failed can be skipped, and '%s' %s%s",
                     text_in(step, "name"), steps_was_passed_over(step) ? "never started" : "is ",
                     steps_was_passed_over(step) ? "" : text_in(step, "state"));
}

LiveRun *retries_skip_step(Engine *engine, LiveRun *run, const char *by, const char *step,
                           GError **error) {
    if (!check_latest(run, error) || !check_has_step(run, step, error) ||
        !check_failed(steps_find(steps_of(run), step), error))
        return NULL;
    if (!run_state_is_final(run->run.state)) {
        workflows_skip(engine, run, step, by);
        return run;
    }
    LiveRun *retry = add_requested_attempt(engine, run, by);
    workflows_carry_past(retry, run, step);
    return retry;
}
