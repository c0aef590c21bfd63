/* fill.h: jobs and runs, written as a node would write them. A failure ends the program. */
#pragma once
#include "store/store.h"

enum {
    APPS = 20,
    EXECUTORS = 50,
};

/* The last job fires once in this many runs. It has an app and an executor to itself. */
#define RARE_EVERY 500000

void check(bool done, GError *const *error);
double cpu_seconds(void);

/* Daily jobs, with the ids 1 to `jobs`. Returns the seconds of CPU that were spent within edits. */
double fill_jobs(Store *store, int jobs);

/* Over the last `days`, with one in a thousand failed. With `live`, each run is first stored as
 * running, and its job's state is stored twice. */
void fill_runs(Store *store, int jobs, int64_t runs, int days, int batch_runs, bool live);
