#include "store/history/delayed_runs.h"

#include "store/history/run_rows.h"

#define SELECT_DELAYED "SELECT " RUN_COLUMNS " FROM delayed_runs"
#define OF_JOB " WHERE job_id = ? AND id % " G_STRINGIFY(PARTITION_COUNT) " = ?"
#define SOONEST_FIRST " ORDER BY due_ms, id LIMIT ?"

enum {
    SURVEYED_TOGETHER = 100,
};

/* The engine knows a delayed run by its state, so a row that was damaged must not show another. */
bool delayed_runs_read(Store *store, const char *text, SqlArgs args, GArray *runs, GError **error) {
    guint first = runs->len;
    if (!runs_read(store, text, args, runs, error))
        return false;
    for (guint i = first; i < runs->len; i++) {
        Run *run = &g_array_index(runs, Run, i);
        run->state = RUN_PENDING;
        run->cause = CAUSE_MANUAL;
        run->reason = wait_as_reason(WAIT_TIME);
    }
    return true;
}

bool delayed_runs_find(Store *store, const GArray *ids, GArray *runs, GError **error) {
    for (guint start = 0; start < ids->len; start += SQL_LIST_MAX)
        if (!delayed_runs_read(store, SELECT_DELAYED " WHERE id IN ??",
                               SQL_ARGS(sql_page(ids, start)), runs, error))
            return false;
    return true;
}

bool delayed_runs_draw(Store *store, const DelayedDraw *draw, GArray *runs, GError **error) {
    SqlValue job = sql_int(draw->job_id), partition = sql_int(draw->partition);
    SqlValue until = sql_int(draw->until_ms);
    guint full = runs->len + draw->limit + 1;
    return delayed_runs_read(store, SELECT_DELAYED OF_JOB " AND due_ms <= ?" SOONEST_FIRST,
                             SQL_ARGS(job, partition, until, sql_int(draw->limit + 1)), runs,
                             error) &&
           (runs->len == full ||
            delayed_runs_read(store, SELECT_DELAYED OF_JOB " AND due_ms > ?" SOONEST_FIRST,
                              SQL_ARGS(job, partition, until, sql_int(1)), runs, error));
}

/* Each page skips what is left of its last job, so the cost follows the jobs and not the runs. */
bool delayed_runs_survey(Store *store, PartitionSet partitions, GArray *delays, GError **error) {
    Delay last = { 0 };
    for (size_t count = SURVEYED_TOGETHER; count == SURVEYED_TOGETHER;) {
        g_autoptr(SqlRows) rows =
            sql_query(store,
                      "SELECT job_id, due_ms, id FROM delayed_runs WHERE job_id > ?"
                      " ORDER BY job_id, due_ms, id LIMIT ?",
                      SQL_ARGS(sql_int(last.job_id), sql_int(SURVEYED_TOGETHER)), error);
        if (!rows)
            return false;
        count = sql_row_count(rows);
        while (sql_next(rows)) {
            Delay delay = { (int32_t)sql_int_at(rows, 0), run_id_partition(sql_int_at(rows, 2)),
                            sql_int_at(rows, 1) };
            bool is_new = delay.job_id != last.job_id || delay.partition != last.partition;
            if (is_new && partition_in(partitions, delay.partition))
                g_array_append_val(delays, delay);
            last = delay;
        }
    }
    return true;
}

GArray *store_list_delayed(Store *store, int32_t job_id, int64_t after_ms, int64_t after_id,
                           int limit, GError **error) {
    g_autoptr(GArray) runs = run_array_new();
    SqlValue after = sql_int(after_ms);
    return delayed_runs_read(
               store,
               SELECT_DELAYED
               " WHERE job_id = ? AND due_ms >= ? AND (due_ms > ? OR id > ?)" SOONEST_FIRST,
               SQL_ARGS(sql_int(job_id), after, after, sql_int(after_id), sql_int(limit)), runs,
               error)
               ? g_steal_pointer(&runs)
               : NULL;
}

bool store_count_delayed(Store *store, int32_t job_id, int limit, int64_t *out, GError **error) {
    return sql_query_int(
        store,
        "SELECT COUNT(*) FROM (SELECT id FROM delayed_runs WHERE job_id = ? LIMIT ?) AS counted",
        SQL_ARGS(sql_int(job_id), sql_int(limit)), out, error);
}
