#include "api/xxl/form.h"

#include <string.h>

#include "import/xxl_row.h"
#include "model/error.h"
#include "json/json_text.h"

#define NAME_START "name=\""

enum {
    FIELDS_MAX = 200,
    FIELD_BYTES_MAX = 64 << 10,
};

/* Takes `form`. Only the model limits the two fields that may be longer. */
static json_t *if_within_limits(json_t *form, GError **error) {
    const char *key;
    json_t *value;
    json_object_foreach(form, key, value) {
        if (json_string_length(value) <= FIELD_BYTES_MAX || g_str_equal(key, "glueSource") ||
            g_str_equal(key, "addressList"))
            continue;
        error_set(error, BELFRY_ERROR_LIMIT, "%.64s: is longer than %d KiB", key,
                  FIELD_BYTES_MAX >> 10);
        json_decref(form);
        return NULL;
    }
    return form;
}

/* Of a repeated field the first counts, as in Spring. */
static bool add_field(json_t *form, const char *key, const char *value, size_t size,
                      GError **error) {
    bool is_list = g_str_equal(key, "ids[]") || g_str_equal(key, "ids");
    if (is_list && json_object_get(form, "id"))
        return error_set_at(error, "ids[]", "takes exactly one id");
    if (!g_utf8_validate(key, -1, NULL) || !g_utf8_validate_len(value, size, NULL))
        return error_set(error, BELFRY_ERROR_INVALID, "the form is not in UTF-8");
    if (!json_object_get(form, key))
        json_object_set_new(form, is_list ? "id" : key, json_stringn(value, size));
    return true;
}

static bool read_encoded(json_t *form, const char *text, GError **error) {
    g_auto(GStrv) pairs = g_strsplit(text, "&", FIELDS_MAX + 1);
    if (g_strv_length(pairs) > FIELDS_MAX)
        return error_set(error, BELFRY_ERROR_LIMIT, "a form may have %d fields", FIELDS_MAX);
    for (GStrv pair = pairs; *pair; pair++) {
        const char *equals = strchrnul(g_strdelimit(*pair, "+", ' '), '=');
        g_autofree char *key = g_uri_unescape_segment(*pair, equals, NULL);
        g_autofree char *value = g_uri_unescape_string(equals + (*equals == '='), NULL);
        if (!key || !value)
            return error_set(error, BELFRY_ERROR_INVALID, "the form has a bad %%-escape");
        if (!add_field(form, key, value, strlen(value), error))
            return false;
    }
    return true;
}

/* What `curl -F` and Spring's RestTemplate send. The body's first line is the boundary. */
static bool read_multipart(json_t *form, const char *body, GError **error) {
    body += strspn(body, "\r\n");
    g_autofree char *boundary = g_strdup_printf("\r\n%.*s", (int)strcspn(body, "\r"), body);
    g_auto(GStrv) parts = g_strsplit(body, boundary, FIELDS_MAX + 1);
    GStrv part = parts;
    for (; *part && part[1]; part++) {
        const char *name = strstr(*part, NAME_START);
        const char *value = strstr(*part, "\r\n\r\n");
        if (!name || !value || name > value)
            break;
        name += strlen(NAME_START);
        value += strlen("\r\n\r\n");
        g_autofree char *key = g_strndup(name, strcspn(name, "\""));
        if (!add_field(form, key, value, strlen(value), error))
            return false;
    }
    return (part > parts && !part[1] && g_str_has_prefix(*part, "--")) ||
           error_set(error, BELFRY_ERROR_INVALID, "the multipart form is malformed");
}

json_t *xxl_form_read(HttpExchange *exchange, GError **error) {
    const char *type = http_exchange_header(exchange, "Content-Type");
    const char *body = http_exchange_body(exchange, NULL);
    json_auto_t *form = json_object();
    if (!read_encoded(form, http_exchange_query_string(exchange), error))
        return NULL;
    bool multipart = type && g_ascii_strncasecmp(type, "multipart/", strlen("multipart/")) == 0;
    bool read = multipart ? read_multipart(form, body, error) : read_encoded(form, body, error);
    return read ? if_within_limits(json_incref(form), error) : NULL;
}

json_t *xxl_form_read_json(HttpExchange *exchange, GError **error) {
    size_t size;
    const char *body = http_exchange_body(exchange, &size);
    if (!json_text_check_values(body, size, JSON_TEXT_VALUES_MAX, error))
        return NULL;
    json_auto_t *object = json_loadb(body, size, 0, NULL);
    if (!json_is_object(object)) {
        error_set(error, BELFRY_ERROR_INVALID, "the body must be a JSON object");
        return NULL;
    }
    /* In these routes a job is added stopped, and has no children. */
    json_object_del(object, "triggerStatus");
    json_object_del(object, "childJobId");
    return if_within_limits(xxl_row_of_json(object), error);
}
