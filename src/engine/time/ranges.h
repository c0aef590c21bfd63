/* ranges.h: a set of instants under one key of a job's detail, stored as ascending [from, until]
 * pairs that include both ends. The key is absent while the set is empty. */
#pragma once
#include "engine/state/detail.h"

typedef struct {
    int64_t from_ms, until_ms;
} Range;

size_t ranges_count(const Detail *detail, const char *key);
Range ranges_at(const Detail *detail, const char *key, size_t index);
bool ranges_contain(const Detail *detail, const char *key, int64_t instant_ms);

void ranges_add(Detail *detail, const char *key, Range range); /* Joins those that it touches. */
void ranges_remove(Detail *detail, const char *key, Range range);
