#include "protocol/xxl_centre.h"

#include "protocol/xxl_fields.h"
#include "protocol/xxl_scan.h"

static bool read_required(const json_t *object, const char *key, const char **out, GError **error) {
    if (!xxl_string_read(object, key, out, error))
        return false;
    if ((*out)[strspn(*out, " \t")] == '\0')
        return xxl_fail(error, "%s: is missing or blank", key);
    if (strlen(*out) > XXL_ADDRESS_LIMIT)
        return xxl_fail(error, "%s: is longer than %d bytes", key, XXL_ADDRESS_LIMIT);
    return true;
}

static bool is_base_url(const char *address) {
    for (const char *byte = address; *byte; byte++)
        if ((guchar)*byte <= ' ' || *byte == '?' || *byte == '#')
            return false;
    g_autoptr(GUri) url = g_uri_parse(address, G_URI_FLAGS_ENCODED, NULL);
    return url && g_uri_get_host(url) && *g_uri_get_host(url) &&
           (g_str_equal(g_uri_get_scheme(url), "http") ||
            g_str_equal(g_uri_get_scheme(url), "https"));
}

bool xxl_registration_read(const char *body, size_t size, XxlRegistration *out, GError **error) {
    if (size > XXL_REGISTRATION_LIMIT)
        return xxl_fail(error, "the body is larger than %d bytes", XXL_REGISTRATION_LIMIT);
    json_auto_t *document = xxl_object_parse(body, size, error);
    XxlRegistration registration = { 0 };
    const char *group = "";
    if (!document || !read_required(document, "registryGroup", &group, error) ||
        !read_required(document, "registryKey", &registration.app, error) ||
        !read_required(document, "registryValue", &registration.address, error))
        return false;
    registration.is_executor = g_str_equal(group, "EXECUTOR");
    if (registration.is_executor && !is_base_url(registration.address))
        return xxl_fail(error, "registryValue: must be an http:// or https:// URL with no query");
    registration.document = json_incref(document);
    *out = registration;
    return true;
}

void xxl_registration_clear(XxlRegistration *registration) {
    json_decref(registration->document);
    *registration = (XxlRegistration){ 0 };
}

void xxl_registration_write(GString *out, const char *app, const char *address) {
    xxl_string_write(out, "{\"registryGroup\":\"EXECUTOR\",\"registryKey\":", app);
    xxl_string_write(out, ",\"registryValue\":", address);
    g_string_append_c(out, '}');
}

static bool read_result(json_t *item, XxlResult *out, GError **error) {
    if (!json_is_object(item))
        return xxl_fail(error, "must be a JSON object");
    return xxl_integer_read(item, "logId", 1, INT64_MAX, &out->run_id, error) &&
           xxl_outcome_read(item, &out->code, &out->message, error);
}

bool xxl_callback_read(const char *body, size_t size, XxlCallback *out, GError **error) {
    if (xxl_scan_callback(body, size, out))
        return true;
    g_auto(XxlCallback) callback = { .document = json_text_parse(body, size, error) };
    json_t *document = callback.document;
    if (!document)
        return false;
    json_t *items = json_is_object(document) ? json_object_get(document, "callbackList") : document;
    if (!json_is_array(items))
        return xxl_fail(error, "the body must be an array of results, or hold one in callbackList");

    callback.results = g_new0(XxlResult, json_array_size(items));
    for (size_t i = 0; i < json_array_size(items); i++) {
        g_autoptr(GError) fault = NULL;
        if (read_result(json_array_get(items, i), &callback.results[callback.count], &fault))
            callback.count++;
        else if (!callback.complaint)
            callback.complaint = g_strdup_printf("result %zu: %s", i + 1, fault->message);
    }
    if (callback.complaint && callback.count == 0)
        return xxl_fail(error, "%s", callback.complaint);
    *out = callback;
    callback = (XxlCallback){ 0 };
    return true;
}

void xxl_callback_clear(XxlCallback *callback) {
    g_free(callback->results);
    g_free(callback->complaint);
    json_decref(callback->document);
    g_free(callback->text);
    *callback = (XxlCallback){ 0 };
}

static void write_message(GString *out, const char *lead, const char *message) {
    message = message ? message : "";
    const char *end = message + strnlen(message, XXL_MESSAGE_LIMIT);
    while (end > message && ((guchar)*end & 0xc0) == 0x80) /* Cut between characters. */
        end--;
    json_text_append_bytes(g_string_append(out, lead), message, (size_t)(end - message));
}

static void write_result(GString *out, const XxlResult *result) {
    xxl_integer_write(out, "{\"logId\":", result->run_id);
    xxl_integer_write(out, ",\"logDateTim\":", result->sent_ms);
    xxl_integer_write(out, ",\"logDateTime\":", result->sent_ms);
    xxl_integer_write(out, ",\"handleCode\":", result->code);
    write_message(out, ",\"handleMsg\":", result->message);
    xxl_integer_write(out, ",\"executeResult\":{\"code\":", result->code);
    write_message(out, ",\"msg\":", result->message);
    g_string_append(out, "}}");
}

void xxl_callback_write(GString *out, const XxlResult *results, size_t count, bool wrapped) {
    g_string_append(out, wrapped ? "{\"callbackList\":[" : "[");
    for (size_t i = 0; i < count; i++)
        write_result(i ? g_string_append_c(out, ',') : out, &results[i]);
    g_string_append(out, wrapped ? "]}" : "]");
}
