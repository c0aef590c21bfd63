#include "engine/place/pools.h"

#include "engine/place/executors.h"
#include "engine/state/activity.h"
#include "engine/state/backlog.h"
#include "engine/state/detail.h"
#include "engine/state/runs.h"

static const char *misfit_of_script(Language language, bool stock, bool agent) {
    if (language == LANGUAGE_GROOVY)
        return stock ? NULL : "cannot run groovy, which needs a stock Java executor";
    if (language == LANGUAGE_PERL)
        return agent ? NULL : "cannot run perl, which needs an agent";
    return stock || agent ? NULL : "runs no scripts";
}

static const char *misfit_of_work(const LiveExecutor *live, const Job *job) {
    bool stock = !is_linked(live);
    bool agent = !stock && live->executor->runs_scripts;
    switch (job->work) {
    case WORK_HANDLER:
        if (stock)
            return job->spec->properties ? "is a stock executor, which takes no properties" : NULL;
        return live->handlers && g_hash_table_contains(live->handlers, job->spec->handler)
                   ? NULL
                   : "does not announce the handler";
    case WORK_SCRIPT:
        if (live->refuses_scripts)
            return "has refused a script, and runs only named handlers";
        return misfit_of_script(job->spec->script->language, stock, agent);
    case WORK_COMMAND:
        return !stock && live->executor->runs_commands ? NULL
                                                       : "runs no commands, which need an agent";
    case WORK_HTTP:
        return stock ? NULL : "has no address to call";
    case WORK_STEPS:
        break;
    }
    return "runs no workflows";
}

/* Why the executor cannot run the job, as words to follow its name; NULL if it can. */
static const char *misfit(const LiveExecutor *live, const Job *job) {
    const Executor *executor = live->executor;
    if (job->spec->executor && !executors_is_named(live, job->spec->executor))
        return "is not the job's executor";
    for (Pairs label = job->spec->labels; label && *label; label += 2)
        if (g_strcmp0(pairs_find(executor->labels, label[0]), label[1]) != 0)
            return "lacks the job's labels";
    const char *why = misfit_of_work(live, job);
    if (why)
        return why;
    if (!is_linked(live) && (job->spec->user || job->spec->dir || job->spec->env))
        return "is a stock executor, which cannot set user, dir or env";
    why = executor_lack(executor, job);
    if (why)
        return why;
    if (!is_linked(live) && job->spec->resident)
        return "is a stock executor, which cannot keep a resident job";
    if (job->spec->cpu_millis > executor->cpu_millis ||
        job->spec->memory_bytes > executor->memory_bytes)
        return "declares less CPU or memory than the job's resources";
    return executor->draining ? "is draining" : NULL;
}

static bool lacks_outputs(const LiveExecutor *live, const LiveRun *run) {
    return detail_get(&run->detail, "is_read") && is_linked(live) && !job_of(run)->spec->http &&
           !live->executor->gives_outputs;
}

bool pools_can_run(const LiveExecutor *executor, const Job *job) {
    return executor->presence == EXECUTOR_LISTED && !misfit(executor, job) &&
           !executor->executor->quiet;
}

Reason pools_shortage(const Pool *pool) {
    for (guint i = 0; i < pool->executors->len; i++)
        if (!((const LiveExecutor *)pool->executors->pdata[i])->failing)
            return REASON_NONE;
    return pool->executors->len ? REASON_UNREACHABLE : REASON_NO_EXECUTOR;
}

char *pools_explain(const LiveRun *run) {
    enum {
        EXAMPLES_MAX = 3
    };
    const LiveApp *app = run->firing->job->app;
    const Job *job = job_of(run);
    const char *name = text_in(run->detail.json, "executor");
    if (!name)
        name = job->spec->executor;

    g_autoptr(GString) examples = g_string_new(NULL);
    for (guint i = 0, shown = 0; i < app->listed->len && shown < EXAMPLES_MAX; i++) {
        const LiveExecutor *executor = app->listed->pdata[i];
        if (name && !executors_is_named(executor, name))
            continue;
        const char *why = misfit(executor, job);
        if (!why && lacks_outputs(executor, run))
            why = "is too old to give outputs, and needs an upgrade";
        g_string_append_printf(examples, "%s%s %s", shown++ ? "; " : "", executor->executor->name,
                               why ? why : "has stopped polling");
    }
    if (examples->len && job->spec->handler)
        return g_strdup_printf("no executor of app '%s' can run handler '%s': %s", job->app,
                               job->spec->handler, examples->str);
    if (examples->len)
        return g_strdup_printf("no executor of app '%s' can run it: %s", job->app, examples->str);
    if (name)
        return g_strdup_printf("app '%s' has no executor named '%s'", job->app, name);
    return g_strdup_printf("app '%s' has no executor", job->app);
}

static GBytes *key_of(const GPtrArray *executors, const Job *job) {
    int64_t resources[] = { job->spec->cpu_millis, job->spec->memory_bytes,
                            job->spec->http != NULL };
    GByteArray *key = g_byte_array_new();
    g_byte_array_append(key, (const guint8 *)resources, sizeof resources);
    g_byte_array_append(key, (const guint8 *)executors->pdata, executors->len * sizeof(void *));
    return g_byte_array_free_to_bytes(key);
}

static Pool *intern(LiveApp *app, GPtrArray *executors, const Job *job) {
    g_autoptr(GBytes) key = key_of(executors, job);
    Pool *pool = g_hash_table_lookup(app->pools_by_key, key);
    if (pool)
        return pool;
    pool = g_new0(Pool, 1);
    pool->key = g_steal_pointer(&key);
    pool->executors = g_ptr_array_ref(executors);
    pool->cpu_millis = job->spec->cpu_millis;
    pool->memory_bytes = job->spec->memory_bytes;
    pool->is_for_calls = job->spec->http != NULL;
    pool->signature = 1;
    for (guint i = 0; i < executors->len; i++) {
        LiveExecutor *executor = executors->pdata[i];
        g_ptr_array_add(executor->pools, pool);
        pool->signature = pool->signature * 1000003 + g_str_hash(executor->key);
    }
    g_ptr_array_add(app->pools, pool);
    g_hash_table_insert(app->pools_by_key, pool->key, pool);
    return pool;
}

Pool *pools_for_job(LiveJob *job) {
    LiveApp *app = job->app;
    if (job->activity->generation == app->generation)
        return job->activity->pool;
    g_autoptr(GPtrArray) executors = g_ptr_array_new();
    bool lacks_quiet = false;
    for (guint i = 0; i < app->listed->len; i++) {
        LiveExecutor *executor = app->listed->pdata[i];
        if (pools_can_run(executor, job->job))
            g_ptr_array_add(executors, executor);
        else if (executor->executor->quiet && !misfit(executor, job->job))
            lacks_quiet = true;
    }
    activity_of(job)->pool_lacks_quiet = lacks_quiet;
    activity_of(job)->pool = intern(app, executors, job->job);
    activity_of(job)->generation = app->generation;
    return job->activity->pool;
}

bool pools_await_quiet(LiveJob *job) {
    pools_for_job(job);
    return job->activity->pool_lacks_quiet;
}

Pool *pools_for_run(const LiveRun *run) {
    LiveJob *job = run->firing->job;
    Pool *pool = pools_for_job(job);
    const char *name = text_in(run->detail.json, "executor");
    if (!name && !detail_get(&run->detail, "is_read"))
        return pool;
    /* Each run of a broadcast comes here, so a search would cost the square of the executors. */
    LiveExecutor *stock = name ? executors_find(job->app, name, NULL) : NULL;
    if (stock && pools_can_run(stock, job->job))
        return pools_of_one(stock, job->job);
    g_autoptr(GPtrArray) executors = g_ptr_array_new();
    for (guint i = 0; i < pool->executors->len; i++) {
        LiveExecutor *executor = pool->executors->pdata[i];
        if ((!name || executors_is_named(executor, name)) && !lacks_outputs(executor, run))
            g_ptr_array_add(executors, executor);
    }
    return intern(job->app, executors, job->job);
}

Pool *pools_of_one(LiveExecutor *executor, const Job *job) {
    if (!executor->executor)
        return executor->pools->pdata[0];
    for (guint i = 0; i < executor->pools->len; i++) {
        Pool *pool = executor->pools->pdata[i];
        if (pool->executors->len == 1 && pool->is_for_calls == (job->spec->http != NULL) &&
            pool->cpu_millis == job->spec->cpu_millis &&
            pool->memory_bytes == job->spec->memory_bytes)
            return pool;
    }
    g_autoptr(GPtrArray) executors = g_ptr_array_new();
    g_ptr_array_add(executors, executor);
    return intern(executor->app, executors, job);
}

void pools_ask_for_reshard(Engine *engine, LiveApp *app) {
    if (app->may_reshard)
        return;
    app->may_reshard = true;
    g_queue_push_tail(&engine->resharding, app);
}

void pools_drop(Engine *engine, LiveApp *app) {
    for (guint i = 0; i < app->pools->len; i++) {
        Pool *pool = app->pools->pdata[i];
        while (pool->line.head)
            runs_place_again(engine, pool->line.head->data);
        for (LiveJob *job; (job = backlog_first(pool));)
            backlog_wake(engine, job);
        for (guint k = 0; k < pool->executors->len; k++)
            g_ptr_array_set_size(((LiveExecutor *)pool->executors->pdata[k])->pools, 0);
    }
    g_hash_table_remove_all(app->pools_by_key);
    g_ptr_array_set_size(app->pools, 0);
    app->generation++;
    pools_ask_for_reshard(engine, app);
}

void pools_set_refuses_scripts(Engine *engine, LiveExecutor *executor, bool refuses) {
    if (executor->refuses_scripts == refuses)
        return;
    executor->refuses_scripts = refuses;
    pools_drop(engine, executor->app);
}
