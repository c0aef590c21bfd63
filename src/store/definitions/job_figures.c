#include "store/definitions/job_figures.h"

#include "model/run/run.h"
#include "store/sql/sql.h"

static void job_figures_clear(void *figures) {
    g_free(((JobFigures *)figures)->name);
}

GArray *store_job_figures(Store *store, int limit, int64_t *out_total, GError **error) {
    SqlValue kind = sql_int(METRICS_REFERENCE_KIND);
    int64_t now_ms = 0;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(JobFigures));
    g_array_set_clear_func(all, job_figures_clear);
    if (!sql_query_int(store, "SELECT COUNT(*) FROM job_references WHERE kind = ?", SQL_ARGS(kind),
                       out_total, error))
        return NULL;
    if (*out_total == 0)
        return g_steal_pointer(&all);
    g_autoptr(SqlRows) rows = sql_query(
        store,
        "SELECT j.id, j.name, j.pause_from_ms, j.pause_until_ms, t.failing, t.last_firing,"
        " t.last_ended_ms, t.last_success_ms, t.recent, o.runs FROM job_references r"
        " JOIN jobs j ON j.id = r.job_id LEFT JOIN job_states t ON t.job_id = j.id"
        " LEFT JOIN (SELECT job_id, COUNT(*) AS runs FROM open_runs WHERE state = ?"
        " GROUP BY job_id) o ON o.job_id = j.id WHERE r.kind = ? ORDER BY r.job_id LIMIT ?",
        SQL_ARGS(sql_int(RUN_RUNNING), kind, sql_int(limit)), error);
    if (!rows || !store_now_ms(store, &now_ms, error))
        return NULL;
    while (sql_next(rows)) {
        JobFigures figures = {
            .job_id = (int32_t)sql_int_at(rows, 0),
            .name = g_strdup(sql_text_at(rows, 1)),
            .paused = sql_int_at(rows, 2) <= now_ms && sql_int_at(rows, 3) > now_ms,
            .failing = sql_int_at(rows, 4),
            .last_firing = sql_int_at(rows, 5),
            .last_ended_ms = sql_int_at(rows, 6),
            .last_success_ms = sql_int_at(rows, 7),
            .recent = (uint64_t)sql_int_at(rows, 8),
            .running = sql_int_at(rows, 9),
        };
        g_array_append_val(all, figures);
    }
    return g_steal_pointer(&all);
}
