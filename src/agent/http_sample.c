#include "agent/http_sample.h"

#include "agent/host.h"
#include "net/client/client.h"
#include "json/json_text.h"

#include <jansson.h>
#include <string.h>

enum {
    DEFAULT_TIMEOUT_MS = 8000, /* The longest that any version of XXL-JOB's sample allows. */
    CANCEL_CHECK_MS = 50,
};

static const char *const methods[] = {
    "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", NULL,
};

typedef struct {
    char *method;
    GString *url, *body;
    GPtrArray *headers;
    int64_t timeout_ms;
} Request;

static void request_clear(Request *request) {
    g_free(request->method);
    g_string_free(request->url, true);
    g_string_free(request->body, true);
    g_ptr_array_unref(request->headers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

#define REFUSE(error, ...) (g_set_error(error, AGENT_ERROR, 0, __VA_ARGS__), false)

/* Up to XXL-JOB 2.5, the parameter is lines such as "url: http://host/". */
static json_t *parse_lines(const char *params) {
    json_t *fields = json_object();
    g_auto(GStrv) lines = g_strsplit(params, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) pair = g_strsplit(*line, ":", 2);
        if (g_strv_length(pair) < 2)
            continue;
        g_autofree char *key = g_ascii_strdown(g_strstrip(pair[0]), -1);
        if (g_strv_contains((const char *[]){ "url", "method", "data", NULL }, key))
            json_object_set_new(fields, key, json_string(g_strstrip(pair[1])));
    }
    return fields;
}

static json_t *parse_params(const char *params, GError **error) {
    g_autofree char *text = g_strstrip(g_strdup(params + byte_order_mark_size(params)));
    if (*text != '{') {
        json_t *fields = parse_lines(text);
        if (json_object_get(fields, "method") || !json_object_get(fields, "url"))
            return fields;
        json_decref(fields);
        g_set_error(error, AGENT_ERROR, 0, "a line 'method: GET' or 'method: POST' is required");
        return NULL;
    }
    json_error_t problem;
    json_t *fields = json_loads(text, 0, &problem);
    if (!fields)
        g_set_error(error, AGENT_ERROR, 0, "line %d: %s", problem.line, problem.text);
    return fields;
}

/* Any value as text, since the Java sample turns numbers and objects into strings. */
static char *text_of(const json_t *value) {
    if (!value || json_is_null(value))
        return g_strdup("");
    return json_is_string(value) ? g_strdup(json_string_value(value))
                                 : json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
}

static char *join_pairs(json_t *map, const char *separator, bool escape) {
    GString *text = g_string_new(NULL);
    const char *name;
    json_t *entry;
    json_object_foreach(map, name, entry) {
        g_autofree char *value = text_of(entry);
        g_autofree char *safe_name = escape ? g_uri_escape_string(name, NULL, false) : NULL;
        g_autofree char *safe_value = escape ? g_uri_escape_string(value, NULL, false) : NULL;
        g_string_append_printf(text, "%s%s=%s", text->len > 0 ? separator : "",
                               escape ? safe_name : name, escape ? safe_value : value);
    }
    return g_string_free(text, false);
}

static bool add_header(Request *request, const char *name, const char *value, GError **error) {
    if (!*name || strpbrk(name, ": \r\n") || strpbrk(value, "\r\n"))
        return REFUSE(error, "header '%s' must be a name, with a value of one line", name);
    g_autofree char *start = g_strconcat(name, ":", NULL);
    for (unsigned i = 0; i < request->headers->len; i++)
        if (g_ascii_strncasecmp(request->headers->pdata[i], start, strlen(start)) == 0)
            return true; /* The first header of a name stands. */
    if (*value)
        g_ptr_array_add(request->headers, g_strconcat(start, " ", value, NULL));
    return true;
}

static bool add_headers(Request *request, json_t *fields, bool is_form, GError **error) {
    g_autofree char *auth = text_of(json_object_get(fields, "auth"));
    g_autofree char *cookies = join_pairs(json_object_get(fields, "cookies"), "; ", false);
    g_autofree char *type = text_of(json_object_get(fields, "contentType"));
    if (!add_header(request, "Authorization", auth, error) ||
        !add_header(request, "Cookie", cookies, error))
        return false;
    const char *name;
    json_t *entry;
    json_object_foreach(json_object_get(fields, "headers"), name, entry) {
        g_autofree char *value = text_of(entry);
        if (!add_header(request, name, value, error))
            return false;
    }
    const char *usual =
        is_form ? "application/x-www-form-urlencoded" : "application/json;charset=UTF-8";
    return add_header(request, "Content-Type", *type ? type : usual, error);
}

static bool build_request(Request *request, json_t *fields, GError **error) {
    g_autofree char *url = g_strstrip(text_of(json_object_get(fields, "url")));
    g_autofree char *method = g_strstrip(text_of(json_object_get(fields, "method")));
    g_autofree char *timeout = text_of(json_object_get(fields, "timeout"));
    request->method = g_ascii_strup(*method ? method : "POST", -1);
    if (!*url)
        return REFUSE(error, "url is required");
    if (!g_strv_contains(methods, request->method))
        return REFUSE(error, "method '%s' is unknown", method);
    if (*timeout &&
        !g_ascii_string_to_signed(timeout, 10, G_MININT32, G_MAXINT32, &request->timeout_ms, NULL))
        return REFUSE(error, "timeout must be a number of milliseconds");
    for (const char *const *key = (const char *[]){ "headers", "cookies", "form", NULL }; *key;
         key++) {
        const json_t *map = json_object_get(fields, *key);
        if (map && !json_is_null(map) && !json_is_object(map))
            return REFUSE(error, "%s must be an object", *key);
    }

    g_autofree char *data = text_of(json_object_get(fields, "data"));
    g_autofree char *form = join_pairs(json_object_get(fields, "form"), "&", true);
    g_string_assign(request->url, url);
    bool has_body = !g_str_equal(request->method, "GET") && !g_str_equal(request->method, "HEAD");
    if (has_body)
        g_string_assign(request->body, *data ? data : form);
    else if (*form)
        g_string_append_printf(request->url, "%c%s", strchr(url, '?') ? '&' : '?', form);
    return add_headers(request, fields, has_body && !*data && *form, error);
}

typedef struct {
    BelfryRun *run;
    bool done;
    int status;
} Outcome;

static void on_reply(const HttpReply *reply, void *data) {
    Outcome *outcome = data;
    outcome->done = true;
    if (reply->outcome != HTTP_ANSWERED) {
        belfry_run_fail(outcome->run, "%s%s", reply->error,
                        reply->denied ? " (see the agent's --allow-net)" : "");
        return;
    }
    belfry_run_write(outcome->run, reply->body, reply->body_size);
    belfry_run_set_message(outcome->run, "status %d", reply->status);
    outcome->status = reply->status;
}

int http_sample_perform(BelfryRun *run, void *guard) {
    g_autoptr(GError) error = NULL;
    g_auto(Request) request = { .url = g_string_new(NULL),
                                .body = g_string_new(NULL),
                                .headers = g_ptr_array_new_with_free_func(g_free) };
    json_t *fields = parse_params(belfry_run_params(run), &error);
    bool built = fields && build_request(&request, fields, &error);
    json_decref(fields);
    if (!built)
        return belfry_run_fail(run, "params: %s", error->message);
    g_ptr_array_add(request.headers, NULL);

    g_autoptr(Loop) loop = loop_new();
    g_autoptr(HttpClient) client = http_client_new(loop, &(HttpClientOptions){ .guard = guard });
    Outcome outcome = { .run = run };
    bool sends_body = request.body->len > 0 || request.method[0] == 'P';
    http_client_send(
        client,
        &(HttpRequest){
            .method = request.method,
            .url = request.url->str,
            .headers = (const char *const *)request.headers->pdata,
            .body = sends_body ? request.body->str : NULL,
            .timeout_ms = request.timeout_ms > 0 ? request.timeout_ms : DEFAULT_TIMEOUT_MS,
            .follow_redirects = true,
        },
        on_reply, &outcome);
    while (!outcome.done && !belfry_run_cancelled(run))
        loop_turn(loop, CANCEL_CHECK_MS);
    return outcome.status != 200;
}
