#include "store/history/output_quota.h"

#include "store/schema/tables.h"
#include "store/sql/connection.h"

enum {
    USAGE_SLOTS = 64,
    TRIM_RUNS = 200,
    TRIM_BYTES = 8 << 20,
};

bool output_add_usage(Store *store, int64_t bytes, GError **error) {
    return sql_write(store, &output_usage_table, SQL_UPSERT,
                     SQL_ARGS(sql_int(g_random_int_range(0, USAGE_SLOTS)), sql_int(bytes)), error);
}

/* A backup reads the output tables one after another while they change, so they may disagree. */
bool store_recount_output(Store *store, GError **error) {
    store = store_for_output(store);
    int64_t bytes = 0;
    return sql_exec(store,
                    "DELETE FROM output_chunks WHERE NOT EXISTS (SELECT 1 FROM outputs o"
                    " WHERE o.run_id = output_chunks.run_id AND o.app_id = output_chunks.app_id)",
                    SQL_NO_ARGS, error) &&
           sql_query_int(store, "SELECT SUM(charged) FROM outputs", SQL_NO_ARGS, &bytes, error) &&
           output_add_usage(store, bytes, error);
}

/* Deletes a run's output and adds its size to `freed`, unless the run has written more
 * meanwhile. */
static bool delete_output(Store *store, const SqlRows *row, int64_t *freed, GError **error) {
    SqlValue run = sql_int(sql_int_at(row, 0)), app = sql_int(sql_int_at(row, 1));
    int64_t charged = sql_int_at(row, 2);
    if (!sql_exec(store, "DELETE FROM outputs WHERE run_id = ? AND app_id = ? AND charged = ?",
                  SQL_ARGS(run, app, sql_int(charged)), error))
        return false;
    if (sql_changed(store) == 0)
        return true;
    *freed += charged;
    return sql_exec(store, "DELETE FROM output_chunks WHERE run_id = ? AND app_id = ?",
                    SQL_ARGS(run, app), error) &&
           sql_exec(store, "DELETE FROM output_progress WHERE run_id = ? AND app_id = ?",
                    SQL_ARGS(run, app), error);
}

/* Deletes what is older than `before_ms`, and then the oldest until `excess` bytes have gone. */
static bool trim(Store *store, int64_t before_ms, int64_t excess, bool *out_more, GError **error) {
    int64_t freed = 0;
    g_autoptr(SqlRows) rows =
        sql_query(store,
                  "SELECT run_id, app_id, charged, written_ms FROM outputs WHERE written_ms < ?"
                  " ORDER BY written_ms LIMIT ?",
                  SQL_ARGS(sql_int(excess > 0 ? INT64_MAX : before_ms), sql_int(TRIM_RUNS)), error);
    *out_more = rows && sql_row_count(rows) > 0;
    if (!*out_more)
        return rows;
    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    while (transaction && freed < TRIM_BYTES && sql_next(rows) &&
           (freed < excess || sql_int_at(rows, 3) < before_ms))
        if (!delete_output(store, rows, &freed, error))
            return false;
    return transaction && output_add_usage(store, -freed, error) && sql_commit(transaction, error);
}

bool store_trim_output(Store *store, int64_t before_ms, int64_t quota_bytes, bool *out_more,
                       GError **error) {
    store = store_for_output(store);
    int64_t used = 0;
    return (quota_bytes == 0 || sql_query_int(store, "SELECT SUM(bytes) FROM output_usage",
                                              SQL_NO_ARGS, &used, error)) &&
           trim(store, before_ms, used - quota_bytes, out_more, error);
}

bool store_delete_oldest_output(Store *store, int64_t bytes, bool *out_more, GError **error) {
    return trim(store_for_output(store), 0, bytes, out_more, error);
}
