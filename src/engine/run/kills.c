#include "engine/run/kills.h"

#include "engine/run/cut_off.h"
#include "engine/run/deadlines.h"
#include "engine/run/lifecycle.h"
#include "engine/state/changes.h"
#include "engine/state/follow_ups.h"
#include "engine/state/runs.h"

static void send_kill(Engine *engine, LiveRun *run) {
    run->kill_sent = true;
    changes_add_effect(engine, EFFECT_KILL, run, ++engine->serial);
    runs_act_in(engine, run, is_linked(run->executor) ? REPEAT_MS : ANSWER_WITHIN_MS);
}

void kills_stop_run(Engine *engine, LiveRun *run, RunState state, Reason reason,
                    const char *message) {
    if (run_state_is_final(run->run.state))
        return;
    bool is_at_work = run->phase == PHASE_RUNNING;
    if (is_at_work && !run->executor)
        follow_ups_add(engine, FOLLOW_UP_STOP_STEPS, run);
    if (!is_at_work || !run->executor) {
        lifecycle_end(engine, run, state, reason, message);
        return;
    }
    run->may_live_on = cut_off_goes_on_unheard(run);
    lifecycle_stop(engine, run, state, reason, message);
    if (run->is_call) { /* Aborting an `http` call needs no answer. */
        send_kill(engine, run);
        lifecycle_release(engine, run);
    } else if (run->unanswered && !is_linked(run->executor)) {
        /* A stock executor must have the run before the kill, which would otherwise miss it. */
        runs_act_in(engine, run, ANSWER_WITHIN_MS);
    } else {
        send_kill(engine, run);
    }
}

void kills_stop_firing(Engine *engine, Firing *firing, Reason reason, bool only_pending) {
    for (LiveRun *run = firing->first; run; run = run->next) {
        if (run->run.state == RUN_PENDING)
            lifecycle_end(engine, run, firing->waiting ? RUN_SKIPPED : RUN_KILLED, reason, NULL);
        else if (!only_pending && run->phase != PHASE_IDLE)
            kills_stop_run(engine, run, RUN_KILLED, reason, NULL);
    }
}

void kills_repeat(Engine *engine, LiveRun *run) {
    if (cut_off_goes_on_unheard(run))
        runs_act_in(engine, run, NEVER); /* Its executor's return brings the kill again. */
    else
        send_kill(engine, run);
}

void kills_on_answer(Engine *engine, LiveRun *run, const Event *event) {
    if (run->phase != PHASE_STOPPING || !run->kill_sent)
        return;
    bool answered = event->kind == EVENT_KILL_ANSWERED;
    if (is_linked(run->executor)) /* Its result will say when it has stopped. */
        runs_act_in(engine, run, answered ? NEVER : REPEAT_MS);
    else if (answered || run->executor->presence != EXECUTOR_LISTED)
        lifecycle_release(engine, run);
    else
        runs_act_in(engine, run, REPEAT_MS);
}
