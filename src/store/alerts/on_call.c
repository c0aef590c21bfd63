#include "store/alerts/on_call.h"

#include <jansson.h>

#include "store/alerts/notices.h"
#include "store/people/audit.h"
#include "store/schema/tables.h"

/* Takes the time. Marks that have lapsed are not joined. */
#define JOBS_WITH_MARKS                                                                            \
    " FROM jobs j LEFT JOIN job_states t ON t.job_id = j.id"                                       \
    " LEFT JOIN acknowledgements a ON a.job_id = j.id AND a.success_ms = t.last_success_ms"        \
    " LEFT JOIN silences s ON s.job_id = j.id AND s.until_ms > ?"

/* The keys are those that engine/flow/notices.c keeps in a job's state. */
#define IN_TROUBLE                                                                                 \
    "(t.detail LIKE '%\"unreadable\":%'"                                                           \
    " OR (t.detail LIKE '%\"trouble\":%' AND t.detail NOT LIKE '%\"moot\":%'))"

static void job_alert_clear(void *data) {
    JobAlert *alert = data;
    g_free(alert->job);
    g_ptr_array_unref(alert->channels);
    for (int kind = 0; kind < MARK_KINDS; kind++) {
        g_free(alert->marks[kind].by);
        g_free(alert->marks[kind].reason);
    }
}

static void append_source(SqlBuilder *sql, const AlertQuery *query) {
    SqlValue now = sql_int(query->now_ms);
    sql_append(sql, JOBS_WITH_MARKS " WHERE j.name > ?",
               SQL_ARGS(now, sql_text(query->after_name ? query->after_name : "")));
    sql_append_among(sql, "j.app_id", query->app_ids);
    sql_append_among(sql, "j.id", query->job_ids);
    if (query->only_in_trouble)
        sql_append(sql, " AND " IN_TROUBLE, SQL_NO_ARGS);
    if (query->only_silenced)
        sql_append(sql, " AND s.until_ms > 0", SQL_NO_ARGS);
    if (query->only_unpaused)
        sql_append(sql, " AND NOT (j.pause_from_ms <= ? AND j.pause_until_ms > ?)",
                   SQL_ARGS(now, now));
}

static void read_trouble(JobAlert *alert, const char *detail_text, int64_t last_firing) {
    json_auto_t *detail = detail_text ? json_loads(detail_text, 0, NULL) : NULL;
    const char *trouble = json_string_value(json_object_get(detail, "trouble"));
    bool unreadable = json_object_get(detail, "unreadable");
    alert->in_trouble = unreadable || (trouble && !json_object_get(detail, "moot"));
    NoticeKind kind = NOTICE_FAILED;
    for (NoticeKind each = 0; each < NOTICE_KIND_COUNT; each++)
        if (g_strcmp0(trouble, notice_kind_name(each)) == 0)
            kind = each;
    alert->latest = unreadable ? NOTICE_UNREADABLE : kind;
    alert->notice = (Notice){ .kind = alert->latest,
                              .job_id = alert->job_id,
                              .run_id = alert->latest <= NOTICE_LOST ? last_firing : 0 };
}

static Mark mark_at(const SqlRows *rows, int first) {
    return (Mark){ .at_ms = sql_int_at(rows, first),
                   .by = g_strdup(sql_text_at(rows, first + 1)),
                   .reason = g_strdup(sql_text_at(rows, first + 2)) };
}

static JobAlert job_alert_at(const SqlRows *rows, int64_t now_ms) {
    JobAlert alert = {
        .job_id = (int32_t)sql_int_at(rows, 0),
        .job = g_strdup(sql_text_at(rows, 1)),
        .paused = sql_int_at(rows, 2) <= now_ms && sql_int_at(rows, 3) > now_ms,
        .last_success_ms = sql_int_at(rows, 4),
        .channels = g_ptr_array_new_with_free_func(g_free),
        .marks = { [MARK_ACKNOWLEDGEMENT] = mark_at(rows, 7), [MARK_SILENCE] = mark_at(rows, 11) },
    };
    alert.marks[MARK_ACKNOWLEDGEMENT].kinds = (uint32_t)sql_int_at(rows, 10);
    alert.marks[MARK_SILENCE].until_ms = sql_int_at(rows, 14);
    read_trouble(&alert, sql_text_at(rows, 5), sql_int_at(rows, 6));
    return alert;
}

static bool add_what_channels_know(Store *store, GArray *alerts, GError **error) {
    g_autoptr(GHashTable) by_subject = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) subjects = numbers_new();
    for (guint i = 0; i < alerts->len; i++) {
        JobAlert *alert = &g_array_index(alerts, JobAlert, i);
        int64_t subject = notice_subject(&alert->notice);
        if (alert->in_trouble && g_hash_table_insert(by_subject, GINT_TO_POINTER(subject), alert))
            g_array_append_val(subjects, subject);
    }
    for (guint start = 0; start < subjects->len; start += SQL_LIST_MAX) {
        g_autoptr(SqlRows) rows =
            sql_query(store,
                      "SELECT channel, since_ms, " NOTICE_FIELDS ", noticed_ms FROM alerts"
                      " WHERE recovered_ms = 0 AND job_id IN ?? ORDER BY channel",
                      SQL_ARGS(sql_page(subjects, start)), error);
        if (!rows)
            return false;
        while (sql_next(rows)) {
            JobAlert *alert = g_hash_table_lookup(by_subject, GINT_TO_POINTER(sql_int_at(rows, 2)));
            g_ptr_array_add(alert->channels, g_strdup(sql_text_at(rows, 0)));
            if (alert->since_ms && alert->since_ms <= sql_int_at(rows, 1))
                continue;
            alert->since_ms = sql_int_at(rows, 1);
            alert->notice = notice_at(rows, 2);
        }
    }
    return true;
}

GArray *store_query_alerts(Store *store, const AlertQuery *query, GError **error) {
    g_auto(SqlBuilder) sql = sql_builder(
        "SELECT j.id, j.name, j.pause_from_ms, j.pause_until_ms, t.last_success_ms, t.detail,"
        " t.last_firing, a.at_ms, a.actor, a.reason, a.kinds, s.at_ms, s.actor, s.reason,"
        " s.until_ms");
    append_source(&sql, query);
    sql_append(&sql, " ORDER BY j.name LIMIT ?", SQL_ARGS(sql_limit(query->limit)));
    g_autoptr(SqlRows) rows = sql_builder_query(store, &sql, error);
    if (!rows)
        return NULL;
    g_autoptr(GArray) alerts = g_array_new(FALSE, FALSE, sizeof(JobAlert));
    g_array_set_clear_func(alerts, job_alert_clear);
    while (sql_next(rows)) {
        JobAlert alert = job_alert_at(rows, query->now_ms);
        g_array_append_val(alerts, alert);
    }
    return add_what_channels_know(store, alerts, error) ? g_steal_pointer(&alerts) : NULL;
}

bool store_count_alerts(Store *store, const AlertQuery *query, int64_t *out, GError **error) {
    g_auto(SqlBuilder) sql = sql_builder("SELECT COUNT(*)");
    append_source(&sql, query);
    return sql_query_int(store, sql.text->str, sql_values(sql.values), out, error);
}

/* Marks that have lapsed are deleted here, so each table has at most a row for each job. */
static bool delete_marks(Store *store, MarkKind kind, const GArray *job_ids, int64_t now_ms,
                         GError **error) {
    bool is_silence = kind == MARK_SILENCE;
    for (guint start = 0; start < job_ids->len; start += SQL_LIST_MAX)
        if (!sql_exec(store,
                      is_silence ? "DELETE FROM silences WHERE job_id IN ??"
                                 : "DELETE FROM acknowledgements WHERE job_id IN ??",
                      SQL_ARGS(sql_page(job_ids, start)), error))
            return false;
    if (is_silence)
        return sql_exec(store, "DELETE FROM silences WHERE until_ms <= ?",
                        SQL_ARGS(sql_int(now_ms)), error);
    return sql_exec(store,
                    "DELETE FROM acknowledgements WHERE NOT EXISTS"
                    " (SELECT 1 FROM jobs WHERE jobs.id = acknowledgements.job_id)",
                    SQL_NO_ARGS, error);
}

bool store_put_marks(Store *store, const GArray *jobs, MarkKind kind, int64_t now_ms,
                     const GArray *trail, GError **error) {
    g_autoptr(GArray) rows = sql_values_new();
    g_autoptr(GArray) unmarked = numbers_new();
    for (guint i = 0; i < jobs->len; i++) {
        const JobAlert *job = &g_array_index(jobs, JobAlert, i);
        const Mark *mark = &job->marks[kind];
        int64_t id = job->job_id;
        if (!mark->at_ms) {
            g_array_append_val(unmarked, id);
            continue;
        }
        sql_values_add(rows, SQL_ARGS(sql_int(id), sql_int(mark->at_ms), sql_text(mark->by),
                                      sql_text(mark->reason)));
        if (kind == MARK_SILENCE)
            sql_values_add(rows, SQL_ARGS(sql_int(mark->until_ms)));
        else
            sql_values_add(rows, SQL_ARGS(sql_int(mark->kinds), sql_int(job->last_success_ms)));
    }
    const SqlTable *table = kind == MARK_SILENCE ? &silences_table : &acknowledgements_table;
    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    return transaction && delete_marks(store, kind, unmarked, now_ms, error) &&
           sql_write(store, table, SQL_UPSERT, sql_values(rows), error) &&
           store_add_audit(store, trail, error) && sql_commit(transaction, error);
}

bool store_read_marks(Store *store, int32_t job_id, int64_t now_ms, uint32_t *out_acknowledged,
                      bool *out_silenced, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store, "SELECT a.kinds, s.until_ms" JOBS_WITH_MARKS " WHERE j.id = ?",
                  SQL_ARGS(sql_int(now_ms), sql_int(job_id)), error);
    if (!rows)
        return false;
    bool found = sql_next(rows);
    *out_acknowledged = found ? (uint32_t)sql_int_at(rows, 0) : 0;
    *out_silenced = found && sql_int_at(rows, 1);
    return true;
}

bool store_sum_silences(Store *store, int64_t now_ms, int64_t *out, GError **error) {
    return sql_query_int(store, "SELECT SUM(at_ms) FROM silences WHERE until_ms > ?",
                         SQL_ARGS(sql_int(now_ms)), out, error);
}

GStrv store_overdue_queues(Store *store, int64_t before_ms, GError **error) {
    return sql_query_texts(store,
                           "SELECT DISTINCT channel FROM outbox WHERE at_ms < ? ORDER BY channel",
                           SQL_ARGS(sql_int(before_ms)), error);
}
