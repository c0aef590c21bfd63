/* job_rows.h: definitions and job states as rows, for the files that read and write them. */
#pragma once
#include "model/batch/job_state.h"
#include "store/definitions/definitions.h"
#include "store/schema/tables.h"

/* A `kind` of job_references, beside those of DefinitionKind. */
#define REFERENCE_TO_SECRET 100

/* Of App, Channel or NamedCalendar, by name: those written after a revision. */
GPtrArray *definitions_read(Store *store, DefinitionKind kind, int64_t revision, GError **error);

/* Appends the jobs with these ids (int64_t), by id. */
bool jobs_read(Store *store, const GArray *ids, GPtrArray *jobs, GError **error);
GPtrArray *job_array_new(void);

void job_state_add_row(GArray *values, const JobState *state);

/* Appends the states of the jobs with these ids (int64_t), by id. */
bool job_states_read(Store *store, const GArray *ids, GArray *states, GError **error);
