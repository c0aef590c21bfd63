#include "store/alerts/alerts.h"

#include "store/alerts/notices.h"
#include "store/schema/tables.h"

void alert_free(Alert *alert) {
    g_ref_string_release(alert->channel);
    g_ref_string_release(alert->job);
    g_free(alert);
}

static void news_clear(void *data) {
    News *news = data;
    g_ref_string_release(news->channel);
    g_ref_string_release(news->job);
}

GArray *news_array_new(void) {
    GArray *array = g_array_new(false, false, sizeof(News));
    g_array_set_clear_func(array, news_clear);
    return array;
}

static void add_row(GArray *values, SqlArgs own, const Notice *notice) {
    SqlArgs rest =
        SQL_ARGS(sql_int(notice->app_id), notice_kind_value(notice->kind), sql_int(notice->reason),
                 sql_int(notice->run_id), sql_int(notice->due_ms), sql_int(notice->at_ms));
    sql_values_add(values, own);
    sql_values_add(values, rest);
}

GPtrArray *store_read_alerts(Store *store, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store,
                  "SELECT channel, job, since_ms, told_ms, remind_ms, recovered_ms, told_levels, "
                  "episodes, " NOTICE_FIELDS ", noticed_ms FROM alerts",
                  SQL_NO_ARGS, error);
    if (!rows)
        return NULL;
    GPtrArray *alerts = g_ptr_array_new();
    while (sql_next(rows)) {
        Alert alert = {
            .channel = g_ref_string_new_intern(sql_text_at(rows, 0)),
            .job = g_ref_string_new(sql_text_at(rows, 1)),
            .since_ms = sql_int_at(rows, 2),
            .told_ms = sql_int_at(rows, 3),
            .remind_ms = sql_int_at(rows, 4),
            .recovered_ms = sql_int_at(rows, 5),
            .told_levels = (int32_t)sql_int_at(rows, 6),
            .episodes = (int32_t)sql_int_at(rows, 7),
            .notice = notice_at(rows, 8),
        };
        g_ptr_array_add(alerts, g_memdup2(&alert, sizeof alert));
    }
    return alerts;
}

static bool write_alerts(Store *store, const GPtrArray *alerts, GError **error) {
    g_autoptr(GArray) values = sql_values_new();
    for (guint i = 0; i < alerts->len; i++) {
        const Alert *alert = alerts->pdata[i];
        SqlValue channel = sql_text(alert->channel);
        SqlValue subject = sql_int(notice_subject(&alert->notice));
        if (!alert->removed)
            add_row(values,
                    SQL_ARGS(channel, subject, sql_text(alert->job), sql_int(alert->since_ms),
                             sql_int(alert->told_ms), sql_int(alert->remind_ms),
                             sql_int(alert->recovered_ms), sql_int(alert->told_levels),
                             sql_int(alert->episodes)),
                    &alert->notice);
        else if (!sql_exec(store, "DELETE FROM alerts WHERE channel = ? AND job_id = ?",
                           SQL_ARGS(channel, subject), error))
            return false;
    }
    return sql_write(store, &alerts_table, SQL_UPSERT, sql_values(values), error);
}

static bool write_news(Store *store, const GArray *news, GError **error) {
    int64_t position = 0;
    if (news->len > 0 &&
        !sql_query_int(store, "SELECT MAX(place) FROM outbox", SQL_NO_ARGS, &position, error))
        return false;
    g_autoptr(GArray) values = sql_values_new();
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = news->len; i-- > 0;) { /* Of two items with one key, the later counts. */
        const News *item = &g_array_index(news, News, i);
        int32_t subject = notice_subject(&item->notice);
        if (g_hash_table_add(keys,
                             g_strdup_printf("%d %d %s", subject, item->status, item->channel)))
            add_row(values,
                    SQL_ARGS(sql_text(item->channel), sql_int(subject), sql_int(item->status),
                             sql_text(item->job), sql_int(item->since_ms), sql_int(item->at_ms),
                             sql_int(position + 1 + i)),
                    &item->notice);
    }
    return sql_write(store, &outbox_table, SQL_UPSERT, sql_values(values), error);
}

bool store_commit_alerts(Store *store, const GArray *notices, const GPtrArray *alerts,
                         const GArray *news, GError **error) {
    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    return transaction && (notices->len == 0 || store_delete_notices(store, notices, error)) &&
           write_alerts(store, alerts, error) && write_news(store, news, error) &&
           sql_commit(transaction, error);
}

GHashTable *store_count_outbox(Store *store, GError **error) {
    g_autoptr(SqlRows) rows = sql_query(
        store, "SELECT channel, COUNT(*) FROM outbox GROUP BY channel", SQL_NO_ARGS, error);
    if (!rows)
        return NULL;
    GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (sql_next(rows))
        g_hash_table_insert(counts, g_strdup(sql_text_at(rows, 0)),
                            GUINT_TO_POINTER(sql_int_at(rows, 1)));
    return counts;
}

GArray *store_read_outbox(Store *store, const char *channel, int limit, GError **error) {
    g_autoptr(SqlRows) rows = sql_query(store,
                                        "SELECT job, status, since_ms, at_ms, place, " NOTICE_FIELDS
                                        ", noticed_ms FROM outbox WHERE channel = ?"
                                        " ORDER BY place LIMIT ?",
                                        SQL_ARGS(sql_text(channel), sql_int(limit)), error);
    if (!rows)
        return NULL;
    GArray *news = news_array_new();
    while (sql_next(rows)) {
        News item = {
            .channel = g_ref_string_new_intern(channel),
            .job = g_ref_string_new(sql_text_at(rows, 0)),
            .status = (NewsStatus)sql_int_at(rows, 1),
            .since_ms = sql_int_at(rows, 2),
            .at_ms = sql_int_at(rows, 3),
            .position = sql_int_at(rows, 4),
            .notice = notice_at(rows, 5),
        };
        g_array_append_val(news, item);
    }
    return news;
}

bool store_pass_news_on(Store *store, const GArray *news, const char *const *queues,
                        GError **error) {
    g_autoptr(GArray) copies = news_array_new();
    for (const char *const *queue = queues; *queue; queue++) {
        for (guint i = 0; i < news->len; i++) {
            News copy = g_array_index(news, News, i);
            copy.channel = g_ref_string_new_intern(*queue);
            g_ref_string_acquire(copy.job);
            g_array_append_val(copies, copy);
        }
    }
    const News *last = &g_array_index(news, News, news->len - 1);
    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    return transaction && write_news(store, copies, error) &&
           store_trim_outbox(store, last->channel, last->position, error) &&
           sql_commit(transaction, error);
}

bool store_trim_outbox(Store *store, const char *channel, int64_t through_position,
                       GError **error) {
    return sql_exec(store, "DELETE FROM outbox WHERE channel = ? AND place <= ?",
                    SQL_ARGS(sql_text(channel), sql_int(through_position)), error);
}
