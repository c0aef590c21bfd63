#include "api/http/rest.h"

#include "api/http/defer.h"
#include "api/http/groups.h"
#include "api/http/reply.h"
#include "api/http/triggers.h"
#include "api/people/operations.h"
#include "api/people/session.h"
#include "api/resources/triggers.h"
#include "api/routes/route.h"
#include "model/file/job_file.h"
#include "json/json_text.h"

#define BEARER "Bearer "

enum {
    BODY_MAX = 4 << 20,
    SMALL_BODY_MAX = 8 << 10, /* Every connection may hold one of these while its trigger waits. */
    PUBLIC_VALUES_MAX = 100,
    JOB_FILE_VALUES_MAX = 5000000,
};

static bool only_reads(const HttpExchange *exchange) {
    const char *method = http_exchange_method(exchange);
    return g_str_equal(method, "GET") || g_str_equal(method, "HEAD");
}

static bool find_route(const HttpExchange *exchange, RouteMatch *out, GString *allowed) {
    return route_find(only_reads(exchange) ? "GET" : http_exchange_method(exchange),
                      http_exchange_path(exchange) + strlen(API_PREFIX), out, allowed);
}

const char *rest_bearer_token(const HttpExchange *exchange) {
    const char *header = http_exchange_header(exchange, "Authorization");
    if (!header || g_ascii_strncasecmp(header, BEARER, strlen(BEARER)) != 0)
        return NULL;
    const char *token = header + strlen(BEARER);
    return token + strspn(token, " ");
}

static Caller *authenticate(const Auth *auth, Store *store, HttpExchange *exchange,
                            GError **error) {
    const char *token = rest_bearer_token(exchange);
    if (token)
        return token_authenticate(auth, store, token, error);
    const char *session = http_exchange_cookie(exchange, SESSION_COOKIE);
    if (!session) {
        error_set(error, BELFRY_ERROR_UNAUTHORIZED,
                  "this needs a token: send 'Authorization: Bearer TOKEN'");
        return NULL;
    }
    g_autoptr(Caller) caller = session_authenticate(auth, store, session, error);
    if (!caller)
        return NULL;
    if (!only_reads(exchange) &&
        !session_csrf_matches(session, http_exchange_header(exchange, "X-CSRF-Token"))) {
        error_set(error, BELFRY_ERROR_FORBIDDEN, "X-CSRF-Token is missing or wrong");
        return NULL;
    }
    return g_steal_pointer(&caller);
}

Caller *rest_authenticate(Api *api, Store *store, HttpExchange *exchange, GError **error) {
    return authenticate(&api->auth, store, exchange, error);
}

/* Whoever signs out while their provider is down must not be signed in again once it is back. */
static Caller *authenticate_for(const Route *route, Api *api, Store *store, HttpExchange *exchange,
                                GError **error) {
    Auth auth = api->auth;
    auth.ignores_roles = route->operation == session_delete;
    return route->rule.scope == SCOPE_PUBLIC ? NULL : authenticate(&auth, store, exchange, error);
}

/* Another site's page can post a form here, but JSON only after a preflight, which we never pass.
 * That guards the sign-in, which has no CSRF token yet. */
static bool check_not_a_form(const HttpExchange *exchange, GError **error) {
    const char *type = http_exchange_header(exchange, "Content-Type");
    if (only_reads(exchange) || !http_exchange_header(exchange, "Origin") ||
        (type && g_str_has_prefix(type, "application/json")))
        return true;
    return error_set(error, BELFRY_ERROR_FORBIDDEN, "a browser must send application/json");
}

/* Parsed, a value takes up to eighty times the bytes of its text. */
static size_t values_limit(const Route *route) {
    if (route->large)
        return JOB_FILE_VALUES_MAX;
    return route->rule.scope == SCOPE_PUBLIC ? PUBLIC_VALUES_MAX : JSON_TEXT_VALUES_MAX;
}

static json_t *read_body(const HttpExchange *exchange, const Route *route, GError **error) {
    size_t size = 0;
    const char *text = http_exchange_body(exchange, &size);
    if (size == 0)
        return json_object();
    g_autoptr(GError) excess = NULL;
    if (!json_text_check_values(text, size, values_limit(route), &excess)) {
        error_set(error, BELFRY_ERROR_INVALID, "%s", excess->message);
        return NULL;
    }
    size_t skipped = byte_order_mark_size(text);
    json_error_t problem;
    json_t *body = json_loadb(text + skipped, size - skipped,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &problem);
    if (body)
        return body;
    /* Jansson goes on to quote the input, which may be a secret. */
    char *quotation = strstr(problem.text, " near '");
    if (quotation)
        *quotation = '\0';
    error_set(error, BELFRY_ERROR_INVALID, "the body is not JSON: line %d, column %d: %s",
              problem.line, problem.column,
              json_error_code(&problem) == json_error_null_character ? "text may not hold \\u0000"
                                                                     : problem.text);
    return NULL;
}

static bool read_precondition(const HttpExchange *exchange, int32_t *out, GError **error) {
    const char *match = http_exchange_header(exchange, "If-Match");
    if (g_strcmp0(http_exchange_header(exchange, "If-None-Match"), "*") == 0)
        *out = EXPECT_ABSENT;
    if (!match)
        return true;
    if (g_str_equal(match, "*")) {
        *out = EXPECT_PRESENT;
        return true;
    }
    /* A proxy that compresses replies weakens their ETags. */
    g_autofree char *tag = g_strdup(g_str_has_prefix(match, "W/") ? match + 2 : match);
    gint64 version = 0;
    if (!g_ascii_string_to_signed(g_strstrip(g_strdelimit(tag, "\"", ' ')), 10, 1, G_MAXINT32,
                                  &version, NULL))
        return error_set(error, BELFRY_ERROR_STALE, "If-Match must be an ETag, such as \"3\"");
    *out = (int32_t)version;
    return true;
}

/* With no Path, the cookie belongs to the API's folder, under whatever prefix a proxy adds. */
static void set_cookie(HttpExchange *exchange, const char *session) {
    bool secure = http_exchange_is_tls(exchange) ||
                  g_strcmp0(http_exchange_header(exchange, "X-Forwarded-Proto"), "https") == 0;
    g_autofree char *cookie =
        g_strdup_printf(SESSION_COOKIE "=%s; Max-Age=%" PRId64 "; HttpOnly; SameSite=Strict%s",
                        session, *session ? SESSION_LIFE_MS / 1000 : 0, secure ? "; Secure" : "");
    http_exchange_add_header(exchange, "Set-Cookie", cookie);
}

static void reply_success(HttpExchange *exchange, const Route *route, Call *call, json_t *reply) {
    if (call->session)
        set_cookie(exchange, call->session);
    const char *name;
    json_t *value;
    json_object_foreach(call->headers, name, value)
        http_exchange_add_header(exchange, name, json_string_value(value));
    json_t *version = route->versioned ? json_object_get(reply, "version") : NULL;
    if (version) {
        g_autofree char *tag = g_strdup_printf("\"%lld\"", json_integer_value(version));
        http_exchange_add_header(exchange, "ETag", tag);
    }
    if (route->file_type) {
        http_exchange_add_header(exchange, "Cache-Control", "no-store");
        http_exchange_reply_bytes(exchange, 200, route->file_type, g_steal_pointer(&call->file));
    } else if (route->reply) {
        reply_json(exchange, call->created ? 201 : 200, reply);
    } else {
        http_exchange_reply(exchange, 204, NULL, NULL, 0);
    }
}

static json_t *perform(HttpExchange *exchange, const RouteMatch *match, Call *call,
                       GError **error) {
    const Route *route = match->route;
    if (!route_authorize(match, call->caller, error) ||
        (!call->caller && !check_not_a_form(exchange, error)) ||
        (!only_reads(exchange) && !read_precondition(exchange, &call->expected_version, error)))
        return NULL;
    json_auto_t *query = schema_read_query(route->query, http_exchange_query_pairs(exchange));
    json_auto_t *body = read_body(exchange, route, error);
    return body ? route_perform(match, call, query, body, error) : NULL;
}

static void serve_slowly(Api *api, Store *store, HttpExchange *exchange);

/* `reads` is NULL for a request that is in no group. */
static void serve(Api *api, Store *store, HttpExchange *exchange, bool hurried, GroupReads *reads) {
    g_auto(RouteMatch) match = { 0 };
    find_route(exchange, &match, NULL);
    g_autoptr(GError) error = NULL;
    const char *token = reads ? rest_bearer_token(exchange) : NULL;
    const Caller *known = token ? g_hash_table_lookup(reads->callers, token) : NULL;
    g_autoptr(Caller) caller =
        known ? NULL : authenticate_for(match.route, api, store, exchange, &error);
    g_auto(Call) call = call_begin(api, store, known ? known : caller);
    if (token && caller)
        g_hash_table_insert(reads->callers, g_strdup(token), g_steal_pointer(&caller));
    call.known_jobs = reads ? reads->jobs : NULL;
    g_autofree char *client = auth_client_address(&api->auth, exchange);
    call.peer = client;
    call.hurried = hurried;
    call.idempotency_key = http_exchange_header(exchange, "Idempotency-Key");
    size_t size = 0;
    http_exchange_body(exchange, &size);
    call.may_leave_trigger = size <= SMALL_BODY_MAX;
    json_auto_t *reply = error ? NULL : perform(exchange, &match, &call, &error);
    if (call.needs_slow_lane)
        api_defer(api, LANE_SLOW, exchange, serve_slowly);
    else if (call.needs_directory_lane)
        api_defer(api, LANE_DIRECTORY, exchange, serve_slowly);
    else if (call.trigger)
        trigger_send(&call, reply, exchange);
    else if (reply)
        reply_success(exchange, match.route, &call, reply);
    else
        reply_error(exchange, error, call.problems);
}

static void serve_slowly(Api *api, Store *store, HttpExchange *exchange) {
    serve(api, store, exchange, false, NULL);
}

static void serve_quickly(Api *api, Store *store, HttpExchange *exchange) {
    serve(api, store, exchange, true, NULL);
}

static void serve_in_group(Api *api, Store *store, HttpExchange *exchange, GroupReads *reads) {
    serve(api, store, exchange, true, reads);
}

void rest_handle(Api *api, HttpExchange *exchange) {
    g_auto(RouteMatch) match = { 0 };
    g_autoptr(GString) allowed = g_string_new(NULL);
    if (!find_route(exchange, &match, allowed)) {
        if (allowed->len)
            http_exchange_add_header(exchange, "Allow", allowed->str);
        reply_problem(exchange, allowed->len ? 405 : 404,
                      allowed->len ? "this path does not have that method"
                                   : "there is no such route; see " API_PREFIX "/openapi.json");
        return;
    }
    size_t size = 0;
    size_t limit = match.route->large ? JOB_FILE_BYTES_MAX : BODY_MAX;
    http_exchange_body(exchange, &size);
    if (size > limit) {
        g_autofree char *detail = g_strdup_printf("the body is larger than %zu MiB", limit >> 20);
        reply_problem(exchange, 413, detail);
        return;
    }
    if (http_exchange_is_crowded(exchange)) {
        reply_problem(exchange, 503,
                      "this node is too busy: its connections are nearly all in use");
        return;
    }
    if (size <= SMALL_BODY_MAX &&
        (match.route->operation == job_trigger || match.route->operation == job_cancel)) {
        api_defer_in_group(api, exchange, serve_in_group);
        return;
    }
    LaneKind lane = match.route->lane;
    if (lane == LANE_OF_METHOD)
        lane = only_reads(exchange) ? LANE_READ : LANE_WRITE;
    api_defer(api, lane, exchange, lane == LANE_SLOW ? serve_slowly : serve_quickly);
}
