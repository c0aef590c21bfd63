/* delayed_runs.h: firings that wait for their time. Each is one pending run, which the job's owner
 * moves to the open runs when it is due. The caller owns every result. */
#pragma once
#include "model/batch/batch.h"
#include "store/sql/sql.h"

/* Appends the runs that a query for RUN_COLUMNS of `delayed_runs` gives. */
bool delayed_runs_read(Store *store, const char *text, SqlArgs args, GArray *runs, GError **error);

/* Appends the runs with these ids (int64_t) that are delayed. */
bool delayed_runs_find(Store *store, const GArray *ids, GArray *runs, GError **error);

/* Appends what a draw asks for. */
bool delayed_runs_draw(Store *store, const DelayedDraw *draw, GArray *runs, GError **error);

/* Appends a Delay for each job of these partitions that has delayed firings. */
bool delayed_runs_survey(Store *store, PartitionSet partitions, GArray *delays, GError **error);

/* Of Run: the job's, soonest first, after the one with that due time and id. */
GArray *store_list_delayed(Store *store, int32_t job_id, int64_t after_ms, int64_t after_id,
                           int limit, GError **error);

/* How many the job has, counted no further than `limit`. */
bool store_count_delayed(Store *store, int32_t job_id, int limit, int64_t *out, GError **error);
