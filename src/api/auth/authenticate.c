#include "api/auth/authenticate.h"

#include "api/auth/groups.h"
#include "api/auth/proxies.h"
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

Caller *caller_of_user(const Auth *auth, Store *store, const Principal *user, GError **error) {
    json_auto_t *roles = auth->ignores_roles
                             ? json_object()
                             : roles_of_user(store, user, owner_now_ms(auth->owner), error);
    if (!roles)
        return NULL;
    Caller *caller = caller_new(CALLER_USER, user->name, roles);
    caller->provider = provider_of_user(user);
    return caller;
}

static Caller *owner_of_token(const Auth *auth, Store *store, const char *hash, GError **error) {
    int64_t now_ms = owner_now_ms(auth->owner);
    GError *failure = NULL;
    g_autoptr(Principal) user = store_find_token_owner(store, hash, now_ms, &failure);
    if (!user)
        return refuse(failure, "this personal token has ended", error);
    Caller *caller = caller_of_user(auth, store, user, error);
    if (caller)
        caller->personal_token = g_strdup(hash);
    return caller;
}

Caller *token_authenticate(const Auth *auth, Store *store, const char *token, GError **error) {
    if (*token && secret_equal(token, auth->admin_token))
        return caller_new_with_role(CALLER_TOKEN, ADMIN_TOKEN_NAME, ALL_APPS, ROLE_ADMIN);
    if (secret_equal(token, auth->local_token))
        return caller_new_with_role(CALLER_NODE, "cli", ALL_APPS, ROLE_ADMIN);
    g_autofree char *hash = secret_hash_token(token);
    if (g_str_has_prefix(token, PERSONAL_TOKEN_PREFIX))
        return owner_of_token(auth, store, hash, error);
    GError *failure = NULL;
    g_autoptr(Principal) principal = store_find_hash(store, PRINCIPAL_TOKEN, hash, &failure);
    if (!principal)
        return refuse(failure, "this is not an API token of this installation", error);
    if (principal->expires_ms && principal->expires_ms <= owner_now_ms(auth->owner))
        return refuse(NULL, "this token has expired", error);
    Caller *caller = caller_new(CALLER_TOKEN, principal->name, principal->roles);
    caller->jobs = json_incref(principal->jobs);
    return caller;
}

Caller *session_authenticate(const Auth *auth, Store *store, const char *session, GError **error) {
    g_autofree char *hash = secret_hash_token(session);
    int64_t now_ms = owner_now_ms(auth->owner);
    GError *failure = NULL;
    g_autoptr(Principal) user = store_find_session_user(store, hash, now_ms, &failure);
    if (!user)
        return refuse(failure, "the session has ended: sign in again", error);
    Caller *caller = caller_of_user(auth, store, user, error);
    if (caller)
        caller->session = g_strdup(session);
    return caller;
}

char *auth_client_address(const Auth *auth, const HttpExchange *exchange) {
    g_autofree char *forwarded_for = http_exchange_joined_header(exchange, "X-Forwarded-For");
    return proxies_find_client(auth->proxies, http_exchange_peer(exchange), forwarded_for);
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
