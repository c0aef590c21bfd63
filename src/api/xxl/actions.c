#include "api/xxl/actions.h"

#include "schedule/instant.h"
#include "store/definitions/definitions.h"

enum {
    PAGE_SIZE_DEFAULT = 10,
    PAGE_SIZE_MAX = 10000
};

static bool read_number(const json_t *form, const char *key, int64_t min, int64_t max, int64_t *out,
                        GError **error) {
    return g_ascii_string_to_signed(xxl_row_text(form, key), 10, min, max, out, NULL) ||
           error_set_at(error, key, "must be a whole number from %" PRId64 " to %" PRId64, min,
                        max);
}

bool xxl_read_id(const json_t *form, const char *key, int64_t max, int64_t *out, GError **error) {
    return read_number(form, key, 1, max, out, error);
}

/* The caller gave only an id, so the refusal must not name the app. */
static bool require_sight(const Call *call, const char *app, const char *kind, int32_t id,
                          GError **error) {
    return caller_has(call->caller, app, ROLE_VIEWER) ||
           error_set(error, BELFRY_ERROR_FORBIDDEN,
                     "this needs the role viewer on the app of %s %d", kind, id);
}

App *xxl_find_app(const Call *call, const json_t *form, const char *key, GError **error) {
    int64_t id;
    g_autoptr(App) app = xxl_read_id(form, key, INT32_MAX, &id, error)
                             ? store_find_app_id(call->store, (int32_t)id, error)
                             : NULL;
    return app && require_sight(call, app->name, "jobGroup", app->id, error) ? g_steal_pointer(&app)
                                                                             : NULL;
}

Job *xxl_find_job(const Call *call, const json_t *form, const char *key, GError **error) {
    int64_t id;
    g_autoptr(Job) job = xxl_read_id(form, key, INT32_MAX, &id, error)
                             ? store_find_job_id(call->store, (int32_t)id, error)
                             : NULL;
    return job && require_sight(call, job->app, "job", job->id, error) ? g_steal_pointer(&job)
                                                                       : NULL;
}

bool xxl_app_ids(const Call *call, const json_t *form, GArray **out_ids, GError **error) {
    if (xxl_row_number(form, "jobGroup") <= 0)
        return call_app_ids(call, out_ids, error);
    g_autoptr(App) app = xxl_find_app(call, form, "jobGroup", error);
    if (app)
        *out_ids = g_array_append_val(g_array_new(false, false, sizeof(int32_t)), app->id);
    return app != NULL;
}

json_t *xxl_invoke(const Call *call, const char *method, json_t *input, GError **error,
                   const char *path_format, ...) {
    va_list arguments;
    va_start(arguments, path_format);
    g_autofree char *path = g_strdup_vprintf(path_format, arguments);
    va_end(arguments);
    json_auto_t *reply = route_invoke(call, method, path, input, error);
    json_decref(input);
    return reply ? json_null() : NULL;
}

bool xxl_matches(const char *text, const json_t *form, const char *key) {
    g_autofree char *whole = g_utf8_casefold(text ? text : "", -1);
    /* Case folding leaves at least a third of the bytes, so a long filter need not be folded for
     * every row. */
    size_t longest = 3 * strlen(whole);
    if (strnlen(xxl_row_text(form, key), longest + 1) > longest)
        return false;
    g_autofree char *part = g_utf8_casefold(xxl_row_text(form, key), -1);
    return strstr(whole, part) != NULL;
}

bool xxl_read_window(const json_t *form, XxlWindow *out, GError **error) {
    const char *offset = *xxl_row_text(form, "offset") ? "offset" : "start";
    const char *size = *xxl_row_text(form, "pagesize") ? "pagesize" : "length";
    *out = (XxlWindow){ .size = PAGE_SIZE_DEFAULT };
    bool read =
        (!*xxl_row_text(form, offset) ||
         read_number(form, offset, 0, INT32_MAX, &out->offset, error)) &&
        (!*xxl_row_text(form, size) || read_number(form, size, 0, INT32_MAX, &out->size, error));
    out->size = MIN(out->size, PAGE_SIZE_MAX);
    return read;
}

bool xxl_window_holds(XxlWindow window, int64_t index) {
    return index >= window.offset && index < window.offset + window.size;
}

json_t *xxl_page(json_t *rows, int64_t total) {
    return json_pack("{sI so}", "total", (json_int_t)total, "data", rows);
}

json_t *xxl_date(int64_t instant_ms) {
    char text[INSTANT_TEXT_SIZE];
    if (!instant_ms)
        return json_null();
    instant_format(instant_ms, text);
    return json_sprintf("%.*s+00:00", (int)strcspn(text, "Z"), text);
}
