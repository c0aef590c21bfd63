#include "store/history/run_rows.h"

void run_add_row(GArray *values, const Run *run) {
    const SqlValue row[RUN_WIDTH] = {
        sql_int(run->id),         sql_int(run->firing),
        sql_int(run->parent),     sql_int(run->job_id),
        sql_int(run->app_id),     sql_int(run->job_version),
        sql_int(run->shard),      sql_int(run->shard_count),
        sql_int(run->attempt),    sql_int(run->state),
        sql_int(run->cause),      sql_int(run->reason),
        sql_int(run->due_ms),     sql_int(run->due_until_ms),
        sql_int(run->count),      sql_int(run->not_before_ms),
        sql_int(run->started_ms), sql_int(run->ended_ms),
        sql_text(run->executor),  sql_text(run->incarnation),
        sql_text(run->message),   sql_text(run->params),
        sql_text(run->step),      sql_text(run->by),
        sql_text(run->detail),
    };
    sql_values_add(values, (SqlArgs){ row, RUN_WIDTH });
}

static GRefString *shared_text(const char *text) {
    return text ? g_ref_string_new(text) : NULL;
}

Run run_from_row(const SqlValue *row) {
    return (Run){
        .id = row[0].number,
        .firing = row[1].number,
        .parent = row[2].number,
        .job_id = (int32_t)row[3].number,
        .app_id = (int32_t)row[4].number,
        .job_version = (int32_t)row[5].number,
        .shard = (int32_t)row[6].number,
        .shard_count = (int32_t)row[7].number,
        .attempt = (int32_t)row[8].number,
        .state = (RunState)row[9].number,
        .cause = (Cause)row[10].number,
        .reason = (Reason)row[11].number,
        .due_ms = row[12].number,
        .due_until_ms = row[13].number,
        .count = row[14].number,
        .not_before_ms = row[15].number,
        .started_ms = row[16].number,
        .ended_ms = row[17].number,
        .executor = shared_text(row[18].data),
        .incarnation = shared_text(row[19].data),
        .message = shared_text(row[20].data),
        .params = shared_text(row[21].data),
        .step = shared_text(row[22].data),
        .by = shared_text(row[23].data),
        .detail = shared_text(row[24].data),
    };
}

bool runs_read(Store *store, const char *text, SqlArgs args, GArray *runs, GError **error) {
    g_autoptr(SqlRows) rows = sql_query(store, text, args, error);
    while (rows && sql_next(rows)) {
        SqlValue row[RUN_WIDTH];
        sql_row_values(rows, &history_table, row);
        Run run = run_from_row(row);
        g_array_append_val(runs, run);
    }
    return rows;
}

int compare_run_ids(const void *a, const void *b) {
    return compare_int64(&((const Run *)a)->id, &((const Run *)b)->id);
}
