/* Executor groups, which are apps. */
#include "api/xxl/actions.h"

#include "import/draft.h"
#include "store/definitions/definitions.h"

static const char *title_of(const App *app) {
    return app->title ? app->title : app->name;
}

static json_t *view_group(const Call *call, const App *app) {
    g_autoptr(GArray) roster = roster_list(call->host->roster, app->id);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (unsigned i = 0; i < roster->len; i++)
        g_strv_builder_add(names, g_array_index(roster, RosterEntry, i).executor->name);
    g_auto(GStrv) registered = g_strv_builder_end(names);
    GStrv addresses = app->addresses ? app->addresses : registered;
    g_autofree char *list = *addresses ? g_strjoinv(",", addresses) : NULL;
    return json_pack("{si ss ss ss si ss? so? sn}", "id", app->id, "appname", app->name, "title",
                     title_of(app), "name", title_of(app), "addressType", app->addresses != NULL,
                     "addressList", list, "registryList",
                     list ? texts_to_json((const char *const *)addresses) : NULL, "updateTime");
}

json_t *xxl_list_groups(Call *call, json_t *form, GError **error) {
    XxlWindow window;
    g_autoptr(GPtrArray) apps =
        xxl_read_window(form, &window, error) ? call_list_apps(call, error) : NULL;
    if (!apps)
        return NULL;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (unsigned i = 0; i < apps->len; i++) {
        App *app = apps->pdata[i];
        /* Spring starters take the first row for their own group, so an exact match leads. */
        bool exact = g_str_equal(app->name, xxl_row_text(form, "appname"));
        if (xxl_matches(app->name, form, "appname") && xxl_matches(title_of(app), form, "title") &&
            xxl_matches(title_of(app), form, "name"))
            g_ptr_array_insert(found, exact ? 0 : -1, app);
    }
    json_t *rows = json_array();
    for (unsigned i = 0; i < found->len; i++)
        if (xxl_window_holds(window, i))
            json_array_append_new(rows, view_group(call, found->pdata[i]));
    return xxl_page(rows, found->len);
}

json_t *xxl_load_group(Call *call, json_t *form, GError **error) {
    g_autoptr(App) app = xxl_find_app(call, form, "id", error);
    return app ? view_group(call, app) : NULL;
}

/* Takes `fields`. */
static json_t *put_group(Call *call, const char *name, json_t *fields, const json_t *form,
                         GError **error) {
    json_auto_t *app = fields;
    draft_set_text(app, "title", xxl_row_title(form, "title"));
    if (*xxl_row_text(form, "accessToken")) {
        draft_set_text(app, "auth", "token");
        draft_set_text(app, "token", xxl_row_text(form, "accessToken"));
    }
    if (xxl_row_number(form, "addressType") != 0) {
        g_auto(GStrv) addresses = draft_split(xxl_row_text(form, "addressList"));
        if (!*addresses) {
            error_set_at(error, "addressList", "is needed with addressType 1");
            return NULL;
        }
        json_object_set_new(app, "addresses", texts_to_json((const char *const *)addresses));
    }
    return xxl_invoke(call, "PUT", json_incref(app), error, "/apps/%s", name);
}

/* The app may exist already, made by its first executor. Then this only adds to it. */
json_t *xxl_save_group(Call *call, json_t *form, GError **error) {
    const char *name = xxl_row_text(form, "appname");
    if (!name_check(name, error)) {
        error_at(error, "appname");
        return NULL;
    }
    g_autoptr(App) stored = store_find_app(call->store, name, NULL);
    call->expected_version = stored ? stored->version : EXPECT_ABSENT;
    return put_group(call, name, stored ? app_to_json(stored, VIEW_BRIEF) : json_object(), form,
                     error);
}

json_t *xxl_update_group(Call *call, json_t *form, GError **error) {
    g_autoptr(App) stored = xxl_find_app(call, form, "id", error);
    if (!stored)
        return NULL;
    if (!g_str_equal(xxl_row_text(form, "appname"), stored->name)) {
        error_set_at(error, "appname", "is '%s', and cannot change", stored->name);
        return NULL;
    }
    json_t *fields = app_to_json(stored, VIEW_BRIEF);
    json_object_del(fields, "addresses");
    call->expected_version = stored->version;
    return put_group(call, stored->name, fields, form, error);
}

json_t *xxl_remove_group(Call *call, json_t *form, GError **error) {
    g_autoptr(App) app = xxl_find_app(call, form, "id", error);
    return app ? xxl_invoke(call, "DELETE", NULL, error, "/apps/%s", app->name) : NULL;
}
