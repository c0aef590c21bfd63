#include "model/job/job_private.h"
#include "model/partition.h"
#include "schedule/pasted.h"

Job *job_ref(Job *job) {
    return g_atomic_rc_box_acquire(job);
}

static void job_clear(void *data) {
    Job *job = data;
    schedule_free(job->schedule);
    g_free(job->task);
    calendar_unref(job->open_days);
    if (job->original)
        job_unref(job->original);
    else
        shape_clear(&job_shape, job);
}

void job_unref(Job *job) {
    if (job)
        g_atomic_rc_box_release_full(job, job_clear);
}

static char *qualified(const char *app, const char *name) {
    return strchr(name, '/') ? g_strdup(name) : g_strconcat(app, "/", name, NULL);
}

static void qualify(const Job *job, char **name) {
    g_autofree char *bare = *name;
    *name = qualified(job->app, bare);
}

static When when_of(const Job *job) {
    if (job->cron)
        return WHEN_CRON;
    if (job->every_ms)
        return WHEN_EVERY;
    if (job->fixed_delay_ms)
        return WHEN_FIXED_DELAY;
    return job->at_ms ? WHEN_AT : WHEN_ON_DEMAND;
}

static Work work_of(const Job *job) {
    if (job->steps)
        return WORK_STEPS;
    if (job->http)
        return WORK_HTTP;
    if (job->command)
        return WORK_COMMAND;
    return job->script ? WORK_SCRIPT : WORK_HANDLER;
}

static OverlapScope default_scope(const Job *job) {
    bool broadcast = job->route && g_ascii_strcasecmp(job->route, "broadcast") == 0;
    return broadcast ? OVERLAP_SCOPE_EXECUTOR : OVERLAP_SCOPE_CLUSTER;
}

static void settle_method(HttpWork *http) {
    g_autofree char *given = http->method;
    const char *usual = http->body ? "POST" : "GET";
    http->method = g_ascii_strup(given ? given : usual, -1);
}

Job *job_read(const json_t *json, const Reading *reading, GError **error) {
    g_autoptr(Job) job = g_atomic_rc_box_new0(Job);
    if (!shape_read(&job_shape, json, reading, job, error))
        return NULL;
    job->when = when_of(job);
    job->work = work_of(job);
    if (!job->zone)
        job->zone = reading->zone;
    if (job->shards)
        job->route = NULL;
    if (default_scope(job) != job->overlap_scope && !written_value(json, "overlap_scope"))
        job->overlap_scope = default_scope(job);
    if (job->cron && !g_str_is_ascii(job->cron)) {
        g_autofree char *tidy = pasted_tidy(job->cron);
        job->cron = g_intern_string(tidy);
    }
    if (job->http)
        settle_method(job->http);
    for (char **name = job->then; name && *name; name++)
        qualify(job, name);
    for (unsigned i = 0; job->steps && i < job->steps->len; i++) {
        Step *step = job->steps->pdata[i];
        qualify(job, &step->job);
        if (!step->name)
            step->name = g_strdup(strchr(step->job, '/') + 1);
    }
    return g_steal_pointer(&job);
}

/* initial_delay moves the start; a rate that is aligned to `starts` stays aligned. */
static int64_t first_allowed_ms(const Job *job) {
    int64_t ready_ms = job->scheduled_ms + job->initial_delay_ms;
    if (!job->initial_delay_ms || ready_ms <= job->starts_ms)
        return job->starts_ms;
    if (!job->every_ms || !job->starts_ms)
        return ready_ms;
    int64_t periods = (ready_ms - job->starts_ms + job->every_ms - 1) / job->every_ms;
    return job->starts_ms + periods * job->every_ms;
}

DayRule job_day_rule(const Job *job) {
    DayRule rule = { .roll = job->calendar_roll };
    for (unsigned i = 0; job->open_day && i < job->open_day->len; i++)
        day_rule_choose(&rule, g_array_index(job->open_day, int32_t, i));
    return rule;
}

bool job_make_schedule(Job *job, GError **error) {
    if (job->when == WHEN_ON_DEMAND || job->when == WHEN_FIXED_DELAY)
        return true;
    ScheduleSpec spec = { .cron = job->cron,
                          .dialect = job->cron_dialect,
                          .every_ms = job->every_ms,
                          .at_ms = job->at_ms,
                          .zone = job->zone,
                          .starts_ms = first_allowed_ms(job),
                          .ends_ms = job->ends_ms,
                          .anchor_ms = job->scheduled_ms,
                          .days = job_day_rule(job) };
    job->schedule = schedule_new(&spec, error);
    return job->schedule || error_at(error, job->cron ? "cron" : "starts");
}

Job *job_from_json(const json_t *stored, GError **error) {
    g_autoptr(Job) job = job_read(stored, &(Reading){ .stored = true, .zone = zone_utc() }, error);
    if (!job || !job_make_schedule(job, error))
        return NULL;
    if (job->paused && !job->pause)
        job->pause = g_new0(Pause, 1);
    job->paused = job->pause && !job->pause->until_ms;
    return g_steal_pointer(&job);
}

/* Masks the value that one of `secret_keys` names, if the job has it. */
static void mask_key(json_t *json, const char *key) {
    json_t *http = json_object_get(json, "http");
    const struct {
        const char *prefix;
        json_t *pairs;
    } places[] = {
        { "env.", json_object_get(json, "env") },
        { "properties.", json_object_get(json, "properties") },
        { "http.headers.", json_object_get(http, "headers") },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        if (!g_str_has_prefix(key, places[i].prefix))
            continue;
        const char *name = key + strlen(places[i].prefix);
        if (json_object_get(places[i].pairs, name))
            json_object_set_new(places[i].pairs, name, json_string(SECRET_MASK));
    }
}

json_t *job_write(const void *definition, View view) {
    const Job *job = definition;
    Writing writing = { .view = view, .variant = VARIANT(job->work), .zone = job->zone };
    json_t *json = shape_write(&job_shape, job, &writing);
    /* Its default depends on the route, which the table cannot say. */
    if (default_scope(job) == OVERLAP_SCOPE_EXECUTOR && job->overlap_scope == OVERLAP_SCOPE_CLUSTER)
        json_object_set_new(json, "overlap_scope", json_string("cluster"));
    for (char **key = job->secret_keys; key && *key && !(view & VIEW_SECRETS); key++)
        mask_key(json, *key);
    return json;
}

json_t *job_to_json(const Job *job, View view) {
    return job_write(job, view);
}

json_t *job_diff(const Job *before, const Job *after) {
    return fields_diff(job_write, before, after);
}

static char *task_write(const Job *job) {
    static const char *const keys[] = { "handler",          "properties", "script", "command",
                                        "context_argument", "user",       "dir",    "env" };
    json_auto_t *all = job_to_json(job, VIEW_SECRETS);
    json_auto_t *task = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (json_object_get(all, keys[i]))
            json_object_set(task, keys[i], json_object_get(all, keys[i]));
    json_t *resources = json_object_get(all, "resources");
    if (job->memory_bytes)
        json_object_set_new(resources, "memory", json_integer(job->memory_bytes));
    if (resources)
        json_object_set(task, "resources", resources);
    json_object_set_new(task, "output_limit", json_integer(job->output_limit_bytes));
    return json_dumps(task, JSON_COMPACT);
}

const char *job_task(const Job *job) {
    char **task = &((Job *)job)->task;
    if (!g_atomic_pointer_get(task)) {
        char *written = task_write(job);
        if (!g_atomic_pointer_compare_and_exchange(task, NULL, written))
            g_free(written);
    }
    return g_atomic_pointer_get(task);
}

char *job_renamed_from(const json_t *written) {
    const char *app = json_string_value(written_value(written, "app"));
    const char *name = json_string_value(written_value(written, "renamed_from"));
    return app && name ? qualified(app, name) : NULL;
}

void job_place(Job *job, int32_t id, const App *app) {
    job->id = id;
    job->app_id = app->id;
    /* Jobs that take turns on a handler share a partition, so that one node sees them all. */
    bool by_handler = app->exclusive == EXCLUSIVE_HANDLER && job->work == WORK_HANDLER;
    unsigned key =
        by_handler ? g_str_hash(app->name) * 31 + g_str_hash(job->handler) : (unsigned)id;
    job->partition = (int32_t)(key % PARTITION_COUNT);
}

void job_warn(GStrvBuilder *warnings, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *warning = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strv_builder_add(warnings, warning);
}
