/* run_rows.h: runs as rows. Open runs and history have the same columns, and no index but the id:
 * see run_index.h. */
#pragma once
#include "model/run/run.h"
#include "store/history/runs.h"
#include "store/schema/tables.h"

#define RUN_COLUMNS                                                                                \
    "id, firing, parent, job_id, app_id, job_version, shard, shard_count, attempt, state, cause,"  \
    " reason, due_ms, due_until_ms, instants, not_before_ms, started_ms, ended_ms, executor,"      \
    " incarnation, message, params, step, triggered_by, detail"

void run_add_row(GArray *values, const Run *run);
Run run_from_row(const SqlValue *row); /* The caller clears it. */

/* Appends the runs that a query for RUN_COLUMNS gives. */
bool runs_read(Store *store, const char *text, SqlArgs args, GArray *runs, GError **error);

int compare_run_ids(const void *a, const void *b); /* Of Run, ascending. */
