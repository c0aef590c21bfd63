#include "store/history/counts.h"

#include "store/history/count_rows.h"
#include "store/schema/tables.h"

enum {
    FOLD_ROWS = 200
};

typedef struct {
    int64_t count, sum_ms, max_ms;
} Spread;

typedef struct {
    int64_t start_ms, app_id, state;
    int64_t runs;
    Spread lateness, duration;
} Tally;

static int compare_tallies(const void *a, const void *b, void *data) {
    (void)data;
    return memcmp(a, b, offsetof(Tally, runs));
}

static GTree *tallies_new(void) {
    return g_tree_new_full(compare_tallies, NULL, g_free, NULL);
}

static Tally *tally_for(GTree *tallies, int64_t start_ms, int64_t app_id, int64_t state) {
    Tally key = { .start_ms = start_ms, .app_id = app_id, .state = state };
    Tally *tally = g_tree_lookup(tallies, &key);
    if (!tally) {
        tally = g_memdup2(&key, sizeof key);
        g_tree_insert(tallies, tally, tally);
    }
    return tally;
}

static void spread_merge(Spread *spread, Spread more) {
    *spread = (Spread){ spread->count + more.count, spread->sum_ms + more.sum_ms,
                        MAX(spread->max_ms, more.max_ms) };
}

static void spread_add(Spread *spread, int64_t span_ms) {
    spread_merge(spread, (Spread){ 1, MAX(span_ms, 0), MAX(span_ms, 0) });
}

static bool tallies_write(Store *store, const char *node, GTree *tallies, GError **error) {
    g_autoptr(GArray) rows = sql_values_new();
    for (GTreeNode *at = g_tree_node_first(tallies); at; at = g_tree_node_next(at)) {
        const Tally *tally = g_tree_node_value(at);
        sql_values_add(rows,
                       SQL_ARGS(sql_int(tally->start_ms), sql_int(tally->app_id),
                                sql_int(tally->state), sql_text(node), sql_int(tally->runs),
                                sql_int(tally->lateness.count), sql_int(tally->lateness.sum_ms),
                                sql_int(tally->lateness.max_ms), sql_int(tally->duration.count),
                                sql_int(tally->duration.sum_ms), sql_int(tally->duration.max_ms)));
    }
    return sql_write(store, &run_counts_table, SQL_UPSERT, sql_values(rows), error);
}

static int64_t hour_of(const Run *run, int64_t ended_ms) {
    return (ended_ms ? ended_ms : run->due_ms) / HOUR_MS * HOUR_MS;
}

static void tally_change(GTree *tallies, const RunChange *change) {
    const Run *run = &change->run;
    bool was_counted = change->was_place != PLACE_NOWHERE && run_state_is_final(change->was_state);
    bool counts = change->place != PLACE_NOWHERE && run_state_is_final(run->state);
    int64_t added = MAX(run->count, 1), had = MAX(change->was_count, 1);
    if (was_counted && counts && change->was_state == run->state)
        added -= had; /* A record that grows leaves its earlier instants in their hours. */
    else if (was_counted)
        tally_for(tallies, hour_of(run, change->was_ended_ms), run->app_id, change->was_state)
            ->runs -= had;
    if (!counts || added == 0)
        return;

    Tally *tally = tally_for(tallies, hour_of(run, run->ended_ms), run->app_id, run->state);
    tally->runs += added;
    if (run->started_ms && run->state != RUN_LOST)
        spread_add(&tally->duration, run->ended_ms - run->started_ms);
    if (run->started_ms && !was_counted && run->cause == CAUSE_SCHEDULE && run->attempt <= 1)
        spread_add(&tally->lateness, run->started_ms - MAX(run->due_ms, run->not_before_ms));
}

bool counts_write(Store *store, const char *node, const GArray *changes, GError **error) {
    g_autoptr(GTree) tallies = tallies_new();
    for (guint i = 0; i < changes->len; i++)
        tally_change(tallies, &g_array_index(changes, RunChange, i));
    return tallies_write(store, node, tallies, error);
}

static Spread spread_at(const SqlRows *rows, int column) {
    return (Spread){ sql_int_at(rows, column), sql_int_at(rows, column + 1),
                     sql_int_at(rows, column + 2) };
}

bool counts_fold(Store *store, int64_t now_ms, bool *out_more, GError **error) {
    g_autoptr(SqlRows) rows = sql_query(
        store, "SELECT * FROM run_counts WHERE start_ms < ? AND node <> '' LIMIT ?",
        SQL_ARGS(sql_int((now_ms - COUNT_HOURS_KEPT_MS) / DAY_MS * DAY_MS), sql_int(FOLD_ROWS)),
        error);
    *out_more = rows && sql_row_count(rows) > 0;
    if (!*out_more)
        return rows;
    g_autoptr(GTree) days = tallies_new();
    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    while (transaction && sql_next(rows)) {
        int64_t start_ms = sql_int_at(rows, 0), app_id = sql_int_at(rows, 1);
        int64_t state = sql_int_at(rows, 2), runs = sql_int_at(rows, 4);
        if (!sql_exec(store,
                      "DELETE FROM run_counts"
                      " WHERE start_ms = ? AND app_id = ? AND state = ? AND node = ? AND runs = ?",
                      SQL_ARGS(sql_int(start_ms), sql_int(app_id), sql_int(state),
                               sql_text(sql_text_at(rows, 3)), sql_int(runs)),
                      error))
            return false;
        if (sql_changed(store) == 0)
            continue; /* The row was changed or folded meanwhile. */
        Tally *day = tally_for(days, start_ms / DAY_MS * DAY_MS, app_id, state);
        day->runs += runs;
        spread_merge(&day->lateness, spread_at(rows, 5));
        spread_merge(&day->duration, spread_at(rows, 8));
    }
    return transaction && tallies_write(store, "", days, error) && sql_commit(transaction, error);
}

static void add_row(RunCounts *counts, const SqlRows *rows) {
    int64_t state = sql_int_at(rows, 2);
    if (state >= 0 && state < RUN_STATE_COUNT)
        counts->runs[state] += sql_int_at(rows, 3);
    Spread lateness = spread_at(rows, 4), duration = spread_at(rows, 7);
    counts->lateness_count += lateness.count;
    counts->lateness_sum_ms += lateness.sum_ms;
    counts->lateness_max_ms = MAX(counts->lateness_max_ms, lateness.max_ms);
    counts->duration_count += duration.count;
    counts->duration_sum_ms += duration.sum_ms;
    counts->duration_max_ms = MAX(counts->duration_max_ms, duration.max_ms);
}

GArray *store_count_runs(Store *store, const CountQuery *query, GError **error) {
    int64_t since_ms = query->since_ms / HOUR_MS * HOUR_MS;
    g_auto(SqlBuilder) sql = sql_builder("");
    sql_append(&sql,
               "SELECT start_ms - (start_ms - ?) % ?, app_id * ?, state, SUM(runs),"
               " SUM(lateness_count), SUM(lateness_sum_ms), MAX(lateness_max_ms),"
               " SUM(duration_count), SUM(duration_sum_ms), MAX(duration_max_ms)"
               " FROM run_counts WHERE start_ms >= ? AND start_ms < ?",
               SQL_ARGS(sql_int(since_ms), sql_int(query->step_ms > 0 ? query->step_ms : INT64_MAX),
                        sql_int(query->by_app), sql_int(since_ms),
                        sql_int(query->until_ms ? query->until_ms : INT64_MAX)));
    sql_append_among(&sql, "app_id", query->app_ids);
    sql_append(&sql, " GROUP BY 1, 2, 3 ORDER BY 1, 2, 3", SQL_NO_ARGS);
    g_autoptr(SqlRows) rows = sql_builder_query(store, &sql, error);
    if (!rows)
        return NULL;
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(RunCounts));
    while (sql_next(rows)) {
        RunCounts step = { .start_ms = sql_int_at(rows, 0),
                           .app_id = (int32_t)sql_int_at(rows, 1) };
        const RunCounts *last =
            steps->len ? &g_array_index(steps, RunCounts, steps->len - 1) : NULL;
        if (!last || last->start_ms != step.start_ms || last->app_id != step.app_id)
            g_array_append_val(steps, step);
        add_row(&g_array_index(steps, RunCounts, steps->len - 1), rows);
    }
    return steps;
}
