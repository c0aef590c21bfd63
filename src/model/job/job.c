#include <sodium.h>

#include "model/job/job_private.h"
#include "model/partition.h"
#include "model/text/intern.h"
#include "schedule/pasted.h"

Job *job_ref(Job *job) {
    g_atomic_ref_count_inc(&job->references);
    return job;
}

static void spec_release(JobSpec *spec) {
    if (!shared_release(&spec->shared))
        return;
    shape_clear(&job_shape, &(Job){ .spec = spec });
    g_free(spec->task);
    g_free(spec);
}

void job_unref(Job *job) {
    while (job && g_atomic_ref_count_dec(&job->references)) {
        Job *original = job->original;
        schedule_free(job->schedule);
        calendar_unref(job->open_days);
        if (!original) {
            spec_release((JobSpec *)g_steal_pointer(&job->spec));
            if (job->has_packed_name)
                job->name = NULL;
            shape_clear(&job_shape, job);
        }
        g_free(job);
        job = original;
    }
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
    if (job->spec->every_ms)
        return WHEN_EVERY;
    if (job->spec->fixed_delay_ms)
        return WHEN_FIXED_DELAY;
    return job->spec->at_ms ? WHEN_AT : WHEN_ON_DEMAND;
}

static Work work_of(const Job *job) {
    if (job->spec->steps)
        return WORK_STEPS;
    if (job->spec->http)
        return WORK_HTTP;
    if (job->spec->command)
        return WORK_COMMAND;
    if (job->spec->script)
        return WORK_SCRIPT;
    /* An image has a command of its own. */
    return job->spec->image && !job->spec->handler ? WORK_COMMAND : WORK_HANDLER;
}

static OverlapScope default_scope(const Job *job) {
    bool broadcast = job->spec->route && g_ascii_strcasecmp(job->spec->route, "broadcast") == 0;
    return broadcast ? OVERLAP_SCOPE_EXECUTOR : OVERLAP_SCOPE_CLUSTER;
}

static void settle_method(HttpWork *http) {
    g_autofree char *given = http->method;
    const char *usual = http->body ? "POST" : "GET";
    http->method = g_ascii_strup(given ? given : usual, -1);
}

Job *job_read(const json_t *json, const Reading *reading, GError **error) {
    JobSpec *spec = g_new0(JobSpec, 1);
    g_autoptr(Job) job = g_new0(Job, 1);
    job->spec = spec;
    g_atomic_ref_count_init(&job->references);
    if (!shape_read(&job_shape, json, reading, job, error))
        return NULL;
    job->when = when_of(job);
    job->work = work_of(job);
    if (!job->spec->zone)
        spec->zone = reading->zone;
    if (job->spec->shards)
        spec->route = NULL;
    if (default_scope(job) != job->spec->overlap_scope && !written_value(json, "overlap_scope"))
        spec->overlap_scope = default_scope(job);
    if (job->cron && !g_str_is_ascii(job->cron)) {
        g_autofree char *tidy = pasted_tidy(job->cron);
        job->cron = text_intern(tidy);
    }
    if (job->spec->http)
        settle_method(job->spec->http);
    for (char **name = job->spec->then; name && *name; name++)
        qualify(job, name);
    for (unsigned i = 0; job->spec->steps && i < job->spec->steps->len; i++) {
        Step *step = job->spec->steps->pdata[i];
        qualify(job, &step->job);
        if (!step->name)
            step->name = g_strdup(strchr(step->job, '/') + 1);
    }
    return g_steal_pointer(&job);
}

/* initial_delay moves the start; a rate that is aligned to `starts` stays aligned. */
static int64_t first_allowed_ms(const Job *job) {
    int64_t ready_ms = job->scheduled_ms + job->spec->initial_delay_ms;
    if (!job->spec->initial_delay_ms || ready_ms <= job->spec->starts_ms)
        return job->spec->starts_ms;
    if (!job->spec->every_ms || !job->spec->starts_ms)
        return ready_ms;
    int64_t periods =
        (ready_ms - job->spec->starts_ms + job->spec->every_ms - 1) / job->spec->every_ms;
    return job->spec->starts_ms + periods * job->spec->every_ms;
}

DayRule job_day_rule(const Job *job) {
    DayRule rule = { .roll = job->spec->calendar_roll };
    for (unsigned i = 0; job->spec->open_day && i < job->spec->open_day->len; i++)
        day_rule_choose(&rule, g_array_index(job->spec->open_day, int32_t, i));
    return rule;
}

bool job_make_schedule(Job *job, GError **error) {
    if (job->when == WHEN_ON_DEMAND || job->when == WHEN_FIXED_DELAY)
        return true;
    ScheduleSpec spec = { .cron = job->cron,
                          .dialect = job->spec->cron_dialect,
                          .every_ms = job->spec->every_ms,
                          .at_ms = job->spec->at_ms,
                          .zone = job->spec->zone,
                          .starts_ms = first_allowed_ms(job),
                          .ends_ms = job->spec->ends_ms,
                          .anchor_ms = job->scheduled_ms,
                          .days = job_day_rule(job) };
    job->schedule = schedule_new(&spec, error);
    return job->schedule || error_at(error, job->cron ? "cron" : "starts");
}

static int digest_add(const char *bytes, size_t size, void *state) {
    return crypto_generichash_update(state, (const uint8_t *)bytes, size);
}

/* A spec follows from its stored fields, and from the app, which completes other jobs' names. */
static void share_spec(Job *job, const json_t *stored) {
    crypto_generichash_state state;
    JobSpec *made = job_own_spec(job);
    crypto_generichash_init(&state, NULL, 0, sizeof made->digest);
    digest_add(job->app, strlen(job->app) + 1, &state);
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)stored, key, value) {
        if (!shape_find(&job_shape, key)->indirect)
            continue;
        digest_add(key, strlen(key) + 1, &state);
        json_dump_callback(value, digest_add, &state, JSON_ENCODE_ANY | JSON_COMPACT);
    }
    crypto_generichash_final(&state, made->digest, sizeof made->digest);
    job->spec = shared_take(&made->shared, sizeof made->digest);
    if (job->spec != made)
        spec_release(made);
}

/* Takes a job that is not yet shared, and moves it. */
static Job *pack_name(Job *job) {
    g_autofree char *name = job->name;
    size_t size = strlen(name) + 1;
    job = g_realloc(job, sizeof(Job) + size);
    job->name = memcpy(job->packed_name, name, size);
    job->has_packed_name = true;
    return job;
}

Job *job_from_json(const json_t *stored, GError **error) {
    g_autoptr(Job) job = job_read(stored, &(Reading){ .stored = true, .zone = zone_utc() }, error);
    if (!job || !job_make_schedule(job, error))
        return NULL;
    if (job->paused && !job->pause)
        job->pause = g_new0(Pause, 1);
    job->paused = job->pause && !job->pause->until_ms;
    share_spec(job, stored);
    return pack_name(g_steal_pointer(&job));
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

json_t *step_defining(const json_t *workflow, const char *job) {
    const json_t *steps = json_object_get(workflow, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        json_t *step = json_array_get(steps, i);
        bool has_work = json_object_get(step, "handler") || json_object_get(step, "script") ||
                        json_object_get(step, "command") || json_object_get(step, "http");
        if (has_work && g_strcmp0(json_string_value(json_object_get(step, "job")), job) == 0)
            return step;
    }
    return NULL;
}

static void mask_secret_keys(json_t *json, const Job *job, View view) {
    if (view & VIEW_SECRETS)
        return;
    for (char **key = job->spec->secret_keys; key && *key; key++)
        mask_key(json, *key);
    for (unsigned i = 0; job->spec->steps && i < job->spec->steps->len; i++) {
        const Step *step = job->spec->steps->pdata[i];
        for (char **key = step->secret_keys; key && *key; key++)
            mask_key(step_defining(json, step->job), *key);
    }
}

json_t *job_write(const void *definition, View view) {
    const Job *job = definition;
    Writing writing = { .view = view, .variant = VARIANT(job->work), .zone = job->spec->zone };
    json_t *json = shape_write(&job_shape, job, &writing);
    /* The default of overlap_scope depends on the route, which the table cannot say. */
    if (default_scope(job) == OVERLAP_SCOPE_EXECUTOR &&
        job->spec->overlap_scope == OVERLAP_SCOPE_CLUSTER)
        json_object_set_new(json, "overlap_scope", json_string("cluster"));
    mask_secret_keys(json, job, view);
    return json;
}

json_t *job_to_json(const Job *job, View view) {
    return job_write(job, view);
}

json_t *job_diff(const Job *before, const Job *after) {
    return fields_diff(job_write, before, after);
}

typedef struct {
    const Job *shown;
    const Job *const *versions; /* Ends with NULL. */
} Compared;

static json_t *write_compared(const void *data, View view) {
    const Compared *compared = data;
    json_t *json = job_write(compared->shown, view);
    for (const Job *const *version = compared->versions; *version; version++)
        mask_secret_keys(json, *version, view);
    return json;
}

json_t *job_diff_versions(const Job *before, const Job *after, const Job *newest) {
    const Job *const versions[] = { before, after, newest, NULL };
    return fields_diff(write_compared, &(Compared){ before, versions },
                       &(Compared){ after, versions });
}

static char *task_write(const Job *job) {
    static const char *const keys[] = { "handler",          "properties", "script", "command",
                                        "context_argument", "user",       "dir",    "env",
                                        "artifact",         "sandbox",    "image",  "resident" };
    json_auto_t *all = job_to_json(job, VIEW_SECRETS);
    json_auto_t *task = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (json_object_get(all, keys[i]))
            json_object_set(task, keys[i], json_object_get(all, keys[i]));
    json_t *resources = json_object_get(all, "resources");
    if (job->spec->memory_bytes)
        json_object_set_new(resources, "memory", json_integer(job->spec->memory_bytes));
    if (resources)
        json_object_set(task, "resources", resources);
    json_object_set_new(task, "output_limit", json_integer(job->spec->output_limit_bytes));
    return json_dumps(task, JSON_COMPACT);
}

const char *job_task(const Job *job) {
    char **task = &((JobSpec *)job->spec)->task;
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
        by_handler ? g_str_hash(app->name) * 31 + g_str_hash(job->spec->handler) : (unsigned)id;
    job->partition = (int32_t)(key % PARTITION_COUNT);
}

void job_warn(GStrvBuilder *warnings, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *warning = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strv_builder_add(warnings, warning);
}
