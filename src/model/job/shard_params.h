/* shard_params.h: shard parameters as Elastic-Job spells them: "0=north,1=south". */
#pragma once
#include <jansson.h>

#include "model/error.h"

/* An array of `count` strings, with "" for a shard that has none. The caller owns it. What
 * Elastic-Job takes but then loses is refused: a repeated or absent shard, and a value's '='. */
json_t *shard_params_parse(const char *text, int count, GError **error);
