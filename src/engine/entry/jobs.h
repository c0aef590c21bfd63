/* jobs.h: keeps the engine's jobs in step with their definitions. */
#pragma once
#include "engine/state/state.h"

/* An unknown job is added without a definition, as for runs that have outlived their job. */
LiveJob *jobs_find_or_add(Engine *engine, int32_t job_id, int32_t app_id, int partition);

void jobs_define(Engine *engine, const Definitions *definitions);

/* Ends the runs of a removed job that have not started. */
void jobs_drop_waiting(Engine *engine, LiveJob *job);

/* Frees a removed job once nothing in memory refers to it. */
void jobs_forget_if_done(Engine *engine, LiveJob *job);
void jobs_free_one(Engine *engine, LiveJob *job); /* The caller takes it out of the table. */

/* Binds the definition to the present calendar, and finds out whether the job may run. */
void jobs_set_definition(Engine *engine, LiveJob *job, Job *defined);
