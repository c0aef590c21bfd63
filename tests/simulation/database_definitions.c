#include "database.h"

static json_t *parse(const char *fields) {
    g_autofree char *text = g_strdelimit(g_strdup_printf("{%s}", fields), "'", '"');
    json_error_t error;
    json_t *json = json_loads(text, 0, &error);
    if (!json)
        g_error("%s: %s", text, error.text);
    return json;
}

const App *database_add_app(Database *database, const char *name, const char *fields) {
    json_auto_t *json = parse(fields);
    g_autofree char *lost_after = g_strdup_printf("%dms", LOST_AFTER_MS);
    json_object_update_new(json,
                           json_pack("{ss si ss ss}", "name", name, "id", database->apps->len + 1,
                                     "token", name, "lost_after", lost_after));
    g_autoptr(GError) error = NULL;
    App *app = app_from_json(json, &error);
    if (!app)
        g_error("app %s: %s", name, error->message);
    app->revision = ++database->revision;
    g_ptr_array_add(database->apps, app);
    return app;
}

Job *database_add_job(Database *database, const App *app, const char *name, const char *fields) {
    json_auto_t *json = parse(fields);
    int id = (int)database->jobs->len + 1;
    json_int_t now_ms = world_clock(database->world);
    json_object_update_new(json,
                           json_pack("{ss ss si si si sI sI}", "app", app->name, "name", name, "id",
                                     id, "app_id", app->id, "partition", id * 7 % PARTITION_COUNT,
                                     "created_ms", now_ms, "scheduled_ms", now_ms));
    if (!json_object_get(json, "http") && !json_object_get(json, "steps"))
        json_object_set_new(json, "handler", json_string("work"));
    g_autoptr(GError) error = NULL;
    Job *job = job_from_json(json, &error);
    if (!job)
        g_error("job %s: %s", name, error->message);
    job->version = 1;
    job->revision = ++database->revision;
    g_ptr_array_add(database->jobs, job);
    return job;
}

static void replace_job(Database *database, Job *job) {
    g_autoptr(Job) old = database->jobs->pdata[job->id - 1];
    job->version = old->version + 1;
    job->revision = ++database->revision;
    database->jobs->pdata[job->id - 1] = job;
}

void database_touch_job(Database *database, int32_t job_id) {
    json_auto_t *json = job_to_json(database_job(database, job_id), VIEW_STORED);
    replace_job(database, job_from_json(json, NULL));
}

void database_pause_job(Database *database, int32_t job_id, bool paused) {
    bool changed = false;
    PauseRequest request = { .now_ms = world_clock(database->world) };
    g_autoptr(Job) job =
        (paused ? job_pause : job_resume)(database_job(database, job_id), &request, &changed, NULL);
    if (job && changed)
        replace_job(database, g_steal_pointer(&job));
}

static void job_ref_free(void *ref) {
    g_free(((JobRef *)ref)->name);
    g_free(ref);
}

/* Only jobs with no schedule are named by others. */
static GHashTable *read_targets(const Database *database) {
    GHashTable *targets = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, job_ref_free);
    for (guint i = 0; i < database->jobs->len; i++) {
        const Job *job = database->jobs->pdata[i];
        if (job->when != WHEN_ON_DEMAND)
            continue;
        JobRef *ref = g_new(JobRef, 1);
        *ref = (JobRef){ g_strconcat(job->app, "/", job->name, NULL), job->id, job->partition };
        g_hash_table_insert(targets, ref->name, ref);
    }
    return targets;
}

Definitions *database_read_definitions(const Database *database, int64_t revision,
                                       PartitionSet partitions) {
    Definitions *definitions = definitions_new();
    definitions->revision = database->revision;
    if (revision == database->revision)
        return definitions;
    for (guint i = 0; i < database->apps->len; i++)
        if (((const App *)database->apps->pdata[i])->revision > revision)
            g_ptr_array_add(definitions->apps, app_ref(database->apps->pdata[i]));
    for (guint i = 0; i < database->jobs->len; i++) {
        Job *job = database->jobs->pdata[i];
        if (job->revision > revision && partition_in(partitions, job->partition))
            g_ptr_array_add(definitions->jobs, job_ref(job));
    }
    definitions->targets = read_targets(database);
    if (revision == 0)
        definitions->calendars = g_hash_table_new(g_str_hash, g_str_equal);
    return definitions;
}
