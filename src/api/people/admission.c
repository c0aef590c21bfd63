#include "api/people/admission.h"

#include "api/auth/groups.h"
#include "api/auth/secret.h"
#include "api/call/audit.h"
#include "api/call/service.h"
#include "api/people/principals.h"
#include "api/people/rechecks.h"
#include "schedule/duration.h"

void admission_clear(Admission *admission) {
    edit_free(admission->edit);
    caller_free(admission->caller);
}

static bool check_throttle(const Call *call, Throttle *throttle, const char *name, GError **error) {
    int64_t wait_ms = throttle_attempt(throttle, name, call->peer, g_get_monotonic_time() / 1000);
    return wait_ms == 0 || error_set(error, BELFRY_ERROR_LIMIT,
                                     "too many wrong passwords: try again in %" PRId64 " s",
                                     (wait_ms + SECOND_MS - 1) / SECOND_MS);
}

/* An unknown name is not logged, since it may be a password in the wrong box. */
static bool refuse_password(const Call *call, const char *known_name, GError **error) {
    g_message("a wrong password for %s came from %s", known_name ? known_name : "an unknown user",
              call->peer);
    return error_set(error, BELFRY_ERROR_UNAUTHORIZED, WRONG_PASSWORD);
}

static Principal *check_password(const Call *call, const char *name, const char *password,
                                 GError **error) {
    g_autoptr(Principal) user = NULL;
    if (!check_throttle(call, call->api->throttle, name, error) ||
        !principal_find(call->store, PRINCIPAL_USER, name, &user, error))
        return NULL;
    bool is_local = user && !provider_of_user(user);
    if (!password_matches(is_local ? user->hash : NULL, password) || !is_local) {
        refuse_password(call, user ? name : NULL, error);
        return NULL;
    }
    throttle_succeed(call->api->throttle, name, call->peer);
    return g_steal_pointer(&user);
}

/* Hashing takes place outside the edit, so inside it the password is checked to be the same. */
static Principal *find_unchanged(const Call *call, const Principal *checked, GError **error) {
    g_autoptr(Principal) user = NULL;
    if (!principal_find(call->store, PRINCIPAL_USER, checked->name, &user, error))
        return NULL;
    if (user && g_str_equal(user->hash, checked->hash))
        return g_steal_pointer(&user);
    error_set(error, BELFRY_ERROR_UNAUTHORIZED, "the password has just been changed: try again");
    return NULL;
}

bool admit_with_new_password(const Call *call, const char *name, const char *password,
                             const char *new_password, Admission *out, GError **error) {
    g_autoptr(Principal) checked = check_password(call, name, password, error);
    if (!checked)
        return false;
    if (!new_password && password_hash_is_digest(checked->hash))
        new_password = password;
    g_autofree char *new_hash = new_password ? password_hash(new_password, error) : NULL;
    if (new_password && !new_hash)
        return false;
    out->edit = store_edit(call->store, name, call->now_ms, error);
    g_autoptr(Principal) user = out->edit ? find_unchanged(call, checked, error) : NULL;
    if (!user)
        return false;
    out->caller = caller_new(CALLER_USER, user->name, user->roles);
    if (!new_hash)
        return true;
    g_free(user->hash);
    user->hash = g_steal_pointer(&new_hash);
    return store_put_principal(call->store, user, error);
}

bool admit_local(const Call *call, const char *name, const char *password, Admission *out,
                 GError **error) {
    return admit_with_new_password(call, name, password, NULL, out, error);
}

/* A stranger is not told what is wrong with the directory. */
static bool admit_from_directory(const Call *call, const SignInMethod *directory, const char *given,
                                 const char *password, Admission *out, GError **error) {
    g_autofree char *name = g_utf8_strdown(given, -1);
    if (!check_throttle(call, call->api->directory_throttle, name, error))
        return false;
    g_auto(Identity) identity = { 0 };
    g_autoptr(GError) failure = NULL;
    if (directory->check_password(call->host->settings, name, password, &identity, &failure)) {
        throttle_succeed(call->api->directory_throttle, name, call->peer);
        return admit_identity(call, directory, &identity, out, error);
    }
    if (failure->code == BELFRY_ERROR_UNAUTHORIZED)
        return refuse_password(call, identity.name, error);
    g_warning("the directory cannot be asked: %s", failure->message);
    return error_set(error, BELFRY_ERROR_UNAVAILABLE,
                     "the directory cannot be asked, and the node's log says why; local users can "
                     "still sign in");
}

/* As principal_find, but in any letter case, since a provider's names have none. */
static bool find_namesake(Store *store, const char *name, Principal **out, GError **error) {
    if (!principal_find(store, PRINCIPAL_USER, name, out, error))
        return false;
    if (*out)
        return true;
    g_autoptr(GPtrArray) users = store_list_principals(store, PRINCIPAL_USER, NULL, INT_MAX, error);
    g_autofree char *wanted = g_utf8_strdown(name, -1);
    for (guint i = 0; users && i < users->len && !*out; i++) {
        g_autofree char *lower = g_utf8_strdown(((Principal *)users->pdata[i])->name, -1);
        if (g_str_equal(lower, wanted))
            *out = g_ptr_array_steal_index_fast(users, i);
    }
    return users != NULL;
}

bool admit_by_password(Call *call, const char *name, const char *password, Admission *out,
                       GError **error) {
    const SignInMethod *directory = sign_in_directory(call->host->settings);
    g_autoptr(Principal) user = NULL;
    if (directory && !find_namesake(call->store, name, &user, error))
        return false;
    if (!directory || (user && !provider_of_user(user)))
        return admit_local(call, name, password, out, error);
    call->needs_directory_lane = call->hurried;
    return !call->hurried && admit_from_directory(call, directory, name, password, out, error);
}

static Principal *add_provider_user(const Call *call, const SignInMethod *method, const char *name,
                                    const char *hash, GError **error) {
    g_autoptr(Principal) namesake = NULL;
    if (!find_namesake(call->store, name, &namesake, error))
        return NULL;
    if (namesake) {
        error_set(error, BELFRY_ERROR_FORBIDDEN,
                  "the name '%s' is another user's, whom an admin would have to remove", name);
        return NULL;
    }
    json_auto_t *none = json_object();
    g_autoptr(Caller) node = caller_new(CALLER_NODE, method->name, none);
    Call by_node = *call;
    by_node.caller = node;
    g_autoptr(Principal) user = principal_new_provided(&by_node, name, error);
    if (!user)
        return NULL;
    user->hash = g_strdup(hash);
    return principal_put(&by_node, NULL, user, error) ? g_steal_pointer(&user) : NULL;
}

/* A person is known by the subject, so one who is renamed at the provider keeps their name here. */
static Principal *find_or_add_user(const Call *call, const SignInMethod *method,
                                   const Identity *identity, GError **error) {
    g_autofree char *hash = provider_user_hash(method->name, identity->subject);
    g_autoptr(GError) failure = NULL;
    Principal *user = store_find_hash(call->store, PRINCIPAL_USER, hash, &failure);
    if (user)
        return user;
    if (failure->code == BELFRY_ERROR_NOT_FOUND)
        return add_provider_user(call, method, identity->name, hash, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

bool admit_identity(const Call *call, const SignInMethod *method, const Identity *identity,
                    Admission *out, GError **error) {
    json_auto_t *roles = roles_of_groups(call->store, identity->groups, error);
    if (!roles)
        return false;
    if (json_object_size(roles) == 0) {
        g_autofree char *groups = json_dumps(identity->groups, JSON_COMPACT | JSON_ENSURE_ASCII);
        return error_set(error, BELFRY_ERROR_FORBIDDEN, NO_ROLES "; they are %.2000s", groups);
    }
    out->edit = store_edit(call->store, identity->name, call->now_ms, error);
    g_autoptr(Principal) user = out->edit ? find_or_add_user(call, method, identity, error) : NULL;
    if (!user)
        return false;
    out->caller = caller_new(CALLER_USER, user->name, roles);
    out->caller->provider = method->name;
    return rechecks_enrol(call, method, user->name, identity, error);
}

bool admission_commit(const Call *call, const Admission *admission, const char *action,
                      GError **error) {
    const Caller *caller = admission->caller;
    Call signed_in = *call;
    signed_in.caller = caller;
    json_auto_t *peer = json_string(call->peer);
    json_auto_t *method = caller->provider ? json_string(caller->provider) : NULL;
    json_t *fields = json_pack("[o]", audit_field("peer", NULL, peer));
    if (method) {
        json_array_append_new(fields, audit_field("method", NULL, method));
        json_array_append_new(fields, audit_field("roles", NULL, caller->roles));
    }
    return audit_write(&signed_in, (Act){ action, "user", caller->name, NULL, fields }, error) &&
           edit_commit(admission->edit, NULL, error);
}
