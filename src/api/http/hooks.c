#include "api/http/hooks.h"

#include "api/http/defer.h"
#include "api/http/hook_senders.h"
#include "api/http/reply.h"
#include "api/http/triggers.h"
#include "api/resources/triggers.h"
#include "api/routes/route.h"
#include "model/run/values.h"
#include "store/definitions/definitions.h"

#define HOOKS "/hooks/"

/* The APP/NAME of the path, or NULL. A proxy may pass on only what is under API_PREFIX. */
static const char *job_in_path(const HttpExchange *exchange) {
    const char *path = http_exchange_path(exchange);
    if (g_str_has_prefix(path, API_PREFIX))
        path += strlen(API_PREFIX);
    return g_str_has_prefix(path, HOOKS) ? path + strlen(HOOKS) : NULL;
}

static const char *header_of(const void *exchange, const char *name) {
    return http_exchange_header(exchange, name);
}

/* Whoever lacks the secret does not learn which jobs there are. */
static Job *find_hooked_job(Store *store, const Delivery *delivery, GError **error) {
    g_autofree char *name = g_uri_unescape_string(job_in_path(delivery->request), NULL);
    g_autoptr(GError) failure = NULL;
    bool can_exist = name && strlen(name) <= MEMBER_TEXT_MAX && g_utf8_validate(name, -1, NULL);
    g_autoptr(Job) job = can_exist ? store_find_job(store, name, &failure) : NULL;
    if (job && job->spec->hook && delivery_is_genuine(delivery, job->spec->hook))
        return g_steal_pointer(&job);
    if (failure && failure->code == BELFRY_ERROR_UNAVAILABLE)
        error_set(error, BELFRY_ERROR_UNAVAILABLE, "the store is away; try again");
    else
        error_set(error, BELFRY_ERROR_UNAUTHORIZED,
                  "there is no such hook, or the request's signature, token or timestamp is wrong");
    return NULL;
}

static bool take_delivery(Call *call, HttpExchange *exchange, GError **error) {
    Delivery delivery = { header_of, exchange, .now_ms = call->now_ms };
    delivery.body = http_exchange_body(exchange, &delivery.size);
    g_autoptr(Job) job = find_hooked_job(call->store, &delivery, error);
    if (!job)
        return false;
    const char *why = delivery_why_ignored(&delivery, job->spec->hook);
    json_auto_t *reply = json_pack("{ss*}", "ignored", why);
    if (why) {
        reply_json(exchange, 200, reply);
        return true;
    }
    if (!g_utf8_validate_len(delivery.body, delivery.size, NULL))
        return error_set(error, BELFRY_ERROR_INVALID, "the body must be UTF-8 text with no NUL");
    call->app = job->app;
    call->name = job->name;
    g_autofree char *id = delivery_id(&delivery, job->spec->hook);
    call->idempotency_key = id;
    if (!trigger_read_delivery(call, job, delivery.body, error))
        return false;
    g_autofree char *client = auth_client_address(&call->api->auth, exchange);
    json_object_set_new(call->input, "peer", json_string(client)); /* For the audit entry. */
    trigger_send(call, reply, exchange);
    return true;
}

static void serve(Api *api, Store *store, HttpExchange *exchange) {
    Caller sender = { .by = (char *)"hook" };
    g_auto(Call) call = call_begin(api, store, &sender);
    call.input = json_object();
    g_autoptr(GError) error = NULL;
    if (!take_delivery(&call, exchange, &error))
        reply_error(exchange, error, NULL);
}

bool hooks_handle(Api *api, HttpExchange *exchange) {
    if (!job_in_path(exchange))
        return false;
    size_t size = 0;
    http_exchange_body(exchange, &size);
    if (!g_str_equal(http_exchange_method(exchange), "POST")) {
        http_exchange_add_header(exchange, "Allow", "POST");
        reply_problem(exchange, 405, "a hook takes only POST");
    } else if (size > BODY_BYTES_MAX) {
        reply_problem(exchange, 413, "the body is larger than 1 MiB");
    } else if (http_exchange_is_crowded(exchange)) {
        reply_problem(exchange, 503,
                      "this node is too busy: its connections are nearly all in use");
    } else {
        api_defer(api, LANE_HOOKS, exchange, serve);
    }
    return true;
}
