#include "engine/run/spread.h"

#include "engine/place/shards.h"
#include "engine/run/lifecycle.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/state/runs.h"

/* The run of each shard. The caller frees the array. */
static LiveRun **add_shards(Engine *engine, LiveRun *first, int32_t count) {
    LiveRun **runs = g_new(LiveRun *, count);
    first->firing->spread = true;
    first->run.shard_count = count;
    first->starved_at = NEVER;
    changes_store_run(engine, first);
    for (int32_t shard = 0; shard < count; shard++) {
        runs[shard] = shard ? runs_add_like(engine, first) : first;
        runs[shard]->run.shard = shard;
    }
    return runs;
}

static void skip_disabled(Engine *engine, const Shards *shards, LiveRun **runs) {
    for (guint i = 0; shards->disabled && i < shards->disabled->len; i++)
        lifecycle_end(engine, runs[g_array_index(shards->disabled, int32_t, i)], RUN_SKIPPED,
                      REASON_SHARD_DISABLED, NULL);
}

void spread_shards(Engine *engine, LiveRun *first, const Pool *pool, GPtrArray *candidates) {
    const Shards *shards = job_of(first)->spec->shards;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) executors = shards_deal(engine, first, pool, candidates, &error);
    if (!executors) {
        lifecycle_end(engine, first, RUN_FAILED, REASON_STRATEGY, error->message);
        return;
    }
    g_autofree LiveRun **runs = add_shards(engine, first, shards->count);
    for (int32_t shard = 0; shard < shards->count; shard++) {
        const LiveExecutor *executor = executors->pdata[shard];
        text_replace(&runs[shard]->preferred, text_share(executor->key));
        lifecycle_place(engine, runs[shard]);
    }
    skip_disabled(engine, shards, runs);
}

void spread_calls(Engine *engine, LiveRun *first) {
    const Shards *shards = job_of(first)->spec->shards;
    g_autofree LiveRun **runs = add_shards(engine, first, shards->count);
    for (int32_t shard = 0; shard < shards->count; shard++)
        lifecycle_place(engine, runs[shard]);
    skip_disabled(engine, shards, runs);
}

static void tie_to(LiveRun *run, const char *name) {
    detail_set(&run->detail, "executor", json_string(name));
    text_replace(&run->run.executor, text_new(name));
}

bool spread_broadcast(Engine *engine, LiveRun *first, const Pool *pool) {
    const LiveJob *job = first->firing->job;
    g_autoptr(GPtrArray) absent =
        job->job->spec->executor ? g_ptr_array_new() : shards_absent_executors(job->app);
    guint present = pool->executors->len;
    if (!present && !absent->len)
        return false;
    int64_t unsettled_ms = settled_at(engine, first) - engine->steady;
    if (absent->len && unsettled_ms > 0) { /* They may yet be announced. */
        lifecycle_delay(engine, first, MIN(unsettled_ms, SECOND_MS));
        return true;
    }
    g_autofree LiveRun **runs = add_shards(engine, first, (int32_t)(present + absent->len));
    for (guint i = 0; i < present; i++) {
        const LiveExecutor *executor = pool->executors->pdata[i];
        tie_to(runs[i], executor->executor->name);
        text_replace(&runs[i]->preferred, text_share(executor->key));
        lifecycle_place(engine, runs[i]);
    }
    for (guint i = 0; i < absent->len; i++) {
        tie_to(runs[present + i], absent->pdata[i]);
        lifecycle_end(engine, runs[present + i], RUN_FAILED, REASON_ABSENT,
                      "the app expects this executor, but it is not there");
    }
    return true;
}
