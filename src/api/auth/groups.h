/* groups.h: the users who come from a provider, and the roles that their groups give them.
 * The caller owns the results, except where noted. */
#pragma once
#include "store/people/access.h"

/* Such a user has this in place of a password's hash. It ties the name to one person. */
char *provider_user_hash(const char *method, const char *subject);
/* The name of the user's method of signing in, which is never freed. NULL for a local user. */
const char *provider_of_user(const Principal *user);

/* For each app, the highest role that any of the groups, a list of names, has on it. */
json_t *roles_of_groups(Store *store, const json_t *groups, GError **error);

/* A provider's user has roles only while its word on their groups is fresh, and they give some.
 * Otherwise BELFRY_ERROR_UNAUTHORIZED. */
json_t *roles_of_user(Store *store, const Principal *user, int64_t now_ms, GError **error);

#define NO_ROLES "none of your groups has a role in Belfry"
