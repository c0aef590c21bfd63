#include "engine/time/due.h"

#include "engine/flow/notices.h"
#include "engine/run/overlap.h"
#include "engine/run/turns.h"
#include "engine/state/backlog.h"
#include "engine/state/changes.h"
#include "engine/state/runs.h"
#include "engine/time/backfills.h"
#include "engine/time/cursor.h"
#include "engine/time/instants.h"
#include "engine/time/overload.h"
#include "engine/time/records.h"

#define RECORD_LAG_MS MINUTE_MS /* How far a paused job's record may lag. */

/* Instants up to this one are due. */
static int64_t horizon_of(const Engine *engine, const LiveJob *job) {
    return engine->now_ms - instants_jitter_ms(job->job);
}

static bool is_due(const LiveJob *job, int64_t horizon_ms) {
    return job->state.next_ms && job->state.next_ms <= horizon_ms;
}

static int64_t wake_time(const Engine *engine, const LiveJob *job) {
    int64_t next_ms = job->state.next_ms;
    if (backfills_are_waiting(job) && !job_is_busy(job))
        return engine->now_ms;
    if (!next_ms || (job->catching_up && job_is_busy(job)))
        return NEVER;
    if (job->activity->open_record) {
        Closure closure = instants_closure(engine, job->job, next_ms);
        int64_t lazy_ms = MIN(closure.until_ms, horizon_of(engine, job) + RECORD_LAG_MS);
        if (closure.reason == job->activity->open_record->first->run.reason)
            next_ms = MAX(next_ms, lazy_ms);
    }
    return next_ms + instants_jitter_ms(job->job);
}

static void set_timer(Engine *engine, LiveJob *job) {
    timers_set(engine->instants, &job->timer,
               MIN(wake_time(engine, job), backfills_forget_time(engine, job)));
}

/* Not at once, so that a flood of new jobs neither makes one huge batch nor holds up what is due.
 */
static void store_later(Engine *engine, LiveJob *job) {
    if (!job->replanned)
        g_queue_push_tail(&engine->replanned, GINT_TO_POINTER(job->state.job_id));
    job->replanned = true;
}

static void store_plan(Engine *engine, LiveJob *job) {
    if (job->replanned)
        changes_store_job(engine, job);
    job->replanned = false;
}

/* Its timer comes due when the hold on its partition ends. */
static void park(Engine *engine, const LiveJob *job) {
    g_array_append_val(engine->partitions[job->state.partition].parked_jobs, job->state.job_id);
}

void due_replan(Engine *engine, LiveJob *job) {
    store_later(engine, job);
    jobs_wake_now(engine, job);
}

static void fire(Engine *engine, LiveJob *job) {
    int64_t due_ms = job->state.next_ms;
    notices_check_stalled(engine, job, due_ms + instants_jitter_ms(job->job));
    /* `resume --at` brings back instants of the pause that may have been backfilled meanwhile. */
    bool is_backfilled = job->job->pause && backfills_cover(job, due_ms);
    Reason obstacle = is_backfilled ? REASON_PAUSED : overlap_obstacle(job, CAUSE_SCHEDULE);
    if (obstacle) {
        records_cover(engine, job, obstacle, due_ms);
    } else {
        records_close(engine, job);
        turns_open_firing(engine, job, &(Run){ .cause = CAUSE_SCHEDULE, .due_ms = due_ms });
        cursor_pass(engine, job, due_ms);
    }
    if (job->job->when == WHEN_FIXED_DELAY)
        job->state.next_ms = 0;
}

/* The next instant is late, as are those up to late_ms; none is closed before open_until_ms. */
static void misfire(Engine *engine, LiveJob *job, bool runs_latest, int64_t late_ms,
                    int64_t open_until_ms) {
    const Job *policy = job->job;
    if (policy->when == WHEN_FIXED_DELAY) { /* There is no second instant before the first ends. */
        if (runs_latest) {
            fire(engine, job);
            return;
        }
        records_cover(engine, job, REASON_LATE, job->state.next_ms);
        job->state.next_ms = instants_after(policy, engine->now_ms);
        return;
    }
    int64_t last_ms;
    instants_count(policy, job->state.next_ms, MIN(late_ms, open_until_ms), &last_ms);
    if (!runs_latest || instants_any_open(engine, policy, last_ms, late_ms)) {
        records_cover(engine, job, REASON_LATE, last_ms);
        return;
    }
    if (last_ms > job->state.next_ms)
        records_cover(engine, job, REASON_LATE, last_ms - 1);
    fire(engine, job);
}

/* Skips the instants up to until_ms but the latest. That one is skipped too if an earlier firing
 * still waits, or if it is the last of many and has grown stale, as when a surge has ended. */
static void shed(Engine *engine, LiveJob *job, int64_t until_ms) {
    int64_t first_ms = job->state.next_ms, last_ms;
    int64_t count = instants_count(job->job, first_ms, until_ms, &last_ms);
    bool is_stale =
        count > 2 && horizon_of(engine, job) - last_ms > (last_ms - first_ms) / (count - 1);
    bool runs_last = !is_stale && !job->activity->waiting_scheduled;
    if (count > 1 || !runs_last)
        runs_set_message(records_cover(engine, job, REASON_QUEUE_FULL, last_ms - runs_last),
                         "the node was overloaded");
    if (runs_last)
        fire(engine, job);
}

/* Accounts for the next instant, or several. False if none is due, or it has to wait. */
static bool draw(Engine *engine, LiveJob *job, int64_t horizon_ms, Draw how) {
    if (!is_due(job, horizon_ms))
        return false;
    const Job *policy = job->job;
    Closure closure = instants_closure(engine, policy, job->state.next_ms);
    if (closure.reason) {
        records_cover(engine, job, closure.reason, MIN(closure.until_ms, horizon_ms));
        return true;
    }
    if (job->activity->unreadable) {
        records_cover(engine, job, REASON_LATE, MIN(closure.until_ms, horizon_ms));
        return true;
    }
    int64_t reopened_until_ms = cursor_reopened_until(job);
    int64_t open_until_ms = MIN(closure.until_ms, reopened_until_ms);
    if (how == DRAW_SHEDDING) {
        shed(engine, job, MIN(open_until_ms, horizon_ms));
        return true;
    }
    int64_t allowed_ms = policy->spec->misfire_after_ms + (how == DRAW_DEFERRED ? DEFER_MAX_MS : 0);
    int64_t late_ms = MIN(horizon_of(engine, job) - allowed_ms - 1, horizon_ms);
    bool is_late = job->state.next_ms <= late_ms;
    /* Whoever paused the job does not expect it to make up for the time before. */
    Misfire rule = job_is_paused_at(policy, engine->now_ms) ? MISFIRE_NONE : policy->spec->misfire;
    if (rule == MISFIRE_ALL && reopened_until_ms != NEVER) /* A wrong clock may have reopened it. */
        rule = MISFIRE_ONCE;
    job->catching_up = rule == MISFIRE_ALL && (is_late || job->catching_up);
    if (job->catching_up && job_is_busy(job))
        return false;
    if (is_late && !job->catching_up)
        misfire(engine, job, rule == MISFIRE_ONCE, late_ms, open_until_ms);
    else
        fire(engine, job);
    return true;
}

static void account_for_due(Engine *engine, LiveJob *job, Draw how) {
    if (is_held(engine, job->state.partition)) {
        park(engine, job);
        return;
    }
    store_plan(engine, job);
    int64_t horizon_ms = horizon_of(engine, job);
    if (!draw(engine, job, horizon_ms, how) && !job_is_busy(job))
        backfills_draw(engine, job);
    backfills_forget_old(engine, job);
    job->catching_up &= is_due(job, horizon_ms);
    if (!job->state.next_ms && !job_is_paused_at(job->job, engine->now_ms))
        records_close(engine, job);
    set_timer(engine, job);
}

void due_on_timer(Engine *engine, LiveJob *job) {
    backlog_leave(engine, job);
    if (is_held(engine, job->state.partition) || !is_due(job, horizon_of(engine, job)) ||
        !overload_defers(engine, job))
        account_for_due(engine, job, DRAW_AT_ONCE);
}

bool due_step_deferred(Engine *engine) {
    Draw how;
    LiveJob *job = overload_next(engine, &how);
    if (job)
        account_for_due(engine, job, how);
    return job != NULL;
}

bool due_step_replanned(Engine *engine) {
    if (!engine->replanned.head)
        return false;
    LiveJob *job = jobs_find(engine, GPOINTER_TO_INT(g_queue_pop_head(&engine->replanned)));
    if (job && is_held(engine, job->state.partition))
        park(engine, job);
    else if (job)
        store_plan(engine, job);
    return true;
}

void due_catch_up_skips(Engine *engine, LiveJob *job) {
    int64_t horizon_ms = horizon_of(engine, job);
    while (job->activity->open_record && is_due(job, horizon_ms) &&
           instants_closure(engine, job->job, job->state.next_ms).reason)
        draw(engine, job, horizon_ms, DRAW_AT_ONCE);
}

void due_finish_schedule(Engine *engine, LiveJob *job, int64_t end_ms) {
    bool may_fire = !is_held(engine, job->state.partition);
    while (is_due(job, end_ms - 1)) {
        if (may_fire && draw(engine, job, end_ms - 1, DRAW_AT_ONCE))
            continue;
        Closure closure = instants_closure(engine, job->job, job->state.next_ms);
        records_cover(engine, job, closure.reason ? closure.reason : REASON_LATE,
                      MIN(closure.until_ms, end_ms - 1));
    }
    records_close(engine, job);
    backfills_forget_drawn(job);
    job->catching_up = false;
    cursor_change_schedule(engine, job, end_ms);
}

/* Whether no instant of the job's present schedule has been accounted for. */
static bool is_fresh(const LiveJob *job) {
    return job->state.cursor_ms < job->job->scheduled_ms;
}

static void start_delay(Engine *engine, LiveJob *job) {
    job->state.cursor_ms = MAX(job->state.cursor_ms, job->job->scheduled_ms);
    job->state.next_ms = instants_after(job->job, engine->now_ms);
}

static void plan_fixed_delay(Engine *engine, LiveJob *job) {
    const Job *policy = job->job;
    int64_t first_ms =
        instants_bound(policy, policy->scheduled_ms + policy->spec->initial_delay_ms);
    if (is_fresh(job))
        job->state.next_ms = job_is_busy(job) ? 0 : first_ms;
    else if (!job->state.next_ms && !job_is_busy(job))
        start_delay(engine, job);
}

void due_plan(Engine *engine, LiveJob *job) {
    JobState *state = &job->state;
    int64_t stored_ms = state->next_ms;
    if (job->activity->open_record &&
        job->activity->open_record->first->run.due_ms < job->job->scheduled_ms)
        records_close(engine, job);
    records_undo_pause(engine, job);
    cursor_plan(engine, job);
    if (job->job->when == WHEN_FIXED_DELAY)
        plan_fixed_delay(engine, job);

    if (state->next_ms != stored_ms || job->detail.changed)
        store_later(engine, job);
    if (job->catching_up)
        jobs_wake_now(engine, job);
    else
        set_timer(engine, job);
}

void due_job_is_free(Engine *engine, LiveJob *job) {
    if (job->job->when == WHEN_FIXED_DELAY && !job->state.next_ms) {
        start_delay(engine, job);
        changes_store_job(engine, job);
    } else if (!job->catching_up && !backfills_are_waiting(job)) {
        return;
    }
    set_timer(engine, job);
}

void due_clock_stepped(Engine *engine, LiveJob *job, int64_t by_ms) {
    backlog_wake(engine, job);
    if (job->job->when == WHEN_FIXED_DELAY && job->state.next_ms && !is_fresh(job)) {
        job->state.next_ms = instants_bound(job->job, job->state.next_ms + by_ms);
        store_later(engine, job);
        set_timer(engine, job);
    } else if (job->activity->open_record || backfills_are_waiting(job)) {
        set_timer(engine, job);
    }
}
