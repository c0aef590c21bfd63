/* principals.h: making and finding users and API tokens. The caller owns the results. */
#pragma once
#include "api/call/call.h"
#include "store/people/access.h"

/* Checks the name, and makes a principal that has no hash yet. Borrows `roles`. */
Principal *principal_new(const Call *call, PrincipalKind kind, const char *name, json_t *roles,
                         GError **error);

/* The same for a provider's user, who has no roles, and whose name may hold much more. */
Principal *principal_new_provided(const Call *call, const char *name, GError **error);

/* Where there is none, *out is NULL and there is no error. */
bool principal_find(Store *store, PrincipalKind kind, const char *name, Principal **out,
                    GError **error);

/* Stores it with its audit entry, as part of the open edit. `before` may be NULL. */
bool principal_put(const Call *call, const Principal *before, const Principal *after,
                   GError **error);
