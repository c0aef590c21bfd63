#include "api/auth/authenticate.h"

#include "api/auth/secret.h"
#include "store/definitions/definitions.h"

/* Takes `failure`. An outage of the store must not be reported as a wrong secret. */
static Caller *refuse(GError *failure, const char *message, GError **error) {
    if (failure && failure->code != BELFRY_ERROR_NOT_FOUND) {
        g_propagate_error(error, failure);
        return NULL;
    }
    g_clear_error(&failure);
    error_set(error, BELFRY_ERROR_UNAUTHORIZED, "%s", message);
    return NULL;
}

Caller *token_authenticate(const Auth *auth, Store *store, const char *token, GError **error) {
    if (*token && secret_equal(token, auth->admin_token))
        return caller_new_with_role(CALLER_TOKEN, ADMIN_TOKEN_NAME, ALL_APPS, ROLE_ADMIN);
    if (secret_equal(token, auth->local_token))
        return caller_new_with_role(CALLER_NODE, "cli", ALL_APPS, ROLE_ADMIN);
    g_autofree char *hash = secret_hash_token(token);
    GError *failure = NULL;
    g_autoptr(Principal) principal = store_find_token(store, hash, &failure);
    if (!principal)
        return refuse(failure, "this is not an API token of this installation", error);
    if (principal->expires_ms && principal->expires_ms <= owner_now_ms(auth->owner))
        return refuse(NULL, "this token has expired", error);
    Caller *caller = caller_new(CALLER_TOKEN, principal->name, principal->roles);
    caller->jobs = json_incref(principal->jobs);
    return caller;
}

Caller *caller_of_user(const Principal *user, const char *session) {
    Caller *caller = caller_new(CALLER_USER, user->name, user->roles);
    caller->session = g_strdup(session);
    return caller;
}

Caller *session_authenticate(const Auth *auth, Store *store, const char *session, GError **error) {
    g_autofree char *hash = secret_hash_token(session);
    GError *failure = NULL;
    g_autoptr(Principal) user =
        store_find_session_user(store, hash, owner_now_ms(auth->owner), &failure);
    return user ? caller_of_user(user, session)
                : refuse(failure, "the session has ended: sign in again", error);
}

Caller *app_authenticate(const Auth *auth, Store *store, const char *app_name, const char *token,
                         GError **error) {
    GError *failure = NULL;
    g_autoptr(App) app = store_find_app(store, app_name, &failure);
    AppKey key = app_key_of(token, auth->shared_token);
    if (!app || app->auth == APP_AUTH_NONE || !app_accepts(app, &key, owner_now_ms(auth->owner)))
        return refuse(failure, "this is not the token of that app", error);
    return caller_new_with_role(CALLER_APP, app->name, app->name, ROLE_EDITOR);
}

/* A CSRF token can be made only from the cookie, and does not give the cookie away. */
char *csrf_token_of(const char *session) {
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)session, strlen(session),
                                     "csrf", -1);
}

bool session_csrf_matches(const char *session, const char *csrf_token) {
    g_autofree char *expected = csrf_token_of(session);
    return secret_equal(expected, csrf_token);
}
