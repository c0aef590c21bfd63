/* stoppable.h: the runs on linked executors that must stop when no poll reaches the store. */
#pragma once
#include "store/store.h"

typedef struct {
    int64_t id;
    int32_t app_id;
    char *incarnation;
} StoppableRun;

/* Of StoppableRun, for these apps (int64_t), by their jobs as they are now. The caller owns it. */
GArray *store_stoppable_runs(Store *store, const GArray *app_ids, GError **error);
