#include "discovery/last_lists.h"

#include "store/cluster/executors.h"

#include <stdatomic.h>

enum {
    DEADLINE_MS = 3000 /* A node that stops waits for the statement in hand. */
};

/* Counted, since errands that are posted to the loop may outlast last_lists_close. */
struct LastLists {
    Loop *loop;
    StorePool *stores;
    void *data;
    GThreadPool *worker;
    atomic_bool closed;
};

typedef struct Errand {
    LastLists *lists;
    bool (*perform)(struct Errand *errand, Store *store, GError **error);
    App *app;
    GPtrArray *list;
    LastListsDone done; /* May be NULL. */
} Errand;

/* A hash of the settings that decide which instances are listed and how they are called. They are
 * not stored as they are, since a URL may hold a password. */
static char *fingerprint(const DiscoverySpec *spec) {
    g_autofree char *clusters = spec->clusters ? g_strjoinv("\t", spec->clusters) : NULL;
    g_autofree char *tags = spec->tags ? g_strjoinv("\t", spec->tags) : NULL;
    const char *parts[] = { spec->url,   spec->service,    spec->namespace,
                            spec->group, spec->datacenter, clusters,
                            tags };
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%d %d", spec->kind, spec->port);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_string_append_printf(text, "\n%s", parts[i] ? parts[i] : "");
    const char *rare_parts[] = { spec->hosts, spec->root, spec->port_name };
    for (size_t i = 0; i < G_N_ELEMENTS(rare_parts); i++)
        if (rare_parts[i])
            g_string_append_printf(text, "\n%s", rare_parts[i]);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}

static bool save(Errand *errand, Store *store, GError **error) {
    g_autofree char *service = fingerprint(&errand->app->discovery);
    return store_write_discovered(store, errand->app->id, service, errand->list, error);
}

static bool recall(Errand *errand, Store *store, GError **error) {
    g_autofree char *service = fingerprint(&errand->app->discovery);
    errand->list = store_read_discovered(store, errand->app->id, service, error);
    return errand->list != NULL;
}

static bool forget(Errand *errand, Store *store, GError **error) {
    g_autofree char *service = fingerprint(&errand->app->discovery);
    return store_forget_discovered(store, errand->app->id, service, error);
}

static void finish(void *data) {
    g_autofree Errand *errand = data;
    if (errand->done && !errand->lists->closed)
        errand->done(errand->app, errand->list, errand->lists->data);
    g_clear_pointer(&errand->list, g_ptr_array_unref);
    app_unref(errand->app);
    g_atomic_rc_box_release(errand->lists);
}

static void work(void *data, void *unused G_GNUC_UNUSED) {
    Errand *errand = data;
    g_autoptr(Store) store = store_take(errand->lists->stores);
    store_set_deadline(store, DEADLINE_MS);
    g_autoptr(GError) error = NULL;
    if (errand->lists->closed || !errand->perform(errand, store, &error))
        g_clear_pointer(&errand->list, g_ptr_array_unref);
    if (error)
        g_debug("the stored list of app %s: %s", errand->app->name, error->message);
    loop_post(errand->lists->loop, finish, errand);
}

static void begin(LastLists *lists, Errand errand) {
    errand.lists = g_atomic_rc_box_acquire(lists);
    app_ref(errand.app);
    g_thread_pool_push(lists->worker, g_memdup2(&errand, sizeof errand), NULL);
}

void last_lists_save(LastLists *lists, App *app, GPtrArray *list, LastListsDone done) {
    begin(lists,
          (Errand){ .perform = save, .app = app, .list = g_ptr_array_ref(list), .done = done });
}

void last_lists_recall(LastLists *lists, App *app, LastListsDone done) {
    begin(lists, (Errand){ .perform = recall, .app = app, .done = done });
}

void last_lists_forget(LastLists *lists, App *app) {
    begin(lists, (Errand){ .perform = forget, .app = app });
}

LastLists *last_lists_new(Loop *loop, StorePool *stores, void *data) {
    LastLists *lists = g_atomic_rc_box_new0(LastLists);
    lists->loop = loop;
    lists->stores = stores;
    lists->data = data;
    lists->worker = g_thread_pool_new(work, NULL, 1, false, NULL);
    return lists;
}

void last_lists_close(LastLists *lists) {
    if (!lists)
        return;
    lists->closed = true;
    g_thread_pool_free(lists->worker, false, true);
    g_atomic_rc_box_release(lists);
}
