/* field_flags.h: a definition's fields as flags. `shards.count` is --shards-count. */
#pragma once
#include "cli/common/command.h"

void field_flags_add(GArray *flags, const Shape *shape);

/* Sets the fields whose flags are given. The node checks their values. */
bool field_flags_apply(Cli *cli, json_t *definition, GError **error);

/* The items of a repeated flag, whose values may have commas. The caller owns the list. */
json_t *flag_values_to_list(const json_t *values);
