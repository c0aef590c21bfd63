#include "discovery/memory.h"

#include "store/cluster/executors.h"

#include <stdatomic.h>

enum {
    DEADLINE_MS = 3000 /* A node that stops waits for the statement in hand. */
};

/* Counted, since errands that are posted to the loop may outlast memory_close. */
struct Memory {
    Loop *loop;
    StorePool *stores;
    void *data;
    GThreadPool *worker;
    atomic_bool closed;
};

typedef struct Errand {
    Memory *memory;
    bool (*perform)(struct Errand *errand, Store *store, GError **error);
    App *app;
    GPtrArray *list;
    MemoryDone done; /* May be NULL. */
} Errand;

/* Of all that decides which instances are listed and how they are called. A URL may hold a
 * password, so it is a hash. */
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
    if (errand->done && !errand->memory->closed)
        errand->done(errand->app, errand->list, errand->memory->data);
    g_clear_pointer(&errand->list, g_ptr_array_unref);
    app_unref(errand->app);
    g_atomic_rc_box_release(errand->memory);
}

static void work(void *data, void *unused G_GNUC_UNUSED) {
    Errand *errand = data;
    g_autoptr(Store) store = store_take(errand->memory->stores);
    store_set_deadline(store, DEADLINE_MS);
    g_autoptr(GError) error = NULL;
    if (errand->memory->closed || !errand->perform(errand, store, &error))
        g_clear_pointer(&errand->list, g_ptr_array_unref);
    if (error)
        g_debug("the stored list of app %s: %s", errand->app->name, error->message);
    loop_post(errand->memory->loop, finish, errand);
}

static void begin(Memory *memory, Errand errand) {
    errand.memory = g_atomic_rc_box_acquire(memory);
    app_ref(errand.app);
    g_thread_pool_push(memory->worker, g_memdup2(&errand, sizeof errand), NULL);
}

void memory_save(Memory *memory, App *app, GPtrArray *list, MemoryDone done) {
    begin(memory,
          (Errand){ .perform = save, .app = app, .list = g_ptr_array_ref(list), .done = done });
}

void memory_recall(Memory *memory, App *app, MemoryDone done) {
    begin(memory, (Errand){ .perform = recall, .app = app, .done = done });
}

void memory_forget(Memory *memory, App *app) {
    begin(memory, (Errand){ .perform = forget, .app = app });
}

Memory *memory_new(Loop *loop, StorePool *stores, void *data) {
    Memory *memory = g_atomic_rc_box_new0(Memory);
    memory->loop = loop;
    memory->stores = stores;
    memory->data = data;
    memory->worker = g_thread_pool_new(work, NULL, 1, false, NULL);
    return memory;
}

void memory_close(Memory *memory) {
    if (!memory)
        return;
    memory->closed = true;
    g_thread_pool_free(memory->worker, false, true);
    g_atomic_rc_box_release(memory);
}
