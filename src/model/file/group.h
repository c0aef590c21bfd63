/* group.h: a job file's `groups`, which give roles to the members of a provider's group. */
#pragma once
#include "model/fields/definition.h"

enum {
    GROUPS_MAX = 1000
};

extern const Shape group_shape;

/* Checks {name, roles}. The caller owns the result: an app's name, or "*", to a role's name. */
json_t *group_read_roles(const json_t *written, GError **error);
