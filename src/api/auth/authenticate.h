/* authenticate.h: from a token or a cookie to a caller. It blocks, and the caller owns the results.
 * What is not accepted is BELFRY_ERROR_UNAUTHORIZED. */
#pragma once
#include "api/auth/caller.h"
#include "cluster/owner.h"
#include "net/client/guard.h"
#include "net/server/server.h"
#include "store/people/access.h"

#define ADMIN_TOKEN_NAME "BELFRY_ADMIN_TOKEN" /* How records name that token. */

/* The tokens that are not in the store, and the clock by which the others expire. */
typedef struct {
    const char *admin_token, *shared_token; /* Each may be NULL. */
    char *local_token;
    const Owner *owner;
    Guard *proxies;     /* Those that are trusted. */
    bool ignores_roles; /* Users get none, and so get in though their groups have lapsed. */
} Auth;

Caller *token_authenticate(const Auth *auth, Store *store, const char *token, GError **error);
Caller *session_authenticate(const Auth *auth, Store *store, const char *session, GError **error);

/* An executor's token, as an editor of its app. An app with `auth: none` has no such token. */
Caller *app_authenticate(const Auth *auth, Store *store, const char *app_name, const char *token,
                         GError **error);

Caller *caller_of_user(const Auth *auth, Store *store, const Principal *user, GError **error);

/* The peer's address, or behind trusted proxies their client's. */
char *auth_client_address(const Auth *auth, const HttpExchange *exchange);

char *csrf_token_of(const char *session);
bool session_csrf_matches(const char *session, const char *csrf_token);
