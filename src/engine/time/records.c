#include "engine/time/records.h"

#include "engine/flow/notices.h"
#include "engine/run/lifecycle.h"
#include "engine/state/activity.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/state/firings.h"
#include "engine/state/runs.h"
#include "engine/time/cursor.h"
#include "engine/time/instants.h"

void records_close(Engine *engine, LiveJob *job) {
    if (!job->activity->open_record)
        return;
    Firing *closed = g_steal_pointer(&activity_of(job)->open_record);
    closed->ended = true;
    /* The store finds records that lie ahead of the clock by their ids. It would miss one that
     * reaches far past its id's time, so the job remembers that one. */
    const Run *record = &closed->first->run;
    if (record->count && run_tick_at(record->due_until_ms - MINUTE_MS) > run_id_tick(record->id)) {
        detail_set(&job->detail, "long_record", json_integer(record->id));
        changes_store_job(engine, job);
    }
    changes_store_run(engine, closed->first);
    changes_retire(engine, closed);
}

static LiveRun *record_for(Engine *engine, LiveJob *job, Reason reason) {
    if (job->activity->open_record && job->activity->open_record->first->run.reason == reason)
        return job->activity->open_record->first;
    records_close(engine, job);
    activity_of(job)->open_record = firings_new(engine, job);
    Run model = { .cause = CAUSE_SCHEDULE, .due_ms = job->state.next_ms };
    LiveRun *record = runs_add(engine, job->activity->open_record, &model);
    lifecycle_record(engine, record, reason);
    if (reason == REASON_PAUSED)
        runs_set_message(record, job->job->pause->reason);
    else if (reason == REASON_LATE)
        runs_set_message(record, job->activity->unreadable);
    return record;
}

LiveRun *records_cover(Engine *engine, LiveJob *job, Reason reason, int64_t until_ms) {
    LiveRun *record = record_for(engine, job, reason);
    int64_t last_ms;
    until_ms = MIN(until_ms, cursor_reopened_until(job));
    record->run.count += instants_count(job->job, job->state.next_ms, until_ms, &last_ms);
    record->run.due_until_ms = last_ms;
    record->run.ended_ms = engine->now_ms;
    changes_store_run(engine, record);

    if (!cursor_pass(engine, job, last_ms))
        records_close(engine, job);
    if (reason == REASON_LATE)
        notices_missed(engine, record);
    return record;
}

/* The schedule that made the record is gone, so its instants are taken to be evenly spaced. */
static void shorten_evenly(Run *record, int64_t before_ms) {
    int64_t step_ms = MAX((record->due_until_ms - record->due_ms) / MAX(record->count - 1, 1), 1);
    record->count = 1 + (before_ms - 1 - record->due_ms) / step_ms;
    record->due_until_ms = record->due_ms + (record->count - 1) * step_ms;
}

void records_withdraw(Engine *engine, LiveRun *record, int64_t from_ms) {
    LiveJob *job = record->firing->job;
    Run *run = &record->run;
    bool is_of_old_schedule = run->due_ms < job->job->scheduled_ms;
    Range freed = is_of_old_schedule ? (Range){ MAX(run->due_ms, from_ms), run->due_until_ms }
                                     : instants_range(job->job, run->due_ms, run->due_until_ms);
    if (run->due_ms >= from_ms) {
        run->count = 0;
    } else if (is_of_old_schedule) {
        shorten_evenly(run, from_ms);
    } else {
        run->count = instants_count(job->job, run->due_ms, from_ms - 1, &run->due_until_ms);
        freed.from_ms = instants_after(job->job, run->due_until_ms);
    }
    run->ended_ms = MIN(run->ended_ms, engine->now_ms);
    changes_store_run(engine, record);
    cursor_reopen(engine, job, freed);
    if (record->firing == job->activity->open_record && !run->count)
        records_close(engine, job);
}

void records_undo_pause(Engine *engine, LiveJob *job) {
    const Pause *pause = job->job->pause;
    LiveRun *record = job->activity->open_record ? job->activity->open_record->first : NULL;
    if (record && record->run.reason == REASON_PAUSED && pause && pause->until_ms &&
        record->run.due_until_ms >= pause->until_ms)
        records_withdraw(engine, record, pause->until_ms);
}
