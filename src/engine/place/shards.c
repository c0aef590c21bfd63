#include "engine/place/shards.h"

#include <string.h>

#include "engine/place/executors.h"
#include "engine/place/pools.h"
#include "engine/place/routes.h"
#include "engine/place/strategies.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"

static int compare_names(const void *a, const void *b) {
    const LiveExecutor *left = *(LiveExecutor *const *)a;
    const LiveExecutor *right = *(LiveExecutor *const *)b;
    int order = strcmp(left->executor->name, right->executor->name);
    return order ? order : strcmp(left->key, right->key);
}

static bool deal(Engine *engine, const LiveRun *first, const GPtrArray *candidates,
                 size_t *out_executors, GError **error) {
    const Shards *shards = job_of(first)->spec->shards;
    const json_t *before = detail_get(&first->firing->job->detail, "shards");
    g_autofree const char **holders = g_new(const char *, shards->count);
    for (int32_t shard = 0; shard < shards->count; shard++)
        holders[shard] = json_string_value(json_array_get(before, (size_t)shard));
    Deal input = { routes_describe(first, candidates), shards->count, holders, engine->random };
    bool dealt = strategies_assign(shards->strategy, &input, out_executors, error);
    g_free((void *)input.placement.executors);
    return dealt;
}

static void record_holders(Engine *engine, LiveJob *job, const GPtrArray *executors) {
    json_t *holders = json_array();
    for (guint shard = 0; shard < executors->len; shard++) {
        const LiveExecutor *executor = executors->pdata[shard];
        json_array_append_new(holders, json_string(executor->executor->name));
    }
    if (json_equal(holders, detail_get(&job->detail, "shards"))) {
        json_decref(holders);
        return;
    }
    detail_set(&job->detail, "shards", holders);
    changes_store_job(engine, job);
}

GPtrArray *shards_deal(Engine *engine, const LiveRun *first, const Pool *pool,
                       GPtrArray *candidates, GError **error) {
    int32_t count = job_of(first)->spec->shards->count;
    g_ptr_array_sort(candidates, compare_names);
    g_autofree size_t *indexes = g_new(size_t, count);
    if (!deal(engine, first, candidates, indexes, error))
        return NULL;
    GPtrArray *executors = g_ptr_array_sized_new((guint)count);
    for (int32_t shard = 0; shard < count; shard++)
        g_ptr_array_add(executors, candidates->pdata[indexes[shard]]);
    if (!detail_get(&first->detail, "executor")) { /* `trigger --executor` moves no shard. */
        first->firing->signature = pool->signature + (uint64_t)count;
        record_holders(engine, first->firing->job, executors);
    }
    return executors;
}

LiveExecutor *shards_rehome(Engine *engine, LiveRun *run, const GPtrArray *candidates) {
    LiveJob *job = run->firing->job;
    json_t *holders = detail_get(&job->detail, "shards");
    const char *holder = json_string_value(json_array_get(holders, (size_t)run->run.shard));
    LiveExecutor *best = candidates->pdata[0];
    for (guint i = 0; i < candidates->len; i++) {
        LiveExecutor *executor = candidates->pdata[i];
        if (holder && executors_is_named(executor, holder))
            return executor;
        if (executor->runs.length < best->runs.length)
            best = executor;
    }
    if (holder && !detail_get(&run->detail, "executor")) {
        json_array_set_new(holders, (size_t)run->run.shard, json_string(best->executor->name));
        job->detail.changed = true;
        changes_store_job(engine, job);
    }
    text_replace(&run->preferred, text_share(best->key));
    return best;
}

GPtrArray *shards_absent_executors(const LiveApp *app) {
    GPtrArray *absent = g_ptr_array_new();
    for (char **name = app->app->expect_executors; name && *name; name++) {
        bool is_listed = false;
        for (guint i = 0; i < app->listed->len && !is_listed; i++)
            is_listed = executors_is_named(app->listed->pdata[i], *name);
        if (!is_listed)
            g_ptr_array_add(absent, *name);
    }
    return absent;
}

static void review(Engine *engine, LiveRun *run) {
    const Job *job = job_of(run);
    bool is_at_work = run->phase == PHASE_STARTING || run->phase == PHASE_RUNNING;
    if (!is_at_work || run->told_to_reshard || !job || !job->spec->shards || job->spec->resident ||
        detail_get(&run->detail, "executor") || detail_get(&run->detail, "item"))
        return;
    Firing *firing = run->firing;
    uint64_t signature = pools_for_job(firing->job)->signature + (uint64_t)job->spec->shards->count;
    /* The executors that are announced after a takeover are no news. */
    if (!firing->signature && engine->steady < settled_at(engine, run))
        return;
    if (signature == firing->signature || pools_await_quiet(firing->job))
        return;
    run->told_to_reshard = true;
    changes_add_effect(engine, EFFECT_RESHARD, run, 0);
}

bool shards_review_step(Engine *engine) {
    LiveApp *app = g_queue_pop_head(&engine->resharding);
    if (!app)
        return false;
    app->may_reshard = false;
    for (guint i = 0; i < app->listed->len; i++) {
        const LiveExecutor *executor = app->listed->pdata[i];
        for (GList *link = is_linked(executor) ? executor->runs.head : NULL; link;
             link = link->next)
            review(engine, link->data);
    }
    return true;
}
