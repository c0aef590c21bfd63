/* definitions.c: reads apps, jobs, channels and calendars. */
#include "store/definitions/job_rows.h"
#include "store/definitions/stored_row.h"
#include "store/schema/counters.h"
#include "store/schema/tables.h"

enum {
    READ_TOGETHER = 1000,
    PARALLEL_PAGES = 5,
    HELPERS_MAX = 4,
};

#define JOB_COLUMNS "id, app_id, partition_id, is_workflow, pause_from_ms, pause_until_ms"
#define SELECT_JOB "SELECT name, version, revision, spec, " JOB_COLUMNS " FROM jobs"
#define SELECT_OTHER "SELECT name, version, revision, spec, id FROM definitions"

static void *parse_row(const Store *store, DefinitionKind kind, const SqlRows *rows) {
    StoredRow row = { .kind = kind,
                      .name = sql_text_at(rows, 0),
                      .version = (int32_t)sql_int_at(rows, 1),
                      .revision = sql_int_at(rows, 2),
                      .spec = sql_text_at(rows, 3),
                      .keyring = store_keyring(store),
                      .id = (int32_t)sql_int_at(rows, 4) };
    if (kind == DEFINITION_JOB) {
        row.app_id = (int32_t)sql_int_at(rows, 5);
        row.partition = (int32_t)sql_int_at(rows, 6);
        row.is_workflow = sql_int_at(rows, 7);
        row.pause_from_ms = sql_int_at(rows, 8);
        row.pause_until_ms = sql_int_at(rows, 9);
    }
    return stored_row_parse(&row);
}

static void parse_rows(const Store *store, DefinitionKind kind, SqlRows *rows, GPtrArray *out) {
    while (sql_next(rows))
        g_ptr_array_add(out, parse_row(store, kind, rows));
}

/* Finds a definition by its name, or by its id if `name` is NULL. */
static void *find(Store *store, DefinitionKind kind, const char *name, int32_t id, GError **error) {
    g_auto(SqlBuilder) sql = sql_builder("");
    if (kind == DEFINITION_JOB)
        sql_append(&sql, SELECT_JOB " WHERE", SQL_NO_ARGS);
    else
        sql_append(&sql, SELECT_OTHER " WHERE kind = ? AND", SQL_ARGS(sql_int(kind)));
    sql_append(&sql, name ? " name = ?" : " id = ?", SQL_ARGS(name ? sql_text(name) : sql_int(id)));
    g_autoptr(SqlRows) rows = sql_builder_query(store, &sql, error);
    if (!rows)
        return NULL;
    if (sql_next(rows))
        return parse_row(store, kind, rows);
    if (name)
        error_set(error, BELFRY_ERROR_NOT_FOUND, "there is no %s '%s'", definition_kind_name(kind),
                  name);
    else
        error_set(error, BELFRY_ERROR_NOT_FOUND, "there is no %s with id %d",
                  definition_kind_name(kind), id);
    return NULL;
}

App *store_find_app(Store *store, const char *name, GError **error) {
    return find(store, DEFINITION_APP, name, 0, error);
}

App *store_find_app_id(Store *store, int32_t id, GError **error) {
    return find(store, DEFINITION_APP, NULL, id, error);
}

Job *store_find_job(Store *store, const char *name, GError **error) {
    return find(store, DEFINITION_JOB, name, 0, error);
}

Job *store_find_job_id(Store *store, int32_t id, GError **error) {
    return find(store, DEFINITION_JOB, NULL, id, error);
}

Channel *store_find_channel(Store *store, const char *name, GError **error) {
    return find(store, DEFINITION_CHANNEL, name, 0, error);
}

NamedCalendar *store_find_calendar(Store *store, const char *name, GError **error) {
    return find(store, DEFINITION_CALENDAR, name, 0, error);
}

GPtrArray *job_array_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)job_unref);
}

GHashTable *store_find_jobs(Store *store, const char *const *names, GError **error) {
    g_autoptr(GPtrArray) jobs = job_array_new();
    size_t count = g_strv_length((GStrv)names);
    for (size_t start = 0; start < count; start += SQL_TEXTS_MAX) {
        g_auto(SqlBuilder) sql = sql_builder(SELECT_JOB " WHERE name IN ");
        sql_append_texts(&sql, names + start, MIN(count - start, SQL_TEXTS_MAX));
        g_autoptr(SqlRows) rows = sql_builder_query(store, &sql, error);
        if (!rows)
            return NULL;
        parse_rows(store, DEFINITION_JOB, rows, jobs);
    }
    GHashTable *by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)job_unref);
    for (guint i = 0; i < jobs->len; i++) {
        Job *job = jobs->pdata[i];
        g_hash_table_insert(by_name, g_strconcat(job->app, "/", job->name, NULL), job_ref(job));
    }
    return by_name;
}

typedef struct {
    SqlRows *rows;
    GPtrArray *jobs;
} Page;

static void parse_page(void *data, void *store) {
    Page *page = data;
    page->jobs = job_array_new();
    parse_rows(store, DEFINITION_JOB, page->rows, page->jobs);
    g_clear_pointer(&page->rows, sql_rows_free);
}

/* Parsing is most of the time that a node takes to start, so the other cores share in it. */
bool jobs_read(Store *store, const GArray *ids, GPtrArray *jobs, GError **error) {
    guint count = (ids->len + READ_TOGETHER - 1) / READ_TOGETHER, read = 0;
    guint helper_count = count >= PARALLEL_PAGES ? MIN(g_get_num_processors() - 1, HELPERS_MAX) : 0;
    GThreadPool *helpers =
        helper_count ? g_thread_pool_new(parse_page, store, (int)helper_count, TRUE, NULL) : NULL;
    g_autofree Page *pages = g_new0(Page, count);
    for (; read < count; read++) {
        guint start = read * READ_TOGETHER;
        SqlValue some =
            sql_list(&g_array_index(ids, int64_t, start), MIN(ids->len - start, READ_TOGETHER));
        pages[read].rows =
            sql_query(store, SELECT_JOB " WHERE id IN ?? ORDER BY id", SQL_ARGS(some), error);
        if (!pages[read].rows)
            break;
        if (helpers && g_thread_pool_unprocessed(helpers) <= helper_count)
            g_thread_pool_push(helpers, &pages[read], NULL);
        else
            parse_page(&pages[read], store);
    }
    if (helpers)
        g_thread_pool_free(helpers, FALSE, TRUE);
    for (guint i = 0; i < read; i++)
        g_ptr_array_extend_and_steal(jobs, pages[i].jobs);
    return read == count;
}

GPtrArray *definitions_read(Store *store, DefinitionKind kind, int64_t revision, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store, SELECT_OTHER " WHERE kind = ? AND revision > ? ORDER BY name",
                  SQL_ARGS(sql_int(kind), sql_int(revision)), error);
    if (!rows)
        return NULL;
    GPtrArray *all = g_ptr_array_new_with_free_func(definition_kind_unref(kind));
    parse_rows(store, kind, rows, all);
    return all;
}

GPtrArray *store_list_apps(Store *store, GError **error) {
    return definitions_read(store, DEFINITION_APP, 0, error);
}

GPtrArray *store_list_channels(Store *store, GError **error) {
    return definitions_read(store, DEFINITION_CHANNEL, 0, error);
}

GPtrArray *store_list_calendars(Store *store, GError **error) {
    return definitions_read(store, DEFINITION_CALENDAR, 0, error);
}

GStrv store_marked(Store *store, DefinitionKind kind, const char *set, GError **error) {
    if (kind == DEFINITION_JOB)
        return sql_query_texts(store, "SELECT name FROM jobs WHERE mark = ? ORDER BY name",
                               SQL_ARGS(sql_text(set)), error);
    return sql_query_texts(store,
                           "SELECT name FROM definitions WHERE kind = ? AND mark = ? ORDER BY name",
                           SQL_ARGS(sql_int(kind), sql_text(set)), error);
}

static GStrv jobs_naming(Store *store, int kind, const char *name, int limit, GError **error) {
    return sql_query_texts(store,
                           "SELECT jobs.name FROM job_references r JOIN jobs ON jobs.id = r.job_id"
                           " WHERE r.kind = ? AND r.name = ? ORDER BY r.job_id LIMIT ?",
                           SQL_ARGS(sql_int(kind), sql_text(name), sql_limit(limit)), error);
}

GStrv store_jobs_naming(Store *store, DefinitionKind kind, const char *name, int limit,
                        GError **error) {
    return jobs_naming(store, (int)kind, name, limit, error);
}

GStrv store_jobs_using_secret(Store *store, const char *name, int limit, GError **error) {
    return jobs_naming(store, REFERENCE_TO_SECRET, name, limit, error);
}

static void job_version_clear(void *data) {
    JobVersion *version = data;
    job_unref(version->job);
    g_free(version->by);
}

GArray *store_job_versions(Store *store, int32_t job_id, int32_t before, int limit,
                           GError **error) {
    g_autoptr(SqlRows) rows = sql_query(
        store,
        "SELECT jobs.name, v.version, 0, v.spec, " JOB_COLUMNS ", v.at_ms, v.changed_by"
        " FROM job_versions v JOIN jobs ON jobs.id = v.job_id"
        " WHERE v.job_id = ? AND v.version < ? ORDER BY v.version DESC LIMIT ?",
        SQL_ARGS(sql_int(job_id), sql_int(before ? before : INT64_MAX), sql_limit(limit)), error);
    if (!rows)
        return NULL;
    g_autoptr(GArray) versions = g_array_new(FALSE, FALSE, sizeof(JobVersion));
    g_array_set_clear_func(versions, job_version_clear);
    while (sql_next(rows)) {
        JobVersion version = { parse_row(store, DEFINITION_JOB, rows), sql_int_at(rows, 10),
                               g_strdup(sql_text_at(rows, 11)) };
        g_array_append_val(versions, version);
    }
    return g_steal_pointer(&versions);
}

bool store_revision(Store *store, int64_t *out_revision, GError **error) {
    return counter_read(store, COUNTER_REVISION, out_revision, error);
}
