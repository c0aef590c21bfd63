/* apps.c: reading apps. */
#include "api/operations.h"
#include "api/view.h"

void warn_of_app(const Call *call, const App *app, json_t *warnings) {
    if (app->auth == APP_AUTH_NONE)
        warn(warnings,
             "%s: with `auth: none`, anybody who reaches this node can register as its executor",
             app->name);
    if (app->auth == APP_AUTH_SHARED && !call->host->shared_token)
        warn(warnings, "%s: it has `auth: shared`, but this node has no BELFRY_SHARED_TOKEN",
             app->name);
    warn_of_token(call, app, warnings);
}

GHashTable *index_totals(GArray *totals) {
    GHashTable *index = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < totals->len; i++) {
        AppTotals *of_app = &g_array_index(totals, AppTotals, i);
        g_hash_table_insert(index, GINT_TO_POINTER(of_app->app_id), of_app);
    }
    return index;
}

static json_t *view_with_totals(const Call *call, const App *app, GHashTable *index) {
    const AppTotals *found = g_hash_table_lookup(index, GINT_TO_POINTER(app->id));
    AppTotals totals = found ? *found : (AppTotals){ 0 };
    g_autoptr(GArray) roster = roster_list(call->host->roster, app->id);
    bool complete = false;
    g_auto(GStrv) handlers = announced_handlers(roster, &complete);
    g_autofree char *stale = roster_staleness(call->host->roster, app->id);
    json_t *warnings = json_array();
    warn_of_app(call, app, warnings);

    json_t *view = app_to_json(app, VIEW_DEFAULTS);
    json_object_set_new(view, "version", json_integer(app->version));
    json_object_set_new(view, "status",
                        json_pack("{si sI sI sI sI so ss* ss* so}", "executors", (int)roster->len,
                                  "jobs", (json_int_t)totals.jobs, "workflows",
                                  (json_int_t)totals.workflows, "paused", (json_int_t)totals.paused,
                                  "failing", (json_int_t)totals.failing, "handlers",
                                  json_names((const char *const *)handlers), "stale", stale, "set",
                                  app->set, "warnings", warnings));
    return view;
}

json_t *view_app(const Call *call, const App *app, GError **error) {
    g_autoptr(GArray) totals = store_app_totals(call->store, call->now_ms, error);
    if (!totals)
        return NULL;
    g_autoptr(GHashTable) index = index_totals(totals);
    return view_with_totals(call, app, index);
}

json_t *apps_list(Call *call, GError **error) {
    g_autoptr(GPtrArray) apps = call_list_apps(call, error);
    g_autoptr(GArray) totals = apps ? store_app_totals(call->store, call->now_ms, error) : NULL;
    if (!totals)
        return NULL;
    g_autoptr(GHashTable) index = index_totals(totals);
    json_t *items = json_array();
    for (guint i = 0; i < apps->len; i++) {
        const App *app = apps->pdata[i];
        if (call_page_wants(call, items, app->name))
            json_array_append_new(items, view_with_totals(call, app, index));
    }
    return call_page(call, items, NULL, "name");
}

json_t *app_get(Call *call, GError **error) {
    g_autoptr(App) app = store_find_app(call->store, call->app, error);
    return app ? view_app(call, app, error) : NULL;
}
