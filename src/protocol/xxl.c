#include "protocol/xxl_fields.h"

G_DEFINE_QUARK(belfry_xxl_error, xxl_error)

char **xxl_headers_new(const char *app, const char *token) {
    char **headers = g_new0(char *, 4);
    headers[0] = g_strdup("Content-Type: " XXL_CONTENT_TYPE);
    headers[1] = g_strconcat(XXL_APP_HEADER ": ", app, NULL);
    if (token && *token)
        headers[2] = g_strconcat(XXL_TOKEN_HEADER ": ", token, NULL);
    return headers;
}

char *xxl_url_new(const char *address, const char *call) {
    return g_build_path("/", address, call, NULL);
}

static bool read_envelope(XxlReply *reply, GError **error) {
    json_t *document = reply->document;
    if (json_is_array(document))
        return xxl_outcome_read(json_array_get(document, 0), &reply->code, &reply->message, error);
    int32_t code = 0;
    if (!xxl_int32_read(document, "code", INT32_MIN, &code, error))
        return false;
    if (!json_object_get(document, "code"))
        return xxl_fail(error, "code: is missing");
    reply->code = code;
    reply->message = xxl_text_of(document, "msg");
    json_t *payload = json_object_get(document, "data");
    if (!payload || json_is_null(payload))
        payload = json_object_get(document, "content");
    reply->payload = json_is_null(payload) ? NULL : payload;
    return true;
}

/* Nearly every reply is one of a few fixed texts, and needs no parser. */
static bool is_plain_success(const char *body, size_t size) {
    static const char *const replies[] = {
        "{\"code\":200}",
        "{\"code\":200,\"msg\":null}",
        "{\"code\":200,\"msg\":\"\"}",
        "{\"code\":200,\"msg\":null,\"content\":null}",
        XXL_SUCCESS_REPLY,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++)
        if (size == strlen(replies[i]) && memcmp(body, replies[i], size) == 0)
            return true;
    return false;
}

bool xxl_reply_read(int http_status, const char *body, size_t size, XxlReply *out, GError **error) {
    if (is_plain_success(body, size)) {
        *out = (XxlReply){ .code = XXL_CODE_SUCCESS, .message = "" };
        return true;
    }
    g_autoptr(GError) fault = NULL;
    XxlReply reply = { .document = json_text_parse(body, size, &fault) };
    if (reply.document && read_envelope(&reply, &fault)) {
        *out = reply;
        return true;
    }
    xxl_reply_clear(&reply);
    if (http_status < 400 || http_status > 499)
        return xxl_fail(error, "the reply (HTTP %d) is not XXL-JOB's: %s", http_status,
                        fault->message);
    json_t *message = json_sprintf("HTTP %d", http_status);
    *out = (XxlReply){ .code = http_status,
                       .message = json_string_value(message),
                       .document = message };
    return true;
}

void xxl_reply_clear(XxlReply *reply) {
    json_decref(reply->document);
    *reply = (XxlReply){ 0 };
}

void xxl_reply_write(GString *out, int code, const char *message) {
    xxl_integer_write(out, "{\"code\":", code);
    if (message)
        xxl_string_write(out, ",\"msg\":", message);
    else
        g_string_append(out, ",\"msg\":null");
    g_string_append(out, ",\"content\":null,\"data\":null}");
}

bool xxl_reply_is_unknown_call(const XxlReply *reply) {
    return reply->code == 404 ||
           (reply->code == XXL_CODE_FAILURE && strstr(reply->message, "uri-mapping"));
}
