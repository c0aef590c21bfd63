#include "store/definitions/jobs.h"

#include "model/run/run.h"
#include "store/definitions/job_rows.h"
#include "store/schema/tables.h"

enum {
    WINDOW_MARGIN = 300,
};

/* Whether the job counts as `failing` in a JobQuery. */
static bool job_state_is_failing(const JobState *state) {
    uint64_t recent = state->recent;
    while (recent_last(recent) == RUN_SKIPPED)
        recent = recent_before_last(recent);
    RunState last = recent_last(recent);
    return last == RUN_FAILED || last == RUN_TIMED_OUT || last == RUN_LOST || last == RUN_MISSED ||
           (state->detail && strstr(state->detail, "\"trouble\":"));
}

void job_state_add_row(GArray *values, const JobState *state) {
    sql_values_add(values,
                   SQL_ARGS(sql_int(state->job_id), sql_int(state->partition),
                            sql_int(state->cursor_ms), sql_int(state->next_ms),
                            sql_int(state->last_firing), sql_int(state->last_ended_ms),
                            sql_int(state->last_success_ms), sql_int((int64_t)state->recent),
                            sql_int(job_state_is_failing(state)), sql_text(state->detail)));
}

bool job_states_read(Store *store, const GArray *ids, GArray *states, GError **error) {
    for (guint start = 0; start < ids->len; start += SQL_LIST_MAX) {
        g_autoptr(SqlRows) rows =
            sql_query(store, "SELECT * FROM job_states WHERE job_id IN ?? ORDER BY job_id",
                      SQL_ARGS(sql_page(ids, start)), error);
        if (!rows)
            return false;
        while (sql_next(rows)) {
            const char *detail = sql_text_at(rows, 9);
            JobState state = { .job_id = (int32_t)sql_int_at(rows, 0),
                               .partition = (int32_t)sql_int_at(rows, 1),
                               .cursor_ms = sql_int_at(rows, 2),
                               .next_ms = sql_int_at(rows, 3),
                               .last_firing = sql_int_at(rows, 4),
                               .last_ended_ms = sql_int_at(rows, 5),
                               .last_success_ms = sql_int_at(rows, 6),
                               .recent = (uint64_t)sql_int_at(rows, 7),
                               .detail = detail ? g_ref_string_new(detail) : NULL };
            g_array_append_val(states, state);
        }
    }
    return true;
}

static JobState take_state(JobState *state) {
    JobState taken = *state;
    state->detail = NULL;
    return taken;
}

bool store_job_state(Store *store, int32_t job_id, JobState *out, GError **error) {
    int64_t id = job_id;
    g_autoptr(GArray) ids = g_array_append_val(numbers_new(), id);
    g_autoptr(GArray) states = job_state_array_new();
    if (!job_states_read(store, ids, states, error))
        return false;
    *out = states->len ? take_state(&g_array_index(states, JobState, 0)) : (JobState){ 0 };
    return true;
}

static void append_like(SqlBuilder *sql, const char *column, const char *edge, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    GString *pattern = g_string_append(g_string_new("%"), edge);
    for (const char *at = folded; *at; at++) {
        if (strchr("%_!", *at))
            g_string_append_c(pattern, '!');
        g_string_append_c(pattern, *at);
    }
    g_string_append_printf(pattern, "%s%%", edge);
    g_string_append_printf(sql->text, " AND %s", column);
    sql_append(sql, " LIKE ? ESCAPE '!'", SQL_ARGS(sql_text(pattern->str)));
    g_ptr_array_add(sql->kept, g_string_free(pattern, FALSE));
}

static void append_filter(SqlBuilder *sql, Filter filter, const char *condition, SqlArgs args) {
    if (filter == FILTER_ANY)
        return;
    sql_append(sql, filter == FILTER_ONLY ? " AND (" : " AND NOT (", SQL_NO_ARGS);
    sql_append(sql, condition, args);
    sql_append(sql, ")", SQL_NO_ARGS);
}

#define IS_PAUSED "pause_from_ms <= ? AND pause_until_ms > ?"
/* AMONG_FAILING reads every state once; IS_FAILING reads one for each job that is looked at. */
#define AMONG_FAILING "id IN (SELECT job_id FROM job_states WHERE failing = 1)"
#define IS_FAILING "EXISTS (SELECT 1 FROM job_states WHERE job_id = id AND failing = 1)"

static void append_filters(SqlBuilder *sql, const JobQuery *query, bool few_jobs) {
    sql_append_among(sql, "app_id", query->app_ids);
    append_filter(sql, query->workflows, "is_workflow = 1", SQL_NO_ARGS);
    append_filter(sql, query->paused, IS_PAUSED,
                  SQL_ARGS(sql_int(query->now_ms), sql_int(query->now_ms)));
    append_filter(sql, query->failing, few_jobs ? IS_FAILING : AMONG_FAILING, SQL_NO_ARGS);
    if (query->may_fire)
        sql_append(sql, " AND NOT (pause_from_ms <= ? AND pause_until_ms = ?)",
                   SQL_ARGS(sql_int(query->now_ms), sql_int(INT64_MAX)));
    if (query->owner)
        sql_append(sql, " AND owner = ?", SQL_ARGS(sql_text(query->owner)));
    if (query->tag)
        append_like(sql, "tags", "\n", query->tag);
    if (query->search)
        append_like(sql, "words", "", query->search);
}

/* Each order has a table that lists jobs, from some place on, with `listed` for the id. */
static const struct {
    const char *source, *order;
} orders[] = {
    [JOBS_BY_NAME] = { "SELECT id AS listed, name AS place FROM jobs WHERE name > ?", "name" },
    [JOBS_BY_ID] = { "SELECT id AS listed, id AS place FROM jobs WHERE id > ?", "id" },
    [JOBS_BY_NEXT] = { "SELECT job_id AS listed, next_ms AS place FROM job_states"
                       " WHERE next_ms > 0 AND (next_ms > ? OR (next_ms = ? AND job_id > ?))",
                       "next_ms, job_id" },
};

static void append_source(SqlBuilder *sql, const JobQuery *query) {
    SqlValue name = sql_text(query->after_name ? query->after_name : "");
    SqlValue id = sql_int(query->after_id), next = sql_int(query->after_next_ms);
    const SqlArgs starts[] = { [JOBS_BY_NAME] = SQL_ARGS(name),
                               [JOBS_BY_ID] = SQL_ARGS(id),
                               [JOBS_BY_NEXT] = SQL_ARGS(next, next, id) };
    sql_append(sql, orders[query->order].source, starts[query->order]);
}

static GArray *query_page(Store *store, SqlBuilder *sql, const JobQuery *query, const char *order,
                          GError **error) {
    g_string_append_printf(sql->text, " ORDER BY %s", order);
    sql_append(sql, " LIMIT ? OFFSET ?", SQL_ARGS(sql_limit(query->limit), sql_int(query->skip)));
    return sql_query_ints(store, sql->text->str, sql_values(sql->values), error);
}

/* Searches the next `window` jobs in the query's order, or all jobs for 0. */
static GArray *query_window(Store *store, const JobQuery *query, int64_t window, GError **error) {
    g_auto(SqlBuilder) sql = sql_builder("SELECT id FROM (");
    append_source(&sql, query);
    if (window > 0) {
        g_string_append_printf(sql.text, " ORDER BY %s", orders[query->order].order);
        sql_append(&sql, " LIMIT ?", SQL_ARGS(sql_int(window)));
    }
    sql_append(&sql, ") AS listing JOIN jobs ON id = listed WHERE 1 = 1", SQL_NO_ARGS);
    append_filters(&sql, query, window > 0);
    return query_page(store, &sql, query, "place, listed", error);
}

/* Walking the names is quick when many jobs match, and far slower than a scan when few do. COALESCE
 * is here to keep a database from walking them. */
static GArray *query_scan(Store *store, const JobQuery *query, GError **error) {
    g_auto(SqlBuilder) sql = sql_builder("SELECT id FROM jobs");
    sql_append(&sql, " WHERE COALESCE(name, '') > ?",
               SQL_ARGS(sql_text(query->after_name ? query->after_name : "")));
    append_filters(&sql, query, false);
    return query_page(store, &sql, query, "COALESCE(name, '')", error);
}

static GArray *query_unsorted(Store *store, const JobQuery *query, GError **error) {
    g_auto(SqlBuilder) sql = sql_builder("SELECT id FROM jobs WHERE 1 = 1");
    append_filters(&sql, query, false);
    sql_append(&sql, " LIMIT ?", SQL_ARGS(sql_limit(query->limit)));
    return sql_query_ints(store, sql.text->str, sql_values(sql.values), error);
}

static GArray *query_ids(Store *store, const JobQuery *query, GError **error) {
    if (query->order == JOBS_UNSORTED)
        return query_unsorted(store, query, error);
    if (query->limit > 0) {
        int64_t window = query->skip + INT64_C(2) * query->limit + WINDOW_MARGIN;
        g_autoptr(GArray) ids = query_window(store, query, window, error);
        if (!ids || ids->len == (guint)query->limit)
            return g_steal_pointer(&ids);
    }
    return query->order == JOBS_BY_NAME ? query_scan(store, query, error)
                                        : query_window(store, query, 0, error);
}

static void job_entry_clear(void *data) {
    JobEntry *entry = data;
    job_unref(entry->job);
    job_state_clear(&entry->state);
}

/* Pairs jobs with their states, in the order of `ids`. */
static GArray *entries_of(const GArray *ids, const GPtrArray *jobs, GArray *states) {
    g_autoptr(GHashTable) job_by_id = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) state_by_id = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < jobs->len; i++)
        g_hash_table_insert(job_by_id, GINT_TO_POINTER(((Job *)jobs->pdata[i])->id),
                            jobs->pdata[i]);
    for (guint i = 0; i < states->len; i++) {
        JobState *state = &g_array_index(states, JobState, i);
        g_hash_table_insert(state_by_id, GINT_TO_POINTER(state->job_id), state);
    }
    GArray *entries = g_array_sized_new(FALSE, FALSE, sizeof(JobEntry), ids->len);
    g_array_set_clear_func(entries, job_entry_clear);
    for (guint i = 0; i < ids->len; i++) {
        void *id = GINT_TO_POINTER(g_array_index(ids, int64_t, i));
        Job *job = g_hash_table_lookup(job_by_id, id);
        JobState *state = g_hash_table_lookup(state_by_id, id);
        if (!job)
            continue;
        JobEntry entry = { job_ref(job), state ? take_state(state) : (JobState){ 0 } };
        g_array_append_val(entries, entry);
    }
    return entries;
}

GArray *store_query_jobs(Store *store, const JobQuery *query, GError **error) {
    g_autoptr(SqlTransaction) snapshot = sql_begin_snapshot(store, error);
    g_autoptr(GArray) ids = snapshot ? query_ids(store, query, error) : NULL;
    g_autoptr(GPtrArray) jobs = job_array_new();
    g_autoptr(GArray) states = job_state_array_new();
    if (!ids || !jobs_read(store, ids, jobs, error) || !job_states_read(store, ids, states, error))
        return NULL;
    return entries_of(ids, jobs, states);
}

bool store_count_jobs(Store *store, const JobQuery *query, int64_t *out_count, GError **error) {
    g_auto(SqlBuilder) sql = sql_builder("SELECT COUNT(*) FROM jobs WHERE 1 = 1");
    append_filters(&sql, query, false);
    return sql_query_int(store, sql.text->str, sql_values(sql.values), out_count, error);
}

GArray *store_app_totals(Store *store, int64_t now_ms, GError **error) {
    g_autoptr(SqlRows) rows = sql_query(
        store,
        "SELECT whole.*, failing.jobs FROM (SELECT app_id, COUNT(*) AS jobs, SUM(is_workflow) AS"
        " workflows, SUM(CASE WHEN " IS_PAUSED " THEN 1 ELSE 0 END) AS paused FROM jobs"
        " GROUP BY app_id) AS whole LEFT JOIN (SELECT app_id, COUNT(*) AS jobs FROM job_states"
        " CROSS JOIN jobs WHERE failing = 1 AND id = job_id GROUP BY app_id) AS failing"
        " ON failing.app_id = whole.app_id ORDER BY whole.app_id",
        SQL_ARGS(sql_int(now_ms), sql_int(now_ms)), error);
    if (!rows)
        return NULL;
    GArray *all = g_array_new(FALSE, FALSE, sizeof(AppTotals));
    while (sql_next(rows)) {
        AppTotals totals = { .app_id = (int32_t)sql_int_at(rows, 0),
                             .jobs = sql_int_at(rows, 1) - sql_int_at(rows, 2),
                             .workflows = sql_int_at(rows, 2),
                             .paused = sql_int_at(rows, 3),
                             .failing = sql_int_at(rows, 4) };
        g_array_append_val(all, totals);
    }
    return all;
}

GHashTable *store_job_names(Store *store, const GArray *runs, GError **error) {
    g_autoptr(GArray) ids = numbers_new();
    for (guint i = 0; i < runs->len; i++) {
        int64_t id = g_array_index(runs, Run, i).job_id;
        g_array_append_val(ids, id);
    }
    sort_distinct(ids);
    g_autoptr(SqlRows) rows =
        sql_query(store,
                  "SELECT id, name FROM jobs WHERE id IN ??"
                  " UNION ALL SELECT id, name FROM tombstones WHERE kind = ? AND id IN ??",
                  SQL_ARGS(sql_array(ids), sql_int(DEFINITION_JOB), sql_array(ids)), error);
    if (!rows)
        return NULL;
    GHashTable *names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    while (sql_next(rows))
        g_hash_table_insert(names, GINT_TO_POINTER(sql_int_at(rows, 0)),
                            g_strdup(sql_text_at(rows, 1)));
    return names;
}
