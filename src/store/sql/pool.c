/* pool.c: hands out connections, and keeps the idle ones. */
#include "store/sql/connection.h"

enum {
    IDLE_STORES_MAX = 16,
};

struct StorePool {
    const Driver *driver;
    void *site;
    char *node;
    struct Keyring keyring;
    GMutex lock;
    GQueue idle; /* Of Store, the latest used first. */
};

StorePool *store_pool_new(const Driver *driver, const StoreConfig *config, GError **error) {
    void *site = driver->open(config, error);
    if (!site)
        return NULL;
    StorePool *pool = g_new(StorePool, 1);
    *pool = (StorePool){ .driver = driver, .site = site, .node = g_strdup(config->node) };
    if (config->key && !g_str_equal(config->key, STORE_KEY_NONE))
        pool->keyring.wanted = seal_key_of(config->key);
    if (config->old_key)
        pool->keyring.old = seal_key_of(config->old_key);
    pool->keyring.is_settled = !config->key;
    g_mutex_init(&pool->lock);
    return pool;
}

static void store_free(void *data) {
    Store *store = data;
    g_clear_pointer(&store->output, store_free);
    store_disconnect(store);
    g_free(store);
}

void store_pool_close(StorePool *pool) {
    if (!pool)
        return;
    g_queue_clear_full(&pool->idle, store_free);
    pool->driver->close(pool->site);
    g_mutex_clear(&pool->lock);
    g_free(pool->node);
    g_free(pool);
}

bool store_pool_is_shared(const StorePool *pool) {
    return pool->driver->shared;
}

const char *store_pool_kind(const StorePool *pool) {
    return pool->driver->name;
}

static Store *store_new(StorePool *pool, StoreFile file) {
    Store *store = g_new(Store, 1);
    *store = (Store){ .pool = pool,
                      .driver = pool->driver,
                      .site = pool->site,
                      .keyring = &pool->keyring,
                      .node = pool->node,
                      .file = file };
    return store;
}

Store *store_take(StorePool *pool) {
    g_mutex_lock(&pool->lock);
    Store *store = g_queue_pop_head(&pool->idle);
    g_mutex_unlock(&pool->lock);
    if (!store)
        store = store_new(pool, STORE_FILE_MAIN);
    store->deadline_ms = STORE_DEADLINE_MS;
    return store;
}

void store_release(Store *store) {
    if (!store)
        return;
    g_assert(store->depth == 0);
    StorePool *pool = store->pool;
    g_mutex_lock(&pool->lock);
    g_queue_push_head(&pool->idle, store);
    Store *spare = pool->idle.length > IDLE_STORES_MAX ? g_queue_pop_tail(&pool->idle) : NULL;
    g_mutex_unlock(&pool->lock);
    if (spare)
        store_free(spare);
}

Store *store_for_output(Store *store) {
    if (!store->driver->output_apart)
        return store;
    if (!store->output)
        store->output = store_new(store->pool, STORE_FILE_OUTPUT);
    store->output->deadline_ms = store->deadline_ms;
    return store->output;
}

void store_set_deadline(Store *store, int64_t deadline_ms) {
    store->deadline_ms = deadline_ms;
}

bool store_now_ms(Store *store, int64_t *out_ms, GError **error) {
    if (store->driver->now_query)
        return sql_query_int(store, store->driver->now_query, SQL_NO_ARGS, out_ms, error);
    *out_ms = g_get_real_time() / 1000;
    return true;
}

bool store_disconnect_node(Store *store, const char *node, GError **error) {
    return !store->driver->shared || store->driver->end_connections(store, node, 0, error);
}
