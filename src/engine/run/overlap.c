#include "engine/run/overlap.h"

#include "engine/run/kills.h"
#include "engine/run/lifecycle.h"
#include "engine/state/runs.h"

/* Firings under way of one job, where `overlap` sets no bound of its own. */
#define ACTIVE_FIRINGS_MAX 10000

/* What a person or a workflow asked for waits, whatever `overlap` says. */
static bool may_drop(Cause cause) {
    return cause == CAUSE_SCHEDULE || cause == CAUSE_THEN;
}

Reason overlap_obstacle(const LiveJob *job, Cause cause) {
    if (job->job->spec->resident)
        return REASON_OVERLAP;
    if (!job_is_busy(job))
        return REASON_NONE;
    const Job *policy = job->job;
    bool has_turns = takes_turns(policy);
    if (has_turns && policy->spec->overlap == OVERLAP_SKIP && may_drop(cause))
        return REASON_OVERLAP;
    if (cause != CAUSE_SCHEDULE)
        return job->activity->waiting_other >= MANUAL_QUEUE_MAX ? REASON_QUEUE_FULL : REASON_NONE;
    if (has_turns && policy->spec->overlap == OVERLAP_REPLACE)
        return REASON_NONE;

    /* The firing whose turn it is does not stand in the queue, even if it has not started. */
    const Firing *first = job->activity->active.head ? job->activity->active.head->data : NULL;
    int32_t queued = job->activity->waiting_scheduled;
    if (first && first->waiting && first->first->run.cause == CAUSE_SCHEDULE)
        queued--;
    int32_t limit = has_turns ? policy->spec->queue_limit : MAX(policy->spec->queue_limit, 1);
    bool full = queued >= limit || job->activity->active.length >= ACTIVE_FIRINGS_MAX;
    return full ? REASON_QUEUE_FULL : REASON_NONE;
}

void overlap_replace_firings(Engine *engine, const Firing *newest) {
    LiveJob *job = newest->job;
    g_autoptr(GPtrArray) earlier = g_ptr_array_new();
    for (const GList *link = job->activity->queue.head; link; link = link->next) {
        Firing *firing = link->data;
        if (firing != newest && may_drop(firing->first->run.cause))
            g_ptr_array_add(earlier, firing);
    }
    for (const GList *link = job->activity->active.head; link; link = link->next) {
        Firing *firing = link->data;
        if (!firing->waiting || may_drop(firing->first->run.cause))
            g_ptr_array_add(earlier, firing);
    }
    for (guint i = 0; i < earlier->len; i++)
        kills_stop_firing(engine, earlier->pdata[i], REASON_REPLACED, false);
}

/* The run is last in the slot's line. Ending the holder may pass the slot to it. */
static void replace_runs(Engine *engine, Slot *slot, const LiveRun *run) {
    for (GList *link = slot->line.head, *next; link; link = next) {
        next = link->next;
        LiveRun *earlier = link->data;
        if (earlier->run.id < run->run.id && may_drop(earlier->run.cause))
            lifecycle_end(engine, earlier, RUN_SKIPPED, REASON_REPLACED, NULL);
    }
    if (slot->holder && slot->holder->firing != run->firing && slot->holder->run.id < run->run.id)
        kills_stop_run(engine, slot->holder, RUN_KILLED, REASON_REPLACED, NULL);
}

static Reason obstacle_at_slot(const Slot *slot, const LiveRun *run) {
    const Job *job = job_of(run);
    if (slot->key.kind != SLOT_TURN || run->run.attempt > 1 ||
        job->spec->overlap == OVERLAP_REPLACE)
        return REASON_NONE;
    if (job->spec->overlap == OVERLAP_SKIP)
        return may_drop(run->run.cause) ? REASON_OVERLAP : REASON_NONE;
    bool is_full = slot->line.length >= (guint)job->spec->queue_limit;
    return is_full && run->run.cause == CAUSE_SCHEDULE ? REASON_QUEUE_FULL : REASON_NONE;
}

void overlap_meet_slot(Engine *engine, Slot *slot, LiveRun *run) {
    Reason obstacle = obstacle_at_slot(slot, run);
    if (obstacle) {
        lifecycle_end(engine, run, RUN_SKIPPED, obstacle, NULL);
        return;
    }
    runs_join_line(run, &slot->line);
    lifecycle_note_wait(engine, run, WAIT_TURN);
    if (slot->key.kind == SLOT_TURN && job_of(run)->spec->overlap == OVERLAP_REPLACE)
        replace_runs(engine, slot, run);
}
