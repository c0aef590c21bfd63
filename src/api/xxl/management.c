#include "api/xxl/management.h"

#include "api/http/defer.h"
#include "api/http/reply.h"
#include "api/http/rest.h"
#include "api/people/session.h"
#include "api/xxl/actions.h"
#include "api/xxl/form.h"
#include "protocol/xxl.h"

#define PREFIX "/xxl-job-admin"

/* A Spring starter signs in once, and never again for as long as it runs. */
#define SIGN_IN_LIFE_MS (3650 * DAY_MS)

enum {
    BODY_MAX = 4 << 20
};

typedef enum {
    BY_COOKIE, /* Or by an API token. */
    BY_PASSWORD,
    BY_APP_TOKEN, /* With a JSON body. */
} Proof;

typedef struct {
    const char *path;
    XxlAction *action;
    LaneKind lane;
    Proof proof;
    bool paged;
    bool post_only;
} XxlRoute;

static const char *const cookies[] = { "XXL_JOB_LOGIN_IDENTITY", "xxl_job_login_token" };

static json_t *sign_in(Call *call, json_t *form, GError **error) {
    g_autoptr(Caller) caller =
        session_begin(call, xxl_row_text(form, "userName"), xxl_row_text(form, "password"),
                      SIGN_IN_LIFE_MS, error);
    if (!caller)
        return NULL;
    call->session = g_strdup(caller->session);
    return json_null();
}

static json_t *sign_out(Call *call, json_t *form G_GNUC_UNUSED, GError **error) {
    call->session = g_strdup("");
    return xxl_invoke(call, "DELETE", NULL, error, "/session");
}

static const XxlRoute routes[] = {
    { "/login", sign_in, LANE_PASSWORD, BY_PASSWORD, .post_only = true },
    { "/auth/doLogin", sign_in, LANE_PASSWORD, BY_PASSWORD, .post_only = true },
    { "/logout", sign_out, LANE_WRITE, .post_only = true },
    { "/auth/logout", sign_out, LANE_WRITE, .post_only = true },

    { "/jobgroup/pageList", xxl_list_groups, LANE_READ, .paged = true },
    { "/jobgroup/loadById", xxl_load_group, .lane = LANE_READ },
    { "/jobgroup/save", xxl_save_group, .lane = LANE_WRITE },
    { "/jobgroup/insert", xxl_save_group, .lane = LANE_WRITE },
    { "/jobgroup/update", xxl_update_group, .lane = LANE_WRITE },
    { "/jobgroup/remove", xxl_remove_group, .lane = LANE_WRITE },
    { "/jobgroup/delete", xxl_remove_group, .lane = LANE_WRITE },

    { "/jobinfo/pageList", xxl_list_jobs, LANE_READ, .paged = true },
    { "/jobinfo/add", xxl_add_job, .lane = LANE_WRITE },
    { "/jobinfo/insert", xxl_add_job, .lane = LANE_WRITE },
    { "/jobinfo/update", xxl_update_job, .lane = LANE_WRITE },
    { "/jobinfo/remove", xxl_remove_job, .lane = LANE_WRITE },
    { "/jobinfo/delete", xxl_remove_job, .lane = LANE_WRITE },
    { "/jobinfo/start", xxl_start_job, .lane = LANE_WRITE },
    { "/jobinfo/stop", xxl_stop_job, .lane = LANE_WRITE },
    { "/jobinfo/trigger", xxl_trigger_job, .lane = LANE_WRITE },
    { "/jobinfo/nextTriggerTime", xxl_preview_schedule, .lane = LANE_READ },
    { "/jobcode/save", xxl_save_source, .lane = LANE_WRITE },

    { "/joblog/pageList", xxl_list_runs, LANE_READ, .paged = true },
    { "/joblog/logDetailCat", xxl_read_log, .lane = LANE_SLOW },
    { "/joblog/logKill", xxl_kill_run, .lane = LANE_WRITE },

    { "/api/addJob", xxl_add_job, LANE_WRITE, BY_APP_TOKEN, .post_only = true },
    { "/api/updateJob", xxl_update_job, LANE_WRITE, BY_APP_TOKEN, .post_only = true },
    { "/api/removeJob", xxl_remove_job, LANE_WRITE, BY_APP_TOKEN, .post_only = true },
    { "/api/startJob", xxl_start_job, LANE_WRITE, BY_APP_TOKEN, .post_only = true },
    { "/api/stopJob", xxl_stop_job, LANE_WRITE, BY_APP_TOKEN, .post_only = true },
    { "/api/triggerJob", xxl_trigger_job, LANE_WRITE, BY_APP_TOKEN, .post_only = true },
};

static const XxlRoute *find_route(const HttpExchange *exchange) {
    const char *path = http_exchange_path(exchange);
    if (g_str_has_prefix(path, PREFIX "/"))
        path += strlen(PREFIX);
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++)
        if (g_str_equal(routes[i].path, path))
            return &routes[i];
    return NULL;
}

static bool names_this_host(const HttpExchange *exchange, const char *url) {
    const char *host = http_exchange_header(exchange, "Host");
    const char *scheme_end = strstr(url, "://");
    if (!host || !scheme_end)
        return false;
    const char *authority = scheme_end + strlen("://");
    return strcspn(authority, "/") == strlen(host) &&
           g_ascii_strncasecmp(authority, host, strlen(host)) == 0;
}

/* These routes have no CSRF token, and act on a GET too. So besides the cookie being SameSite, a
 * request is refused if its browser says that another site's page made it. */
static bool check_same_origin(const HttpExchange *exchange, GError **error) {
    const char *site = http_exchange_header(exchange, "Sec-Fetch-Site");
    const char *origin = http_exchange_header(exchange, "Origin");
    const char *referrer = http_exchange_header(exchange, "Referer");
    return ((!site || g_str_equal(site, "same-origin")) &&
            (!origin || names_this_host(exchange, origin)) &&
            (!referrer || names_this_host(exchange, referrer))) ||
           error_set(error, BELFRY_ERROR_FORBIDDEN, "another site's page may not use this route");
}

static const char *header_or_empty(const HttpExchange *exchange, const char *name) {
    const char *value = http_exchange_header(exchange, name);
    return value ? value : "";
}

static Caller *authenticate(Api *api, Store *store, HttpExchange *exchange, Proof proof,
                            GError **error) {
    if (proof == BY_APP_TOKEN)
        return app_authenticate(&api->auth, store, header_or_empty(exchange, XXL_APP_HEADER),
                                header_or_empty(exchange, XXL_TOKEN_HEADER), error);
    if (rest_bearer_token(exchange))
        return token_authenticate(&api->auth, store, rest_bearer_token(exchange), error);
    for (size_t i = 0; i < G_N_ELEMENTS(cookies); i++) {
        const char *session = http_exchange_cookie(exchange, cookies[i]);
        if (session)
            return session_authenticate(&api->auth, store, session, error);
    }
    error_set(error, BELFRY_ERROR_UNAUTHORIZED, "not logged in");
    return NULL;
}

static void set_cookies(HttpExchange *exchange, const char *session) {
    bool secure = http_exchange_is_tls(exchange) ||
                  g_str_equal(header_or_empty(exchange, "X-Forwarded-Proto"), "https");
    for (size_t i = 0; i < G_N_ELEMENTS(cookies); i++) {
        g_autofree char *cookie =
            g_strdup_printf("%s=%s; Path=/; HttpOnly; SameSite=Strict%s%s", cookies[i], session,
                            secure ? "; Secure" : "", *session ? "" : "; Max-Age=0");
        http_exchange_add_header(exchange, "Set-Cookie", cookie);
    }
}

static json_t *envelope(int code, const char *message, json_t *payload) {
    return json_pack("{si ss? sO? sO?}", "code", code, "msg", message, "content", payload, "data",
                     payload);
}

/* A page has one shape before XXL-JOB 3.3 and another from then on, and they conflict on `data`.
 * Only the later clients send `offset` or `pagesize`. */
static json_t *wrap_page(json_t *page, const json_t *form) {
    json_t *total = json_object_get(page, "total");
    XxlWindow window;
    if (!json_object_get(form, "offset") && !json_object_get(form, "pagesize"))
        return json_pack("{sO sO sO}", "recordsTotal", total, "recordsFiltered", total, "data",
                         json_object_get(page, "data"));
    xxl_read_window(form, &window, NULL);
    json_object_set_new(page, "offset", json_integer(window.offset));
    json_object_set_new(page, "pagesize", json_integer(window.size));
    return json_pack("{si sn sO}", "code", XXL_CODE_SUCCESS, "msg", "data", page);
}

static json_t *perform(Api *api, Store *store, HttpExchange *exchange, GError **error) {
    const XxlRoute *route = find_route(exchange);
    g_autoptr(Caller) caller = NULL;
    if (route->proof != BY_PASSWORD) {
        caller = authenticate(api, store, exchange, route->proof, error);
        if (!caller)
            return NULL;
    }
    json_auto_t *form = route->proof == BY_APP_TOKEN ? xxl_form_read_json(exchange, error)
                                                     : xxl_form_read(exchange, error);
    g_auto(Call) call = call_begin(api, store, caller);
    g_autofree char *client = auth_client_address(&api->auth, exchange);
    call.peer = client;
    json_auto_t *payload = form ? route->action(&call, form, error) : NULL;
    if (!payload)
        return NULL;
    if (call.session)
        set_cookies(exchange, call.session);
    return route->paged ? wrap_page(payload, form) : envelope(XXL_CODE_SUCCESS, NULL, payload);
}

static void reply_failure(HttpExchange *exchange, const GError *error) {
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    json_auto_t *reply = envelope(XXL_CODE_FAILURE, message, NULL);
    reply_json(exchange, 200, reply);
}

static void serve(Api *api, Store *store, HttpExchange *exchange) {
    g_autoptr(GError) error = NULL;
    json_auto_t *reply = perform(api, store, exchange, &error);
    if (reply)
        reply_json(exchange, 200, reply);
    else
        reply_failure(exchange, error);
}

static bool check_request(const XxlRoute *route, const HttpExchange *exchange, GError **error) {
    size_t size;
    const char *body = http_exchange_body(exchange, &size);
    if (route->post_only && !g_str_equal(http_exchange_method(exchange), "POST"))
        return error_set(error, BELFRY_ERROR_INVALID, "this route takes only POST");
    if (size > BODY_MAX)
        return error_set(error, BELFRY_ERROR_LIMIT, "the body is larger than %d MiB",
                         BODY_MAX >> 20);
    if (strlen(body) != size)
        return error_set(error, BELFRY_ERROR_INVALID, "the body holds a NUL byte");
    return check_same_origin(exchange, error);
}

bool xxl_management_handle(Api *api, HttpExchange *exchange) {
    const XxlRoute *route = find_route(exchange);
    if (!route)
        return false;
    g_autoptr(GError) error = NULL;
    if (!check_request(route, exchange, &error))
        reply_failure(exchange, error);
    else if (http_exchange_is_crowded(exchange))
        reply_problem(exchange, 503,
                      "this node is too busy: its connections are nearly all in use");
    else
        api_defer(api, route->lane, exchange, serve);
    return true;
}
