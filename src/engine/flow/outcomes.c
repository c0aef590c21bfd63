#include "engine/flow/outcomes.h"

#include "engine/flow/mail_out.h"
#include "engine/flow/notices.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/state/firings.h"

#define CROWDED_BATCH_RUNS 64

/* Under load, one more success of a job that fires again within a second is stored with that next
 * firing. This saves a row for each run. If the node dies first, only the job's summary lacks it.
 */
static bool may_store_later(const Engine *engine, const LiveJob *job) {
    const JobState *state = &job->state;
    bool repeats_success = recent_last(state->recent) == RUN_SUCCEEDED &&
                           recent_last(recent_before_last(state->recent)) == RUN_SUCCEEDED;
    return engine->changed_runs->len >= CROWDED_BATCH_RUNS && repeats_success && job->job &&
           !job->job->spec->expect_success_within_ms && state->next_ms &&
           state->next_ms <= engine->now_ms + SECOND_MS;
}

static void record_outcome(Engine *engine, const Firing *firing, bool is_first_end) {
    LiveJob *job = firing->job;
    JobState *state = &job->state;
    int64_t id = firing->first->run.firing;
    bool is_latest = id == state->last_firing;
    if (is_latest) /* It was reopened, and its new outcome replaces the old. */
        state->recent = recent_before_last(state->recent);
    if (is_latest || is_first_end) {
        job_state_add_outcome(state, firing->outcome);
        state->last_firing = id;
        state->last_ended_ms = engine->now_ms;
    }
    if (firing->outcome == RUN_SUCCEEDED)
        state->last_success_ms = engine->now_ms;
    if (!is_first_end || !may_store_later(engine, job))
        changes_store_job(engine, job);
}

void outcomes_end_firing(Engine *engine, Firing *firing) {
    RunState before = firing->outcome;
    firing->outcome = firings_outcome(firing);
    firing->ended = true;
    bool was_cancelled =
        firing->outcome == RUN_KILLED && detail_get(&firing->first->detail, "cancelled");
    if (firing->outcome != RUN_SKIPPED && !was_cancelled)
        record_outcome(engine, firing, before == RUN_PENDING);
    notices_firing_ended(engine, firing);
    if (firing->outcome == RUN_SUCCEEDED && before != RUN_SUCCEEDED)
        mail_out_then(engine, firing);
    /* The outputs of a shard that was retried by hand are news, though others still fail. */
    bool is_news = firing->outcome != before || firing->first->run.shard_count > 1;
    if (firing->first->run.cause == CAUSE_WORKFLOW && is_news)
        mail_out_step_ended(engine, firing);
    for (LiveRun *run = firing->first; run; run = run->next)
        changes_store_run(engine, run);
    changes_retire(engine, firing);
}
