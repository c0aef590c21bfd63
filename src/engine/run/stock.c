#include "engine/run/stock.h"

#include "engine/place/bindings.h"
#include "engine/place/health.h"
#include "engine/place/slots.h"
#include "engine/run/deadlines.h"
#include "engine/run/lifecycle.h"
#include "engine/state/changes.h"
#include "engine/state/runs.h"

#define PROBE_FIRST_MS (5 * SECOND_MS)
#define PROBE_LAST_MS (30 * SECOND_MS)
#define SILENT_PROBE_MS (5 * SECOND_MS)

static void send_probe(Engine *engine, LiveRun *run) {
    run->probe = ++engine->serial;
    changes_add_effect(engine, EFFECT_IDLE_BEAT, run, run->probe);
    runs_act_in(engine, run, ANSWER_WITHIN_MS);
}

static void give_up(Engine *engine, LiveRun *run) {
    if (run->phase == PHASE_IDLE)
        lifecycle_give_up(engine, run, REASON_NO_RESULT,
                          "the executor is idle, and has reported no result");
    else
        lifecycle_give_up(engine, run, REASON_EXECUTOR_GONE, EXECUTOR_GONE_MESSAGE);
}

void stock_probe_later(Engine *engine, LiveRun *run) {
    runs_act_in(engine, run,
                CLAMP(engine->steady - run->started_at, PROBE_FIRST_MS, PROBE_LAST_MS));
}

void stock_probe(Engine *engine, LiveRun *run) {
    if (run->phase == PHASE_IDLE) { /* The last probe went unanswered. */
        give_up(engine, run);
        return;
    }
    bindings_stop_awaiting(engine, run);
    send_probe(engine, run);
}

void stock_on_in_doubt(Engine *engine, LiveRun *run, const char *message) {
    bindings_stop_awaiting(engine, run);
    health_failed(engine, run->executor, message);
    runs_act_in(engine, run, 0);
}

static void on_last_probe_answer(Engine *engine, LiveRun *run, EventKind answer) {
    run->lost_at = engine->steady + (answer == EVENT_BUSY ? deadlines_lost_after_ms(run) : 0);
    runs_act_in(engine, run, NEVER);
    if (answer != EVENT_BUSY && !is_held(engine, partition_of(run)))
        give_up(engine, run);
}

static void on_silence(Engine *engine, LiveRun *run) {
    if (run->executor->presence == EXECUTOR_GONE)
        run->lost_at = MAX(engine->steady, settled_at(engine, run));
    else if (run->lost_at == NEVER)
        run->lost_at = engine->steady + deadlines_lost_after_ms(run);
    runs_act_in(engine, run, SILENT_PROBE_MS);
}

void stock_on_probe_answer(Engine *engine, LiveRun *run, EventKind answer) {
    if (run->phase == PHASE_IDLE) {
        on_last_probe_answer(engine, run, answer);
    } else if (answer == EVENT_IDLE) {
        lifecycle_idle(engine, run);
    } else if (answer == EVENT_BUSY) {
        run->lost_at = NEVER;
        stock_probe_later(engine, run);
    } else {
        on_silence(engine, run);
    }
}

void stock_on_lost_after(Engine *engine, LiveRun *run) {
    /* The idle answer may have overtaken the run's start. While no other run of the job is on that
     * executor, one more probe can tell. */
    if (run->phase == PHASE_IDLE && slots_are_free(engine, run, run->executor))
        send_probe(engine, run);
    else
        give_up(engine, run);
}

void stock_on_presence(Engine *engine, LiveRun *run) {
    bool awaits_nothing = run->phase == PHASE_RUNNING && !run->unanswered && !run->probe;
    if (run->executor->presence == EXECUTOR_GONE && awaits_nothing)
        runs_act_in(engine, run, 0);
}
