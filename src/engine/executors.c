#include "engine/executors.h"

#include <string.h>

#include "engine/pools.h"
#include "engine/running.h"
#include "engine/runs.h"
#include "engine/slots.h"
#include "engine/windows.h"

#define REST_FIRST_MS INT64_C(100)
#define REST_FULL_MAX_MS SECOND_MS
#define REST_FAILING_MAX_MS (5 * SECOND_MS)

void executors_mark_freed(Engine *engine, LiveExecutor *executor) {
    if (executor->freed || executor->presence != PRESENCE_LISTED || !pools_wait_for(executor))
        return;
    executor->freed = true;
    g_queue_push_tail(&engine->freed, executor);
}

static void on_rested(Engine *engine, Timer *timer) {
    executors_mark_freed(engine, CONTAINER_OF(timer, LiveExecutor, rest));
}

static LiveExecutor *live_executor_new(LiveApp *app) {
    LiveExecutor *executor = g_new0(LiveExecutor, 1);
    executor->app = app;
    executor->pools = g_ptr_array_new();
    windows_init(executor);
    executor->rest.fire = on_rested;
    return executor;
}

static void live_executor_free(void *data) {
    LiveExecutor *executor = data;
    if (!executor->executor && executor->pools->len) /* A caller owns its one pool. */
        pools_free_one(executor->pools->pdata[0]);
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
    app->pools = g_ptr_array_new_with_free_func(pools_free_one);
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

static LiveExecutor *find_or_add(Engine *engine, LiveApp *app, const char *name,
                                 const char *incarnation) {
    g_autofree char *key = key_of(name, incarnation);
    LiveExecutor *executor = g_hash_table_lookup(app->executors, key);
    if (executor)
        return executor;
    executor = live_executor_new(app);
    executor->key = g_ref_string_new(key);
    executor->presence = PRESENCE_UNLISTED;
    g_hash_table_insert(app->executors, executor->key, executor);
    g_ptr_array_add(engine->unlisted, executor);
    return executor;
}

LiveExecutor *executors_find_stock(const LiveApp *app, const char *address) {
    g_autofree char *key = key_of(address, NULL);
    return g_hash_table_lookup(app->executors, key);
}

LiveExecutor *executors_named_by(Engine *engine, LiveApp *app, const Run *run) {
    LiveExecutor *live = find_or_add(engine, app, run->executor, run->incarnation);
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
    LiveExecutor *caller = find_or_add(engine, app, "", origin); /* No executor has that name. */
    caller->presence = PRESENCE_LISTED;
    if (!caller->pools->len)
        pools_new_for_caller(caller);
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

void executors_set_refuses_scripts(Engine *engine, LiveExecutor *executor, bool refuses) {
    if (executor->refuses_scripts == refuses)
        return;
    executor->refuses_scripts = refuses;
    pools_drop(engine, executor->app);
}

void executors_forget_unused(Engine *engine) {
    for (guint i = engine->unlisted->len; i-- > 0;) {
        LiveExecutor *executor = engine->unlisted->pdata[i];
        if (executor->runs.length || executor->freed)
            continue;
        g_ptr_array_remove_index_fast(engine->unlisted, i);
        timers_set(engine->spans, &executor->rest, NEVER);
        windows_clear(engine, executor);
        g_hash_table_remove(executor->app->executors, executor->key);
    }
}

/* Fixed addresses as they were typed, then the rest by name. */
static int compare_for_routes(const LiveExecutor *left, const LiveExecutor *right) {
    int32_t left_position = left->executor->position ? left->executor->position : INT32_MAX;
    int32_t right_position = right->executor->position ? right->executor->position : INT32_MAX;
    if (left_position != right_position)
        return left_position < right_position ? -1 : 1;
    int order = strcmp(left->executor->name, right->executor->name);
    return order ? order : strcmp(left->key, right->key);
}

/* The others are in order. Sorting them all for each of thousands would stall the node. */
static void move_into_order(GPtrArray *listed, LiveExecutor *executor) {
    g_ptr_array_remove(listed, executor);
    guint low = 0;
    for (guint high = listed->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (compare_for_routes(listed->pdata[middle], executor) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    g_ptr_array_insert(listed, (int)low, executor);
}

static void describe(LiveExecutor *live, Executor *executor) {
    g_clear_pointer(&live->handlers, g_hash_table_unref);
    g_clear_pointer(&live->points, g_free);
    g_clear_pointer(&live->executor, executor_unref);
    live->executor = executor_ref(executor);
    if (!executor->handlers)
        return;
    live->handlers = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **handler = executor->handlers; *handler; handler++)
        g_hash_table_add(live->handlers, *handler);
}

static void place_unsent_anew(Engine *engine, LiveExecutor *executor) {
    for (GList *link = executor->runs.head, *next; link; link = next) {
        next = link->next;
        LiveRun *run = link->data;
        if (run->run.state != RUN_PENDING)
            continue;
        executors_unbind(engine, run);
        runs_make_ready(engine, run);
    }
}

static void set_presence(Engine *engine, LiveExecutor *executor, Presence presence) {
    if (presence == PRESENCE_LISTED) {
        g_ptr_array_remove_fast(engine->unlisted, executor);
        g_ptr_array_add(executor->app->listed, executor);
    } else if (executor->presence == PRESENCE_LISTED) {
        g_ptr_array_remove(executor->app->listed, executor);
        g_ptr_array_add(engine->unlisted, executor);
    }
    executor->presence = presence;
    for (GList *link = executor->runs.head, *next; link; link = next) {
        next = link->next;
        running_presence_changed(engine, link->data);
    }
}

static void end_rest(Engine *engine, LiveExecutor *executor) {
    executor->rest_ms = 0;
    timers_set(engine->spans, &executor->rest, NEVER);
}

void executors_up(Engine *engine, Executor *executor) {
    LiveApp *app = executors_of_app(engine, executor->app_id);
    LiveExecutor *live = find_or_add(engine, app, executor->name, executor->incarnation);
    if (live->presence == PRESENCE_LISTED && live->executor == executor)
        return;
    pools_drop(engine, app);
    describe(live, executor);
    if (live->presence != PRESENCE_LISTED) {
        live->failing = live->refuses_scripts = false;
        end_rest(engine, live);
        set_presence(engine, live, PRESENCE_LISTED);
    }
    move_into_order(app->listed, live);
    if (executor->draining)
        place_unsent_anew(engine, live);
}

void executors_down(Engine *engine, const Executor *executor, Departure why) {
    LiveApp *app = executors_of_app(engine, executor->app_id);
    g_autofree char *key = key_of(executor->name, executor->incarnation);
    LiveExecutor *live = g_hash_table_lookup(app->executors, key);
    if (!live)
        return;
    pools_drop(engine, app);
    place_unsent_anew(engine, live);
    live->is_dead |= why == DEPARTURE_DEAD;
    set_presence(engine, live, why == DEPARTURE_LEFT ? PRESENCE_UNLISTED : PRESENCE_GONE);
}

bool executors_have_room(const Engine *engine, const LiveExecutor *executor, bool for_call,
                         int64_t cpu_millis, int64_t memory_bytes) {
    if (timer_is_set(&executor->rest) || !windows_have_room(engine, executor, for_call))
        return false;
    if (!is_linked(executor))
        return true;
    const Executor *stated = executor->executor;
    return (!stated->capacity || executor->running < stated->capacity) &&
           (!cpu_millis || executor->cpu_millis + cpu_millis <= stated->cpu_millis) &&
           (!memory_bytes || executor->memory_bytes + memory_bytes <= stated->memory_bytes);
}

void executors_bind(LiveExecutor *executor, LiveRun *run) {
    run->executor = executor;
    g_queue_push_tail_link(&executor->runs, &run->executor_link);
}

void executors_occupy(LiveRun *run) {
    const Job *job = job_of(run);
    run->occupies = true;
    run->cpu_millis = job ? job->cpu_millis : 0;
    run->memory_bytes = job ? job->memory_bytes : 0;
    run->executor->running++;
    run->executor->cpu_millis += run->cpu_millis;
    run->executor->memory_bytes += run->memory_bytes;
}

void executors_vacate(Engine *engine, LiveRun *run) {
    slots_release(engine, run);
    executors_stop_awaiting(engine, run);
    if (!run->occupies)
        return;
    LiveExecutor *executor = run->executor;
    run->occupies = false;
    executor->running--;
    executor->cpu_millis -= run->cpu_millis;
    executor->memory_bytes -= run->memory_bytes;
    /* An executor that rests because it was full has room again once a run of its has ended. */
    if (run->accepted && !executor->failing && executor->rest_ms)
        end_rest(engine, executor);
    executors_mark_freed(engine, executor);
}

void executors_unbind(Engine *engine, LiveRun *run) {
    if (!run->executor)
        return;
    executors_vacate(engine, run);
    g_queue_unlink(&run->executor->runs, &run->executor_link);
    run->executor = NULL;
}

static void rest(Engine *engine, LiveExecutor *executor, int64_t longest_ms) {
    if (timer_is_set(&executor->rest))
        return;
    executor->rest_ms = CLAMP(executor->rest_ms * 2, REST_FIRST_MS, longest_ms);
    timers_set(engine->spans, &executor->rest, engine->steady + executor->rest_ms);
}

void executors_await_answer(Engine *engine, LiveRun *run) {
    LiveExecutor *executor = run->executor;
    run->unanswered = true;
    (*(run->is_call ? &executor->window.calls : &executor->window.starts))++;
    /* One run tries a failing executor, and the others keep away until that is answered. */
    if (executor->failing) {
        rest(engine, executor, REST_FAILING_MAX_MS);
        place_unsent_anew(engine, executor);
    }
}

void executors_stop_awaiting(Engine *engine, LiveRun *run) {
    if (!run->unanswered)
        return;
    LiveExecutor *executor = run->executor;
    run->unanswered = false;
    (*(run->is_call ? &executor->window.calls : &executor->window.starts))--;
    executors_mark_freed(engine, executor);
}

void executors_answered(Engine *engine, LiveExecutor *executor) {
    windows_answered(engine, executor);
    if (!executor->failing)
        return;
    executor->failing = false;
    end_rest(engine, executor);
    executors_set_refuses_scripts(engine, executor, false); /* It may have been restarted. */
    executors_mark_freed(engine, executor);
}

void executors_full(Engine *engine, LiveExecutor *executor) {
    executors_answered(engine, executor);
    rest(engine, executor, REST_FULL_MAX_MS);
}

void executors_failed(Engine *engine, LiveExecutor *executor, const char *message) {
    if (message)
        text_replace(&executor->failure, text_new(message));
    if (!executors_is_reachable(executor))
        return;
    executor->failing = true;
    windows_failed(executor);
    rest(engine, executor, REST_FAILING_MAX_MS);
    place_unsent_anew(engine, executor);
}
