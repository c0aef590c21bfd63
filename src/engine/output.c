#include "engine/output.h"

#include <stdlib.h>

#include "engine/detail.h"
#include "engine/executors.h"
#include "engine/firings.h"
#include "engine/jobs.h"

/* Large enough to spread the cost of a sync, and small enough that the first runs of a crowded
 * instant are being sent while the next are being stored. */
#define BATCH_ITEMS_MAX 4096

static void writes_for(Engine *engine, int partition) {
    engine->batch->partitions |= partition_bit(partition);
    engine->untaken |= partition_bit(partition);
}

void output_run(Engine *engine, LiveRun *run) {
    if (run->changed)
        return;
    run->changed = true;
    g_ptr_array_add(engine->changed_runs, run);
    writes_for(engine, partition_of(run));
}

void output_job(Engine *engine, LiveJob *job) {
    if (job->changed || !job->job)
        return;
    job->changed = true;
    g_ptr_array_add(engine->changed_jobs, job);
    writes_for(engine, job->state.partition);
}

void output_notice(Engine *engine, const LiveJob *job, const Notice *notice) {
    g_array_append_vals(engine->batch->notices, notice, 1);
    writes_for(engine, job->state.partition);
}

static Run snapshot(LiveRun *run) {
    detail_write(&run->detail, &run->run.detail);
    return run_copy(&run->run);
}

void output_effect(Engine *engine, EffectKind kind, LiveRun *run, int64_t serial) {
    const LiveJob *job = run->firing->job;
    Executor *executor = run->executor->executor;
    Effect effect = {
        .kind = kind,
        .serial = serial,
        .run = snapshot(run),
        .job = job->job ? job_ref(job->job) : NULL,
        .app = app_ref(job->app->app),
        .executor = executor ? executor_ref(executor) : NULL,
    };
    g_array_append_val(engine->effects, effect);
    engine->untaken |= partition_bit(partition_of(run));
}

void output_reply(Engine *engine, int partition, LiveRun *run, Effect reply) {
    reply.kind = EFFECT_REPLY;
    if (run)
        reply.run = snapshot(run);
    g_array_append_val(engine->effects, reply);
    engine->untaken |= partition_bit(partition);
}

void output_recall(Engine *engine, int64_t run_id) {
    g_array_append_val(engine->batch->recalls, run_id);
    engine->untaken |= partition_bit(run_id_partition(run_id));
}

void output_recall_records(Engine *engine, int partition) {
    engine->batch->records_of |= partition_bit(partition);
    engine->batch->records_after_ms = engine->now_ms;
    engine->untaken |= partition_bit(partition);
}

void output_mail(Engine *engine, int from_partition, int to_partition, json_t *body) {
    char *dump = json_dumps(body, JSON_COMPACT);
    Mail mail = { .kind = MAIL_ENGINE, .partition = to_partition, .body = g_strdup(dump) };
    free(dump);
    json_decref(body);
    g_array_append_val(engine->batch->mail, mail);
    writes_for(engine, from_partition);
}

void output_mail_applied(Engine *engine, int partition, int64_t key) {
    g_array_append_val(engine->batch->applied_mail, key);
    writes_for(engine, partition);
}

void output_retire(Engine *engine, Firing *firing) {
    if (firing->retiring)
        return;
    firing->retiring = true;
    g_ptr_array_add(engine->retiring, firing);
}

static guint item_count(const Engine *engine) {
    const Batch *batch = engine->batch;
    return engine->changed_runs->len + engine->changed_jobs->len + engine->effects->len +
           batch->notices->len + batch->mail->len + batch->applied_mail->len + batch->recalls->len;
}

bool output_is_full(const Engine *engine) {
    return item_count(engine) >= BATCH_ITEMS_MAX;
}

bool engine_has_output(const Engine *engine) {
    return item_count(engine) > 0 || engine->batch->records_of;
}

static RunPlace place_of(const LiveRun *run) {
    /* A record whose instants were all taken back. */
    if (run->run.due_until_ms && !run->run.count)
        return PLACE_NOWHERE;
    return run->firing->ended ? PLACE_HISTORY : PLACE_OPEN;
}

static void take_run(Batch *batch, LiveRun *run) {
    run->changed = false;
    RunPlace place = place_of(run);
    if (place == PLACE_NOWHERE && run->was_place == PLACE_NOWHERE)
        return;
    RunChange change = {
        .run = snapshot(run),
        .place = place,
        .was_place = run->was_place,
        .was_state = run->was_state,
        .was_count = run->was_count,
        .was_ended_ms = run->was_ended_ms,
    };
    g_array_append_val(batch->runs, change);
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
}

static void retire(Engine *engine, Firing *firing) {
    firing->retiring = false;
    if (!firing->ended)
        return;
    LiveJob *job = firing->job;
    firings_forget(engine, firing);
    jobs_forget_if_done(engine, job);
}

Batch *engine_take_batch(Engine *engine, GArray **out_effects) {
    Batch *batch = engine->batch;
    batch->high_tick = engine->tick;
    for (guint i = 0; i < engine->changed_runs->len; i++)
        take_run(batch, engine->changed_runs->pdata[i]);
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
