#include "engine/stretches.h"

#include "engine/cursor.h"
#include "engine/firings.h"
#include "engine/instants.h"
#include "engine/notices.h"
#include "engine/output.h"
#include "engine/runs.h"

void stretches_close(Engine *engine, LiveJob *job) {
    Firing *stretch = g_steal_pointer(&job->stretch);
    if (!stretch)
        return;
    stretch->ended = true;
    /* The search for records that lie ahead of the clock goes by id, and would miss this one. */
    const Run *record = &stretch->first->run;
    if (record->count && run_tick_at(record->due_until_ms - MINUTE_MS) > run_id_tick(record->id)) {
        detail_set(&job->detail, "long_record", json_integer(record->id));
        output_job(engine, job);
    }
    output_run(engine, stretch->first);
    output_retire(engine, stretch);
}

static LiveRun *record_for(Engine *engine, LiveJob *job, Reason reason) {
    if (job->stretch && job->stretch->first->run.reason == reason)
        return job->stretch->first;
    stretches_close(engine, job);
    job->stretch = firings_new(engine, job);
    Run model = { .cause = CAUSE_SCHEDULE, .due_ms = job->state.next_ms };
    LiveRun *record = runs_add(engine, job->stretch, &model);
    runs_set_phase(record, PHASE_OVER);
    runs_set_state(engine, record, reason == REASON_LATE ? RUN_MISSED : RUN_SKIPPED);
    record->run.reason = reason;
    if (reason == REASON_PAUSED)
        runs_set_message(record, job->job->pause->reason);
    else if (reason == REASON_LATE)
        runs_set_message(record, job->unreadable);
    return record;
}

void stretches_cover(Engine *engine, LiveJob *job, Reason reason, int64_t until_ms) {
    LiveRun *record = record_for(engine, job, reason);
    int64_t last_ms;
    until_ms = MIN(until_ms, cursor_reopened_until(job));
    record->run.count += instants_count(job->job, job->state.next_ms, until_ms, &last_ms);
    record->run.due_until_ms = last_ms;
    record->run.ended_ms = engine->now_ms;
    output_run(engine, record);

    if (!cursor_pass(engine, job, last_ms))
        stretches_close(engine, job);
    if (reason == REASON_LATE)
        notices_missed(engine, record);
}

/* The schedule that made the record is gone, so its instants are taken to be evenly spaced. */
static void shorten_evenly(Run *record, int64_t before_ms) {
    int64_t step_ms = MAX((record->due_until_ms - record->due_ms) / MAX(record->count - 1, 1), 1);
    record->count = 1 + (before_ms - 1 - record->due_ms) / step_ms;
    record->due_until_ms = record->due_ms + (record->count - 1) * step_ms;
}

void stretches_withdraw(Engine *engine, LiveRun *record, int64_t from_ms) {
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
    output_run(engine, record);
    cursor_reopen(engine, job, freed);
    if (record->firing == job->stretch && !run->count)
        stretches_close(engine, job);
}

void stretches_take_back(Engine *engine, LiveJob *job) {
    const Pause *pause = job->job->pause;
    LiveRun *record = job->stretch ? job->stretch->first : NULL;
    if (record && record->run.reason == REASON_PAUSED && pause && pause->until_ms &&
        record->run.due_until_ms >= pause->until_ms)
        stretches_withdraw(engine, record, pause->until_ms);
}
