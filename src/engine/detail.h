/* detail.h: the JSON that few runs and jobs have.
 *
 * A run's keys: "executor" (the only one that it may run on), "needs", "steps", "followed" (its
 * workflow's `then` has fired), "moves" (attempts that `reassign` gave for free), "offers" (how
 * often it was taken back from an executor), "idle" and "stopping" (its phase), "continues" (its
 * executor goes on when cut off), "dead" (its executor's process has ended). A job's: "shards",
 * "trouble", "backfill", "backfilled", "reopened", "leapt_from", "long_record", "moot" and
 * "unreadable". */
#pragma once
#include "engine/live.h"

void detail_load(Detail *detail, const char *text); /* Accepts NULL. */
void detail_clear(Detail *detail);

/* Brings the stored text up to date. */
void detail_write(Detail *detail, GRefString **text);

/* Takes the reference to `value`; NULL removes the key. */
void detail_set(Detail *detail, const char *key, json_t *value);

static inline json_t *detail_get(const Detail *detail, const char *key) {
    return detail->json ? json_object_get(detail->json, key) : NULL;
}

static inline const char *text_in(const json_t *object, const char *key) {
    return object ? json_string_value(json_object_get(object, key)) : NULL;
}

static inline int64_t number_in(const json_t *object, const char *key) {
    return object ? json_integer_value(json_object_get(object, key)) : 0;
}
