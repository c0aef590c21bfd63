/* job_view.h: a job as XXL-JOB's lists show it. */
#pragma once
#include "api/call/call.h"

/* The job as XXL-JOB's form for it would hold it. The caller owns the result. */
json_t *xxl_view_job(const Call *call, const Job *job, GError **error);
