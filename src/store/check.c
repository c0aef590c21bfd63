/* check.c: looks for what is wrong with a store. */
#include "store/connection.h"
#include "store/job_rows.h"

#define CHECK_DEADLINE_MS 3600000

enum {
    JOBS_TOGETHER = 10000
};

static bool check_database(Store *store, GPtrArray *problems, GError **error) {
    if (!store->driver->damage_query)
        return true;
    g_autoptr(GError) failure = NULL;
    g_auto(GStrv) found =
        sql_query_texts(store, store->driver->damage_query, SQL_NO_ARGS, &failure);
    for (GStrv problem = found; problem && *problem; problem++)
        g_ptr_array_add(problems, g_strdelimit(g_strdup(*problem), "\n", ' '));
    if (found)
        return true;
    if (failure->code != BELFRY_ERROR_FAILED) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    /* Some damage stops the check itself. */
    g_ptr_array_add(problems, g_strconcat("the store is damaged: ", failure->message, NULL));
    return true;
}

static bool count_unreadable_jobs(Store *store, int64_t *count, GError **error) {
    for (int64_t after = 0;;) {
        g_autoptr(SqlTransaction) snapshot = sql_begin_snapshot(store, error);
        if (!snapshot)
            return false;
        g_autoptr(GArray) ids =
            sql_query_ints(store, "SELECT id FROM jobs WHERE id > ? ORDER BY id LIMIT ?",
                           SQL_ARGS(sql_int(after), sql_int(JOBS_TOGETHER)), error);
        if (!ids || ids->len == 0)
            return ids;
        g_autoptr(GPtrArray) jobs = job_array_new();
        if (!jobs_read(store, ids, jobs, error))
            return false;
        *count += ids->len - jobs->len;
        after = g_array_index(ids, int64_t, ids->len - 1);
    }
}

bool store_check(Store *store, GPtrArray *problems, GError **error) {
    store_set_deadline(store, CHECK_DEADLINE_MS);
    int64_t unreadable = 0;
    if (!check_database(store, problems, error) ||
        !count_unreadable_jobs(store, &unreadable, error))
        return false;
    if (unreadable > 0)
        g_ptr_array_add(
            problems,
            g_strdup_printf("jobs that cannot be read here, and so do not run: %" G_GINT64_FORMAT,
                            unreadable));
    return true;
}
