#include "engine/run/linked.h"

#include "engine/place/executors.h"
#include "engine/place/health.h"
#include "engine/run/cut_off.h"
#include "engine/run/deadlines.h"
#include "engine/run/kills.h"
#include "engine/run/lifecycle.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/state/follow_ups.h"
#include "engine/state/runs.h"

void linked_offer_again(Engine *engine, LiveRun *run) {
    if (!job_of(run)) { /* Only a cancel can settle whether the first offer arrived. */
        kills_stop_run(engine, run, RUN_KILLED, REASON_JOB_REMOVED, NULL);
        return;
    }
    runs_act_in(engine, run, REPEAT_MS);
    if (run->executor->presence != EXECUTOR_LISTED || run->firing->job->activity->unreadable)
        return;
    cut_off_note_offer(engine, run);
    if (run->unanswered)
        health_failed(engine, run->executor, "it has not acknowledged a run");
    run->offered_again = true;
    changes_add_effect(engine, EFFECT_START, run, runs_offer_serial(run));
}

/* A run that was stopped keeps its job waiting only so that no retry starts beside it. */
static bool is_worth_waiting_for(const LiveRun *run) {
    return run->phase != PHASE_STOPPING || (run->retry && run->retry->run.state == RUN_PENDING);
}

/* A resident run that does not heed its cancel would stay beside the next one for ever. */
static bool holds_on(const LiveRun *run) {
    return run->run.cause == CAUSE_RESIDENT && run->phase == PHASE_STOPPING &&
           run->executor->presence == EXECUTOR_LISTED;
}

void linked_on_lost_after(Engine *engine, LiveRun *run) {
    /* An executor without a data folder cannot say whom it replaces, and a poll does not tell
     * whether it has one. So another of the same name counts as its restart. */
    if (cut_off_goes_on_unheard(run))
        run->executor->is_dead = executors_has_successor(run->executor);
    if (holds_on(run)) {
        follow_ups_add(engine, FOLLOW_UP_SLOW, run);
        deadlines_expect_news(engine, run);
        runs_act_in(engine, run, 0);
    } else if (cut_off_goes_on_unheard(run) && is_worth_waiting_for(run)) {
        follow_ups_add(engine, FOLLOW_UP_UNHEARD, run);
        deadlines_expect_news(engine, run);
    } else {
        lifecycle_give_up(engine, run, REASON_EXECUTOR_GONE, EXECUTOR_GONE_MESSAGE);
    }
}

void linked_on_presence(Engine *engine, LiveRun *run) {
    Listing presence = run->executor->presence;
    if (run->executor->is_dead) { /* Stored, since the next owner may never hear of the death. */
        detail_set(&run->detail, "dead", json_true());
        changes_store_run(engine, run);
    }
    if (presence == EXECUTOR_GONE) { /* Its lease has run out. */
        run->lost_at = MAX(engine->steady, settled_at(engine, run));
    } else if (run->phase == PHASE_RUNNING && presence == EXECUTOR_LISTED) {
        run->lost_at = NEVER;
    } else if (run->phase == PHASE_RUNNING) { /* An executor leaves once it has reported all. */
        lifecycle_idle(engine, run);
    } else if (run->phase == PHASE_STOPPING && presence == EXECUTOR_LISTED) {
        run->lost_at = engine->steady + deadlines_lost_after_ms(run);
        run->act_at = engine->steady; /* It is back, so the kill is repeated. */
    } else if (run->phase == PHASE_STOPPING) {
        run->lost_at = engine->steady;
    }
    runs_set_timer(engine, run);
}
