#include "server/store_settings.h"

#include "store/keys/key_change.h"

char *store_settings_data_dir(const Settings *settings) {
    const char *dir = settings_text(settings, "data");
    return dir ? g_canonicalize_filename(dir, NULL)
               : g_build_filename(g_get_user_data_dir(), "belfry", NULL);
}

/* The result borrows data_dir. */
static StoreConfig config_of(const Settings *settings, const char *data_dir, const char *node) {
    return (StoreConfig){
        .url = settings_text(settings, "store"),
        .password = settings_text(settings, "store-password"),
        .key = settings_text(settings, "store-key"),
        .old_key = settings_text(settings, "store-old-key"),
        .data_dir = data_dir,
        .node = node ? node : "visitor",
        .is_visitor = !node,
    };
}

StorePool *store_settings_open_as_it_is(const Settings *settings, const char *node,
                                        GError **error) {
    g_autofree char *data_dir = store_settings_data_dir(settings);
    StoreConfig config = config_of(settings, data_dir, node);
    return store_pool_open(&config, error);
}

StorePool *store_settings_open(const Settings *settings, const char *node, GError **error) {
    g_autoptr(StorePool) pool = store_settings_open_as_it_is(settings, node, error);
    g_autoptr(Store) store = pool ? store_take(pool) : NULL;
    return store && store_change_key(store, error) ? g_steal_pointer(&pool) : NULL;
}

StorePool *store_settings_visit(const Settings *settings, GError **error) {
    return store_settings_open_as_it_is(settings, NULL, error);
}

GArray *store_settings_review(const Settings *settings, GError **error) {
    g_autofree char *data_dir = store_settings_data_dir(settings);
    StoreConfig config = config_of(settings, data_dir, NULL);
    return store_review(&config, error);
}
