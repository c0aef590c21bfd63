#include "api/auth/groups.h"

#include "api/auth/caller.h"
#include "api/auth/secret.h"
#include "schedule/duration.h"
#include "store/people/memberships.h"

#define HASH_PREFIX "provider:"

char *provider_user_hash(const char *method, const char *subject) {
    g_autofree char *digest = secret_hash_token(subject);
    return g_strconcat(HASH_PREFIX, method, ":", digest, NULL);
}

const char *provider_of_user(const Principal *user) {
    if (!user || !g_str_has_prefix(user->hash, HASH_PREFIX))
        return NULL;
    const char *rest = user->hash + strlen(HASH_PREFIX);
    g_autofree char *method = g_strndup(rest, strcspn(rest, ":"));
    return g_intern_string(method);
}

json_t *roles_of_groups(Store *store, const json_t *groups, GError **error) {
    g_autoptr(GPtrArray) defined =
        store_list_principals(store, PRINCIPAL_GROUP, NULL, INT_MAX, error);
    if (!defined)
        return NULL;
    g_autoptr(GHashTable) held = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(groups); i++)
        g_hash_table_add(held, (void *)json_string_value(json_array_get(groups, i)));
    json_t *roles = json_object();
    for (guint i = 0; i < defined->len; i++) {
        const Principal *group = defined->pdata[i];
        if (g_hash_table_contains(held, group->name))
            roles_raise(roles, group->roles);
    }
    return roles;
}

/* A check that is dated ahead was made under a wrong clock, so its age is not known. */
static bool is_fresh(const Membership *membership, int64_t now_ms) {
    return membership && now_ms < membership->until_ms &&
           now_ms > membership->checked_ms - MINUTE_MS;
}

json_t *roles_of_user(Store *store, const Principal *user, int64_t now_ms, GError **error) {
    if (!provider_of_user(user))
        return json_incref(user->roles);
    g_autoptr(Membership) membership = NULL;
    if (!store_find_membership(store, user->name, &membership, error))
        return NULL;
    if (!is_fresh(membership, now_ms)) {
        error_set(error, BELFRY_ERROR_UNAUTHORIZED,
                  "the provider has not confirmed your groups lately: sign in again");
        return NULL;
    }
    json_auto_t *roles = roles_of_groups(store, membership->groups, error);
    if (roles && json_object_size(roles) == 0) {
        error_set(error, BELFRY_ERROR_UNAUTHORIZED, NO_ROLES);
        return NULL;
    }
    return json_incref(roles);
}
