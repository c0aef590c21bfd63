#include "store/cluster/recall.h"

#include "schedule/duration.h"
#include "store/history/delayed_runs.h"
#include "store/history/run_rows.h"

#define LIES_AHEAD "(due_until_ms > ? OR (cause = ? AND due_ms > ?))"
#define SINCE "SELECT id, cause, due_ms, due_until_ms FROM history WHERE id >= ? ORDER BY id"

/* Commits wait for the search, so it is bounded. */
enum {
    SEARCHED_ROWS = 500000
};

/* Finds the records of instants that lie ahead after the clock has stepped back. History has no
 * index but the id, which comes from the clock. The records that a leap made are the first with
 * later ids, or, if an earlier leap had left the ids ahead, among the last. The engine itself names
 * those that were made over a minute before their last instant. */
static GArray *find_records(Store *store, const Batch *batch, GError **error) {
    SqlValue from = sql_int(run_tick_at(batch->records_after_ms - MINUTE_MS) * PARTITION_COUNT);
    SqlValue rows = sql_int(SEARCHED_ROWS), cause = sql_int(CAUSE_BACKFILL);
    SqlValue after = sql_int(batch->records_after_ms);
    return sql_query_ints(
        store,
        "SELECT id FROM (" SINCE " LIMIT ?) AS oldest WHERE " LIES_AHEAD " UNION"
        " SELECT id FROM (" SINCE " DESC LIMIT ?) AS newest WHERE " LIES_AHEAD,
        SQL_ARGS(from, rows, after, cause, after, from, rows, after, cause, after), error);
}

static GArray *recall_firings(Store *store, const Batch *batch, GError **error) {
    if (!batch->records_of)
        return store_recall(store, batch->recalls, error);
    g_autoptr(GArray) records = find_records(store, batch, error);
    if (!records)
        return NULL;
    g_autoptr(GArray) ids = g_array_copy(batch->recalls);
    for (guint i = 0; i < records->len; i++) {
        int64_t id = g_array_index(records, int64_t, i);
        if (partition_in(batch->records_of, run_id_partition(id)))
            g_array_append_val(ids, id);
    }
    return store_recall(store, ids, error);
}

GArray *store_recall_for(Store *store, const Batch *batch, GError **error) {
    g_autoptr(GArray) runs = recall_firings(store, batch, error);
    if (!runs)
        return NULL;
    for (guint i = 0; i < batch->draws->len; i++)
        if (!delayed_runs_draw(store, &g_array_index(batch->draws, DelayedDraw, i), runs, error))
            return NULL;
    return delayed_runs_find(store, batch->recalls, runs, error) ? g_steal_pointer(&runs) : NULL;
}
