/* access.h: users, API tokens and sessions. Only hashes of their secrets are stored.
 * The caller owns every result. What is not there is BELFRY_ERROR_NOT_FOUND. */
#pragma once
#include <jansson.h>

#include "store/store.h"

typedef enum {
    PRINCIPAL_USER,
    PRINCIPAL_TOKEN,
    PRINCIPAL_GROUP, /* A provider's. The first release never reads this kind. */
} PrincipalKind;

/* What holds roles: a user, an API token or a group. */
typedef struct {
    PrincipalKind kind;
    char *name;
    char *hash;    /* Of the password, or of the token. For a group, its set's name or "". */
    json_t *roles; /* An app's name, or "*", to a role's name. */
    json_t *jobs;  /* Of a trigger token, whose roles are empty: {id, app_id, name}. Else NULL. */
    char *created_by;
    int64_t created_ms;
    int64_t expires_ms; /* 0: never. */
} Principal;

void principal_free(Principal *principal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Principal, principal_free)

Principal *store_find_principal(Store *store, PrincipalKind kind, const char *name, GError **error);
Principal *store_find_hash(Store *store, PrincipalKind kind, const char *hash, GError **error);
/* Of Principal, by name. `after` may be NULL. */
GPtrArray *store_list_principals(Store *store, PrincipalKind kind, const char *after, int limit,
                                 GError **error);

bool store_put_principal(Store *store, const Principal *principal, GError **error);
/* A user's sessions, personal tokens and membership go too. */
bool store_remove_principal(Store *store, PrincipalKind kind, const char *name, GError **error);

/* Adding a session deletes the expired ones, and the user's oldest beyond this many. */
enum {
    SESSIONS_PER_USER = 1000
};
bool store_add_session(Store *store, const char *hash, const char *user, int64_t now_ms,
                       int64_t expires_ms, GError **error);
Principal *store_find_session_user(Store *store, const char *hash, int64_t now_ms, GError **error);
Principal *store_find_token_owner(Store *store, const char *hash, int64_t now_ms, GError **error);
bool store_remove_session(Store *store, const char *hash, GError **error);
/* Removes the user's personal tokens, and all sessions but `kept_hash`, which may be NULL. */
bool store_remove_sessions(Store *store, const char *user, const char *kept_hash, GError **error);
