#include "api/apply/imported.h"

#include "api/auth/secret.h"
#include "api/people/principals.h"
#include "api/view/view.h"

json_t *yield_app_ids(const Call *call, const json_t *apps, GError **error) {
    g_autoptr(GPtrArray) stored = store_list_apps(call->store, error);
    if (!stored)
        return NULL;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < stored->len; i++) {
        App *app = stored->pdata[i];
        g_hash_table_add(names, app->name);
        g_hash_table_add(ids, GINT_TO_POINTER(app->id));
    }
    json_t *yielded = apps ? json_deep_copy(apps) : json_array();
    for (size_t i = 0; i < json_array_size(yielded); i++) {
        json_t *written = json_array_get(yielded, i);
        json_int_t id = json_integer_value(json_object_get(written, "id"));
        if (g_hash_table_contains(names, json_text_at(written, "name")) ||
            g_hash_table_contains(ids, GINT_TO_POINTER(id)))
            json_object_del(written, "id");
    }
    return yielded;
}

void warn_of_yielded_ids(const Plan *plan, json_t *warnings) {
    const json_t *apps = json_object_get(json_object_get(plan->call->input, "file"), "apps");
    for (size_t i = 0; i < json_array_size(apps); i++) {
        const json_t *written = json_array_get(apps, i);
        json_int_t id = json_integer_value(json_object_get(written, "id"));
        const App *app = entry_outcome(g_hash_table_lookup(plan->entries[DEFINITION_APP],
                                                           json_text_at(written, "name")))
                             .app;
        if (id && id != app->id)
            warn(warnings, "%s does not get the id %lld, which old scripts may send as jobGroup",
                 app->name, id);
    }
}

static json_t *roles_of_user(const json_t *written) {
    g_autofree char *name = g_ascii_strdown(json_text_at(written, "role"), -1);
    json_auto_t *role = json_string(name);
    const json_t *apps = json_object_get(written, "apps");
    if (!json_is_array(apps))
        return json_pack("{sO}", ALL_APPS, role);
    json_t *roles = json_object();
    for (size_t i = 0; i < json_array_size(apps); i++)
        json_object_set(roles, json_string_value(json_array_get(apps, i)), role);
    return roles;
}

/* A user who exists is left alone: their password and roles may have changed since the import. */
static bool plan_user(Plan *plan, const json_t *written, GError **error) {
    const Call *call = plan->call;
    const char *name = json_text_at(written, "name");
    g_autoptr(Principal) stored = NULL;
    if (!caller_require(call->caller, ALL_APPS, ROLE_ADMIN, error) ||
        !principal_find(call->store, PRINCIPAL_USER, name, &stored, error))
        return false;
    if (stored)
        return true;
    json_auto_t *roles = roles_of_user(written);
    g_autoptr(Principal) user = principal_new(call, PRINCIPAL_USER, name, roles, error);
    if (!user)
        return false;
    const char *app = NULL;
    json_t *role = NULL;
    json_object_foreach(roles, app, role) {
        Entry *entry = plan_entry(plan, DEFINITION_APP, app, error);
        if (!entry)
            return false;
        if (!entry_outcome(entry).any && !g_str_equal(app, ALL_APPS))
            return error_set_at(error, "apps", "there is no app '%s'", app);
    }
    const char *digest = json_text_at(written, "password_digest");
    user->hash = digest ? password_hash_of_digest(digest, error) : g_strdup(PASSWORD_HASH_NONE);
    if (!user->hash)
        return error_at(error, "password_digest");
    g_ptr_array_add(plan->users, g_steal_pointer(&user));
    return true;
}

bool plan_imported(Plan *plan, const json_t *file, GError **error) {
    const Call *call = plan->call;
    const json_t *users = json_object_get(file, "users");
    for (size_t i = 0; i < json_array_size(users); i++)
        if (!plan_user(plan, json_array_get(users, i), error))
            return error_at(error, "users[%zu]", i);
    plan->run_ids_above = json_integer_value(json_object_get(file, "run_ids_above"));
    if (plan->run_ids_above && !caller_require(call->caller, ALL_APPS, ROLE_ADMIN, error))
        return error_at(error, "run_ids_above");
    return true;
}
