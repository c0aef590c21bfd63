#include "store/definitions/unreadable.h"

#include "store/definitions/job_rows.h"
#include "store/definitions/stored_row.h"
#include "store/schema/tables.h"

enum {
    NOTED_MAX = 1000, /* For one call. */
    CHECKED_TOGETHER = 10000,
};

static char *describe(DefinitionKind kind, const char *name, const char *cause) {
    static const char *const outcomes[] = {
        [DEFINITION_APP] = "its jobs do not run",
        [DEFINITION_JOB] = "it does not run",
        [DEFINITION_CHANNEL] = "no alert reaches it",
        [DEFINITION_CALENDAR] = "the jobs that name it do not run",
    };
    return g_strdup_printf("the %s '%s' cannot be read, so %s: %s", definition_kind_name(kind),
                           name, outcomes[kind], cause);
}

void unreadable_log(DefinitionKind kind, const char *name, const char *cause) {
    g_autofree char *text = describe(kind, name, cause);
    g_warning("%s", text);
}

static void unreadable_clear(void *data) {
    Unreadable *unreadable = data;
    g_free(unreadable->name);
    g_free(unreadable->text);
}

static GArray *unreadable_array_new(void) {
    GArray *list = g_array_new(false, false, sizeof(Unreadable));
    g_array_set_clear_func(list, unreadable_clear);
    return list;
}

static void add_if_unreadable(GArray *list, DefinitionKind kind, const char *name, int32_t app_id,
                              const char *cause) {
    if (!cause)
        return;
    Unreadable unreadable = { kind, g_strdup(name), app_id, describe(kind, name, cause) };
    g_array_append_val(list, unreadable);
}

static GArray *list_all_but_jobs(Store *store, GError **error) {
    g_autoptr(GPtrArray) apps = store_list_apps(store, error);
    g_autoptr(GPtrArray) channels = apps ? store_list_channels(store, error) : NULL;
    g_autoptr(GPtrArray) calendars = channels ? store_list_calendars(store, error) : NULL;
    if (!calendars)
        return NULL;
    GArray *list = unreadable_array_new();
    for (guint i = 0; i < apps->len; i++) {
        const App *app = apps->pdata[i];
        add_if_unreadable(list, DEFINITION_APP, app->name, app->id, app->unreadable);
    }
    for (guint i = 0; i < channels->len; i++) {
        const Channel *channel = channels->pdata[i];
        add_if_unreadable(list, DEFINITION_CHANNEL, channel->name, 0, channel->unreadable);
    }
    for (guint i = 0; i < calendars->len; i++) {
        const NamedCalendar *calendar = calendars->pdata[i];
        add_if_unreadable(list, DEFINITION_CALENDAR, calendar->name, 0, calendar->unreadable);
    }
    return list;
}

GArray *store_list_unreadable(Store *store, GError **error) {
    g_autoptr(GArray) list = list_all_but_jobs(store, error);
    if (!list)
        return NULL;
    g_autoptr(SqlRows) rows =
        sql_query(store,
                  "SELECT j.name, j.app_id, u.cause FROM unreadable_jobs u CROSS JOIN jobs j"
                  " CROSS JOIN partitions p WHERE j.id = u.job_id AND j.revision = u.revision"
                  " AND p.id = j.partition_id AND p.owner = u.node ORDER BY u.job_id LIMIT ?",
                  SQL_ARGS(sql_int(UNREADABLE_JOBS_LISTED)), error);
    while (rows && sql_next(rows))
        add_if_unreadable(list, DEFINITION_JOB, sql_text_at(rows, 0), (int32_t)sql_int_at(rows, 1),
                          sql_text_at(rows, 2));
    return rows ? g_steal_pointer(&list) : NULL;
}

void store_note_unreadable(Store *store, const char *node, const GPtrArray *jobs) {
    g_autoptr(GArray) rows = sql_values_new();
    for (guint i = 0, noted = 0; i < jobs->len && noted < NOTED_MAX; i++) {
        const Job *job = jobs->pdata[i];
        if (!job->unreadable)
            continue;
        g_autofree char *name = g_strconcat(job->app, "/", job->name, NULL);
        unreadable_log(DEFINITION_JOB, name, job->unreadable);
        sql_values_add(rows, SQL_ARGS(sql_int(job->id), sql_int(job->revision), sql_text(node),
                                      sql_text(job->unreadable)));
        noted++;
    }
    g_autoptr(GError) error = NULL;
    if (!sql_write(store, &unreadable_jobs_table, SQL_UPSERT, sql_values(rows), &error))
        g_warning("the overview will not name those jobs: %s", error->message);
}

static bool find_unreadable_jobs(Store *store, GArray *list, int64_t *count, GError **error) {
    for (int64_t after = 0;;) {
        g_autoptr(GArray) ids =
            sql_query_ints(store, "SELECT id FROM jobs WHERE id > ? ORDER BY id LIMIT ?",
                           SQL_ARGS(sql_int(after), sql_int(CHECKED_TOGETHER)), error);
        if (!ids || ids->len == 0)
            return ids;
        g_autoptr(GPtrArray) jobs = job_array_new();
        if (!jobs_read(store, ids, jobs, error))
            return false;
        for (guint i = 0; i < jobs->len; i++) {
            const Job *job = jobs->pdata[i];
            if (!job->unreadable || ++*count > UNREADABLE_JOBS_LISTED)
                continue;
            g_autofree char *name = g_strconcat(job->app, "/", job->name, NULL);
            add_if_unreadable(list, DEFINITION_JOB, name, job->app_id, job->unreadable);
        }
        after = g_array_index(ids, int64_t, ids->len - 1);
    }
}

bool store_check_definitions(Store *store, GPtrArray *problems, GError **error) {
    g_autoptr(GArray) list = list_all_but_jobs(store, error);
    int64_t jobs = 0;
    if (!list || !find_unreadable_jobs(store, list, &jobs, error))
        return false;
    if (jobs > 0)
        g_ptr_array_add(
            problems,
            g_strdup_printf("jobs that cannot be read here, and so do not run: %" G_GINT64_FORMAT,
                            jobs));
    for (guint i = 0; i < list->len; i++)
        g_ptr_array_add(problems, g_strdup(g_array_index(list, Unreadable, i).text));
    return true;
}
