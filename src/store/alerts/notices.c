#include "store/alerts/notices.h"

#include "store/schema/tables.h"

/* The first release knows the kinds up to NOTICE_RECOVERED, and reads only the low half of the
 * column. So a later kind is stored in the high half, above the first release's nearest word. That
 * release passes over a subject that is no job's id. */
static const NoticeKind stand_ins[NOTICE_KIND_COUNT] = {
    [NOTICE_UNHEARD] = NOTICE_SLOW,         [NOTICE_MOOT] = NOTICE_SLOW,
    [NOTICE_UNREADABLE] = NOTICE_MISSED,    [NOTICE_READABLE] = NOTICE_RECOVERED,
    [NOTICE_CLOCK_STEPPED] = NOTICE_FAILED,
};

SqlValue notice_kind_value(NoticeKind kind) {
    return sql_int(kind <= NOTICE_RECOVERED ? kind : (int64_t)kind << 32 | stand_ins[kind]);
}

static NoticeKind kind_from(uint64_t stored) {
    uint32_t later = stored >> 32, stand_in = (uint32_t)stored;
    if (later && later < NOTICE_KIND_COUNT)
        return later;
    return stand_in <= NOTICE_RECOVERED ? stand_in : NOTICE_FAILED;
}

Notice notice_at(const SqlRows *rows, int first) {
    int64_t reason = sql_int_at(rows, first + 3);
    Notice notice = {
        .job_id = (int32_t)sql_int_at(rows, first),
        .app_id = (int32_t)sql_int_at(rows, first + 1),
        .kind = kind_from((uint64_t)sql_int_at(rows, first + 2)),
        .reason = reason > 0 && reason < REASON_COUNT ? (Reason)reason : REASON_NONE,
        .run_id = sql_int_at(rows, first + 4),
        .due_ms = sql_int_at(rows, first + 5),
        .at_ms = sql_int_at(rows, first + 6),
    };
    if (notice.kind == NOTICE_CLOCK_STEPPED)
        notice.job_id = 0;
    else if (notice.kind == NOTICE_UNREADABLE || notice.kind == NOTICE_READABLE)
        notice.job_id = -notice.job_id;
    return notice;
}

void notice_add_row(GArray *values, const Notice *notice) {
    sql_values_add(values, SQL_ARGS(notice_kind_value(notice->kind),
                                    sql_int(notice_subject(notice)), sql_int(notice->app_id),
                                    sql_int(notice->at_ms), sql_int(notice->run_id),
                                    sql_int(notice->due_ms), sql_int(notice->reason)));
}

GArray *store_read_notices(Store *store, int limit, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store, "SELECT id, " NOTICE_FIELDS ", at_ms FROM notices ORDER BY id LIMIT ?",
                  SQL_ARGS(sql_limit(limit)), error);
    if (!rows)
        return NULL;
    GArray *notices = g_array_new(FALSE, FALSE, sizeof(StoredNotice));
    while (sql_next(rows)) {
        StoredNotice stored = { .key = sql_int_at(rows, 0), .notice = notice_at(rows, 1) };
        g_array_append_val(notices, stored);
    }
    return notices;
}

bool store_delete_notices(Store *store, const GArray *notices, GError **error) {
    g_autoptr(GArray) keys = numbers_new();
    for (guint i = 0; i < notices->len; i++)
        g_array_append_val(keys, g_array_index(notices, StoredNotice, i).key);
    if (!sql_exec(store, "DELETE FROM notices WHERE id IN ??", SQL_ARGS(sql_array(keys)), error))
        return false;
    return sql_changed(store) == keys->len ||
           error_set(error, BELFRY_ERROR_STALE, "another node has taken these notices");
}
