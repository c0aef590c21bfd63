#include "engine/run/cut_off.h"

#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "model/job/cut_off.h"

void cut_off_note_offer(Engine *engine, LiveRun *run) {
    if (!is_linked(run->executor))
        return;
    CutOff rule = cut_off_rule(job_of(run), run->run.attempt);
    run->stops_when_cut_off &= rule == CUT_OFF_STOP;
    if (rule == CUT_OFF_CONTINUE && !detail_get(&run->detail, "continues")) {
        detail_set(&run->detail, "continues", json_true());
        changes_store_run(engine, run);
    }
}

void cut_off_take_over(LiveRun *run) {
    const Job *job = job_of(run);
    run->stops_when_cut_off = job && job->version == run->run.job_version &&
                              cut_off_rule(job, run->run.attempt) == CUT_OFF_STOP;
    if (detail_get(&run->detail, "dead") && run->executor->presence != EXECUTOR_LISTED) {
        run->executor->presence = EXECUTOR_GONE;
        run->executor->is_dead = true;
    }
}

static bool is_unheard(const LiveRun *run) {
    return is_linked(run->executor) && run->phase != PHASE_IDLE &&
           run->executor->presence != EXECUTOR_LISTED && !run->executor->is_dead;
}

bool cut_off_goes_on_unheard(const LiveRun *run) {
    return is_unheard(run) && detail_get(&run->detail, "continues");
}

bool cut_off_may_live_on(const LiveRun *run) {
    return is_unheard(run) && !run->stops_when_cut_off;
}
