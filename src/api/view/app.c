/* app.c: an app with its status, and what is worth a warning about it. */
#include "api/view/view.h"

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

bool old_token_works(const Call *call, const App *app) {
    return app->old_token && app->old_token_until_ms > call->now_ms;
}

/* Whether an executor that last showed the token with this mark is let in. */
static bool accepts_mark(const Call *call, const App *app, int32_t mark) {
    if (app->auth == APP_AUTH_NONE)
        return true;
    AppKey key =
        app->auth == APP_AUTH_SHARED ? app_key_of(call->host->shared_token, NULL) : app->key;
    return mark == app_key_mark(&key) ||
           (old_token_works(call, app) && mark == app_key_mark(&app->old_key));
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

json_t *view_listed_app(const Call *call, const App *app, GHashTable *totals_index) {
    const AppTotals *found = g_hash_table_lookup(totals_index, GINT_TO_POINTER(app->id));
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
                                  texts_to_json((const char *const *)handlers), "stale", stale,
                                  "set", app->set, "warnings", warnings));
    return view;
}

json_t *view_app(const Call *call, const App *app, GError **error) {
    g_autoptr(GArray) totals = store_app_totals(call->store, call->now_ms, error);
    if (!totals)
        return NULL;
    g_autoptr(GHashTable) index = index_totals(totals);
    return view_listed_app(call, app, index);
}
