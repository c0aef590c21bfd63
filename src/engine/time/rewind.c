#include "engine/time/rewind.h"

#include "engine/run/lifecycle.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/state/runs.h"
#include "engine/time/backfills.h"
#include "engine/time/cursor.h"
#include "engine/time/due.h"
#include "engine/time/instants.h"
#include "engine/time/records.h"

/* Whether the job's cursor would leave out the first instant that is still to come. */
static bool is_ahead(const Engine *engine, const LiveJob *job) {
    const JobState *state = &job->state;
    bool is_delay = job->job->when == WHEN_FIXED_DELAY;
    /* A delay moves with the clock, but its open record does not, and could not be continued. */
    const Firing *record = job->activity->open_record;
    if (is_delay && record && record->first->run.due_until_ms > engine->now_ms)
        return true;
    if (is_delay ? state->cursor_ms < job->job->scheduled_ms : state->cursor_ms <= engine->now_ms)
        return false;
    if (job->job->scheduled_ms > engine->now_ms && job->job->scheduled_ms != job->job->created_ms)
        return true; /* Its earlier schedule may have left records. */
    int64_t coming_ms = instants_after(job->job, engine->now_ms);
    return coming_ms && (state->next_ms ? coming_ms < state->next_ms : !is_delay);
}

bool rewind_check(Engine *engine, LiveJob *job) {
    JobState *state = &job->state;
    if (state->last_ended_ms > engine->now_ms) {
        state->last_ended_ms = engine->now_ms;
        due_replan(engine, job);
    }
    if (!is_ahead(engine, job))
        return false;
    job->is_ahead = true;
    changes_recall_records(engine, state->partition);
    if (number_in(job->detail.json, "long_record"))
        changes_recall(engine, number_in(job->detail.json, "long_record"));
    return true;
}

/* The present clock may be the wrong one. So a record of instants that were skipped for overlap or
 * a full queue is withdrawn only if an earlier record was. */
static bool may_withdraw(const Engine *engine, const LiveJob *job, const Run *record) {
    if (record->reason == REASON_OVERLAP || record->reason == REASON_QUEUE_FULL)
        return job->state.next_ms && job->state.next_ms < record->due_ms;
    return record->reason == REASON_LATE ||
           record->reason == instants_closure(engine, job->job, record->due_until_ms).reason;
}

/* The job's latest pause was ended at a time that the record reaches past. */
static bool outlasts_its_pause(const Job *job, const Run *record) {
    return record->reason == REASON_PAUSED && job->pause && job->pause->until_ms &&
           record->due_until_ms >= job->pause->until_ms;
}

static void withdraw_record(Engine *engine, LiveRun *record) {
    const LiveJob *job = record->firing->job;
    bool lies_ahead = record->run.count && record->run.due_until_ms > engine->now_ms;
    if (!lies_ahead || !job->job || !job->is_ahead ||
        (job->job->when == WHEN_FIXED_DELAY && record->firing != job->activity->open_record))
        return;
    if (outlasts_its_pause(job->job, &record->run))
        records_withdraw(engine, record, MAX(engine->now_ms + 1, job->job->pause->until_ms));
    else if (may_withdraw(engine, job, &record->run))
        records_withdraw(engine, record, engine->now_ms + 1);
}

static void withdraw_waiting(Engine *engine, LiveJob *job, const GQueue *firings) {
    for (const GList *link = firings->tail, *earlier; link; link = earlier) {
        earlier = link->prev;
        const Firing *firing = link->data;
        Run *run = &firing->first->run;
        if (!firing->waiting || firing->spread || run->cause != CAUSE_SCHEDULE ||
            run->due_ms <= engine->now_ms)
            continue;
        cursor_reopen(engine, job, instants_range(job->job, run->due_ms, run->due_ms));
        run->due_until_ms = run->due_ms; /* As a record that covers nothing, it is deleted. */
        lifecycle_end(engine, firing->first, RUN_SKIPPED, REASON_NONE, NULL);
    }
}

static void keep_backfilled(Engine *engine, const LiveRun *run) {
    LiveJob *job = run->firing->job;
    if (run->run.cause == CAUSE_BACKFILL && run->run.due_ms > engine->now_ms && job->job &&
        job->is_ahead && job->job->when != WHEN_FIXED_DELAY &&
        (run->run.started_ms || !run->firing->ended))
        cursor_close(engine, job, run->run.due_ms);
}

static void rewind_schedule(Engine *engine, LiveJob *job) {
    backfills_cancel(engine, job, engine->now_ms + 1, INT64_MAX);
    withdraw_waiting(engine, job, &job->activity->queue);
    withdraw_waiting(engine, job, &job->activity->active);
    /* An edit may bring instants before the coming one. */
    int64_t coming_ms = instants_after(job->job, engine->now_ms);
    if (coming_ms && coming_ms == job->state.next_ms)
        cursor_reopen(engine, job, (Range){ engine->now_ms + 1, coming_ms });
}

static void finish_job(Engine *engine, LiveJob *job) {
    job->is_ahead = false;
    if (job->job->when == WHEN_FIXED_DELAY)
        job->state.next_ms = MIN(job->state.next_ms, instants_after(job->job, engine->now_ms));
    else
        rewind_schedule(engine, job);
    const Run *open = job->activity->open_record ? &job->activity->open_record->first->run : NULL;
    if (open && instants_after(job->job, open->due_until_ms) != job->state.next_ms)
        records_close(engine, job); /* A record covers consecutive instants only. */
    due_replan(engine, job);
}

static GPtrArray *list_rewinding(const Engine *engine, PartitionSet partitions) {
    GPtrArray *jobs = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->jobs);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        LiveJob *job = value;
        if (job->job && job->is_ahead && partition_in(partitions, job->state.partition))
            g_ptr_array_add(jobs, job);
    }
    return jobs;
}

void rewind_finish(Engine *engine, const Batch *batch, const GArray *recalled) {
    for (guint i = 0; i < recalled->len; i++) {
        LiveRun *run = runs_find(engine, g_array_index(recalled, Run, i).id);
        if (run && run->firing != run->firing->job->activity->open_record)
            withdraw_record(engine, run);
    }
    g_autoptr(GPtrArray) jobs =
        list_rewinding(engine, batch->records_of & ~engine->batch->records_of);
    for (guint i = 0; i < jobs->len; i++) {
        const LiveJob *job = jobs->pdata[i];
        if (job->activity->open_record)
            withdraw_record(engine, job->activity->open_record->first);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->runs);
    for (void *run; g_hash_table_iter_next(&iterator, NULL, &run);)
        keep_backfilled(engine, run);
    for (guint i = 0; i < jobs->len; i++)
        finish_job(engine, jobs->pdata[i]);
}
