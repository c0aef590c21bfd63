/* run_rows.h: runs as rows. Open runs and history have the same columns, and no index but the id:
 * see run_index.h. */
#pragma once
#include "model/run/run.h"
#include "store/history/runs.h"
#include "store/sql/sql.h"

extern const SqlTable open_runs_table, history_table;

#define RUN_COLUMNS                                                                                \
    "id, firing, parent, job_id, app_id, job_version, shard, shard_count, attempt, state, cause,"  \
    " reason, due_ms, due_until_ms, instants, not_before_ms, started_ms, ended_ms, executor,"      \
    " incarnation, message, params, step, triggered_by, detail"

void run_add_row(GArray *values, const Run *run);
Run run_from_row(const SqlValue *row); /* The caller clears it. */

/* Appends the runs that a query for RUN_COLUMNS gives. */
bool runs_read(Store *store, const char *text, SqlArgs args, GArray *runs, GError **error);

GRefString *shared_text_at(const SqlRows *rows, int column); /* May be NULL. */
int compare_run_ids(const void *a, const void *b);           /* Of Run, ascending. */
int compare_int64(const void *a, const void *b);
void sort_distinct(GArray *numbers); /* Of int64_t. */
GArray *numbers_new(void);           /* Of int64_t. */
