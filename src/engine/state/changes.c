#include "engine/state/changes.h"

#include <stdlib.h>

#include "engine/state/runs.h"

/* Large enough to spread the cost of a sync, and small enough that the first runs of a crowded
 * instant are being sent while the next are being stored. */
#define BATCH_ITEMS_MAX 4096

static void writes_for(Engine *engine, int partition) {
    engine->batch->partitions |= partition_bit(partition);
    engine->untaken |= partition_bit(partition);
}

void changes_store_run(Engine *engine, LiveRun *run) {
    if (run->changed)
        return;
    run->changed = true;
    g_ptr_array_add(engine->changed_runs, run);
    writes_for(engine, partition_of(run));
}

void changes_store_job(Engine *engine, LiveJob *job) {
    if (job->changed || !job->job)
        return;
    job->changed = true;
    g_ptr_array_add(engine->changed_jobs, job);
    writes_for(engine, job->state.partition);
}

void changes_add_notice(Engine *engine, const LiveJob *job, const Notice *notice) {
    g_array_append_vals(engine->batch->notices, notice, 1);
    writes_for(engine, job->state.partition);
}

void changes_add_effect(Engine *engine, EffectKind kind, LiveRun *run, int64_t serial) {
    const LiveJob *job = run->firing->job;
    Executor *executor = run->executor->executor;
    Effect effect = {
        .kind = kind,
        .serial = serial,
        .run = runs_snapshot(run),
        .job = job->job ? job_ref(job->job) : NULL,
        .app = app_ref(job->app->app),
        .executor = executor ? executor_ref(executor) : NULL,
    };
    g_array_append_val(engine->effects, effect);
    engine->untaken |= partition_bit(partition_of(run));
}

void changes_add_reply(Engine *engine, int partition, LiveRun *run, Effect reply) {
    reply.kind = EFFECT_REPLY;
    if (run)
        reply.run = runs_snapshot(run);
    g_array_append_val(engine->effects, reply);
    engine->untaken |= partition_bit(partition);
}

void changes_recall(Engine *engine, int64_t run_id) {
    g_array_append_val(engine->batch->recalls, run_id);
    engine->untaken |= partition_bit(run_id_partition(run_id));
}

void changes_recall_records(Engine *engine, int partition) {
    engine->batch->records_of |= partition_bit(partition);
    engine->batch->records_after_ms = engine->now_ms;
    engine->untaken |= partition_bit(partition);
}

void changes_add_mail(Engine *engine, int from_partition, int to_partition, json_t *body) {
    char *dump = json_dumps(body, JSON_COMPACT);
    Mail mail = { .kind = MAIL_ENGINE, .partition = to_partition, .body = g_strdup(dump) };
    free(dump);
    json_decref(body);
    g_array_append_val(engine->batch->mail, mail);
    writes_for(engine, from_partition);
}

void changes_delete_mail(Engine *engine, int partition, int64_t key) {
    g_array_append_val(engine->batch->applied_mail, key);
    writes_for(engine, partition);
}

void changes_retire(Engine *engine, Firing *firing) {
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

bool changes_are_full(const Engine *engine) {
    return item_count(engine) >= BATCH_ITEMS_MAX;
}

bool changes_exist(const Engine *engine) {
    return item_count(engine) > 0 || engine->batch->records_of;
}
