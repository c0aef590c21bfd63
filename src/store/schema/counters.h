/* counters.h: the table `belfry`, which has a row for each of these numbers. */
#pragma once
#include "store/store.h"

#define COUNTER_FORMAT "format"
#define COUNTER_REVISION "revision"
#define COUNTER_CALENDARS "calendars_revision"
#define COUNTER_TARGETS "targets_revision"
#define COUNTER_TICK_FLOOR "tick_floor"
#define COUNTER_APP_ID "last_app_id"
#define COUNTER_JOB_ID "last_job_id"
#define COUNTER_HISTORY "indexed_history_rows"
#define COUNTER_KEY "key_id"
#define COUNTER_OLD_KEY "old_key_id"

bool counter_read(Store *store, const char *name, int64_t *out, GError **error); /* 0 if absent. */

/* Locks the counter's row until the transaction ends. Fails if there is no such row. */
bool counter_add(Store *store, const char *name, int64_t amount, GError **error);

/* Makes the row if it is absent, and never lowers it. */
bool counter_raise(Store *store, const char *name, int64_t number, GError **error);

/* Makes the row if it is absent, and may lower it. */
bool counter_set(Store *store, const char *name, int64_t number, GError **error);
