/* output_quota.h: counts the room that output takes, and deletes the oldest output. */
#pragma once
#include "store/store.h"

/* Call it on the connection of output, in the transaction that writes or deletes those bytes. */
bool output_add_usage(Store *store, int64_t bytes, GError **error);

/* For upkeep: deletes the output of some runs, oldest first, that was last written before
 * `before_ms`, or while all output takes more than `quota_bytes` (0: no limit). */
bool store_trim_output(Store *store, int64_t before_ms, int64_t quota_bytes, bool *out_more,
                       GError **error);

/* Deletes the oldest output, until about this many bytes have gone. */
bool store_delete_oldest_output(Store *store, int64_t bytes, bool *out_more, GError **error);

/* For a restore: makes the quota count what was restored. */
bool store_recount_output(Store *store, GError **error);
