#include "engine/answers.h"

#include "engine/detail.h"
#include "engine/executors.h"
#include "engine/firings.h"
#include "engine/output.h"
#include "engine/placement.h"
#include "engine/retries.h"
#include "engine/running.h"
#include "engine/runs.h"
#include "engine/sending.h"
#include "engine/starvation.h"
#include "engine/windows.h"

#define WITHHELD_DELAY_MS INT64_C(100)
#define SILENT_PROBE_MS (5 * SECOND_MS)

static bool is_out(const LiveRun *run) {
    return run->executor && run->run.state != RUN_PENDING && !run->unsent;
}

static void note_accepted(Engine *engine, LiveRun *run) {
    run->accepted = true;
    executors_answered(engine, run->executor);
    executors_stop_awaiting(engine, run);
}

static void on_accepted(Engine *engine, LiveRun *run) {
    bool was_unanswered = run->unanswered;
    note_accepted(engine, run);
    if (run->phase == PHASE_RUNNING && (run->is_call || is_linked(run->executor)))
        running_act_in(engine, run, NEVER);
    else if (run->phase == PHASE_RUNNING && was_unanswered)
        running_probe_later(engine, run);
    else if (run->phase == PHASE_STOPPING && !run->kill_sent)
        running_act_in(engine, run, 0);
}

static void on_in_doubt(Engine *engine, LiveRun *run, const Event *event) {
    if (!run->unanswered || run->is_call || is_linked(run->executor))
        return;
    executors_stop_awaiting(engine, run);
    executors_failed(engine, run->executor, event->message);
    running_act_in(engine, run, 0);
}

static bool is_tied_to_its_executor(const LiveRun *run) {
    return detail_get(&run->detail, "executor") || (job_of(run) && job_of(run)->executor);
}

static void on_not_started(Engine *engine, LiveRun *run, const Event *event) {
    LiveExecutor *executor = run->executor;
    bool is_proof = event->kind == EVENT_FULL || event->kind == EVENT_REFUSED ||
                    !run->offered_again; /* Another copy of the offer may have arrived. */
    if (run->accepted || !is_proof)
        return;
    bool is_mixed_app = event->runs_no_scripts && executor->app->listed->len > 1;
    bool may_go_elsewhere = is_mixed_app && !is_tied_to_its_executor(run);
    if (run->phase == PHASE_STOPPING && (!run->kill_sent || is_linked(executor)))
        runs_release(engine, run);
    else if (run->phase == PHASE_STOPPING)
        executors_stop_awaiting(engine, run);
    else if (event->kind == EVENT_REFUSED && !may_go_elsewhere)
        runs_end(engine, run, RUN_FAILED, REASON_REFUSED, event->message);
    else
        sending_take_back(engine, run);

    bool is_pending = run->run.state == RUN_PENDING;
    if (event->kind == EVENT_REFUSED)
        executors_answered(engine, executor);
    else if (event->kind == EVENT_FULL)
        executors_full(engine, executor);
    else if (event->kind == EVENT_UNREACHABLE && executor->executor)
        executors_failed(engine, executor, event->message);
    else if (event->kind == EVENT_UNREACHABLE && is_pending)
        starvation_url_unreachable(engine, run, event->message);
    else if (event->kind == EVENT_WITHHELD && event->message)
        windows_ration(engine, executor);
    else if (is_pending)
        runs_delay(engine, run, WITHHELD_DELAY_MS);
    if (is_mixed_app)
        executors_set_refuses_scripts(engine, executor, true);
}

/* The executor's clock may be off, so its times count only within the bounds that we know. */
static void take_times(const Engine *engine, LiveRun *run, const Event *event) {
    Run *record = &run->run;
    int64_t latest_ms = MAX(engine->now_ms, record->started_ms);
    record->ended_ms = latest_ms;
    if (!event->started_ms || event->ended_ms < event->started_ms)
        return;
    int64_t length_ms = MIN(event->ended_ms - event->started_ms, latest_ms - record->started_ms);
    record->started_ms = CLAMP(event->started_ms, record->started_ms, latest_ms - length_ms);
    record->ended_ms = record->started_ms + length_ms;
}

static Reason reason_for(RunState state) {
    if (state == RUN_TIMED_OUT)
        return REASON_TIMEOUT;
    return state == RUN_LOST ? REASON_EXECUTOR_GONE : REASON_NONE;
}

static void on_late_result(Engine *engine, LiveRun *run, const Event *event) {
    firings_reopen(engine, run->firing);
    runs_set_state(engine, run, event->state);
    run->run.reason = reason_for(event->state);
    text_replace(&run->run.message, NULL);
    runs_set_message(run, event->message);
    take_times(engine, run, event);
    if (event->state == RUN_SUCCEEDED)
        retries_cancel(engine, run);
    firings_review(engine, run->firing);
}

/* Its state stands: the Go executor reports success for a run that it was told to kill. */
static void on_result_while_stopping(Engine *engine, LiveRun *run, const Event *event) {
    if (!run->run.message)
        runs_set_message(run, event->message);
    output_run(engine, run);
    /* A stock kill names the job, so one that is still out would hit the next run. */
    if (is_linked(run->executor) || !run->kill_sent)
        runs_release(engine, run);
}

static void on_result(Engine *engine, LiveRun *run, const Event *event) {
    if (event->state != RUN_SUCCEEDED && !ended_badly(event->state))
        return;
    if (run->run.state == RUN_LOST && event->state != RUN_LOST) {
        on_late_result(engine, run, event);
        return;
    }
    bool is_orphaned_call = run->is_call && run->run.state == RUN_RUNNING;
    if (!is_out(run) && !is_orphaned_call)
        return;
    run->firing->job->unreachable_at = NEVER;
    if (run->executor && !run->accepted)
        note_accepted(engine, run);
    if (run->phase == PHASE_STOPPING) {
        on_result_while_stopping(engine, run, event);
        return;
    }
    take_times(engine, run, event);
    runs_end(engine, run, event->state, reason_for(event->state), event->message);
}

static void on_kill_answer(Engine *engine, LiveRun *run, const Event *event) {
    if (run->phase != PHASE_STOPPING || !run->kill_sent)
        return;
    bool answered = event->kind == EVENT_KILL_ANSWERED;
    if (is_linked(run->executor)) /* Its result will say when it has stopped. */
        running_act_in(engine, run, answered ? NEVER : REPEAT_MS);
    else if (answered || run->executor->presence != PRESENCE_LISTED)
        runs_release(engine, run);
    else
        running_act_in(engine, run, REPEAT_MS);
}

static void on_last_probe_answer(Engine *engine, LiveRun *run, const Event *event) {
    run->lost_at = engine->steady + (event->kind == EVENT_BUSY ? running_lost_after_ms(run) : 0);
    running_act_in(engine, run, NEVER);
    if (event->kind != EVENT_BUSY && !is_held(engine, partition_of(run)))
        running_give_up(engine, run);
}

static void on_silence(Engine *engine, LiveRun *run) {
    if (run->executor->presence == PRESENCE_GONE)
        run->lost_at = MAX(engine->steady, engine->partitions[partition_of(run)].settled_at);
    else if (run->lost_at == NEVER)
        run->lost_at = engine->steady + running_lost_after_ms(run);
    running_act_in(engine, run, SILENT_PROBE_MS);
}

static void on_probe_answer(Engine *engine, LiveRun *run, const Event *event) {
    if (!run->probe || event->serial != run->probe)
        return;
    run->probe = 0;
    LiveExecutor *executor = run->executor;
    if (run->phase == PHASE_ASKING) {
        placement_answered(engine, run, event->kind);
    } else if (run->phase == PHASE_IDLE) {
        on_last_probe_answer(engine, run, event);
    } else if (event->kind == EVENT_IDLE) {
        running_become_idle(engine, run);
    } else if (event->kind == EVENT_BUSY) {
        run->lost_at = NEVER;
        running_probe_later(engine, run);
    } else {
        on_silence(engine, run);
    }
    if (event->kind == EVENT_SILENT)
        executors_failed(engine, executor, event->message);
    else
        executors_answered(engine, executor);
}

static bool answers_current_offer(const LiveRun *run, const Event *event) {
    return is_out(run) && event->serial == running_offer(run);
}

void answers_apply(Engine *engine, LiveRun *run, const Event *event) {
    const App *app = run->firing->job->app->app;
    if (event->from_outside && !(app && app_accepts(app, &event->key, engine->now_ms)))
        return;
    switch (event->kind) {
    case EVENT_ACCEPTED:
        if (answers_current_offer(run, event))
            on_accepted(engine, run);
        return;
    case EVENT_IN_DOUBT:
        if (answers_current_offer(run, event))
            on_in_doubt(engine, run, event);
        return;
    case EVENT_REFUSED:
    case EVENT_FULL:
    case EVENT_UNREACHABLE:
    case EVENT_WITHHELD:
        if (answers_current_offer(run, event))
            on_not_started(engine, run, event);
        return;
    case EVENT_RESULT:
        on_result(engine, run, event);
        return;
    case EVENT_KILL_ANSWERED:
    case EVENT_KILL_UNANSWERED:
        on_kill_answer(engine, run, event);
        return;
    case EVENT_IDLE:
    case EVENT_BUSY:
    case EVENT_SILENT:
        on_probe_answer(engine, run, event);
        return;
    }
}
