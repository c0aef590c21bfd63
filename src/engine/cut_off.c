#include "engine/cut_off.h"

#include "engine/detail.h"
#include "engine/executors.h"
#include "engine/notices.h"
#include "engine/output.h"
#include "engine/running.h"
#include "engine/runs.h"
#include "model/job/cut_off.h"

void cut_off_note_offer(Engine *engine, LiveRun *run) {
    if (!is_linked(run->executor))
        return;
    CutOff rule = cut_off_rule(job_of(run), run->run.attempt);
    run->stops_when_cut_off &= rule == CUT_OFF_STOP;
    if (rule == CUT_OFF_CONTINUE && !detail_get(&run->detail, "continues")) {
        detail_set(&run->detail, "continues", json_true());
        output_run(engine, run);
    }
}

void cut_off_take_over(LiveRun *run) {
    const Job *job = job_of(run);
    run->stops_when_cut_off = job && job->version == run->run.job_version &&
                              cut_off_rule(job, run->run.attempt) == CUT_OFF_STOP;
    if (detail_get(&run->detail, "dead") && run->executor->presence != PRESENCE_LISTED) {
        run->executor->presence = PRESENCE_GONE;
        run->executor->is_dead = true;
    }
}

static bool is_unheard(const LiveRun *run) {
    return is_linked(run->executor) && run->phase != PHASE_IDLE &&
           run->executor->presence != PRESENCE_LISTED && !run->executor->is_dead;
}

bool cut_off_goes_on_unheard(const LiveRun *run) {
    return is_unheard(run) && detail_get(&run->detail, "continues");
}

bool cut_off_may_live_on(const LiveRun *run) {
    return is_unheard(run) && !run->stops_when_cut_off;
}

void cut_off_wait(Engine *engine, LiveRun *run) {
    /* An executor that keeps no folder cannot say whom it replaces, and a poll does not tell
     * whether it keeps one. So the name must do for all. */
    run->executor->is_dead = executors_has_successor(run->executor);
    /* A run that was stopped keeps its job waiting only so that no retry starts beside it. */
    bool retry_waits = run->retry && run->retry->run.state == RUN_PENDING;
    if (run->executor->is_dead || (run->phase == PHASE_STOPPING && !retry_waits)) {
        running_give_up(engine, run);
        return;
    }
    notices_unheard(engine, run);
    run->lost_at = engine->steady + running_lost_after_ms(run);
    runs_set_timer(engine, run);
}

void cut_off_heard_again(Engine *engine, LiveRun *run) {
    run->lost_at = engine->steady + running_lost_after_ms(run);
    running_act_in(engine, run, 0);
}
