#include "api/people/session.h"

#include "api/auth/authenticate.h"
#include "api/auth/secret.h"
#include "api/call/audit.h"
#include "api/people/operations.h"
#include "api/people/personal_tokens.h"
#include "api/providers/browser.h"

Caller *session_open(const Call *call, Admission *admission, int64_t life_ms, GError **error) {
    Caller *caller = admission->caller;
    caller->session = secret_new_token("");
    g_autofree char *hash = secret_hash_token(caller->session);
    bool stored = store_add_session(call->store, hash, caller->name, call->now_ms,
                                    call->now_ms + life_ms, error) &&
                  admission_commit(call, admission, "sign-in", error);
    return stored ? g_steal_pointer(&admission->caller) : NULL;
}

Caller *session_begin(const Call *call, const char *name, const char *password, int64_t life_ms,
                      GError **error) {
    g_auto(Admission) admission = { 0 };
    return admit_local(call, name, password, &admission, error)
               ? session_open(call, &admission, life_ms, error)
               : NULL;
}

static json_t *view_caller(const Caller *caller) {
    g_autofree char *csrf_token = caller->session ? csrf_token_of(caller->session) : NULL;
    return json_pack("{ss ss sO ss* ss*}", "name", caller->name, "kind",
                     caller->kind == CALLER_USER ? "user" : "token", "roles", caller->roles,
                     "provider", caller->provider, "csrf_token", csrf_token);
}

json_t *sign_in_methods_list(Call *call, GError **error G_GNUC_UNUSED) {
    json_t *items = json_array();
    for (const SignInMethod *method = sign_in_methods; method->name; method++) {
        if (!sign_in_method_is_on(method, call->host->settings))
            continue;
        g_autofree char *path = g_strconcat(SIGN_IN_PATH "/", method->name, NULL);
        g_autofree char *url = method->begin ? browser_url(call->host->settings, path) : NULL;
        json_array_append_new(items, json_pack("{ss ss ss*}", "name", method->name, "label",
                                               method->label, "url", url));
    }
    return json_pack("{so}", "items", items);
}

json_t *session_create(Call *call, GError **error) {
    g_auto(Admission) admission = { 0 };
    if (!admit_by_password(call, call_text(call, "name"), call_text(call, "password"), &admission,
                           error))
        return NULL;
    g_autoptr(Caller) caller = session_open(call, &admission, SESSION_LIFE_MS, error);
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
    if (call->caller->personal_token)
        return personal_token_revoke(call, call->caller->personal_token, error) ? json_object()
                                                                                : NULL;
    g_autofree char *hash = session_hash_of(call->caller, error);
    if (!hash || !store_remove_session(call->store, hash, error))
        return NULL;
    call->session = g_strdup("");
    return json_object();
}

json_t *session_set_password(Call *call, GError **error) {
    const char *name = call->caller->name;
    if (call->caller->provider) {
        error_set(error, BELFRY_ERROR_CONFLICT, "your password is kept by the provider");
        return NULL;
    }
    g_autofree char *kept = session_hash_of(call->caller, error);
    g_auto(Admission) admission = { 0 };
    bool changed = kept &&
                   admit_with_new_password(call, name, call_text(call, "old_password"),
                                           call_text(call, "password"), &admission, error) &&
                   store_remove_sessions(call->store, name, kept, error) &&
                   audit_write(call, (Act){ "set-password", "user", name, NULL, NULL }, error) &&
                   edit_commit(admission.edit, NULL, error);
    if (g_error_matches(*error, BELFRY_ERROR, BELFRY_ERROR_UNAUTHORIZED)) {
        g_clear_error(error); /* A 401 would say that the session has ended. */
        error_set_at(error, "old_password", "is wrong");
    }
    return changed ? json_object() : NULL;
}
