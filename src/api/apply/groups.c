#include "api/apply/groups.h"

#include "api/call/audit.h"
#include "model/file/group.h"
#include "store/people/access.h"

static GPtrArray *list_groups(Store *store, GError **error) {
    return store_list_principals(store, PRINCIPAL_GROUP, NULL, INT_MAX, error);
}

static const Principal *find_group(const GPtrArray *groups, const char *name) {
    for (guint i = 0; i < groups->len; i++)
        if (g_str_equal(((Principal *)groups->pdata[i])->name, name))
            return groups->pdata[i];
    return NULL;
}

static bool add_change(Plan *plan, const char *action, const char *name, json_t *fields,
                       json_t *roles, const char *set, GError **error) {
    json_array_append_new(plan->groups,
                          json_pack("{ss ss ss sO sO* ss*}", "action", action, "kind", "group",
                                    "name", name, "fields", fields, "roles", roles, "set", set));
    return caller_require(plan->call->caller, ALL_APPS, ROLE_ADMIN, error);
}

/* A role on an app that has been removed may stay, but no new one is given. */
static bool check_apps(Plan *plan, const Principal *stored, json_t *roles, GError **error) {
    const char *app = NULL;
    json_t *role = NULL;
    json_object_foreach(roles, app, role) {
        if (g_str_equal(app, ALL_APPS) || (stored && json_object_get(stored->roles, app)))
            continue;
        const Entry *entry = plan_entry(plan, DEFINITION_APP, app, error);
        if (!entry)
            return false;
        if (!entry_outcome(entry).any)
            return error_set_at(error, "roles", "there is no app '%s'", app);
    }
    return true;
}

static bool plan_group(Plan *plan, const GPtrArray *all, const json_t *written, GError **error) {
    json_auto_t *roles = group_read_roles(written, error);
    if (!roles)
        return false;
    const char *name = json_text_at(written, "name");
    const Principal *stored = find_group(all, name);
    const char *stored_set = stored ? stored->hash : "";
    const char *set = plan->context.set ? plan->context.set : stored_set;
    json_auto_t *fields = json_array();
    if (!stored || !json_equal(stored->roles, roles))
        json_array_append_new(fields, audit_field("roles", stored ? stored->roles : NULL, roles));
    if (!g_str_equal(set, stored_set)) {
        json_auto_t *before = *stored_set ? json_string(stored_set) : NULL;
        json_auto_t *after = json_string(set);
        json_array_append_new(fields, audit_field("set", before, after));
    }
    plan->unchanged_groups += json_array_size(fields) == 0;
    return json_array_size(fields) == 0 ||
           (add_change(plan, stored ? "update" : "create", name, fields, roles, set, error) &&
            check_apps(plan, stored, roles, error));
}

static bool plan_removal(Plan *plan, const Principal *group, GError **error) {
    json_auto_t *fields = json_pack("[o]", audit_field("roles", group->roles, NULL));
    return add_change(plan, "remove", group->name, fields, NULL, NULL, error);
}

static bool names_group(const json_t *groups, const char *name) {
    for (size_t i = 0; i < json_array_size(groups); i++)
        if (g_str_equal(json_text_at(json_array_get(groups, i), "name"), name))
            return true;
    return false;
}

static bool check_count(const Plan *plan, size_t count, GError **error) {
    for (size_t i = 0; i < json_array_size(plan->groups); i++) {
        const char *action = json_text_at(json_array_get(plan->groups, i), "action");
        count += g_str_equal(action, "create");
        count -= g_str_equal(action, "remove");
    }
    return count <= GROUPS_MAX ||
           error_set_at(error, "groups", "there may be %d in all", GROUPS_MAX);
}

bool plan_groups(Plan *plan, const json_t *groups, GError **error) {
    bool prunes = call_flag(plan->call, "prune");
    if (!prunes && json_array_size(groups) == 0)
        return true;
    g_autoptr(GPtrArray) all = list_groups(plan->call->store, error);
    if (!all)
        return false;
    for (size_t i = 0; i < json_array_size(groups); i++)
        if (!plan_group(plan, all, json_array_get(groups, i), error))
            return error_at(error, "groups[%zu]", i);
    for (guint i = 0; prunes && i < all->len; i++) {
        const Principal *group = all->pdata[i];
        if (g_str_equal(group->hash, plan->context.set) && !names_group(groups, group->name) &&
            !plan_removal(plan, group, error)) {
            g_prefix_error(error, "cannot prune the groups of the set '%s': ", plan->context.set);
            return false;
        }
    }
    return check_count(plan, all->len, error);
}

static json_t *view_group(const Principal *group) {
    return json_pack("{ss sO}", "name", group->name, "roles", group->roles);
}

bool groups_export(const Call *call, json_t *file, GError **error) {
    if (call_text(call, "app") || !caller_has(call->caller, ALL_APPS, ROLE_ADMIN))
        return true;
    g_autoptr(GPtrArray) all = list_groups(call->store, error);
    json_auto_t *groups = json_array();
    for (guint i = 0; all && i < all->len; i++)
        json_array_append_new(groups, view_group(all->pdata[i]));
    json_set_unless_empty(file, "groups", groups);
    return all != NULL;
}

json_t *groups_list(Call *call, GError **error) {
    g_autoptr(GPtrArray) groups = store_list_principals(
        call->store, PRINCIPAL_GROUP, call_text(call, "cursor"), call_limit(call) + 1, error);
    if (!groups)
        return NULL;
    json_t *items = json_array();
    for (guint i = 0; i < groups->len; i++)
        json_array_append_new(items, view_group(groups->pdata[i]));
    return call_page(call, items, NULL, "name");
}

static bool plan_one(Plan *plan, void *written, GError **error) {
    g_autoptr(GPtrArray) all = list_groups(plan->call->store, error);
    return all && plan_group(plan, all, written, error) && check_count(plan, all->len, error);
}

json_t *group_put(Call *call, GError **error) {
    json_auto_t *group =
        json_pack("{ss sO}", "name", call->name, "roles", json_object_get(call->input, "roles"));
    g_autoptr(Plan) plan = plan_commit(call, plan_one, group, error);
    if (!plan)
        return NULL;
    call->created =
        g_strcmp0(json_text_at(json_array_get(plan->groups, 0), "action"), "create") == 0;
    return json_incref(group);
}

static bool plan_one_removal(Plan *plan, void *data G_GNUC_UNUSED, GError **error) {
    g_autoptr(Principal) group =
        store_find_principal(plan->call->store, PRINCIPAL_GROUP, plan->call->name, error);
    return group && plan_removal(plan, group, error);
}

json_t *group_delete(Call *call, GError **error) {
    g_autoptr(Plan) plan = plan_commit(call, plan_one_removal, NULL, error);
    return plan ? json_object() : NULL;
}
