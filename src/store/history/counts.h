/* counts.h: how many runs ended, and how. Counts outlive the runs. */
#pragma once
#include "model/run/run.h"
#include "schedule/duration.h"
#include "store/store.h"

#define COUNT_HOURS_KEPT_MS (8 * DAY_MS) /* Older hours are added up into their UTC day. */

typedef struct {
    const GArray *app_ids; /* Of int32_t. NULL: every app. Empty: none. */
    int64_t since_ms;      /* Steps are counted from here; rounded down to the hour. */
    int64_t until_ms;      /* 0: no end. */
    int64_t step_ms;       /* Whole hours; 0 for one step. */
    bool by_app;
} CountQuery;

typedef struct {
    int64_t start_ms;
    int32_t app_id;                /* 0 unless by_app. */
    int64_t runs[RUN_STATE_COUNT]; /* By when they ended; a record counts each of its instants. */
    /* From due to start, of the first attempts of scheduled firings. */
    int64_t lateness_count, lateness_sum_ms, lateness_max_ms;
    int64_t duration_count, duration_sum_ms, duration_max_ms;
} RunCounts;

/* Of RunCounts, by time and app, without empty steps. The caller owns it. */
GArray *store_count_runs(Store *store, const CountQuery *query, GError **error);
