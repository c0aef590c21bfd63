/* firing_keys.h: the keys that triggers have given. Only the job's owner adds one, after it has
 * looked, so the database need not hold them unique. A key that has expired may stay beside its
 * successor until upkeep deletes it, and so the latest firing counts. */
#pragma once
#include "model/batch/batch.h"
#include "store/sql/sql.h"

/* Of FiringKey, of which only the names are set: fills in the rest for those that are stored. */
bool store_look_up_keys(Store *store, GArray *keys, GError **error);

/* The job's latest firing with this key, or 0. */
bool store_find_keyed_firing(Store *store, int32_t job_id, const char *key, int64_t *out,
                             GError **error);

/* Part of the batch's transaction. `how` is for its new keys. */
bool firing_keys_write(Store *store, const Batch *batch, SqlWrite how, GError **error);

/* Deletes up to `limit` keys that have expired by then, and gives their number. */
bool firing_keys_trim(Store *store, int64_t now_ms, int limit, int64_t *out_count, GError **error);

/* After a restore has ended the open runs: their keys begin to expire. A firing that came due
 * while the backup was written is in it twice, and only its later state is kept. */
bool store_settle_restored_triggers(Store *store, int64_t now_ms, GError **error);
