#include "engine/firings.h"

#include "engine/backfills.h"
#include "engine/due.h"
#include "engine/mail.h"
#include "engine/notices.h"
#include "engine/output.h"
#include "engine/running.h"
#include "engine/runs.h"

/* Of one job, where `overlap` sets no bound of its own. */
#define ACTIVE_FIRINGS_MAX 10000

Firing *firings_new(Engine *engine, LiveJob *job) {
    Firing *firing = g_new(Firing, 1);
    *firing = (Firing){
        .job = job, .link.data = firing, .created_ms = engine->now_ms, .created_at = engine->steady
    };
    job->firings++;
    return firing;
}

static void set_waiting(Firing *firing, bool waiting) {
    LiveJob *job = firing->job;
    bool scheduled = firing->first->run.cause == CAUSE_SCHEDULE;
    *(scheduled ? &job->waiting_scheduled : &job->waiting_other) += waiting - firing->waiting;
    firing->waiting = waiting;
}

static void move_to(Firing *firing, GQueue *list) {
    if (firing->list)
        g_queue_unlink(firing->list, &firing->link);
    firing->list = list;
    if (list)
        g_queue_push_tail_link(list, &firing->link);
}

void firings_forget(Engine *engine, Firing *firing) {
    set_waiting(firing, false);
    move_to(firing, NULL);
    for (LiveRun *run = firing->first, *next; run; run = next) {
        next = run->next;
        runs_forget(engine, run);
    }
    firing->job->firings--;
    g_free(firing);
}

Reason firings_obstacle(const LiveJob *job, Cause cause) {
    if (!firings_keep_busy(job))
        return REASON_NONE;
    const Job *policy = job->job;
    bool takes_turns = firings_take_turns(policy);
    if (takes_turns && policy->overlap == OVERLAP_SKIP && firings_may_drop(cause))
        return REASON_OVERLAP;
    if (cause != CAUSE_SCHEDULE)
        return job->waiting_other >= MANUAL_QUEUE_MAX ? REASON_QUEUE_FULL : REASON_NONE;
    if (takes_turns && policy->overlap == OVERLAP_REPLACE)
        return REASON_NONE;

    /* The firing whose turn it is does not stand in the queue, even if it has not started. */
    const Firing *first = job->active.head ? job->active.head->data : NULL;
    int32_t queued = job->waiting_scheduled;
    if (first && first->waiting && first->first->run.cause == CAUSE_SCHEDULE)
        queued--;
    int32_t limit = takes_turns ? policy->queue_limit : MAX(policy->queue_limit, 1);
    bool full = queued >= limit || job->active.length >= ACTIVE_FIRINGS_MAX;
    return full ? REASON_QUEUE_FULL : REASON_NONE;
}

static void give_turn(Engine *engine, Firing *firing) {
    move_to(firing, &firing->job->active);
    for (LiveRun *run = firing->first; run; run = run->next)
        if (run->phase == PHASE_QUEUED)
            runs_make_ready(engine, run);
}

void firings_grant_turns(Engine *engine, LiveJob *job) {
    while (job->job && job->queue.head && (!job->active.head || !firings_take_turns(job->job)))
        give_turn(engine, job->queue.head->data);
}

void firings_stop(Engine *engine, Firing *firing, Reason reason, bool only_pending) {
    for (LiveRun *run = firing->first; run; run = run->next) {
        if (run->run.state == RUN_PENDING)
            runs_end(engine, run, firing->waiting ? RUN_SKIPPED : RUN_KILLED, reason, NULL);
        else if (!only_pending && run->phase == PHASE_RUNNING)
            running_stop(engine, run, RUN_KILLED, reason, NULL);
    }
}

static void replace_earlier(Engine *engine, const Firing *newest) {
    LiveJob *job = newest->job;
    g_autoptr(GPtrArray) earlier = g_ptr_array_new();
    for (const GList *link = job->queue.head; link; link = link->next) {
        Firing *firing = link->data;
        if (firing != newest && firings_may_drop(firing->first->run.cause))
            g_ptr_array_add(earlier, firing);
    }
    for (const GList *link = job->active.head; link; link = link->next) {
        Firing *firing = link->data;
        if (!firing->waiting || firings_may_drop(firing->first->run.cause))
            g_ptr_array_add(earlier, firing);
    }
    for (guint i = 0; i < earlier->len; i++)
        firings_stop(engine, earlier->pdata[i], REASON_REPLACED, false);
}

LiveRun *firings_open(Engine *engine, LiveJob *job, const Run *model) {
    Firing *firing = firings_new(engine, job);
    LiveRun *run = runs_add(engine, firing, model);
    set_waiting(firing, true);
    move_to(firing, &job->queue);
    if (job->active.head && firings_take_turns(job->job) && job->job->overlap == OVERLAP_REPLACE)
        replace_earlier(engine, firing);
    firings_grant_turns(engine, job);
    if (run->phase == PHASE_QUEUED)
        runs_queue(engine, run);
    return run;
}

LiveRun *firings_skip(Engine *engine, LiveJob *job, const Run *model, Reason reason) {
    LiveRun *run = runs_add(engine, firings_new(engine, job), model);
    runs_end(engine, run, RUN_SKIPPED, reason, NULL);
    return run;
}

void firings_resume(Engine *engine, Firing *firing, bool is_out) {
    bool has_started = false;
    for (const LiveRun *run = firing->first; run; run = run->next)
        has_started |= run->run.started_ms != 0;
    set_waiting(firing, !has_started);
    if (is_out)
        give_turn(engine, firing);
    else
        move_to(firing, &firing->job->queue);
}

void firings_started(Firing *firing) {
    firing->spread = true;
    set_waiting(firing, false);
}

RunState firings_outcome(const Firing *firing) {
    if (!firing->first->next)
        return firing->first->run.state;
    g_autoptr(GArray) borrowed = g_array_new(false, false, sizeof(Run));
    for (const LiveRun *run = firing->first; run; run = run->next)
        g_array_append_val(borrowed, run->run);
    return firing_outcome((const Run *)borrowed->data, borrowed->len);
}

const LiveRun *firings_telling_run(const Firing *firing) {
    const LiveRun *telling = firing->first;
    for (const LiveRun *run = firing->first; run; run = run->next)
        if (run->run.state == firing->outcome)
            telling = run;
    return telling;
}

static void record_outcome(Engine *engine, const Firing *firing, bool is_first_end) {
    LiveJob *job = firing->job;
    JobState *state = &job->state;
    int64_t id = firing->first->run.firing;
    bool is_latest = id == state->last_firing;
    if (is_latest)
        state->recent >>= 4;
    if (is_latest || is_first_end) {
        state->recent = (state->recent << 4 | firing->outcome) & (UINT64_MAX >> 4);
        state->last_firing = id;
        state->last_ended_ms = engine->now_ms;
    }
    if (firing->outcome == RUN_SUCCEEDED)
        state->last_success_ms = engine->now_ms;
    output_job(engine, job);
}

static void end(Engine *engine, Firing *firing) {
    RunState before = firing->outcome;
    firing->outcome = firings_outcome(firing);
    firing->ended = true;
    if (firing->outcome != RUN_SKIPPED)
        record_outcome(engine, firing, before == RUN_PENDING);
    notices_firing_ended(engine, firing);
    backfills_firing_ended(engine, firing);
    if (firing->outcome == RUN_SUCCEEDED && before != RUN_SUCCEEDED)
        mail_then(engine, firing);
    if (firing->first->run.cause == CAUSE_WORKFLOW && firing->outcome != before)
        mail_step_ended(engine, firing);
    for (LiveRun *run = firing->first; run; run = run->next)
        output_run(engine, run);
    output_retire(engine, firing);
}

void firings_review(Engine *engine, Firing *firing) {
    LiveJob *job = firing->job;
    if (firing->busy && !firing->list) { /* A retry goes before the firings that came since. */
        firing->list = &job->queue;
        g_queue_push_head_link(&job->queue, &firing->link);
        firings_grant_turns(engine, job);
    } else if (!firing->busy && firing->list) {
        set_waiting(firing, false);
        move_to(firing, NULL);
        firings_grant_turns(engine, job);
        if (job->job && !firings_keep_busy(job))
            due_job_is_free(engine, job);
    }
    if (!firing->open && !firing->ended)
        end(engine, firing);
}

void firings_reopen(Engine *engine, Firing *firing) {
    if (!firing->ended)
        return;
    firing->ended = false;
    for (LiveRun *run = firing->first; run; run = run->next)
        output_run(engine, run);
}
