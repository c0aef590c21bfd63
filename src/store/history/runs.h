/* runs.h: reading runs, open ones and history as one list. The caller owns every result. */
#pragma once
#include "model/run/run.h"
#include "store/store.h"

/* BELFRY_ERROR_NOT_FOUND if there is none. The caller clears it. */
bool store_find_run(Store *store, int64_t id, Run *out, GError **error);

/* Absent parts are NULL or 0. */
typedef struct {
    const GArray *app_ids; /* Of int32_t. NULL: every app. Empty: none. */
    int32_t job_id;
    uint32_t states; /* Bit n stands for RunState n. */
    int64_t firing, parent;
    const char *executor;
    int64_t since_ms, until_ms; /* since <= due < until, for any instant that a record covers. */
    int64_t ended_since_ms, ended_until_ms; /* The same for the end of runs that have ended. */
    int64_t before_id;                      /* The last id of the page before. */
    int limit;
    bool with_delayed; /* Without it, a delayed run is found only by `firing`. */
} RunQuery;

/* Of Run, highest id first. Fewer than `limit` means that there are no more. */
GArray *store_query_runs(Store *store, const RunQuery *query, GError **error);

/* Of int64_t, ascending: the due instants from from_ms to to_ms, both included, of the job's
 * firings that succeeded. */
GArray *store_succeeded_instants(Store *store, int32_t job_id, int64_t from_ms, int64_t to_ms,
                                 GError **error);

typedef struct {
    int32_t app_id;
    char *executor; /* NULL for runs that have none. */
    int64_t pending, running;
} OpenRuns;

GArray *store_open_runs(Store *store, int32_t app_id, GError **error); /* Of OpenRuns; 0: all. */

/* Every run of the firings to which these runs (int64_t ids) belong, as an array of Run. */
GArray *store_recall(Store *store, const GArray *run_ids, GError **error);
