/* edit_jobs.c: writes jobs, many to a statement. */
#include "model/job/job_secrets.h"
#include "store/definitions/edit.h"
#include "store/definitions/job_figures.h"
#include "store/definitions/job_texts.h"
#include "store/history/delayed_runs.h"
#include "store/history/runs.h"

enum {
    WRITE_TOGETHER = SQL_TEXTS_MAX
};

/* The rows that are being gathered for up to WRITE_TOGETHER jobs. */
typedef struct {
    Edit *edit;
    GPtrArray *texts, *job_texts; /* What the values point to. */
    const char *names[WRITE_TOGETHER];
    GArray *created, *replaced; /* Of int64_t. */
    GArray *jobs, *versions, *references;
} Writing;

static Writing writing_for(Edit *edit) {
    return (Writing){ .edit = edit,
                      .texts = g_ptr_array_new_with_free_func(g_free),
                      .job_texts = g_ptr_array_new_with_free_func((GDestroyNotify)job_texts_free),
                      .created = numbers_new(),
                      .replaced = numbers_new(),
                      .jobs = sql_values_new(),
                      .versions = sql_values_new(),
                      .references = sql_values_new() };
}

static void writing_clear(Writing *writing) {
    g_ptr_array_unref(writing->texts);
    g_ptr_array_unref(writing->job_texts);
    g_array_unref(writing->created);
    g_array_unref(writing->replaced);
    g_array_unref(writing->jobs);
    g_array_unref(writing->versions);
    g_array_unref(writing->references);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Writing, writing_clear)

/* Takes the text, which then lasts as long as the writing. */
static const char *keep(Writing *writing, char *text) {
    g_ptr_array_add(writing->texts, text);
    return text;
}

static void add_reference(Writing *writing, const Job *job, int kind, const char *name) {
    if (name)
        sql_values_add(writing->references,
                       SQL_ARGS(sql_int(kind), sql_text(name), sql_int(job->id)));
}

static void add_references(Writing *writing, const Job *job) {
    if (job->spec->metrics)
        sql_values_add(writing->references,
                       SQL_ARGS(sql_int(METRICS_REFERENCE_KIND), sql_text(METRICS_REFERENCE_NAME),
                                sql_int(job->id)));
    add_reference(writing, job, DEFINITION_CALENDAR, job->spec->calendar);
    for (GStrv channel = job->spec->alert; channel && *channel; channel++)
        add_reference(writing, job, DEFINITION_CHANNEL, *channel);
    for (GStrv next = job->spec->then; next && *next; next++)
        add_reference(writing, job, DEFINITION_JOB, *next);
    for (guint i = 0; job->spec->steps && i < job->spec->steps->len; i++)
        add_reference(writing, job, DEFINITION_JOB, ((Step *)job->spec->steps->pdata[i])->job);
    g_auto(GStrv) secrets = job_secret_names(job);
    for (GStrv secret = secrets; *secret; secret++)
        add_reference(writing, job, REFERENCE_TO_SECRET,
                      keep(writing, g_strconcat(job->app, "/", *secret, NULL)));
}

static bool names_jobs(const Job *job) {
    return job->spec->then || job->spec->steps;
}

static bool add_rows(Writing *writing, const JobPut *put, const char *name, GError **error) {
    Edit *edit = writing->edit;
    const Job *job = put->job, *stored = put->stored;
    JobTexts *texts = edit->prepared ? g_hash_table_lookup(edit->prepared, job) : NULL;
    if (!texts)
        g_ptr_array_add(writing->job_texts, texts = job_texts_new(put->job));
    if (texts->to_admit && !edit_admit(edit, DEFINITION_JOB, name, texts->to_admit, error))
        return false;
    const char *spec = keep(writing, job_texts_spec(texts));
    if (edit->key->id)
        spec = keep(writing, seal(edit->key, spec));
    const Pause *pause = job->pause;
    sql_values_add(writing->jobs,
                   SQL_ARGS(sql_int(job->id), sql_text(name), sql_int(job->app_id),
                            sql_int(job->partition), sql_int(job->version), sql_int(edit->revision),
                            sql_int(job->work == WORK_STEPS), sql_int(pause ? pause->from_ms : 0),
                            sql_int(pause ? (pause->until_ms ? pause->until_ms : INT64_MAX) : 0),
                            sql_text(job->spec->set), sql_text(job->spec->owner),
                            sql_text(texts->tags), sql_text(texts->words), sql_text(spec)));
    if (!stored || stored->version != job->version)
        sql_values_add(writing->versions,
                       SQL_ARGS(sql_int(job->id), sql_int(job->version), sql_int(edit->now_ms),
                                sql_text(edit->by), sql_text(spec)));
    add_references(writing, job);
    int64_t id = job->id;
    g_array_append_val(stored ? writing->replaced : writing->created, id);
    edit->changed_targets |= !stored || names_jobs(job) || names_jobs(stored) ||
                             !g_str_equal(stored->name, job->name) ||
                             !g_str_equal(stored->app, job->app);
    return true;
}

static guint index_of_id(const JobPut *puts, int64_t id) {
    guint i = 0;
    while (puts[i].job->id != id)
        i++;
    return i;
}

static bool may_name(const Edit *edit, const char *name) {
    return !edit->may_name || edit->may_name(name, edit->may_name_data);
}

/* Refuses an id without naming the job that has it, which the caller may not see. */
static bool refuse_id(const char *name, int32_t id, GError **error) {
    return error_set(error, BELFRY_ERROR_CONFLICT, "job '%s': the id %d is taken by another app",
                     name, id);
}

/* Each stored job must be as it was read, and each new id free. */
static bool check_ids(const Writing *writing, const JobPut *puts, guint count, GError **error) {
    g_autoptr(SqlRows) rows = sql_query(
        writing->edit->store, "SELECT id, revision, name FROM jobs WHERE id IN ?? OR id IN ??",
        SQL_ARGS(sql_array(writing->created), sql_array(writing->replaced)), error);
    if (!rows)
        return false;
    bool current[WRITE_TOGETHER] = { 0 };
    while (sql_next(rows)) {
        guint i = index_of_id(puts, sql_int_at(rows, 0));
        if (!puts[i].stored && !may_name(writing->edit, sql_text_at(rows, 2)))
            return refuse_id(writing->names[i], puts[i].job->id, error);
        if (!puts[i].stored)
            return error_set(error, BELFRY_ERROR_CONFLICT, "job '%s': the id %d belongs to '%s'",
                             writing->names[i], puts[i].job->id, sql_text_at(rows, 2));
        current[i] = puts[i].stored->revision == sql_int_at(rows, 1);
    }
    for (guint i = 0; i < count; i++)
        if (puts[i].stored && !current[i])
            return edit_refuse_stale(DEFINITION_JOB, writing->names[i], error);
    return true;
}

static bool check_names(const Writing *writing, const JobPut *puts, guint count, GError **error) {
    g_auto(SqlBuilder) sql = sql_builder("SELECT id, name FROM jobs WHERE name IN ");
    sql_append_texts(&sql, writing->names, count);
    g_autoptr(SqlRows) rows = sql_builder_query(writing->edit->store, &sql, error);
    while (rows && sql_next(rows))
        for (guint i = 0; i < count; i++)
            if (puts[i].job->id != sql_int_at(rows, 0) &&
                g_str_equal(writing->names[i], sql_text_at(rows, 1)))
                return error_set(error, BELFRY_ERROR_CONFLICT, "the job '%s' already exists",
                                 writing->names[i]);
    return rows;
}

/* The owner skips a removed job's delayed firings a few at a time. A new job would run the rest. */
static bool check_none_delayed(const Writing *writing, guint index, int32_t id, GError **error) {
    int64_t delayed = 0;
    return store_count_delayed(writing->edit->store, id, 1, &delayed, error) &&
           (delayed == 0 || error_set(error, BELFRY_ERROR_CONFLICT,
                                      "job '%s': the id %d belonged to a removed job, whose "
                                      "delayed firings are still being skipped; try again soon",
                                      writing->names[index], id));
}

/* A removed job's id may be given again, but not so that its runs pass for another job's. */
static bool reuse_ids(const Writing *writing, const JobPut *puts, GError **error) {
    Store *store = writing->edit->store;
    SqlArgs keys = SQL_ARGS(sql_int(DEFINITION_JOB), sql_array(writing->created));
    g_autoptr(SqlRows) rows = sql_query(
        store, "SELECT id, name FROM tombstones WHERE kind = ? AND id IN ??", keys, error);
    if (!rows || sql_row_count(rows) == 0)
        return rows;
    while (sql_next(rows)) {
        guint i = index_of_id(puts, sql_int_at(rows, 0));
        if (!check_none_delayed(writing, i, puts[i].job->id, error))
            return false;
        if (g_str_equal(writing->names[i], sql_text_at(rows, 1)))
            continue;
        g_autoptr(GArray) runs =
            store_query_runs(store, &(RunQuery){ .job_id = puts[i].job->id, .limit = 1 }, error);
        if (!runs)
            return false;
        if (runs->len > 0 && !may_name(writing->edit, sql_text_at(rows, 1)))
            return refuse_id(writing->names[i], puts[i].job->id, error);
        if (runs->len > 0)
            return error_set(error, BELFRY_ERROR_CONFLICT,
                             "job '%s': the id %d belonged to the removed job '%s', whose runs are "
                             "still kept",
                             writing->names[i], puts[i].job->id, sql_text_at(rows, 1));
    }
    return sql_exec(store, "DELETE FROM tombstones WHERE kind = ? AND id IN ??", keys, error) &&
           sql_exec(store, "DELETE FROM job_states WHERE job_id IN ??",
                    SQL_ARGS(sql_array(writing->created)), error);
}

static bool delete_replaced(const Writing *writing, const JobPut *puts, guint count,
                            GError **error) {
    Store *store = writing->edit->store;
    for (guint i = 0; i < count; i++) {
        const Job *job = puts[i].job;
        if (job->version > JOB_VERSIONS_KEPT &&
            !sql_exec(store, "DELETE FROM job_versions WHERE job_id = ? AND version <= ?",
                      SQL_ARGS(sql_int(job->id), sql_int(job->version - JOB_VERSIONS_KEPT)), error))
            return false;
    }
    SqlArgs ids = SQL_ARGS(sql_array(writing->replaced));
    return writing->replaced->len == 0 ||
           (sql_exec(store, "DELETE FROM jobs WHERE id IN ??", ids, error) &&
            sql_exec(store, "DELETE FROM job_references WHERE job_id IN ??", ids, error));
}

static bool write_jobs(Edit *edit, const JobPut *puts, guint count, GError **error) {
    g_auto(Writing) writing = writing_for(edit);
    for (guint i = 0; i < count; i++) {
        const Job *job = puts[i].job;
        writing.names[i] = keep(&writing, g_strconcat(job->app, "/", job->name, NULL));
        if (!add_rows(&writing, &puts[i], writing.names[i], error))
            return false;
    }
    Store *store = edit->store;
    if (!check_ids(&writing, puts, count, error) || !check_names(&writing, puts, count, error) ||
        !reuse_ids(&writing, puts, error) || !delete_replaced(&writing, puts, count, error) ||
        !sql_write(store, &jobs_table, SQL_INSERT, sql_values(writing.jobs), error) ||
        !sql_write(store, &job_versions_table, SQL_UPSERT, sql_values(writing.versions), error) ||
        !sql_write(store, &job_references_table, SQL_INSERT_IF_ABSENT,
                   sql_values(writing.references), error))
        return false;
    for (guint i = 0; i < count; i++)
        puts[i].job->revision = edit->revision;
    edit->changed = true;
    return true;
}

/* The ids that the jobs already have, ascending. */
static GArray *given_ids(const JobPut *puts, size_t count, GError **error) {
    g_autoptr(GArray) ids = numbers_new();
    for (size_t i = 0; i < count; i++) {
        int64_t id = puts[i].job->id;
        if (id)
            g_array_append_val(ids, id);
    }
    g_array_sort(ids, compare_int64);
    for (guint i = 1; i < ids->len; i++)
        if (g_array_index(ids, int64_t, i) == g_array_index(ids, int64_t, i - 1)) {
            error_set(error, BELFRY_ERROR_CONFLICT, "two jobs have the id %" G_GINT64_FORMAT,
                      g_array_index(ids, int64_t, i));
            return NULL;
        }
    return g_steal_pointer(&ids);
}

static bool place_jobs(Edit *edit, const JobPut *puts, size_t count, GError **error) {
    g_autoptr(GArray) given = given_ids(puts, count, error);
    g_autoptr(GArray) fresh = numbers_new();
    if (!given || !edit_take_ids(edit, DEFINITION_JOB, count - given->len, given, fresh, error))
        return false;
    g_autoptr(GHashTable) apps =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)app_unref);
    for (size_t i = 0, taken = 0; i < count; i++) {
        Job *job = puts[i].job;
        if (puts[i].stored && g_str_equal(puts[i].stored->app, job->app))
            continue;
        App *app = g_hash_table_lookup(apps, job->app);
        if (!app && !(app = store_find_app(edit->store, job->app, error)))
            return false;
        if (!g_hash_table_contains(apps, app->name))
            g_hash_table_insert(apps, app->name, app);
        if (puts[i].stored)
            job->app_id = app->id;
        else
            job_place(job, job->id ? job->id : (int32_t)g_array_index(fresh, int64_t, taken++),
                      app);
    }
    return true;
}

bool edit_put_jobs(Edit *edit, const JobPut *puts, size_t count, GError **error) {
    if (!place_jobs(edit, puts, count, error))
        return false;
    for (size_t start = 0; start < count; start += WRITE_TOGETHER)
        if (!write_jobs(edit, puts + start, MIN(count - start, WRITE_TOGETHER), error))
            return false;
    return true;
}

bool edit_put_job(Edit *edit, const Job *stored, Job *job, GError **error) {
    return edit_put_jobs(edit, &(JobPut){ stored, job }, 1, error);
}
