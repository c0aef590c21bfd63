#include "engine/place/executors.h"

#include <string.h>

#include "engine/place/windows.h"

static void pool_free(void *pool) {
    Pool *freed = pool;
    g_bytes_unref(freed->key);
    g_ptr_array_unref(freed->executors);
    g_free(freed);
}

static void add_own_pool(LiveExecutor *caller) {
    Pool *pool = g_new(Pool, 1);
    *pool = (Pool){ .executors = g_ptr_array_new(), .is_for_calls = true };
    g_ptr_array_add(pool->executors, caller);
    g_ptr_array_add(caller->pools, pool);
}

static LiveExecutor *live_executor_new(LiveApp *app) {
    LiveExecutor *executor = g_new0(LiveExecutor, 1);
    executor->app = app;
    executor->pools = g_ptr_array_new();
    windows_init(executor);
    executor->rest.kind = SPAN_EXECUTOR_REST;
    return executor;
}

static void live_executor_free(void *data) {
    LiveExecutor *executor = data;
    if (!executor->executor && executor->pools->len) /* A caller owns its one pool. */
        pool_free(executor->pools->pdata[0]);
    text_replace(&executor->key, NULL);
    text_replace(&executor->failure, NULL);
    g_clear_pointer(&executor->executor, executor_unref);
    g_clear_pointer(&executor->handlers, g_hash_table_unref);
    g_ptr_array_unref(executor->pools);
    g_free(executor->points);
    g_free(executor);
}

LiveApp *executors_of_app(Engine *engine, int32_t app_id) {
    LiveApp *app = g_hash_table_lookup(engine->apps, GINT_TO_POINTER(app_id));
    if (app)
        return app;
    app = g_new0(LiveApp, 1);
    app->id = app_id;
    app->executors = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, live_executor_free);
    app->listed = g_ptr_array_new();
    app->pools = g_ptr_array_new_with_free_func(pool_free);
    app->pools_by_key = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    app->generation = 1;
    g_hash_table_insert(engine->apps, GINT_TO_POINTER(app_id), app);
    return app;
}

void executors_free_app(void *app) {
    LiveApp *live = app;
    g_hash_table_unref(live->pools_by_key);
    g_ptr_array_unref(live->pools);
    g_ptr_array_unref(live->listed);
    g_hash_table_unref(live->executors);
    g_clear_pointer(&live->app, app_unref);
    g_free(live);
}

static size_t length_without_slash(const char *name) {
    size_t length = strlen(name);
    while (length > 0 && name[length - 1] == '/')
        length--;
    return length;
}

bool executors_is_named(const LiveExecutor *executor, const char *name) {
    size_t length = length_without_slash(name);
    const char *own = executor->executor->name;
    return length_without_slash(own) == length && memcmp(own, name, length) == 0;
}

static char *key_of(const char *name, const char *incarnation) {
    return incarnation ? g_strconcat(name, "\n", incarnation, NULL)
                       : g_strndup(name, length_without_slash(name));
}

LiveExecutor *executors_find_or_add(Engine *engine, LiveApp *app, const char *name,
                                    const char *incarnation) {
    g_autofree char *key = key_of(name, incarnation);
    LiveExecutor *executor = g_hash_table_lookup(app->executors, key);
    if (executor)
        return executor;
    executor = live_executor_new(app);
    executor->key = g_ref_string_new(key);
    executor->presence = EXECUTOR_UNLISTED;
    g_hash_table_insert(app->executors, executor->key, executor);
    g_ptr_array_add(engine->unlisted, executor);
    return executor;
}

LiveExecutor *executors_find(const LiveApp *app, const char *name, const char *incarnation) {
    g_autofree char *key = key_of(name, incarnation);
    return g_hash_table_lookup(app->executors, key);
}

LiveExecutor *executors_named_by(Engine *engine, LiveApp *app, const Run *run) {
    LiveExecutor *live = executors_find_or_add(engine, app, run->executor, run->incarnation);
    if (!live->executor) {
        live->executor = executor_new();
        live->executor->app_id = app->id;
        live->executor->kind = run->incarnation ? EXECUTOR_LINKED : EXECUTOR_STOCK;
        live->executor->name = text_share(run->executor);
        live->executor->incarnation = text_share(run->incarnation);
    }
    return live;
}

LiveExecutor *executors_caller(Engine *engine, LiveApp *app, const char *origin) {
    LiveExecutor *caller =
        executors_find_or_add(engine, app, "", origin); /* No executor has that name. */
    caller->presence = EXECUTOR_LISTED;
    if (!caller->pools->len)
        add_own_pool(caller);
    return caller;
}

bool executors_has_successor(const LiveExecutor *executor) {
    const GPtrArray *listed = executor->app->listed;
    for (guint i = 0; i < listed->len; i++)
        if (listed->pdata[i] != executor &&
            executors_is_named(listed->pdata[i], executor->executor->name))
            return true;
    return false;
}

void executors_forget_unused(Engine *engine) {
    for (guint i = engine->unlisted->len; i-- > 0;) {
        LiveExecutor *executor = engine->unlisted->pdata[i];
        if (executor->runs.length || executor->freed)
            continue;
        g_ptr_array_remove_index_fast(engine->unlisted, i);
        span_set(engine, &executor->rest, NEVER);
        windows_clear(engine, executor);
        g_hash_table_remove(executor->app->executors, executor->key);
    }
}

void executors_end_rest(Engine *engine, LiveExecutor *executor) {
    executor->rest_ms = 0;
    span_set(engine, &executor->rest, NEVER);
}
