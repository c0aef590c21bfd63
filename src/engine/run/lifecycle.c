#include "engine/run/lifecycle.h"

#include "engine/place/bindings.h"
#include "engine/place/health.h"
#include "engine/place/seats.h"
#include "engine/run/cut_off.h"
#include "engine/run/deadlines.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/state/firings.h"
#include "engine/state/follow_ups.h"
#include "engine/state/runs.h"

typedef enum {
    MOVE_QUEUE,
    MOVE_DELAY,
    MOVE_PLACE,
    MOVE_START,
    MOVE_START_WORKFLOW,
    MOVE_SEND,
    MOVE_TAKE_BACK,
    MOVE_IDLE,
    MOVE_STOP,
    MOVE_END,
    MOVE_RELEASE,
    MOVE_CORRECT,
    MOVE_RECORD,
} Move;

/* Sets of phases. */
enum {
    NEW = 1 << PHASE_NEW,
    QUEUED = 1 << PHASE_QUEUED,
    DELAYED = 1 << PHASE_DELAYED,
    PLACING = 1 << PHASE_PLACING,
    STARTING = 1 << PHASE_STARTING,
    RUNNING = 1 << PHASE_RUNNING,
    IDLE = 1 << PHASE_IDLE,
    STOPPING = 1 << PHASE_STOPPING,
    OVER = 1 << PHASE_OVER,

    PENDING = NEW | QUEUED | DELAYED | PLACING,
    STARTED = STARTING | RUNNING | IDLE,
    OPEN = QUEUED | DELAYED | PLACING | STARTED | STOPPING, /* The run's firing has not ended. */
    BUSY = OPEN & ~IDLE,                                    /* The job's next firing must wait. */
};

/* The life cycle. Each move is one function below, which does what entering the phase takes. */
static const struct {
    int from;
    Phase to;
} moves[] = {
    /* Another firing has the job's turn (turns.c). */
    [MOVE_QUEUE] = { NEW | QUEUED | PLACING, PHASE_QUEUED },
    /* A retry waits for its time (flow/retries.c), or no executor answered (placing.c). */
    [MOVE_DELAY] = { NEW | PLACING, PHASE_DELAYED },
    /* The turn has come (turns.c), or the delay is over (placing.c). */
    [MOVE_PLACE] = { PENDING, PHASE_PLACING },
    /* An executor has room (placing.c). The state becomes `running`. */
    [MOVE_START] = { PLACING, PHASE_STARTING },
    /* A workflow needs no executor, and has nothing to send. The state becomes `running`. */
    [MOVE_START_WORKFLOW] = { PLACING, PHASE_RUNNING },
    /* The start is committed, and still right (entry/confirm.c). */
    [MOVE_SEND] = { STARTING, PHASE_RUNNING },
    /* The start provably did not arrive (events.c, entry/confirm.c). `pending` again. */
    [MOVE_TAKE_BACK] = { STARTED, PHASE_PLACING },
    /* The executor answered a probe with idle (stock.c), or has left (linked.c). */
    [MOVE_IDLE] = { RUNNING, PHASE_IDLE },
    /* `timeout` (timeouts.c), a kill or `overlap: replace`. The state becomes final. */
    [MOVE_STOP] = { RUNNING, PHASE_STOPPING },
    /* A result (events.c), `lost_after` (timeouts.c), `start_within`, `overlap`, or a stop that no
     * executor need hear of. The state becomes final. */
    [MOVE_END] = { PENDING | STARTED, PHASE_OVER },
    /* The executor has stopped (kills.c, events.c), or is given up (timeouts.c). */
    [MOVE_RELEASE] = { STOPPING, PHASE_OVER },
    /* A result for a `lost` run (events.c): the only change of a final state. */
    [MOVE_CORRECT] = { OVER, PHASE_OVER },
    /* Instants did not run (time/records.c). The state becomes `skipped` or `missed`. */
    [MOVE_RECORD] = { NEW, PHASE_OVER },
};

static bool is_among(Phase phase, int phases) {
    return (1 << phase & phases) != 0;
}

static void set_phase(LiveRun *run, Phase phase) {
    runs_leave_line(run);
    run->firing->open += is_among(phase, OPEN) - is_among(run->phase, OPEN);
    run->firing->busy += is_among(phase, BUSY) - is_among(run->phase, BUSY);
    run->phase = phase;
}

static void move(Engine *engine, LiveRun *run, Move which) {
    if (!is_among(run->phase, moves[which].from))
        g_critical("run %" G_GINT64_FORMAT " made move %d from phase %d", run->run.id, which,
                   run->phase);
    if (run->was_place == PLACE_NOWHERE) /* It has never been stored. */
        changes_store_run(engine, run);
    set_phase(run, moves[which].to);
    runs_clear_deadlines(engine, run);
}

/* The reason is replaced each time, since a pending run's says what it waits for. */
static void set_state(Engine *engine, LiveRun *run, RunState state, Reason reason) {
    engine->run_counts[run->run.state]--;
    engine->run_counts[state]++;
    run->run.state = state;
    run->run.reason = reason;
    changes_store_run(engine, run);
}

void lifecycle_note_wait(Engine *engine, LiveRun *run, Wait wait) {
    if (run->run.reason == wait_as_reason(wait))
        return;
    run->run.reason = wait_as_reason(wait);
    changes_store_run(engine, run);
}

void lifecycle_queue(Engine *engine, LiveRun *run) {
    move(engine, run, MOVE_QUEUE);
    if (!run->run.reason)
        lifecycle_note_wait(engine, run, WAIT_TURN);
    runs_act_in(engine, run, 0); /* `start_within` runs in the queue too. */
}

void lifecycle_delay(Engine *engine, LiveRun *run, int64_t delay_ms) {
    move(engine, run, MOVE_DELAY);
    runs_act_in(engine, run, delay_ms);
}

void lifecycle_place(Engine *engine, LiveRun *run) {
    move(engine, run, MOVE_PLACE);
    runs_join_line(run, &engine->ready);
}

static void become_running(Engine *engine, LiveRun *run) {
    set_state(engine, run, RUN_RUNNING, REASON_NONE);
    run->run.started_ms = engine->now_ms;
    run->started_at = engine->steady;
    run->run.job_version = job_of(run)->version;
    run->firing->spread = true;
    firings_set_waiting(engine, run->firing, false);
}

void lifecycle_start(Engine *engine, LiveRun *run) {
    move(engine, run, MOVE_START);
    become_running(engine, run);
    const Executor *executor = run->executor->executor;
    if (executor) {
        text_replace(&run->run.executor, text_share(executor->name));
        text_replace(&run->run.incarnation, text_share(executor->incarnation));
    }
    run->stops_when_cut_off = true;
    cut_off_note_offer(engine, run);
    bindings_occupy(run);
    bindings_await_answer(run);
    health_note_start(engine, run->executor);
    changes_add_effect(engine, EFFECT_START, run, runs_offer_serial(run));
}

void lifecycle_start_workflow(Engine *engine, LiveRun *run) {
    move(engine, run, MOVE_START_WORKFLOW);
    become_running(engine, run);
    follow_ups_add(engine, FOLLOW_UP_START_STEPS, run);
}

void lifecycle_send(Engine *engine, LiveRun *run) {
    move(engine, run, MOVE_SEND);
    deadlines_begin(engine, run);
}

void lifecycle_take_back(Engine *engine, LiveRun *run) {
    move(engine, run, MOVE_TAKE_BACK);
    set_state(engine, run, RUN_PENDING, REASON_NONE);
    detail_set(&run->detail, "offers", json_integer(runs_offer_serial(run)));
    detail_set(&run->detail, "idle", NULL);
    detail_set(&run->detail, "continues", NULL);
    detail_set(&run->detail, "dead", NULL);
    bindings_unbind(engine, run);
    run->run.started_ms = 0;
    run->offered_again = false;
    text_replace(&run->run.incarnation, NULL);
    if (!detail_get(&run->detail, "executor"))
        text_replace(&run->run.executor, NULL);
    runs_join_line(run, &engine->ready);
    follow_ups_review(engine, run->firing);
    if (!job_of(run))
        lifecycle_end(engine, run, RUN_SKIPPED, REASON_JOB_REMOVED, NULL);
}

void lifecycle_idle(Engine *engine, LiveRun *run) {
    move(engine, run, MOVE_IDLE);
    bindings_vacate(engine, run);
    /* Stored, since a new owner's probe could not tell this run from the job's next one there. */
    detail_set(&run->detail, "idle", json_true());
    changes_store_run(engine, run);
    deadlines_expect_news(engine, run);
    follow_ups_review(engine, run->firing);
}

static void become_final(Engine *engine, LiveRun *run, RunState state, Reason reason,
                         const char *message) {
    set_state(engine, run, state, reason);
    runs_set_message(run, message);
    if (!run->run.ended_ms)
        run->run.ended_ms = MAX(engine->now_ms, run->run.started_ms);
    detail_set(&run->detail, "idle", NULL);
    if (ended_badly(state))
        follow_ups_add(engine, FOLLOW_UP_RETRY, run);
}

void lifecycle_stop(Engine *engine, LiveRun *run, RunState state, Reason reason,
                    const char *message) {
    move(engine, run, MOVE_STOP);
    become_final(engine, run, state, reason, message);
    detail_set(&run->detail, "stopping", json_true());
    deadlines_expect_news(engine, run);
}

static void let_go(Engine *engine, LiveRun *run) {
    bindings_unbind(engine, run);
    seats_release(engine, run);
    follow_ups_review(engine, run->firing);
}

void lifecycle_end(Engine *engine, LiveRun *run, RunState state, Reason reason,
                   const char *message) {
    if (run->phase == PHASE_STARTING) /* Its start will never leave. */
        run->run.started_ms = 0;
    move(engine, run, MOVE_END);
    become_final(engine, run, state, reason, message);
    let_go(engine, run);
}

void lifecycle_release(Engine *engine, LiveRun *run) {
    move(engine, run, MOVE_RELEASE);
    detail_set(&run->detail, "stopping", NULL);
    changes_store_run(engine, run);
    let_go(engine, run);
    LiveRun *retry = run->retry;
    if (retry && retry->phase == PHASE_DELAYED && retry->act_at == NEVER) /* Its delay is over. */
        lifecycle_place(engine, retry);
}

void lifecycle_give_up(Engine *engine, LiveRun *run, Reason reason, const char *message) {
    run->may_live_on = cut_off_may_live_on(run);
    if (run->phase == PHASE_STOPPING)
        lifecycle_release(engine, run);
    else
        lifecycle_end(engine, run, RUN_LOST, reason, message);
}

void lifecycle_correct(Engine *engine, LiveRun *run, RunState state, Reason reason,
                       const char *message) {
    move(engine, run, MOVE_CORRECT);
    firings_reopen(engine, run->firing);
    set_state(engine, run, state, reason);
    text_replace(&run->run.message, NULL);
    runs_set_message(run, message);
    /* A success makes the retries that have not started needless. */
    for (LiveRun *retry = run->retry; retry && state == RUN_SUCCEEDED; retry = retry->retry)
        if (retry->run.state == RUN_PENDING)
            lifecycle_end(engine, retry, RUN_SKIPPED, REASON_LATE_RESULT, NULL);
    follow_ups_review(engine, run->firing);
}

void lifecycle_record(Engine *engine, LiveRun *run, Reason reason) {
    move(engine, run, MOVE_RECORD);
    set_state(engine, run, reason == REASON_LATE ? RUN_MISSED : RUN_SKIPPED, reason);
}

/* Never more than the retry's whole delay, though the clock may have been set back. */
static int64_t delay_left_ms(const Engine *engine, const LiveRun *retry) {
    const Job *job = job_of(retry);
    int64_t whole_ms = job ? deadlines_retry_delay_ms(job, retry->previous->run.attempt) : 0;
    return MAX(MIN(retry->run.not_before_ms - engine->now_ms, whole_ms), 0);
}

void lifecycle_restore(Engine *engine, LiveRun *run) {
    run->firing->spread |= detail_get(&run->detail, "item") != NULL; /* It may be the only one. */
    if (run->was_place == PLACE_HISTORY)
        set_phase(run, PHASE_OVER);
    else if (run->run.state == RUN_PENDING && run->previous)
        lifecycle_delay(engine, run, delay_left_ms(engine, run));
    else if (run->run.state == RUN_PENDING)
        lifecycle_queue(engine, run);
    else if (run->run.state == RUN_RUNNING)
        set_phase(run, detail_get(&run->detail, "idle") ? PHASE_IDLE : PHASE_RUNNING);
    else
        set_phase(run, detail_get(&run->detail, "stopping") ? PHASE_STOPPING : PHASE_OVER);
    if (is_among(run->phase, STARTED | STOPPING))
        seats_seize(run);
}
