/* outputs.h: reads what a program wrote to $BELFRY_RUN_OUTPUTS. Pure. */
#pragma once
#include "model/error.h"

#include <jansson.h>

/* An object of strings, from NAME=VALUE lines and NAME<<END blocks; the last value of a name
 * stands. The caller owns it, and judges the names and sizes. An error names the line. */
json_t *outputs_file_parse(const char *text, size_t size, GError **error);
