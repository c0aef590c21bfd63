/* job_rows.h: definitions and job states as rows, for the files that read and write them. */
#pragma once
#include "model/batch/job_state.h"
#include "store/definitions/definitions.h"
#include "store/sql/sql.h"

/* `definitions` has apps, channels and calendars. A tombstone stands for a removed app or job. */
extern const SqlTable definitions_table, jobs_table, job_versions_table, job_references_table,
    tombstones_table, job_states_table, unreadable_jobs_table;

const char *definition_kind_name(DefinitionKind kind);

/* Of App, Channel or NamedCalendar, by name: those written after a revision. */
GPtrArray *definitions_read(Store *store, DefinitionKind kind, int64_t revision, GError **error);

/* Appends the jobs with these ids (int64_t), by id. */
bool jobs_read(Store *store, const GArray *ids, GPtrArray *jobs, GError **error);
GPtrArray *job_array_new(void);

void job_state_add_row(GArray *values, const JobState *state);

/* Appends the states of the jobs with these ids (int64_t), by id. */
bool job_states_read(Store *store, const GArray *ids, GArray *states, GError **error);
