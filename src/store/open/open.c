/* open.c: picks the driver for a URL, and checks that the database is fit to be a store. */
#include "store/driver/drivers.h"
#include "store/open/migrate.h"
#include "store/sql/connection.h"

enum {
    KEY_BYTES_MIN = 32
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

/* With a delimiter that is not escaped, a part of the password would be taken for the host, and
 * be quoted in errors. */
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

static bool check_keys(const StoreConfig *config, GError **error) {
    if (config->old_key && !config->key)
        return error_set(
            error, BELFRY_ERROR_INVALID,
            "BELFRY_STORE_OLD_KEY needs BELFRY_STORE_KEY: the new key, or '" STORE_KEY_NONE
            "' to decrypt the store");
    return !config->key || strlen(config->key) >= KEY_BYTES_MIN ||
           g_str_equal(config->key, STORE_KEY_NONE) ||
           error_set(error, BELFRY_ERROR_INVALID,
                     "BELFRY_STORE_KEY must have at least %d random characters; make one with "
                     "`openssl rand -hex 32`",
                     KEY_BYTES_MIN);
}

static StorePool *pool_new(const StoreConfig *config, GError **error) {
    const Driver *driver = check_keys(config, error) ? driver_for(config->url, error) : NULL;
    return driver ? store_pool_new(driver, config, error) : NULL;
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
