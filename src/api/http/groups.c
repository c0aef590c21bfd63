#include "api/http/groups.h"

#include "api/http/reply.h"

enum {
    GROUP_MAX = 64
};

typedef struct RequestGroup {
    Api *api;
    GroupWork work;
    unsigned count;
    HttpExchange *exchanges[GROUP_MAX];
} RequestGroup;

static void close_group(RequestGroup *group) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&group->api->triggers_lock);
    if (group->api->open_group == group)
        group->api->open_group = NULL;
}

static void serve_group(void *data, bool abandoned) {
    g_autofree RequestGroup *group = data;
    close_group(group);
    g_autoptr(Store) store = abandoned ? NULL : store_take(group->api->host.stores);
    g_autoptr(GHashTable) callers =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)caller_free);
    g_autoptr(GHashTable) jobs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)job_unref);
    int64_t until_us = g_get_monotonic_time() + STORE_DEADLINE_MS * G_TIME_SPAN_MILLISECOND;
    for (unsigned i = 0; i < group->count; i++) {
        /* A store that hangs must not hold the worker for a deadline with each request. */
        if (abandoned || g_get_monotonic_time() >= until_us)
            reply_problem(group->exchanges[i], 503, "this node is too busy, or is stopping");
        else
            group->work(group->api, store, group->exchanges[i], &(GroupReads){ callers, jobs });
    }
}

void api_defer_in_group(Api *api, HttpExchange *exchange, GroupWork work) {
    g_mutex_lock(&api->triggers_lock);
    bool is_new = !api->open_group || api->open_group->count == GROUP_MAX;
    if (is_new)
        api->open_group = g_memdup2(&(RequestGroup){ api, .work = work }, sizeof(RequestGroup));
    RequestGroup *group = api->open_group;
    group->exchanges[group->count++] = exchange;
    g_mutex_unlock(&api->triggers_lock);
    if (is_new && !lane_push(api->lanes[LANE_WRITE], serve_group, group))
        serve_group(group, true);
}
