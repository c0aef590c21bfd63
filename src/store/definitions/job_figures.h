/* job_figures.h: how the jobs that ask for metrics are doing. */
#pragma once
#include "store/store.h"

/* A definition may be encrypted, so such a job is found by a row of `job_references` with this
 * kind, which is no DefinitionKind, and this name. */
#define METRICS_REFERENCE_KIND 100
#define METRICS_REFERENCE_NAME "metrics"

typedef struct {
    int32_t job_id;
    char *name; /* APP/NAME */
    bool paused, failing;
    int64_t last_firing, last_ended_ms, last_success_ms;
    uint64_t recent; /* As in JobState. */
    int64_t running; /* Runs. */
} JobFigures;

/* Of JobFigures: the first `limit` by id, of *out_total. The caller owns it. */
GArray *store_job_figures(Store *store, int limit, int64_t *out_total, GError **error);
