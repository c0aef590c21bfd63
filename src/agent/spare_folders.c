#include "agent/spare_folders.h"

enum {
    FOLDERS_MAX = 16,
    LOOK_EVERY_US = G_USEC_PER_SEC,
};

struct SpareWatch {
    char *data_folder;
    const BelfryExecutor *agent;
    MakeCourier make_courier;
    const void *data;
    GAsyncQueue *stop;
    GThread *thread;
};

static char *folder_number(const char *data_folder, int number) {
    return number == 1 ? g_strdup(data_folder) : g_strdup_printf("%s.%d", data_folder, number);
}

GStrv spare_list(const char *data_folder) {
    GStrv folders = g_new0(char *, FOLDERS_MAX + 1);
    for (int number = 1; number <= FOLDERS_MAX; number++)
        folders[number - 1] = folder_number(data_folder, number);
    return folders;
}

char *spare_choose(const char *data_folder) {
    for (int number = 1; number <= FOLDERS_MAX; number++) {
        g_autofree char *path = folder_number(data_folder, number);
        if (!folder_is_in_use(path))
            return g_steal_pointer(&path);
    }
    return g_strdup(data_folder);
}

/* Starts an executor that takes no runs. It sends the folder's reports, names the folder's last
 * owner as dead, and leaves. */
static void deliver(const SpareWatch *watch, const char *path) {
    BelfryExecutor *courier = watch->make_courier(watch->data);
    belfry_executor_set_data(courier, path);
    executor_finish(courier);
    belfry_executor_start(courier);
    belfry_executor_wait(courier);
    belfry_executor_free(courier);
    folder_retire(path);
}

/* Returns whether some folder still has, or may get, something to deliver. */
static bool look(const SpareWatch *watch) {
    bool is_waiting = false;
    for (int number = 1; number <= FOLDERS_MAX; number++) {
        g_autofree char *path = folder_number(watch->data_folder, number);
        if (g_str_equal(path, watch->agent->data) || folder_is_retired(path))
            continue;
        is_waiting = true;
        if (watch->agent->lease_ms > 0 && !watch->agent->is_finishing && !folder_is_in_use(path))
            deliver(watch, path);
    }
    return is_waiting;
}

static void *keep_watch(void *data) {
    const SpareWatch *watch = data;
    while (look(watch) && !g_async_queue_timeout_pop(watch->stop, LOOK_EVERY_US))
        continue;
    return NULL;
}

SpareWatch *spare_watch_start(const char *data_folder, const BelfryExecutor *agent,
                              MakeCourier make_courier, const void *data) {
    SpareWatch *watch = g_new(SpareWatch, 1);
    *watch = (SpareWatch){ .data_folder = g_strdup(data_folder),
                           .agent = agent,
                           .make_courier = make_courier,
                           .data = data,
                           .stop = g_async_queue_new() };
    watch->thread = g_thread_new("spare-folders", keep_watch, watch);
    return watch;
}

void spare_watch_stop(SpareWatch *watch) {
    g_async_queue_push(watch->stop, watch);
    g_thread_join(watch->thread);
    g_async_queue_unref(watch->stop);
    g_free(watch->data_folder);
    g_free(watch);
}
