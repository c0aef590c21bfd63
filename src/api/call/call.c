#include "api/call/call.h"

#include "api/call/service.h"
#include "schedule/duration.h"
#include "schedule/instant.h"
#include "store/definitions/definitions.h"

Call call_begin(Api *api, Store *store, const Caller *caller) {
    return (Call){
        .api = api,
        .host = &api->host,
        .store = store,
        .caller = caller,
        .now_ms = api->host.owner ? owner_now_ms(api->host.owner) : g_get_real_time() / 1000,
    };
}

void call_clear(Call *call) {
    json_decref(call->input);
    g_free(call->trigger);
    g_free(call->trigger_inputs);
    json_decref(call->problems);
    g_bytes_unref(call->file);
    g_free(call->session);
    json_decref(call->headers);
}

void call_add_header(Call *call, const char *name, const char *format, ...) {
    if (!call->headers)
        call->headers = json_object();
    va_list arguments;
    va_start(arguments, format);
    json_object_set_new(call->headers, name, json_vsprintf(format, arguments));
    va_end(arguments);
}

void call_warn(Call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *earlier = json_text_at(call->headers, "Belfry-Warning");
    call_add_header(call, "Belfry-Warning", "%s%s%s", earlier ? earlier : "", earlier ? ". " : "",
                    sentence);
}

const char *call_text(const Call *call, const char *name) {
    return json_text_at(call->input, name);
}

bool call_flag(const Call *call, const char *name) {
    return json_is_true(json_object_get(call->input, name));
}

int64_t call_integer(const Call *call, const char *name, int64_t fallback) {
    const json_t *value = json_object_get(call->input, name);
    return value ? json_integer_value(value) : fallback;
}

bool call_time(const Call *call, const char *name, const Zone *zone, int64_t *out_ms,
               GError **error) {
    const char *text = call_text(call, name);
    if (!text)
        return true;
    if (!instant_parse_relative(text, zone ? zone : call->host->zone, call->now_ms, out_ms, error))
        return error_at(error, "%s", name);
    *out_ms = MAX(*out_ms, 1); /* Zero stands for an absent time. */
    return true;
}

bool call_duration(const Call *call, const char *name, int64_t *out_ms, GError **error) {
    const char *text = call_text(call, name);
    return !text || duration_parse(text, out_ms, error) || error_at(error, "%s", name);
}

bool call_check_version(const Call *call, int32_t version, GError **error) {
    int32_t expected = call->expected_version;
    if (expected == EXPECT_ANYTHING || expected == version ||
        expected == (version ? EXPECT_PRESENT : EXPECT_ABSENT))
        return true;
    if (expected == EXPECT_ABSENT)
        return error_set(error, BELFRY_ERROR_STALE, "one of that name already exists");
    if (version == 0)
        return error_set(error, BELFRY_ERROR_STALE, "it was removed since you read it");
    return error_set(error, BELFRY_ERROR_STALE,
                     "it was changed since you read it: version %d is now %d", expected, version);
}

ReviseContext call_revise_context(const Call *call) {
    return (ReviseContext){
        .now_ms = call->now_ms,
        .zone = call->host->zone,
        .by = call->caller ? call->caller->by : NULL,
        .has_shared_token = call->host->shared_token != NULL,
        .routes = call->host->routes,
        .strategies = call->host->strategies,
    };
}

Job *call_find_job(const Call *call, const char *full_name, Role role, GError **error) {
    g_autofree char *app = app_of_name(full_name);
    if (!strchr(full_name, '/')) {
        error_set(error, BELFRY_ERROR_INVALID, "a job is named APP/NAME, and '%s' has no app",
                  full_name);
        return NULL;
    }
    return caller_require(call->caller, app, role, error)
               ? store_find_job(call->store, full_name, error)
               : NULL;
}

char *call_job_name(const Call *call) {
    return g_strconcat(call->app, "/", call->name, NULL);
}

static Job *read_job(const Call *call, const char *name, GError **error) {
    Job *job = call->known_jobs ? g_hash_table_lookup(call->known_jobs, name) : NULL;
    if (job)
        return job_ref(job);
    job = store_find_job(call->store, name, error);
    if (job && call->known_jobs)
        g_hash_table_insert(call->known_jobs, g_strdup(name), job_ref(job));
    return job;
}

Job *call_job(const Call *call, GError **error) {
    g_autofree char *name = call_job_name(call);
    if (!call->caller || !call->caller->jobs)
        return read_job(call, name, error);
    /* A trigger token does not learn which other jobs exist. */
    g_autoptr(GError) failure = NULL;
    g_autoptr(Job) job = read_job(call, name, &failure);
    if (job && caller_triggers(call->caller, job->app_id, job->id))
        return g_steal_pointer(&job);
    if (job || failure->code == BELFRY_ERROR_NOT_FOUND)
        refuse_trigger_token(error);
    else
        g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

GPtrArray *call_list_apps(const Call *call, GError **error) {
    g_autoptr(GPtrArray) visible = g_ptr_array_new_with_free_func((GDestroyNotify)app_unref);
    const char *name = call_text(call, "app");
    if (name) {
        App *app = caller_require(call->caller, name, ROLE_VIEWER, error)
                       ? store_find_app(call->store, name, error)
                       : NULL;
        if (!app)
            return NULL;
        g_ptr_array_add(visible, app);
        return g_steal_pointer(&visible);
    }
    g_autoptr(GPtrArray) apps = store_list_apps(call->store, error);
    if (!apps)
        return NULL;
    for (guint i = 0; i < apps->len; i++) {
        App *app = apps->pdata[i];
        if (caller_has(call->caller, app->name, ROLE_VIEWER))
            g_ptr_array_add(visible, app_ref(app));
    }
    return g_steal_pointer(&visible);
}

bool call_app_ids(const Call *call, GArray **out_ids, GError **error) {
    if (!call_text(call, "app") && caller_has(call->caller, ALL_APPS, ROLE_VIEWER)) {
        *out_ids = NULL;
        return true;
    }
    g_autoptr(GPtrArray) apps = call_list_apps(call, error);
    if (!apps)
        return false;
    *out_ids = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (guint i = 0; i < apps->len; i++)
        g_array_append_val(*out_ids, ((App *)apps->pdata[i])->id);
    return true;
}

int call_limit(const Call *call) {
    return (int)call_integer(call, "limit", PAGE_DEFAULT);
}

bool call_cursor_number(const Call *call, int64_t *out, GError **error) {
    const char *cursor = call_text(call, "cursor");
    return !cursor || g_ascii_string_to_signed(cursor, 10, 1, G_MAXINT64, out, NULL) ||
           error_set_at(error, "cursor", "is not the `next` of an earlier page");
}

static char *cursor_of(const json_t *item, const char *outer_key, const char *key) {
    const json_t *value = json_object_get(item, key);
    if (json_is_integer(value))
        return g_strdup_printf("%lld", json_integer_value(value));
    if (!outer_key)
        return g_strdup(json_string_value(value));
    return g_strconcat(json_string_value(json_object_get(item, outer_key)), "/",
                       json_string_value(value), NULL);
}

json_t *call_page(const Call *call, json_t *items, const char *outer_key, const char *key) {
    size_t limit = (size_t)call_limit(call);
    g_autofree char *next = NULL;
    if (json_array_size(items) > limit) {
        json_array_remove(items, limit);
        next = cursor_of(json_array_get(items, limit - 1), outer_key, key);
    }
    return json_pack("{so ss*}", "items", items, "next", next);
}

bool call_page_wants(const Call *call, const json_t *items, const char *name) {
    return json_array_size(items) <= (size_t)call_limit(call) &&
           g_strcmp0(name, call_text(call, "cursor")) > 0;
}

json_t *json_time(int64_t time_ms) {
    char text[INSTANT_TEXT_SIZE];
    return time_ms ? json_string(instant_format(time_ms, text)) : NULL;
}

void json_set_unless_empty(json_t *object, const char *key, json_t *list) {
    if (json_array_size(list))
        json_object_set(object, key, list);
}

char *job_full_name(const Job *job) {
    return g_strconcat(job->app, "/", job->name, NULL);
}

char *app_of_name(const char *full_name) {
    return g_strndup(full_name, strcspn(full_name, "/"));
}

json_t *json_repaired(const char *text, gssize length) {
    g_autofree char *valid = g_utf8_make_valid(text, length);
    return json_string(valid);
}

json_t *problem_of_error(const GError *error) {
    const char *path = error_path(error);
    return json_pack("{so so}", "path", json_repaired(path ? path : "", -1), "message",
                     json_repaired(error_cause(error), -1));
}

void warn(json_t *warnings, const char *format, ...) {
    if (json_array_size(warnings) >= WARNINGS_MAX)
        return;
    va_list arguments;
    va_start(arguments, format);
    json_array_append_new(warnings, json_vsprintf(format, arguments));
    va_end(arguments);
}
