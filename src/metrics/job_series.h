/* job_series.h: the metrics of single jobs. They are read from the store, so every node gives the
 * same, whichever owns the job and whenever it started. */
#pragma once
#include "store/store.h"

/* Blocks, and adds nothing if it fails. It covers the jobs with `metrics: true`; `of_all_jobs` adds
 * the last success of every other job. */
bool job_series_write(Store *store, bool of_all_jobs, GString *out, GError **error);
