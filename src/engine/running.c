#include "engine/running.h"

#include "engine/cut_off.h"
#include "engine/detail.h"
#include "engine/executors.h"
#include "engine/firings.h"
#include "engine/notices.h"
#include "engine/output.h"
#include "engine/runs.h"
#include "engine/slots.h"
#include "engine/workflows.h"

#define PROBE_FIRST_MS (5 * SECOND_MS)
#define PROBE_LAST_MS (30 * SECOND_MS)
/* By then a linked executor that is cut off has stopped. */
#define LINK_LEASE_MS (30 * SECOND_MS)

int64_t running_offer(const LiveRun *run) {
    return number_in(run->detail.json, "offers") + 1;
}

int64_t running_lost_after_ms(const LiveRun *run) {
    int64_t lost_after_ms = run->firing->job->app->app->lost_after_ms;
    bool may_be_cut_off = is_linked(run->executor) && run->phase == PHASE_RUNNING;
    return may_be_cut_off ? MAX(lost_after_ms, LINK_LEASE_MS) : lost_after_ms;
}

void running_act_in(Engine *engine, LiveRun *run, int64_t delay_ms) {
    run->act_at = delay_ms == NEVER ? NEVER : engine->steady + delay_ms;
    runs_set_timer(engine, run);
}

void running_probe_later(Engine *engine, LiveRun *run) {
    running_act_in(engine, run,
                   CLAMP(engine->steady - run->started_at, PROBE_FIRST_MS, PROBE_LAST_MS));
}

static void set_limits(LiveRun *run) {
    const Job *job = job_of(run);
    if (job && job->timeout_ms)
        run->timeout_at = run->started_at + job->timeout_ms;
    if (job && job->warn_after_ms)
        run->slow_at = run->started_at + job->warn_after_ms;
}

static int64_t first_wait_ms(const LiveRun *run) {
    if (!run->executor || run->is_call)
        return NEVER;
    return is_linked(run->executor) ? REPEAT_MS : ANSWER_WITHIN_MS;
}

void running_sent(Engine *engine, LiveRun *run) {
    run->unsent = false;
    set_limits(run);
    running_act_in(engine, run, first_wait_ms(run));
}

void running_start(Engine *engine, LiveRun *run) {
    runs_set_phase(run, PHASE_RUNNING);
    runs_set_state(engine, run, RUN_RUNNING);
    run->run.started_ms = engine->now_ms;
    run->started_at = engine->steady;
    run->run.job_version = job_of(run)->version;
    firings_started(run->firing);
    if (!run->executor) {
        workflows_start(engine, run);
        return;
    }
    const Executor *executor = run->executor->executor;
    if (executor) {
        text_replace(&run->run.executor, text_share(executor->name));
        text_replace(&run->run.incarnation, text_share(executor->incarnation));
    }
    run->unsent = run->stops_when_cut_off = true;
    cut_off_note_offer(engine, run);
    executors_occupy(run);
    executors_await_answer(engine, run);
    output_effect(engine, EFFECT_START, run, running_offer(run));
}

static void probe(Engine *engine, LiveRun *run) {
    run->probe = ++engine->serial;
    output_effect(engine, EFFECT_IDLE_BEAT, run, run->probe);
    running_act_in(engine, run, ANSWER_WITHIN_MS);
}

void running_become_idle(Engine *engine, LiveRun *run) {
    runs_set_phase(run, PHASE_IDLE);
    runs_clear_deadlines(engine, run);
    executors_vacate(engine, run);
    /* Stored, since a new owner's probe could not tell it from the job's next run there. */
    detail_set(&run->detail, "idle", json_true());
    output_run(engine, run);
    run->lost_at = engine->steady + running_lost_after_ms(run);
    runs_set_timer(engine, run);
    firings_review(engine, run->firing);
}

void running_give_up(Engine *engine, LiveRun *run) {
    run->may_live_on = cut_off_may_live_on(run);
    if (run->phase == PHASE_STOPPING)
        runs_release(engine, run);
    else if (run->is_call)
        runs_end(engine, run, RUN_LOST, REASON_NODE_GONE,
                 "the node that was making the call stopped before it ended");
    else if (run->phase == PHASE_IDLE && !is_linked(run->executor))
        runs_end(engine, run, RUN_LOST, REASON_NO_RESULT,
                 "the executor is idle, and has reported no result");
    else
        runs_end(engine, run, RUN_LOST, REASON_EXECUTOR_GONE,
                 "the executor went away without reporting a result");
}

static void send_kill(Engine *engine, LiveRun *run) {
    run->kill_sent = true;
    output_effect(engine, EFFECT_KILL, run, ++engine->serial);
    running_act_in(engine, run, is_linked(run->executor) ? REPEAT_MS : ANSWER_WITHIN_MS);
}

void running_stop(Engine *engine, LiveRun *run, RunState state, Reason reason,
                  const char *message) {
    if (run_state_is_final(run->run.state))
        return;
    if (run->unsent) {
        runs_set_phase(run, PHASE_PLACING);
        run->unsent = false;
        run->run.started_ms = 0;
    }
    bool is_out = run->phase == PHASE_RUNNING;
    if (is_out && !run->executor)
        workflows_stop(engine, run);
    run->may_live_on = is_out && cut_off_goes_on_unheard(run);
    runs_conclude(engine, run, state, reason, message);
    if (is_out && run->is_call && run->executor) /* Unless another node made the call. */
        send_kill(engine, run);
    if (!is_out || !run->executor || run->is_call) {
        runs_release(engine, run);
        return;
    }
    runs_set_phase(run, PHASE_STOPPING);
    runs_clear_deadlines(engine, run);
    detail_set(&run->detail, "stopping", json_true());
    run->lost_at = engine->steady + running_lost_after_ms(run);
    /* A stock executor must have the run before the kill, which would otherwise miss it. */
    if (run->unanswered && !is_linked(run->executor))
        running_act_in(engine, run, ANSWER_WITHIN_MS);
    else
        send_kill(engine, run);
}

static void offer_again(Engine *engine, LiveRun *run) {
    if (!job_of(run)) { /* Only a cancel can settle whether it arrived. */
        running_stop(engine, run, RUN_KILLED, REASON_JOB_REMOVED, NULL);
        return;
    }
    running_act_in(engine, run, REPEAT_MS);
    if (run->executor->presence != PRESENCE_LISTED || run->firing->job->unreadable)
        return;
    cut_off_note_offer(engine, run);
    if (run->unanswered)
        executors_failed(engine, run->executor, "it has not acknowledged a run");
    run->offered_again = true;
    output_effect(engine, EFFECT_START, run, running_offer(run));
}

static void act(Engine *engine, LiveRun *run) {
    if (run->phase == PHASE_STOPPING && cut_off_goes_on_unheard(run)) {
        running_act_in(engine, run, NEVER); /* Its executor's return brings the kill again. */
    } else if (run->phase == PHASE_STOPPING) {
        send_kill(engine, run);
    } else if (is_linked(run->executor)) {
        offer_again(engine, run);
    } else if (run->phase == PHASE_IDLE) { /* The last probe went unanswered. */
        running_give_up(engine, run);
    } else {
        executors_stop_awaiting(engine, run);
        probe(engine, run);
    }
}

/* The idle answer may have overtaken the run itself. While no other run of the job is there, one
 * more probe can tell. */
static bool deserves_last_probe(const Engine *engine, const LiveRun *run) {
    return run->phase == PHASE_IDLE && !is_linked(run->executor) &&
           slots_are_free(engine, run, run->executor);
}

static void time_out(Engine *engine, LiveRun *run) {
    char text[DURATION_TEXT_SIZE];
    int64_t age_ms = (engine->steady - run->started_at) / 100 * 100;
    g_autofree char *message =
        g_strdup_printf("still running after %s", duration_format(MAX(age_ms, 0), text));
    running_stop(engine, run, RUN_TIMED_OUT, REASON_TIMEOUT, message);
}

void running_wake(Engine *engine, LiveRun *run) {
    if (run->slow_at <= engine->steady) {
        run->slow_at = NEVER;
        runs_set_timer(engine, run);
        notices_slow(engine, run);
    } else if (run->lost_at <= engine->steady) {
        run->lost_at = NEVER;
        if (cut_off_goes_on_unheard(run))
            cut_off_wait(engine, run);
        else if (deserves_last_probe(engine, run))
            probe(engine, run);
        else
            running_give_up(engine, run);
    } else if (run->timeout_at <= engine->steady) {
        time_out(engine, run);
    } else {
        act(engine, run);
    }
}

void running_presence_changed(Engine *engine, LiveRun *run) {
    Presence presence = run->executor->presence;
    if (run->run.state == RUN_PENDING || run->is_call || run->unsent)
        return;
    if (!is_linked(run->executor)) {
        bool is_quiet = run->phase == PHASE_RUNNING && !run->unanswered && !run->probe;
        if (presence == PRESENCE_GONE && is_quiet)
            running_act_in(engine, run, 0);
        return;
    }
    if (run->executor->is_dead) { /* The next owner may never hear of it. */
        detail_set(&run->detail, "dead", json_true());
        output_run(engine, run);
    }
    if (presence == PRESENCE_GONE)
        run->lost_at = MAX(engine->steady, engine->partitions[partition_of(run)].settled_at);
    else if (run->phase == PHASE_RUNNING && presence == PRESENCE_LISTED)
        run->lost_at = NEVER;
    else if (presence == PRESENCE_LISTED && run->phase == PHASE_STOPPING)
        cut_off_heard_again(engine, run);
    else if (run->phase == PHASE_RUNNING) /* It said that it had reported everything. */
        running_become_idle(engine, run);
    else if (run->phase == PHASE_STOPPING && presence == PRESENCE_UNLISTED)
        run->lost_at = engine->steady;
    runs_set_timer(engine, run);
}

void running_restart_timers(Engine *engine, LiveRun *run) {
    int64_t settled_at = engine->steady + SETTLE_MS;
    run->timeout_at = MAX(run->timeout_at, settled_at);
    if (run->lost_at != NEVER) {
        bool is_gone =
            run->is_call || (is_linked(run->executor) && run->executor->presence == PRESENCE_GONE);
        run->lost_at = is_gone ? settled_at : engine->steady + running_lost_after_ms(run);
    }
    if (run->act_at != NEVER && (run->probe || run->unanswered))
        run->act_at = engine->steady + first_wait_ms(run);
    else if (run->act_at != NEVER && is_linked(run->executor))
        run->act_at = engine->steady + INHERITED_REPEAT_MS;
    runs_set_timer(engine, run);
}

void running_take_over(Engine *engine, LiveRun *run) {
    const Job *job = job_of(run);
    LiveApp *app = run->firing->job->app;
    run->started_at = engine->steady - MAX(engine->now_ms - run->run.started_ms, 0);
    if (run->phase == PHASE_RUNNING)
        set_limits(run);
    if (detail_get(&run->detail, "steps")) {
        running_restart_timers(engine, run);
        return;
    }
    if (!run->run.executor || !app->app || (job && job->http && !run->run.incarnation)) {
        run->is_call = true;
        run->lost_at = engine->steady;
        running_restart_timers(engine, run);
        return;
    }
    executors_bind(executors_named_by(engine, app, &run->run), run);
    bool linked = is_linked(run->executor);
    cut_off_take_over(run);
    if (run->phase != PHASE_IDLE) {
        slots_seize(engine, run);
        executors_occupy(run);
        run->act_at = engine->steady;
        run->offered_again = linked;
        run->kill_sent = run->phase == PHASE_STOPPING;
    }
    if (run->phase != PHASE_RUNNING || (linked && run->executor->presence != PRESENCE_LISTED))
        run->lost_at = engine->steady;
    running_restart_timers(engine, run);
}
