/* numbers.h: arrays of int64_t, in which the store passes ids around. */
#pragma once
#include <glib.h>
#include <stdint.h>

GArray *numbers_new(void); /* The caller owns it. */
void sort_distinct(GArray *numbers);
int compare_int64(const void *a, const void *b);
