#include "engine/engine.h"

#include "engine/entry/jobs.h"
#include "engine/entry/loading.h"
#include "engine/entry/triggers.h"
#include "engine/place/executors.h"
#include "engine/state/activity.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/state/runs.h"

bool engine_has_output(const Engine *engine) {
    return changes_exist(engine) || engine->batch->draws->len > 0;
}

static RunPlace place_of(const LiveRun *run) {
    /* A record whose instants were all withdrawn is deleted. */
    if (run->run.due_until_ms && !run->run.count)
        return PLACE_NOWHERE;
    return run->firing->ended ? PLACE_HISTORY : PLACE_OPEN;
}

static void take_run(const Engine *engine, Batch *batch, LiveRun *run) {
    run->changed = false;
    RunPlace place = place_of(run);
    if (place == PLACE_NOWHERE && run->was_place == PLACE_NOWHERE)
        return;
    RunChange change = {
        .run = runs_snapshot(run),
        .place = place,
        .was_place = run->was_place,
        .was_state = run->was_state,
        .was_count = run->was_count,
        .was_ended_ms = run->was_ended_ms,
    };
    g_array_append_val(batch->runs, change);
    if (place == PLACE_HISTORY)
        triggers_note_end(engine, batch, run);
    run->was_place = place;
    run->was_state = run->run.state;
    run->was_count = run->run.count;
    run->was_ended_ms = run->run.ended_ms;
}

static void take_job(Engine *engine, Batch *batch, LiveJob *job) {
    job->changed = false;
    if (!job->job) {
        jobs_forget_if_done(engine, job);
        return;
    }
    detail_write(&job->detail, &job->state.detail);
    JobState state = job->state;
    state.detail = text_share(state.detail);
    g_array_append_val(batch->states, state);
    activity_trim(engine, job);
}

static void retire(Engine *engine, Firing *firing) {
    firing->retiring = false;
    if (!firing->ended)
        return;
    LiveJob *job = firing->job;
    loading_forget_firing(engine, firing);
    activity_trim(engine, job);
    jobs_forget_if_done(engine, job);
}

Batch *engine_take_batch(Engine *engine, GArray **out_effects) {
    Batch *batch = engine->batch;
    batch->high_tick = engine->tick;
    for (guint i = 0; i < engine->changed_runs->len; i++)
        take_run(engine, batch, engine->changed_runs->pdata[i]);
    for (guint i = 0; i < engine->changed_jobs->len; i++)
        take_job(engine, batch, engine->changed_jobs->pdata[i]);
    for (guint i = 0; i < engine->retiring->len; i++)
        retire(engine, engine->retiring->pdata[i]);
    g_ptr_array_set_size(engine->changed_runs, 0);
    g_ptr_array_set_size(engine->changed_jobs, 0);
    g_ptr_array_set_size(engine->retiring, 0);
    executors_forget_unused(engine);

    *out_effects = engine->effects;
    engine->effects = effect_array_new();
    engine->batch = batch_new();
    engine->uncommitted = engine->untaken;
    engine->untaken = 0;
    engine->taken_at = engine->steady;
    return batch;
}
