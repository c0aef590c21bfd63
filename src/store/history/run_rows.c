#include "store/history/run_rows.h"

#include "store/schema.h"

static const SqlColumn columns[] = {
    { "id", SQL_INT },         { "firing", SQL_INT },
    { "parent", SQL_INT },     { "job_id", SQL_INT },
    { "app_id", SQL_INT },     { "job_version", SQL_INT },
    { "shard", SQL_INT },      { "shard_count", SQL_INT },
    { "attempt", SQL_INT },    { "state", SQL_INT },
    { "cause", SQL_INT },      { "reason", SQL_INT },
    { "due_ms", SQL_INT },     { "due_until_ms", SQL_INT },
    { "instants", SQL_INT },   { "not_before_ms", SQL_INT },
    { "started_ms", SQL_INT }, { "ended_ms", SQL_INT },
    { "executor", SQL_TEXT },  { "incarnation", SQL_TEXT },
    { "message", SQL_TEXT },   { "params", SQL_TEXT },
    { "step", SQL_TEXT },      { "triggered_by", SQL_TEXT },
    { "detail", SQL_TEXT },    { 0 },
};

enum {
    WIDTH = G_N_ELEMENTS(columns) - 1
};

const SqlTable open_runs_table = { .name = "open_runs", .columns = columns };
const SqlTable history_table = { .name = "history", .columns = columns };
const SqlTable *const run_tables[] = { &open_runs_table, &history_table, NULL };

void run_add_row(GArray *values, const Run *run) {
    const SqlValue row[WIDTH] = {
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
    sql_values_add(values, (SqlArgs){ row, WIDTH });
}

static GRefString *shared_text(const char *text) {
    return text ? g_ref_string_new(text) : NULL;
}

GRefString *shared_text_at(const SqlRows *rows, int column) {
    return shared_text(sql_text_at(rows, column));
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
        SqlValue row[WIDTH];
        sql_row_values(rows, &history_table, row);
        Run run = run_from_row(row);
        g_array_append_val(runs, run);
    }
    return rows;
}

int compare_int64(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

int compare_run_ids(const void *a, const void *b) {
    return compare_int64(&((const Run *)a)->id, &((const Run *)b)->id);
}

GArray *numbers_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(int64_t));
}

void sort_distinct(GArray *numbers) {
    g_array_sort(numbers, compare_int64);
    int64_t *items = (int64_t *)numbers->data;
    guint kept = 0;
    for (guint i = 0; i < numbers->len; i++)
        if (kept == 0 || items[i] != items[kept - 1])
            items[kept++] = items[i];
    g_array_set_size(numbers, kept);
}
