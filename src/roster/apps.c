#include "roster/apps.h"

struct Apps {
    GHashTable *by_id; /* Holds the references. */
    GHashTable *by_name;
    GPtrArray *with_secrets;
};

Apps *apps_new(void) {
    Apps *apps = g_new(Apps, 1);
    apps->by_id = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, (GDestroyNotify)app_unref);
    apps->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    apps->with_secrets = g_ptr_array_new();
    return apps;
}

void apps_free(Apps *apps) {
    if (!apps)
        return;
    g_ptr_array_unref(apps->with_secrets);
    g_hash_table_unref(apps->by_name);
    g_hash_table_unref(apps->by_id);
    g_free(apps);
}

void apps_put(Apps *apps, App *app) {
    app_ref(app);
    apps_remove(apps, app->id);
    g_hash_table_insert(apps->by_id, &app->id, app);
    g_hash_table_replace(apps->by_name, app->name, app);
    if (app->secrets.forms)
        g_ptr_array_add(apps->with_secrets, app);
}

void apps_remove(Apps *apps, int32_t id) {
    App *app = apps_find_id(apps, id);
    if (app && apps_find(apps, app->name) == app) /* A new app may have taken the name. */
        g_hash_table_remove(apps->by_name, app->name);
    if (app && app->secrets.forms)
        g_ptr_array_remove_fast(apps->with_secrets, app);
    g_hash_table_remove(apps->by_id, &id);
}

App *apps_find(const Apps *apps, const char *name) {
    return g_hash_table_lookup(apps->by_name, name);
}

App *apps_find_id(const Apps *apps, int32_t id) {
    return g_hash_table_lookup(apps->by_id, &id);
}

void apps_list_others(const Apps *apps, const GPtrArray *kept, GArray *ids) {
    g_autoptr(GHashTable) kept_ids = g_hash_table_new(g_int_hash, g_int_equal);
    for (unsigned i = 0; i < kept->len; i++)
        g_hash_table_add(kept_ids, &((App *)kept->pdata[i])->id);
    GHashTableIter iter;
    void *id;
    g_hash_table_iter_init(&iter, apps->by_id);
    while (g_hash_table_iter_next(&iter, &id, NULL))
        if (!g_hash_table_contains(kept_ids, id))
            g_array_append_vals(ids, id, 1);
}

const GPtrArray *apps_with_secrets(const Apps *apps) {
    return apps->with_secrets;
}

bool apps_any_accepts(const Apps *apps, const AppKey *key, int64_t now_ms) {
    GHashTableIter iter;
    void *app;
    g_hash_table_iter_init(&iter, apps->by_id);
    while (g_hash_table_iter_next(&iter, NULL, &app))
        if (app_accepts(app, key, now_ms))
            return true;
    return false;
}

const char *app_outbound_token(const App *app, const char *shared_token, bool old, int64_t now_ms) {
    if (app->auth != APP_AUTH_TOKEN)
        return app->auth == APP_AUTH_SHARED ? shared_token : NULL;
    return old && app->old_token && now_ms < app->old_token_until_ms ? app->old_token : app->token;
}
