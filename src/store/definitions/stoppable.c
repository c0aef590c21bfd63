#include "store/definitions/stoppable.h"

#include "model/job/cut_off.h"
#include "model/run/run.h"
#include "store/definitions/job_rows.h"

enum {
    COLUMN_ID,
    COLUMN_APP,
    COLUMN_INCARNATION,
    COLUMN_JOB,
    COLUMN_ATTEMPT
};

#define RUNNING_ON_LINKED                                                                          \
    " FROM open_runs WHERE app_id IN ?? AND state = ? AND incarnation IS NOT NULL LIMIT 200000"

static void stoppable_run_clear(void *run) {
    g_free(((StoppableRun *)run)->incarnation);
}

/* Job id to Job, for the jobs that have such runs. */
static GHashTable *read_jobs(Store *store, SqlArgs args, GError **error) {
    g_autoptr(GArray) ids =
        sql_query_ints(store, "SELECT DISTINCT job_id" RUNNING_ON_LINKED, args, error);
    g_autoptr(GPtrArray) jobs = job_array_new();
    if (!ids || !jobs_read(store, ids, jobs, error))
        return NULL;
    GHashTable *by_id = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)job_unref);
    for (unsigned i = 0; i < jobs->len; i++) {
        Job *job = jobs->pdata[i];
        g_hash_table_insert(by_id, GINT_TO_POINTER(job->id), job_ref(job));
    }
    return by_id;
}

GArray *store_stoppable_runs(Store *store, const GArray *app_ids, GError **error) {
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(StoppableRun));
    g_array_set_clear_func(runs, stoppable_run_clear);
    if (app_ids->len == 0)
        return g_steal_pointer(&runs);
    SqlArgs args = SQL_ARGS(sql_array(app_ids), sql_int(RUN_RUNNING));
    g_autoptr(SqlRows) rows = sql_query(
        store, "SELECT id, app_id, incarnation, job_id, attempt" RUNNING_ON_LINKED, args, error);
    g_autoptr(GHashTable) jobs = rows ? read_jobs(store, args, error) : NULL;
    if (!jobs)
        return NULL;
    while (sql_next(rows)) {
        const Job *job = g_hash_table_lookup(jobs, GINT_TO_POINTER(sql_int_at(rows, COLUMN_JOB)));
        if (!job || cut_off_rule(job, sql_int_at(rows, COLUMN_ATTEMPT)) != CUT_OFF_STOP)
            continue;
        StoppableRun run = { sql_int_at(rows, COLUMN_ID), (int32_t)sql_int_at(rows, COLUMN_APP),
                             g_strdup(sql_text_at(rows, COLUMN_INCARNATION)) };
        g_array_append_val(runs, run);
    }
    return g_steal_pointer(&runs);
}
