/* backfill.h: the instants of a job that wait to be backfilled, in the order in which they run.
 * They are stored under "backfill" in the job state's detail, as [first, step, count, by] for each
 * evenly spaced series, since all that remain are written again after each. */
#pragma once
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t due_ms;
    const char *by; /* May be NULL. Borrowed from the JSON. */
} Backfill;

/* The caller owns the results. NULL stands for none, in both. */
GArray *backfills_from_json(const json_t *stored); /* Of Backfill. */
json_t *backfills_to_json(const GArray *backfills);

bool backfills_include(const json_t *stored, int64_t due_ms);

/* At least one must wait. */
Backfill backfills_first(const json_t *stored);
void backfills_drop_first(json_t *stored);
