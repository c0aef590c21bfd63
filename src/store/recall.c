#include "store/recall.h"

#include "schedule/duration.h"
#include "store/ownership.h"
#include "store/run_rows.h"

/* History has no index but the id, which comes from the clock. The engine itself names the records
 * that were made over a minute before their last instant. */
static GArray *find_records(Store *store, const Batch *batch, GError **error) {
    int64_t from_id = run_tick_at(batch->records_after_ms - MINUTE_MS) * PARTITION_COUNT;
    SqlValue after = sql_int(batch->records_after_ms);
    return sql_query_ints(store,
                          "SELECT id FROM history WHERE id >= ?"
                          " AND (due_until_ms > ? OR (cause = ? AND due_ms > ?))",
                          SQL_ARGS(sql_int(from_id), after, sql_int(CAUSE_BACKFILL), after), error);
}

GArray *store_recall_for(Store *store, const Batch *batch, GError **error) {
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
