#include "store/history/runs.h"

#include "store/history/run_index.h"
#include "store/history/run_rows.h"

enum {
    CANDIDATES_MAX = 4096, /* Checked in one query. */
};

/* The time by which counts.c counts a run that has ended. */
#define COUNTED_MS "COALESCE(NULLIF(ended_ms, 0), due_ms)"

static bool read_by_ids(Store *store, SqlValue ids, GArray *runs, GError **error) {
    return runs_read(store,
                     "SELECT " RUN_COLUMNS " FROM open_runs WHERE id IN ??"
                     " UNION ALL SELECT " RUN_COLUMNS " FROM delayed_runs WHERE id IN ??"
                     " UNION ALL SELECT " RUN_COLUMNS " FROM history WHERE id IN ??",
                     SQL_ARGS(ids, ids, ids), runs, error);
}

bool store_find_run(Store *store, int64_t id, Run *out, GError **error) {
    g_autoptr(GArray) runs = run_array_new();
    if (!read_by_ids(store, sql_list(&id, 1), runs, error))
        return false;
    if (runs->len == 0)
        return error_set(error, BELFRY_ERROR_NOT_FOUND, "there is no run %" G_GINT64_FORMAT, id);
    *out = run_copy(&g_array_index(runs, Run, 0));
    return true;
}

static GArray *states_in(uint32_t states) {
    GArray *values = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (int32_t state = 0; state < RUN_STATE_COUNT; state++)
        if (states >> state & 1)
            g_array_append_val(values, state);
    return values;
}

static void append_filters(SqlBuilder *sql, const RunQuery *query) {
    g_autoptr(GArray) states = query->states ? states_in(query->states) : NULL;
    sql_append_among(sql, "state", states);
    sql_append_among(sql, "app_id", query->app_ids);
    if (query->job_id)
        sql_append(sql, " AND job_id = ?", SQL_ARGS(sql_int(query->job_id)));
    if (query->firing)
        sql_append(sql, " AND firing = ?", SQL_ARGS(sql_int(query->firing)));
    if (query->parent)
        sql_append(sql, " AND parent = ?", SQL_ARGS(sql_int(query->parent)));
    if (query->executor)
        sql_append(sql, " AND executor = ?", SQL_ARGS(sql_text(query->executor)));
    if (query->since_ms)
        sql_append(sql, " AND (due_ms >= ? OR due_until_ms >= ?)",
                   SQL_ARGS(sql_int(query->since_ms), sql_int(query->since_ms)));
    if (query->until_ms)
        sql_append(sql, " AND due_ms < ?", SQL_ARGS(sql_int(query->until_ms)));
    if (query->ended_since_ms || query->ended_until_ms)
        sql_append(
            sql, " AND state NOT IN (?, ?) AND " COUNTED_MS " BETWEEN ? AND ?",
            SQL_ARGS(sql_int(RUN_PENDING), sql_int(RUN_RUNNING), sql_int(query->ended_since_ms),
                     sql_int(query->ended_until_ms ? query->ended_until_ms - 1 : INT64_MAX)));
}

/* Appends up to `limit` runs that match, highest first: of those with these ids, or of all. */
static bool read_matching(Store *store, const SqlTable *table, const RunQuery *query,
                          const GArray *ids, guint limit, GArray *runs, GError **error) {
    if (ids && ids->len == 0)
        return true;
    g_auto(SqlBuilder) sql = sql_builder("SELECT " RUN_COLUMNS " FROM ");
    sql_append(&sql, table->name, SQL_NO_ARGS);
    if (ids)
        sql_append(&sql, " WHERE id IN ??", SQL_ARGS(sql_array(ids)));
    else
        sql_append(&sql, " WHERE id < ?", SQL_ARGS(sql_int(query->before_id)));
    append_filters(&sql, query);
    sql_append(&sql, " ORDER BY id DESC LIMIT ?", SQL_ARGS(sql_int(limit)));
    return runs_read(store, sql.text->str, sql_values(sql.values), runs, error);
}

static GArray *only(int64_t value) {
    return value ? g_array_append_val(numbers_new(), value) : NULL;
}

static GArray *any_of(const GArray *narrow) {
    if (!narrow)
        return NULL;
    GArray *values = numbers_new();
    for (guint i = 0; i < narrow->len; i++) {
        int64_t value = g_array_index(narrow, int32_t, i);
        g_array_append_val(values, value);
    }
    sort_distinct(values);
    return values;
}

static IndexQuery index_query_of(const RunQuery *query) {
    g_autoptr(GArray) states = query->states ? states_in(query->states) : NULL;
    return (IndexQuery){
        .values = { [FIELD_JOB] = only(query->job_id),
                    [FIELD_APP] = any_of(query->app_ids),
                    [FIELD_EXECUTOR] = only(run_index_hash(query->executor)),
                    [FIELD_STATE] = any_of(states),
                    [FIELD_FIRING] = only(query->firing),
                    [FIELD_PARENT] = only(query->parent) },
        .since_ms = query->since_ms ? query->since_ms : INT64_MIN,
        .until_ms = query->until_ms ? query->until_ms : INT64_MAX,
        .from_id = query->firing,
        .before_id = query->before_id,
    };
}

static bool is_narrowed(const RunQuery *query) {
    return query->app_ids || query->job_id || query->states || query->firing || query->parent ||
           query->executor || query->since_ms || query->until_ms;
}

static bool search_history(Store *store, const RunQuery *query, GArray *runs, GError **error) {
    if (!is_narrowed(query))
        return read_matching(store, &history_table, query, NULL, query->limit, runs, error);
    g_auto(IndexQuery) wanted = index_query_of(query);
    g_autoptr(IndexSearch) search = index_search_start(store, &wanted, error);
    if (!search)
        return false;
    size_t full = runs->len + (size_t)query->limit;
    for (guint count = MIN(query->limit, CANDIDATES_MAX); runs->len < full;
         count = MIN(2 * count, CANDIDATES_MAX)) {
        g_autoptr(GArray) ids = index_search_next(search, count, error);
        if (!ids)
            return false;
        bool is_last = ids->len < count;
        if (is_last && query->firing && query->firing < query->before_id)
            g_array_append_val(ids, query->firing); /* The index omits a firing's own id. */
        if (!read_matching(store, &history_table, query, ids, full - runs->len, runs, error))
            return false;
        if (is_last)
            break;
    }
    return true;
}

static bool search_delayed(Store *store, const RunQuery *query, GArray *runs, GError **error) {
    g_autoptr(GArray) ids = only(query->firing);
    return (ids ? query->firing >= query->before_id : !query->with_delayed) ||
           read_matching(store, &delayed_runs_table, query, ids, query->limit, runs, error);
}

static int compare_newest_first(const void *a, const void *b) {
    return compare_run_ids(b, a);
}

GArray *store_query_runs(Store *store, const RunQuery *query, GError **error) {
    RunQuery bounded = *query;
    bounded.before_id = query->before_id ? query->before_id : INT64_MAX;
    bounded.limit = query->limit > 0 ? query->limit : INT_MAX;
    bool only_open = query->states && !(query->states & ~(1U << RUN_PENDING | 1U << RUN_RUNNING));

    g_autoptr(GArray) runs = run_array_new();
    g_autoptr(SqlTransaction) snapshot = sql_begin_snapshot(store, error);
    if (!snapshot ||
        !read_matching(store, &open_runs_table, &bounded, NULL, bounded.limit, runs, error) ||
        !search_delayed(store, &bounded, runs, error) ||
        (!only_open && !search_history(store, &bounded, runs, error)))
        return NULL;
    g_array_sort(runs, compare_newest_first);
    g_array_set_size(runs, MIN(runs->len, (guint)bounded.limit));
    return g_steal_pointer(&runs);
}

static GArray *firings_of(Store *store, const GArray *run_ids, GError **error) {
    g_autoptr(GArray) firings = numbers_new();
    for (guint start = 0; start < run_ids->len; start += SQL_LIST_MAX) {
        SqlValue ids = sql_page(run_ids, start);
        g_autoptr(GArray) found =
            sql_query_ints(store,
                           "SELECT firing FROM history WHERE id IN ??"
                           " UNION SELECT firing FROM open_runs WHERE id IN ??",
                           SQL_ARGS(ids, ids), error);
        if (!found)
            return NULL;
        g_array_append_vals(firings, found->data, found->len);
    }
    sort_distinct(firings);
    return g_steal_pointer(&firings);
}

/* A firing's runs are all open or all in history, and none has a lower id than the firing. */
GArray *store_recall(Store *store, const GArray *run_ids, GError **error) {
    g_autoptr(GArray) runs = run_array_new();
    if (run_ids->len == 0)
        return g_steal_pointer(&runs);
    g_autoptr(SqlTransaction) snapshot = sql_begin_snapshot(store, error);
    g_autoptr(GArray) firings = snapshot ? firings_of(store, run_ids, error) : NULL;
    if (!firings || firings->len == 0)
        return firings ? g_steal_pointer(&runs) : NULL;

    g_auto(IndexQuery) wanted = { .values[FIELD_FIRING] = g_array_ref(firings),
                                  .since_ms = INT64_MIN,
                                  .until_ms = INT64_MAX,
                                  .from_id = g_array_index(firings, int64_t, 0),
                                  .before_id = INT64_MAX };
    g_autoptr(IndexSearch) search = index_search_start(store, &wanted, error);
    g_autoptr(GArray) ids = search ? index_search_next(search, G_MAXUINT, error) : NULL;
    if (!ids)
        return NULL;
    g_array_append_vals(ids, firings->data, firings->len);
    sort_distinct(ids);
    for (guint start = 0; start < ids->len; start += SQL_LIST_MAX)
        if (!runs_read(store, "SELECT " RUN_COLUMNS " FROM history WHERE id IN ??",
                       SQL_ARGS(sql_page(ids, start)), runs, error))
            return NULL;
    for (guint start = 0; start < firings->len; start += SQL_LIST_MAX)
        if (!runs_read(store,
                       "SELECT " RUN_COLUMNS " FROM open_runs WHERE id >= ? AND firing IN ??",
                       SQL_ARGS(sql_int(wanted.from_id), sql_page(firings, start)), runs, error))
            return NULL;
    g_array_sort(runs, compare_run_ids);
    return g_steal_pointer(&runs);
}

static int compare_firings(const void *a, const void *b) {
    int order = compare_int64(&((const Run *)a)->firing, &((const Run *)b)->firing);
    return order ? order : compare_run_ids(a, b);
}

/* Runs are read from the highest id down, so a firing is whole once `read_down_to` has passed its
 * id. Takes the whole ones out of `runs`, and notes the instants of those that succeeded. */
static void take_succeeded(GArray *runs, int64_t read_down_to, GArray *instants) {
    g_array_sort(runs, compare_firings);
    guint end = runs->len;
    while (end > 0 && g_array_index(runs, Run, end - 1).firing >= read_down_to) {
        const Run *last = &g_array_index(runs, Run, end - 1), *first = last;
        for (end--; end > 0 && first[-1].firing == last->firing; end--)
            first--;
        if (first->id == first->firing && firing_outcome(first, last - first + 1) == RUN_SUCCEEDED)
            g_array_append_val(instants, first->due_ms);
    }
    g_array_set_size(runs, end);
}

GArray *store_succeeded_instants(Store *store, int32_t job_id, int64_t from_ms, int64_t to_ms,
                                 GError **error) {
    RunQuery query = {
        .job_id = job_id, .since_ms = from_ms, .until_ms = to_ms + 1, .limit = CANDIDATES_MAX
    };
    g_autoptr(GArray) instants = numbers_new();
    g_autoptr(GArray) unsettled = run_array_new();
    for (bool more = true; more;) {
        g_autoptr(GArray) page = store_query_runs(store, &query, error);
        if (!page)
            return NULL;
        more = page->len == CANDIDATES_MAX;
        for (guint i = 0; i < page->len; i++) {
            Run copy = run_copy(&g_array_index(page, Run, i));
            g_array_append_val(unsettled, copy);
            query.before_id = copy.id;
        }
        take_succeeded(unsettled, query.before_id, instants);
    }
    sort_distinct(instants);
    return g_steal_pointer(&instants);
}

static void open_runs_clear(void *data) {
    g_free(((OpenRuns *)data)->executor);
}

GArray *store_open_runs(Store *store, int32_t app_id, GError **error) {
    g_autoptr(SqlRows) rows = sql_query(
        store,
        "SELECT app_id, executor, SUM(CASE WHEN state = ? THEN 1 ELSE 0 END), COUNT(*)"
        " FROM open_runs WHERE state IN (?, ?) AND ? IN (0, app_id)"
        " GROUP BY app_id, executor ORDER BY app_id",
        SQL_ARGS(sql_int(RUN_PENDING), sql_int(RUN_PENDING), sql_int(RUN_RUNNING), sql_int(app_id)),
        error);
    if (!rows)
        return NULL;
    GArray *all = g_array_new(FALSE, FALSE, sizeof(OpenRuns));
    g_array_set_clear_func(all, open_runs_clear);
    while (sql_next(rows)) {
        OpenRuns open = { .app_id = (int32_t)sql_int_at(rows, 0),
                          .executor = g_strdup(sql_text_at(rows, 1)),
                          .pending = sql_int_at(rows, 2),
                          .running = sql_int_at(rows, 3) - sql_int_at(rows, 2) };
        g_array_append_val(all, open);
    }
    return all;
}
