/* provision.c: what the node creates by itself: the first user, and apps. */
#include "api/api.h"
#include "api/apply/plan.h"
#include "api/auth/secret.h"
#include "api/call/service.h"
#include "api/people/principals.h"

#define API_SHARED_APPS_MAX 1000
#define FIRST_USER "admin"
#define LOCAL_APP_ID 1000000000 /* Out of the way of the ids that an import brings. */

static Caller *node_caller(const char *purpose) {
    return caller_new_with_role(CALLER_NODE, purpose, ALL_APPS, ROLE_ADMIN);
}

static bool has_users(Store *store, bool *out, GError **error) {
    g_autoptr(GPtrArray) users = store_list_principals(store, PRINCIPAL_USER, NULL, 1, error);
    *out = users && users->len > 0;
    return users != NULL;
}

bool api_provision(Api *api, Store *store, char **out_password, GError **error) {
    *out_password = NULL;
    bool done = false;
    if (!has_users(store, &done, error) || done)
        return done;
    g_autoptr(Caller) caller = node_caller("start");
    g_auto(Call) call = call_begin(api, store, caller);
    g_autofree char *made = api->host.admin_password ? NULL : secret_new_password();
    g_autoptr(Principal) user =
        principal_new(&call, PRINCIPAL_USER, FIRST_USER, caller->roles, error);
    user->hash = password_hash(made ? made : api->host.admin_password, error);

    /* Another node may have made the first user meanwhile. */
    g_autoptr(Edit) edit = user->hash ? store_edit(store, caller->by, call.now_ms, error) : NULL;
    if (!edit || !has_users(store, &done, error) || done)
        return done;
    if (!principal_put(&call, NULL, user, error) || !edit_commit(edit, NULL, error))
        return false;
    *out_password = g_steal_pointer(&made);
    return true;
}

typedef struct {
    const char *name;
    AppAuth auth;
} WantedApp;

static bool check_room_for_app(Store *store, GError **error) {
    g_autoptr(GPtrArray) apps = store_list_apps(store, error);
    return apps && (apps->len < API_SHARED_APPS_MAX ||
                    error_set(error, BELFRY_ERROR_LIMIT,
                              "the shared token creates no app beyond %d: an admin must add it",
                              API_SHARED_APPS_MAX));
}

static bool plan_app(Plan *plan, void *data, GError **error) {
    const WantedApp *wanted = data;
    Entry *entry = plan_entry(plan, DEFINITION_APP, wanted->name, error);
    if (!entry || entry->before.app)
        return entry != NULL;
    bool shared = wanted->auth == APP_AUTH_SHARED;
    if (shared && !check_room_for_app(plan->call->store, error))
        return false;
    json_auto_t *written =
        json_pack("{ss ss}", "name", wanted->name, "auth", shared ? "shared" : "token");
    if (g_str_equal(wanted->name, APP_LOCAL))
        json_object_set_new(written, "id", json_integer(LOCAL_APP_ID));
    return plan_put(plan, entry, written, error);
}

App *api_ensure_app(Api *api, Store *store, const char *name, AppAuth auth, GError **error) {
    if (!name_check(name, error))
        return NULL;
    g_autoptr(Caller) caller = node_caller(auth == APP_AUTH_SHARED ? "registry" : "start");
    g_auto(Call) call = call_begin(api, store, caller);
    g_autoptr(Plan) plan = plan_commit(&call, plan_app, &(WantedApp){ name, auth }, error);
    return plan ? app_ref(entry_outcome(plan_entry(plan, DEFINITION_APP, name, NULL)).app) : NULL;
}
