#include "api/apply/secrets.h"

#include "api/call/audit.h"
#include "model/app/app_secrets.h"
#include "model/app/mask.h"
#include "store/definitions/definitions.h"

enum {
    USERS_SHOWN = 100,
    USERS_IN_ERROR = 3,
};

/* Takes one more than `limit`, which tells that there are more. */
static GStrv users_of(const Call *call, const App *app, const char *name, int limit,
                      GError **error) {
    g_autofree char *full_name = g_strconcat(app->name, "/", name, NULL);
    return store_jobs_using_secret(call->store, full_name, limit + 1, error);
}

static json_t *view_secret(const Call *call, const App *app, const Secret *secret, GError **error) {
    g_auto(GStrv) users = users_of(call, app, secret->name, USERS_SHOWN, error);
    if (!users)
        return NULL;
    json_t *used_by = texts_to_json((const char *const *)users);
    bool has_more = json_array_remove(used_by, USERS_SHOWN) == 0;
    return json_pack("{ss ss si so ss* so so*}", "app", app->name, "name", secret->name, "version",
                     secret->version, "changed", json_time(secret->changed_ms), "changed_by",
                     secret->changed_by, "used_by", used_by, "used_by_more",
                     has_more ? json_true() : NULL);
}

static bool is_past_cursor(const Call *call, const App *app, const Secret *secret) {
    const char *cursor = call_text(call, "cursor");
    g_auto(GStrv) names = g_strsplit(cursor ? cursor : "", "/", 2);
    int order = g_strcmp0(app->name, names[0]);
    return order > 0 || (order == 0 && g_strcmp0(secret->name, names[1]) > 0);
}

json_t *secrets_list(Call *call, GError **error) {
    g_autoptr(GPtrArray) apps = call_list_apps(call, error);
    if (!apps)
        return NULL;
    json_auto_t *items = json_array();
    for (guint i = 0; i < apps->len; i++) {
        const App *app = apps->pdata[i];
        const GPtrArray *all = app->secrets.all;
        for (guint j = 0; all && j < all->len; j++)
            if (json_array_size(items) <= (size_t)call_limit(call) &&
                is_past_cursor(call, app, all->pdata[j]) &&
                json_array_append_new(items, view_secret(call, app, all->pdata[j], error)) != 0)
                return NULL;
    }
    return call_page(call, json_incref(items), "app", "name");
}

json_t *secret_get(Call *call, GError **error) {
    g_autoptr(App) app = store_find_app(call->store, call->app, error);
    const Secret *secret = app ? app_find_secret(app, call->name, error) : NULL;
    return secret ? view_secret(call, app, secret, error) : NULL;
}

static bool commit(Call *call, Edit *edit, const App *stored, App *app, const char *action,
                   GError **error) {
    g_autofree char *name = g_strconcat(app->name, "/", call->name, NULL);
    int64_t revision = 0;
    if (!edit_put_app(edit, stored, app, error) ||
        !audit_write(call, (Act){ action, "secret", name, app->name, NULL }, error) ||
        !edit_commit(edit, &revision, error))
        return false;
    owner_await_revision(call->host->owner, revision);
    return true;
}

static json_t *warnings_of(const char *value) {
    json_t *warnings = json_array();
    g_autofree char *bare = g_strstrip(g_strdup(value));
    if (strlen(bare) < MASK_BYTES_MIN)
        warn(warnings, "the value is shorter than %d bytes, so it is not masked", MASK_BYTES_MIN);
    if (!strchr(bare, '\n') && !g_str_equal(bare, value))
        warn(warnings, "the value starts or ends with white space, unless that is meant");
    return warnings;
}

json_t *secret_put(Call *call, GError **error) {
    const char *value = call_text(call, "value");
    ReviseContext context = call_revise_context(call);
    g_autoptr(Edit) edit = store_edit(call->store, call->caller->by, call->now_ms, error);
    g_autoptr(App) stored = edit ? store_find_app(call->store, call->app, error) : NULL;
    g_autoptr(App) app =
        stored ? app_set_secret(stored, call->name, value ? value : "", &context, error) : NULL;
    json_auto_t *view =
        app ? view_secret(call, app, secrets_find(&app->secrets, call->name), error) : NULL;
    if (!view)
        return NULL;
    bool is_new = !secrets_find(&stored->secrets, call->name);
    if (!commit(call, edit, stored, app, is_new ? "create" : "update", error))
        return NULL;
    call->created = is_new;
    json_auto_t *warnings = warnings_of(value);
    json_set_unless_empty(view, "warnings", warnings);
    return json_incref(view);
}

static bool check_unused(const Call *call, const App *app, GError **error) {
    g_auto(GStrv) users = users_of(call, app, call->name, USERS_IN_ERROR, error);
    if (!users || !users[0])
        return users;
    bool has_more = g_strv_length(users) > USERS_IN_ERROR;
    if (has_more)
        g_clear_pointer(&users[USERS_IN_ERROR], g_free);
    g_autofree char *names = g_strjoinv(", ", users);
    return error_set(error, BELFRY_ERROR_CONFLICT, "the secret '%s/%s' is still used by %s%s",
                     app->name, call->name, names, has_more ? " and others" : "");
}

json_t *secret_delete(Call *call, GError **error) {
    g_autoptr(Edit) edit = store_edit(call->store, call->caller->by, call->now_ms, error);
    g_autoptr(App) stored = edit ? store_find_app(call->store, call->app, error) : NULL;
    g_autoptr(App) app = stored ? app_remove_secret(stored, call->name, error) : NULL;
    return app && check_unused(call, app, error) && commit(call, edit, stored, app, "remove", error)
               ? json_object()
               : NULL;
}
