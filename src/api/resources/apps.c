/* apps.c: reading apps, and showing and rotating their tokens. */
#include "api/apply/plan.h"
#include "api/call/audit.h"
#include "api/resources/operations.h"
#include "api/view/view.h"
#include "schedule/duration.h"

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
            json_array_append_new(items, view_listed_app(call, app, index));
    }
    return call_page(call, items, NULL, "name");
}

json_t *app_get(Call *call, GError **error) {
    g_autoptr(App) app = store_find_app(call->store, call->app, error);
    return app ? view_app(call, app, error) : NULL;
}

static bool check_not_local(const Call *call, GError **error) {
    return !g_str_equal(call->app, APP_LOCAL) ||
           error_set(error, BELFRY_ERROR_CONFLICT,
                     "only the agent of `belfry serve --agent` has the token of '" APP_LOCAL "'");
}

static json_t *view_token(const Call *call, const App *app) {
    json_auto_t *fields = app_to_json(app, VIEW_DEFAULTS);
    return json_pack("{sO ss* so*}", "auth", json_object_get(fields, "auth"), "token",
                     app->auth == APP_AUTH_TOKEN ? app->token : NULL, "old_token_until",
                     json_time(old_token_works(call, app) ? app->old_token_until_ms : 0));
}

json_t *app_get_token(Call *call, GError **error) {
    g_autoptr(App) app = store_find_app(call->store, call->app, error);
    if (app && app->unreadable) {
        error_set(error, BELFRY_ERROR_CONFLICT, "the app '%s' cannot be read: %s", app->name,
                  app->unreadable);
        return NULL;
    }
    if (!app || !check_not_local(call, error) ||
        !audit_write(call, (Act){ "show-token", "app", app->name, app->name, NULL }, error))
        return NULL;
    return view_token(call, app);
}

static App *rotate_to_given(const Plan *plan, const App *stored, int64_t old_until_ms,
                            GError **error) {
    json_auto_t *written = app_to_json(stored, VIEW_SECRETS | VIEW_DEFAULTS);
    json_object_set(written, "token", json_object_get(plan->call->input, "token"));
    bool changed = false;
    g_autoptr(App) app = app_revise(stored, written, &plan->context, &changed, error);
    if (app && !changed)
        error_set_at(error, "token", "is the present one");
    if (!app || !changed)
        return NULL;
    app->old_token = g_strdup(stored->token);
    app->old_key = stored->key;
    app->old_token_until_ms = old_until_ms;
    return g_steal_pointer(&app);
}

static App *leave_shared_token(const Plan *plan, const App *stored, int64_t old_until_ms,
                               GError **error) {
    const Call *call = plan->call;
    if (!caller_require(call->caller, ALL_APPS, ROLE_ADMIN, error)) /* It changes `auth`. */
        return NULL;
    json_auto_t *written = app_to_json(stored, VIEW_SECRETS);
    json_object_update_new(
        written, json_pack("{ss ss*}", "auth", "token", "token", call_text(call, "token")));
    bool changed = false;
    App *app = app_revise(stored, written, &plan->context, &changed, error);
    if (!app)
        return NULL;
    app->old_token = g_strdup(call->host->shared_token);
    app->old_key = app_key_of(app->old_token, NULL);
    app->old_token_until_ms = old_until_ms;
    return app;
}

static App *rotate(const Plan *plan, const App *stored, int64_t old_until_ms, GError **error) {
    if (stored->auth == APP_AUTH_SHARED)
        return leave_shared_token(plan, stored, old_until_ms, error);
    if (call_text(plan->call, "token"))
        return rotate_to_given(plan, stored, old_until_ms, error);
    return app_rotate_token(stored, old_until_ms, error);
}

static bool plan_rotation(Plan *plan, void *data G_GNUC_UNUSED, GError **error) {
    const Call *call = plan->call;
    int64_t grace_ms = HOUR_MS;
    Entry *entry = plan_stored_entry(plan, DEFINITION_APP, call->app, error);
    if (!entry || !check_not_local(call, error) || !call_duration(call, "grace", &grace_ms, error))
        return false;
    App *app = rotate(plan, entry->before.app, call->now_ms + grace_ms, error);
    if (app)
        plan_change(plan, entry, "rotate-token",
                    (Definition){ .kind = DEFINITION_APP, .app = app });
    return app != NULL;
}

json_t *app_rotate(Call *call, GError **error) {
    g_autoptr(Plan) plan = plan_perform(call, plan_rotation, NULL, error);
    if (!plan)
        return NULL;
    const Entry *entry = plan->changes->pdata[0];
    json_t *view = view_token(call, entry->after.app);
    if (call_flag(call, "dry_run"))
        json_object_del(view, "token");
    json_auto_t *warnings = json_array();
    json_auto_t *cut_off = warn_of_cut_off(call, entry->before.app, entry->after.app, warnings);
    if (old_token_works(call, entry->before.app) && json_array_size(cut_off) == 0)
        warn(warnings, "%s: the token from before the last rotation stops working at once",
             entry->name);
    warn_of_token(call, entry->after.app, warnings);
    json_set_unless_empty(view, "cut_off", cut_off);
    json_set_unless_empty(view, "warnings", warnings);
    return view;
}
