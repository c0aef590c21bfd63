/* warnings.h: where a valid job may not do what its author meant. Each warning is a sentence
 * that begins with a field and says what to write, without the job's name. The caller owns the
 * lists, which may be empty. Nothing here reads the clock or quotes a secret. */
#pragma once
#include "model/job/job.h"

/* `calendar` is the one that the job names, or NULL. */
GStrv job_warnings(const Job *job, const Calendar *calendar, int64_t now_ms);

/* Whether a job that is no workflow may have {{needs.STEP}} or {{outputs.STEP.NAME}}, which only
 * the workflows that run it fill. */
bool job_reads_needs(const Job *job);
/* For such a job: each STEP that none of the steps which run it can read. `workflows` (of Job) are
 * all that may run it. */
GStrv job_warnings_as_step(const Job *job, const GPtrArray *workflows);
