#include "engine/run/events.h"

#include "engine/place/bindings.h"
#include "engine/place/health.h"
#include "engine/place/pools.h"
#include "engine/place/windows.h"
#include "engine/run/kills.h"
#include "engine/run/lifecycle.h"
#include "engine/run/linked.h"
#include "engine/run/placing.h"
#include "engine/run/start_within.h"
#include "engine/run/stock.h"
#include "engine/state/activity.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/state/runs.h"
#include "model/run/values.h"

#define WITHHELD_DELAY_MS INT64_C(100)

static bool was_sent(const LiveRun *run) {
    return run->executor && run->run.state != RUN_PENDING && run->phase != PHASE_STARTING;
}

static void note_accepted(Engine *engine, LiveRun *run) {
    run->accepted = true;
    health_answered(engine, run->executor);
    bindings_stop_awaiting(engine, run);
}

static void on_accepted(Engine *engine, LiveRun *run) {
    bool was_unanswered = run->unanswered;
    note_accepted(engine, run);
    if (run->phase == PHASE_RUNNING && (run->is_call || is_linked(run->executor)))
        runs_act_in(engine, run, NEVER);
    else if (run->phase == PHASE_RUNNING && was_unanswered)
        stock_probe_later(engine, run);
    else if (run->phase == PHASE_STOPPING && !run->kill_sent)
        runs_act_in(engine, run, 0);
}

static bool is_tied_to_its_executor(const LiveRun *run) {
    return detail_get(&run->detail, "executor") || (job_of(run) && job_of(run)->spec->executor);
}

static void on_not_started(Engine *engine, LiveRun *run, const Event *event) {
    LiveExecutor *executor = run->executor;
    bool is_proof = event->kind == EVENT_FULL || event->kind == EVENT_REFUSED ||
                    !run->offered_again; /* Or another copy of the offer may have arrived. */
    if (run->accepted || !is_proof)
        return;
    /* Go and Python executors refuse scripts, which another executor of the app may run. */
    bool is_mixed_app = event->runs_no_scripts && executor->app->listed->len > 1;
    bool may_go_elsewhere = is_mixed_app && !is_tied_to_its_executor(run);
    if (run->phase == PHASE_STOPPING && (!run->kill_sent || is_linked(executor)))
        lifecycle_release(engine, run);
    else if (run->phase == PHASE_STOPPING)
        bindings_stop_awaiting(engine, run);
    else if (event->kind == EVENT_REFUSED && !may_go_elsewhere)
        lifecycle_end(engine, run, RUN_FAILED, REASON_REFUSED, event->message);
    else
        lifecycle_take_back(engine, run);

    bool is_pending = run->run.state == RUN_PENDING;
    if (event->kind == EVENT_REFUSED)
        health_answered(engine, executor);
    else if (event->kind == EVENT_FULL)
        health_full(engine, executor);
    else if (event->kind == EVENT_UNREACHABLE && executor->executor)
        health_failed(engine, executor, event->message);
    else if (event->kind == EVENT_UNREACHABLE && is_pending)
        start_within_url_unreachable(engine, run, event->message);
    else if (event->kind == EVENT_WITHHELD && event->message)
        windows_ration(engine, executor);
    else if (is_pending)
        lifecycle_delay(engine, run, WITHHELD_DELAY_MS);
    if (is_mixed_app)
        pools_set_refuses_scripts(engine, executor, true);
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

static void take_outputs(LiveRun *run, const Event *event) {
    bool is_linked_result = run->run.incarnation && !run->is_call;
    bool is_in_message = !run->run.incarnation && !run->is_call && !event->outputs;
    const char *text = is_in_message ? event->message : event->outputs;
    size_t bytes_max =
        is_linked_result || run->run.step ? OUTPUTS_BYTES_MAX : UNREAD_OUTPUTS_BYTES_MAX;
    detail_set(&run->detail, "outputs", outputs_parse(text, bytes_max));
}

/* The run's state stands: the Go executor reports success for a run that it was told to kill. */
static void on_result_while_stopping(Engine *engine, LiveRun *run, const Event *event) {
    if (!run->run.message)
        runs_set_message(run, event->message);
    changes_store_run(engine, run);
    /* A stock kill names the job, so one that is still out would hit the next run. */
    if (is_linked(run->executor) || !run->kill_sent)
        lifecycle_release(engine, run);
}

static void on_result(Engine *engine, LiveRun *run, const Event *event) {
    if (event->state != RUN_SUCCEEDED && !ended_badly(event->state))
        return;
    if (run->run.state == RUN_LOST && event->state != RUN_LOST) {
        take_times(engine, run, event);
        take_outputs(run, event);
        lifecycle_correct(engine, run, event->state, reason_for(event->state), event->message);
        return;
    }
    /* The partition's last owner made that call, and passes on its result. */
    bool is_inherited_call = run->is_call && !run->executor && run->run.state == RUN_RUNNING;
    if (!was_sent(run) && !is_inherited_call)
        return;
    activity_of(run->firing->job)->unreachable_at = NEVER;
    if (run->executor && !run->accepted)
        note_accepted(engine, run);
    if (run->phase == PHASE_STOPPING) {
        on_result_while_stopping(engine, run, event);
        return;
    }
    take_times(engine, run, event);
    take_outputs(run, event);
    lifecycle_end(engine, run, event->state, reason_for(event->state), event->message);
}

static void on_probe_answer(Engine *engine, LiveRun *run, const Event *event) {
    if (!run->probe || event->serial != run->probe)
        return;
    run->probe = 0;
    LiveExecutor *executor = run->executor;
    if (run->phase == PHASE_PLACING)
        placing_probe_answered(engine, run, event->kind);
    else
        stock_on_probe_answer(engine, run, event->kind);
    if (event->kind == EVENT_SILENT)
        health_failed(engine, executor, event->message);
    else
        health_answered(engine, executor);
}

static bool answers_current_offer(const LiveRun *run, const Event *event) {
    return was_sent(run) && event->serial == runs_offer_serial(run);
}

void events_apply(Engine *engine, LiveRun *run, const Event *event) {
    const App *app = run->firing->job->app->app;
    if (event->from_outside && !(app && app_accepts(app, &event->key, engine->now_ms)))
        return;
    switch (event->kind) {
    case EVENT_ACCEPTED:
        if (answers_current_offer(run, event))
            on_accepted(engine, run);
        return;
    case EVENT_IN_DOUBT:
        if (answers_current_offer(run, event) && run->unanswered && !run->is_call &&
            !is_linked(run->executor))
            stock_on_in_doubt(engine, run, event->message);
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
        kills_on_answer(engine, run, event);
        return;
    case EVENT_IDLE:
    case EVENT_BUSY:
    case EVENT_SILENT:
        on_probe_answer(engine, run, event);
        return;
    }
}

void events_presence_changed(Engine *engine, const LiveExecutor *executor) {
    for (const GList *link = executor->runs.head; link; link = link->next) {
        LiveRun *run = link->data;
        if (!was_sent(run) || run->is_call)
            continue;
        if (is_linked(executor))
            linked_on_presence(engine, run);
        else
            stock_on_presence(engine, run);
    }
}
