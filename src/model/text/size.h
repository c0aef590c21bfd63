/* size.h: numbers of bytes, written as 512KB or 1.5GB. Each unit is 1024 of the one before. */
#pragma once
#include <stdint.h>

#include "model/error.h"

bool size_parse(const char *text, int64_t *out_bytes, GError **error);
char *size_format(int64_t bytes); /* Exact, in the largest unit. The caller owns it. */
