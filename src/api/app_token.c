/* app_token.c: showing and rotating an app's token, and what is worth a warning about it. */
#include "api/audit.h"
#include "api/operations.h"
#include "api/plan.h"
#include "api/view.h"
#include "schedule/duration.h"

enum {
    TOKEN_SHORT = 16, /* Characters. */
    NAMES_SHOWN = 20,
};

/* Only those who may read the token are told how weak it is. */
void warn_of_token(const Call *call, const App *app, json_t *warnings) {
    if (app->auth == APP_AUTH_TOKEN && !app->unreadable &&
        g_utf8_strlen(app->token, -1) < TOKEN_SHORT &&
        caller_has(call->caller, app->name, ROLE_ADMIN))
        warn(warnings,
             "%s: its token is shorter than %d characters, and easy to guess; a rotation "
             "makes a random one",
             app->name, TOKEN_SHORT);
}

static bool is_in_grace(const Call *call, const App *app) {
    return app->old_token && app->old_token_until_ms > call->now_ms;
}

/* Whether an executor that last showed the token with this mark is let in. */
static bool accepts_mark(const Call *call, const App *app, int32_t mark) {
    if (app->auth == APP_AUTH_NONE)
        return true;
    AppKey key =
        app->auth == APP_AUTH_SHARED ? app_key_of(call->host->shared_token, NULL) : app->key;
    return mark == app_key_mark(&key) ||
           (is_in_grace(call, app) && mark == app_key_mark(&app->old_key));
}

json_t *warn_of_cut_off(const Call *call, const App *before, const App *after, json_t *warnings) {
    json_t *names = json_array();
    g_autoptr(GString) listed = g_string_new(NULL);
    g_autoptr(GArray) roster = roster_list(call->host->roster, before->id);
    for (guint i = 0; i < roster->len; i++) {
        const Executor *executor = g_array_index(roster, RosterEntry, i).executor;
        int32_t mark = executor->token_mark;
        if (!mark || !accepts_mark(call, before, mark) || accepts_mark(call, after, mark))
            continue;
        if (json_array_size(names) < NAMES_SHOWN)
            g_string_append_printf(listed, "%s%s", listed->len ? ", " : "", executor->name);
        json_array_append_new(names, json_string(executor->name));
    }
    if (json_array_size(names) > NAMES_SHOWN)
        g_string_append_printf(listed, " and %zu more", json_array_size(names) - NAMES_SHOWN);
    if (listed->len)
        warn(warnings, "%s: these executors still use a token that stops working at once: %s",
             after->name, listed->str);
    return names;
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
                     json_time(is_in_grace(call, app) ? app->old_token_until_ms : 0));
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
    if (is_in_grace(call, entry->before.app) && json_array_size(cut_off) == 0)
        warn(warnings, "%s: the token from before the last rotation stops working at once",
             entry->name);
    warn_of_token(call, entry->after.app, warnings);
    json_set_unless_empty(view, "cut_off", cut_off);
    json_set_unless_empty(view, "warnings", warnings);
    return view;
}
