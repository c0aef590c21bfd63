#include "store/store.h"

#include "store/sql/connection.h"

enum {
    IDLE_STORES_MAX = 16,
};

struct StorePool {
    const Driver *driver;
    void *site;
    char *node;
    GMutex lock;
    GQueue idle; /* Of Store, the latest used first. */
};

static const struct {
    const char *prefix;
    const Driver *driver;
} schemes[] = {
    { "postgres://", &postgres_driver },
    { "postgresql://", &postgres_driver },
    { "mysql://", &mysql_driver },
    { "mariadb://", &mysql_driver },
};

/* Otherwise a part of the password would be taken for the host, and be quoted in errors. */
static bool has_bare_delimiter(const char *authority) {
    const char *at = strrchr(authority, '@');
    return at && authority + strcspn(authority, "@/?#") != at;
}

static const Driver *driver_for(const char *url, GError **error) {
    if (!url)
        return &sqlite_driver;
    for (size_t i = 0; i < G_N_ELEMENTS(schemes); i++) {
        if (!g_str_has_prefix(url, schemes[i].prefix))
            continue;
        if (!has_bare_delimiter(url + strlen(schemes[i].prefix)))
            return schemes[i].driver;
        error_set(error, BELFRY_ERROR_INVALID,
                  "in the store's URL, write @ / ? and # in a password or an option as %%40 %%2F "
                  "%%3F and %%23");
        return NULL;
    }
    error_set(error, BELFRY_ERROR_INVALID,
              "the store's URL must start with postgres:// or mysql://; for SQLite leave it out");
    return NULL;
}

static bool check_writable(Store *store, GError **error) {
    const char *query = store->driver->read_only_query;
    int64_t read_only = 0;
    if (query && !sql_query_int(store, query, SQL_NO_ARGS, &read_only, error))
        return false;
    return !read_only || error_set(error, BELFRY_ERROR_CONFLICT,
                                   "the database is read-only; give the address of the primary "
                                   "server");
}

static GArray *find_flaws(Store *store, GError **error) {
    g_autoptr(GArray) flaws = g_array_new(FALSE, FALSE, sizeof(StoreFlaw));
    bool (*review)(Store *, GArray *, GError **) = store->driver->review;
    return !review || review(store, flaws, error) ? g_steal_pointer(&flaws) : NULL;
}

/* A server may hide its settings from the account, which is no reason not to start. */
static void warn_of_flaws(Store *store) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) flaws = find_flaws(store, &error);
    if (!flaws)
        g_warning("the database's settings could not be checked: %s", error->message);
    for (guint i = 0; flaws && i < flaws->len; i++) {
        const StoreFlaw *flaw = &g_array_index(flaws, StoreFlaw, i);
        g_warning("%s. %s", flaw->text, flaw->advice);
    }
}

static StorePool *pool_new(const StoreConfig *config, GError **error) {
    const Driver *driver = driver_for(config->url, error);
    void *site = driver ? driver->open(config, error) : NULL;
    if (!site)
        return NULL;
    StorePool *pool = g_new(StorePool, 1);
    *pool = (StorePool){ .driver = driver, .site = site, .node = g_strdup(config->node) };
    g_mutex_init(&pool->lock);
    return pool;
}

StorePool *store_pool_open(const StoreConfig *config, GError **error) {
    g_autoptr(StorePool) pool = pool_new(config, error);
    g_autoptr(Store) store = pool ? store_take(pool) : NULL;
    if (!store || !check_writable(store, error))
        return NULL;
    if (!config->is_visitor)
        warn_of_flaws(store);
    bool ready = config->is_visitor ? schema_inspect(store, error) : schema_prepare(store, error);
    return ready ? g_steal_pointer(&pool) : NULL;
}

GArray *store_review(const StoreConfig *config, GError **error) {
    g_autoptr(StorePool) pool = pool_new(config, error);
    g_autoptr(Store) store = pool ? store_take(pool) : NULL;
    return store ? find_flaws(store, error) : NULL;
}

void store_disconnect(Store *store) {
    g_clear_pointer(&store->connection, store->driver->disconnect);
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
    *store = (Store){
        .pool = pool, .driver = pool->driver, .site = pool->site, .node = pool->node, .file = file
    };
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
