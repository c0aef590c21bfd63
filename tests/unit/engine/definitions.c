#include "world.h"

static json_t *parse(const char *single_quoted) {
    g_autofree char *text = g_strdelimit(g_strdup(single_quoted), "'", '"');
    json_error_t error;
    json_t *json = json_loads(text, 0, &error);
    if (!json)
        g_error("%s: %s", text, error.text);
    return json;
}

static void job_ref_free(void *ref) {
    g_free(((JobRef *)ref)->name);
    g_free(ref);
}

static GHashTable *targets_of(const World *world) {
    GHashTable *targets = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, job_ref_free);
    for (guint i = 0; i < world->jobs->len; i++) {
        const Job *job = world->jobs->pdata[i];
        if (!job)
            continue;
        JobRef *ref = g_new(JobRef, 1);
        *ref = (JobRef){ g_strconcat(job->app, "/", job->name, NULL), job->id, job->partition };
        g_hash_table_insert(targets, ref->name, ref);
    }
    return targets;
}

static GHashTable *calendars_of(const World *world) {
    GHashTable *copy =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)calendar_unref);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, world->calendars);
    for (void *name, *calendar; g_hash_table_iter_next(&iterator, &name, &calendar);)
        g_hash_table_insert(copy, g_strdup(name), calendar_ref(calendar));
    return copy;
}

Definitions *definitions_for_new_node(const World *world) {
    Definitions *definitions = definitions_new();
    definitions->revision = world->revision;
    for (guint i = 0; i < world->apps->len; i++)
        g_ptr_array_add(definitions->apps, app_ref(world->apps->pdata[i]));
    definitions->calendars = calendars_of(world);
    definitions->targets = targets_of(world);
    return definitions;
}

static void publish(World *world, Definitions *changes) {
    changes->revision = world->revision;
    changes->targets = targets_of(world);
    for (int i = 0; i < world->node_count; i++)
        if (world->nodes[i].engine)
            engine_define(world->nodes[i].engine, changes, world_clock(world));
    definitions_free(changes);
    nodes_pump(world);
}

static int32_t app_id_of(const World *world, const char *name) {
    guint index = 0;
    while (index < world->apps->len &&
           !g_str_equal(((const App *)world->apps->pdata[index])->name, name))
        index++;
    return (int32_t)index + 1;
}

int32_t put_app(World *world, const char *name, const char *json) {
    int32_t id = app_id_of(world, name);
    json_auto_t *fields = parse(json);
    json_object_update_new(fields, json_pack("{ss si ss}", "name", name, "id", id, "token", name));
    g_autoptr(GError) error = NULL;
    App *app = app_from_json(fields, &error);
    if (!app)
        g_error("app %s: %s", name, error->message);
    app->revision = ++world->revision;
    if ((guint)id <= world->apps->len)
        g_ptr_array_remove_index(world->apps, (guint)id - 1);
    g_ptr_array_insert(world->apps, id - 1, app);
    Definitions *changes = definitions_new();
    g_ptr_array_add(changes->apps, app_ref(app));
    publish(world, changes);
    return id;
}

Job *job_by_id(const World *world, int32_t job_id) {
    return world->jobs->pdata[job_id - 1];
}

static void store_job(World *world, Job *job) {
    if ((guint)job->id > world->jobs->len)
        g_ptr_array_add(world->jobs, NULL);
    Job *old = job_by_id(world, job->id);
    job->version = old ? old->version + 1 : 1;
    job->revision = ++world->revision;
    g_clear_pointer(&old, job_unref);
    world->jobs->pdata[job->id - 1] = job;
    Definitions *changes = definitions_new();
    g_ptr_array_add(changes->jobs, job_ref(job));
    publish(world, changes);
}

static const Job *job_named(const World *world, const char *name) {
    for (guint i = 0; i < world->jobs->len; i++) {
        const Job *job = world->jobs->pdata[i];
        if (job && g_str_equal(job->name, name))
            return job;
    }
    return NULL;
}

static void keep_from(json_t *fields, const Job *old) {
    json_auto_t *stored = job_to_json(old, VIEW_STORED);
    bool same_schedule = true;
    for (const char *const *key = (const char *[]){ "every", "cron", "fixed_delay", NULL }; *key;
         key++)
        same_schedule &= g_strcmp0(json_string_value(json_object_get(fields, *key)),
                                   json_string_value(json_object_get(stored, *key))) == 0;
    if (same_schedule)
        json_object_set_new(fields, "scheduled_ms", json_integer(old->scheduled_ms));
    if (old->pause)
        json_object_set(fields, "pause", json_object_get(stored, "pause"));
}

static int partition_for(int32_t job_id) {
    return job_id * 7 % PARTITION_COUNT;
}

int32_t put_job(World *world, const char *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_auto_t *fields = parse(text);
    const Job *old = job_named(world, name);
    if (old)
        keep_from(fields, old);

    int32_t id = old ? old->id : (int32_t)world->jobs->len + 1;
    const char *app = json_string_value(json_object_get(fields, "app"));
    json_int_t now_ms = world_clock(world);
    json_auto_t *rest =
        json_pack("{ss ss si si si sI sI}", "app", "app", "name", name, "id", id, "app_id",
                  app_id_of(world, app ? app : "app"), "partition", partition_for(id), "created_ms",
                  old ? (json_int_t)old->created_ms : now_ms, "scheduled_ms", now_ms);
    if (!json_object_get(fields, "script") && !json_object_get(fields, "command") &&
        !json_object_get(fields, "http") && !json_object_get(fields, "steps"))
        json_object_set_new(rest, "handler", json_string("work"));
    json_object_update_missing(fields, rest);
    g_autoptr(GError) error = NULL;
    Job *job = job_from_json(fields, &error);
    if (!job)
        g_error("job %s: %s", name, error->message);
    store_job(world, job);
    return id;
}

void remove_job(World *world, int32_t job_id) {
    job_unref(g_steal_pointer(&world->jobs->pdata[job_id - 1]));
    world->revision++;
    Definitions *changes = definitions_new();
    g_array_append_val(changes->removed_jobs, job_id);
    publish(world, changes);
}

void pause_job(World *world, int32_t job_id, int64_t at_ms) {
    bool changed;
    PauseRequest request = { .now_ms = world_clock(world), .at_ms = at_ms, .reason = "cut-over" };
    Job *job = job_pause(job_by_id(world, job_id), &request, &changed, NULL);
    if (job)
        store_job(world, job);
}

void resume_job(World *world, int32_t job_id, int64_t at_ms) {
    bool changed;
    PauseRequest request = { .now_ms = world_clock(world), .at_ms = at_ms };
    store_job(world, job_resume(job_by_id(world, job_id), &request, &changed, NULL));
}

void put_calendar(World *world, const char *name, const CalendarSpec *spec) {
    g_hash_table_insert(world->calendars, g_strdup(name), calendar_new(spec, NULL));
    world->revision++;
    Definitions *changes = definitions_new();
    changes->calendars = calendars_of(world);
    publish(world, changes);
}

Behaviour *behaviour_of(World *world, int32_t job_id) {
    Behaviour *behaviour = g_hash_table_lookup(world->behaviours, GINT_TO_POINTER(job_id));
    if (!behaviour) {
        behaviour = g_new(Behaviour, 1);
        *behaviour = (Behaviour){ .takes_ms = 10 };
        g_hash_table_insert(world->behaviours, GINT_TO_POINTER(job_id), behaviour);
    }
    return behaviour;
}

int32_t put_jobs(World *world, int count, const char *json) {
    int32_t first = put_job(world, "crowd-0", "%s", json);
    json_auto_t *fields = job_to_json(job_by_id(world, first), VIEW_STORED);
    Definitions *changes = definitions_new();
    for (int32_t id = first + 1; id < first + count; id++) {
        json_object_set_new(fields, "name", json_sprintf("crowd-%d", id - first));
        json_object_set_new(fields, "id", json_integer(id));
        json_object_set_new(fields, "partition", json_integer(partition_for(id)));
        Job *job = job_from_json(fields, NULL);
        job->revision = ++world->revision;
        g_ptr_array_add(world->jobs, job);
        g_ptr_array_add(changes->jobs, job_ref(job));
    }
    publish(world, changes);
    return first;
}
