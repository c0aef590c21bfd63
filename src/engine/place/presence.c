#include "engine/place/presence.h"

#include <string.h>

#include "engine/place/bindings.h"
#include "engine/place/executors.h"
#include "engine/place/pools.h"

/* Fixed addresses as they were typed, then the rest by name. */
static int compare_for_routes(const LiveExecutor *left, const LiveExecutor *right) {
    int32_t left_position = left->executor->position ? left->executor->position : INT32_MAX;
    int32_t right_position = right->executor->position ? right->executor->position : INT32_MAX;
    if (left_position != right_position)
        return left_position < right_position ? -1 : 1;
    int order = strcmp(left->executor->name, right->executor->name);
    return order ? order : strcmp(left->key, right->key);
}

/* The rest of the list is in order. A whole sort for each of thousands would stall the node. */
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

static void set_presence(Engine *engine, LiveExecutor *executor, Listing presence) {
    if (presence == EXECUTOR_LISTED) {
        g_ptr_array_remove_fast(engine->unlisted, executor);
        g_ptr_array_add(executor->app->listed, executor);
    } else if (executor->presence == EXECUTOR_LISTED) {
        g_ptr_array_remove(executor->app->listed, executor);
        g_ptr_array_add(engine->unlisted, executor);
    }
    executor->presence = presence;
}

LiveExecutor *presence_up(Engine *engine, Executor *executor) {
    LiveApp *app = executors_of_app(engine, executor->app_id);
    LiveExecutor *live = executors_find_or_add(engine, app, executor->name, executor->incarnation);
    if (live->presence == EXECUTOR_LISTED && live->executor == executor)
        return NULL;
    pools_drop(engine, app);
    describe(live, executor);
    bool is_new = live->presence != EXECUTOR_LISTED;
    if (is_new) {
        live->failing = live->refuses_scripts = false;
        executors_end_rest(engine, live);
        set_presence(engine, live, EXECUTOR_LISTED);
    }
    move_into_order(app->listed, live);
    if (!executor_takes_runs(executor))
        bindings_displace_pending(engine, live);
    return is_new ? live : NULL;
}

LiveExecutor *presence_down(Engine *engine, const Executor *executor, Departure why) {
    LiveApp *app = executors_of_app(engine, executor->app_id);
    LiveExecutor *live = executors_find(app, executor->name, executor->incarnation);
    if (!live)
        return NULL;
    pools_drop(engine, app);
    bindings_displace_pending(engine, live);
    live->is_dead |= why == DEPARTURE_DEAD;
    set_presence(engine, live, why == DEPARTURE_LEFT ? EXECUTOR_UNLISTED : EXECUTOR_GONE);
    return live;
}
