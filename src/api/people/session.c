#include "api/people/session.h"

#include "api/auth/secret.h"
#include "api/call/audit.h"
#include "api/call/service.h"
#include "api/people/operations.h"
#include "api/people/principals.h"
#include "store/definitions/definitions.h"

#define WRONG_PASSWORD "the name or the password is wrong"

static Principal *check_password(const Call *call, const char *name, const char *password,
                                 GError **error) {
    int64_t wait_ms =
        throttle_attempt(call->api->throttle, name, call->peer, g_get_monotonic_time() / 1000);
    if (wait_ms > 0) {
        error_set(error, BELFRY_ERROR_LIMIT, "too many wrong passwords: try again in %" PRId64 " s",
                  (wait_ms + SECOND_MS - 1) / SECOND_MS);
        return NULL;
    }
    g_autoptr(Principal) user = NULL;
    if (!principal_find(call->store, PRINCIPAL_USER, name, &user, error))
        return NULL;
    if (!password_matches(user ? user->hash : NULL, password) || !user) {
        /* An unknown name is not logged, since it may be a password in the wrong box. */
        g_message("a wrong password for %s came from %s", user ? name : "an unknown user",
                  call->peer);
        error_set(error, BELFRY_ERROR_UNAUTHORIZED, WRONG_PASSWORD);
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

static bool replace_hash(const Call *call, Principal *user, const char *hash, GError **error) {
    g_free(user->hash);
    user->hash = g_strdup(hash);
    return store_put_principal(call->store, user, error);
}

Caller *session_begin(const Call *call, const char *name, const char *password, int64_t life_ms,
                      GError **error) {
    g_autoptr(Principal) checked = check_password(call, name, password, error);
    if (!checked)
        return NULL;
    bool outdated = password_hash_is_digest(checked->hash);
    g_autofree char *new_hash = outdated ? password_hash(password, error) : NULL;
    if (outdated && !new_hash)
        return NULL;
    g_autoptr(Edit) edit = store_edit(call->store, name, call->now_ms, error);
    g_autoptr(Principal) user = edit ? find_unchanged(call, checked, error) : NULL;
    if (!user || (outdated && !replace_hash(call, user, new_hash, error)))
        return NULL;

    g_autofree char *session = secret_new_token("");
    g_autofree char *hash = secret_hash_token(session);
    g_autoptr(Caller) caller = caller_of_user(user, session);
    Call signed_in = *call;
    signed_in.caller = caller;
    json_auto_t *peer = json_string(call->peer);
    Act act = { "sign-in", "user", name, NULL, json_pack("[o]", audit_field("peer", NULL, peer)) };
    bool stored =
        audit_write(&signed_in, act, error) &&
        store_add_session(call->store, hash, name, call->now_ms, call->now_ms + life_ms, error) &&
        edit_commit(edit, NULL, error);
    return stored ? g_steal_pointer(&caller) : NULL;
}

static json_t *view_caller(const Caller *caller) {
    g_autofree char *csrf_token = caller->session ? csrf_token_of(caller->session) : NULL;
    return json_pack("{ss ss sO ss*}", "name", caller->name, "kind",
                     caller->kind == CALLER_USER ? "user" : "token", "roles", caller->roles,
                     "csrf_token", csrf_token);
}

json_t *session_create(Call *call, GError **error) {
    g_autoptr(Caller) caller = session_begin(call, call_text(call, "name"),
                                             call_text(call, "password"), SESSION_LIFE_MS, error);
    if (!caller)
        return NULL;
    call->session = g_strdup(caller->session);
    return view_caller(caller);
}

json_t *session_get(Call *call, GError **error G_GNUC_UNUSED) {
    return view_caller(call->caller);
}

static char *session_hash_of(const Caller *caller, GError **error) {
    if (caller->session)
        return secret_hash_token(caller->session);
    error_set(error, BELFRY_ERROR_CONFLICT,
              "this is for a user who has signed in, not for a token");
    return NULL;
}

json_t *session_delete(Call *call, GError **error) {
    g_autofree char *hash = session_hash_of(call->caller, error);
    if (!hash || !store_remove_session(call->store, hash, error))
        return NULL;
    call->session = g_strdup("");
    return json_object();
}

json_t *session_set_password(Call *call, GError **error) {
    const char *name = call->caller->name;
    g_autofree char *kept = session_hash_of(call->caller, error);
    g_autoptr(Principal) checked =
        kept ? check_password(call, name, call_text(call, "old_password"), error) : NULL;
    if (g_error_matches(*error, BELFRY_ERROR, BELFRY_ERROR_UNAUTHORIZED)) {
        g_clear_error(error); /* A 401 would say that the session has ended. */
        error_set_at(error, "old_password", "is wrong");
    }
    g_autofree char *hash = checked ? password_hash(call_text(call, "password"), error) : NULL;
    g_autoptr(Edit) edit = hash ? store_edit(call->store, name, call->now_ms, error) : NULL;
    g_autoptr(Principal) user = edit ? find_unchanged(call, checked, error) : NULL;
    bool changed = user && replace_hash(call, user, hash, error) &&
                   store_remove_sessions(call->store, name, kept, error) &&
                   audit_write(call, (Act){ "set-password", "user", name, NULL, NULL }, error) &&
                   edit_commit(edit, NULL, error);
    return changed ? json_object() : NULL;
}
