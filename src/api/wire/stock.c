/* What stock executors call. Every reply has HTTP status 200, as their clients demand. */
#include "api/wire/routes.h"

#include "model/app/mask.h"
#include "model/run/values.h"
#include "protocol/xxl_centre.h"

/* Run ids come from the clock, and are above this for any date after 2020. The XXL-JOB centre that
 * is being replaced counts its own from 1. */
#define FOREIGN_RUN_IDS (INT64_C(1) << 47)

static void reply(HttpExchange *exchange, int code, const char *message) {
    if (code == XXL_CODE_SUCCESS && !message) {
        http_exchange_reply(exchange, 200, "application/json", XXL_SUCCESS_REPLY, -1);
        return;
    }
    g_autoptr(GString) body = g_string_new(NULL);
    xxl_reply_write(body, code, message);
    http_exchange_reply(exchange, 200, "application/json", body->str, (gssize)body->len);
}

void wire_refuse_xxl(HttpExchange *exchange, const GError *error) {
    reply(exchange, XXL_CODE_FAILURE, error->message);
}

static UpstreamCaller caller_of(const HttpExchange *exchange) {
    return (UpstreamCaller){ .app = http_exchange_header(exchange, XXL_APP_HEADER),
                             .token = http_exchange_header(exchange, XXL_TOKEN_HEADER) };
}

static bool note_registration(Wire *wire, HttpExchange *exchange,
                              const XxlRegistration *registration, const AppKey *key, bool leaving,
                              GError **error) {
    const App *app = wire_authenticate(wire, exchange, registration->app, key, error);
    if (!app)
        return false;
    if (g_str_equal(app->name, APP_LOCAL))
        return error_set(error, BELFRY_ERROR_FORBIDDEN,
                         "the app 'local' is for a node's own agent");
    if (!registration->is_executor)
        return true;
    UpstreamCaller caller = caller_of(exchange);
    g_autoptr(Executor) executor = executor_new();
    executor->app_id = app->id;
    executor->name = g_ref_string_new(registration->address);
    executor->names_app = caller.app != NULL;
    executor->token_mark = app_key_mark(key);
    if (leaving)
        roster_depart(wire->roster, executor, DEPARTURE_LEFT);
    else if (!roster_heartbeat(wire->roster, executor, 0, 0, error))
        return false;
    if (wire->upstream)
        upstream_relay_registration(wire->upstream, &caller, registration, leaving);
    return !owner_is_cut_off(wire->owner) ||
           error_set(error, BELFRY_ERROR_UNAVAILABLE, WIRE_CUT_OFF);
}

static void handle_registration(Wire *wire, HttpExchange *exchange, bool leaving) {
    size_t size;
    const char *body = http_exchange_body(exchange, &size);
    AppKey key = app_key_of(caller_of(exchange).token, wire->shared_token);
    g_auto(XxlRegistration) registration = { 0 };
    g_autoptr(GError) error = NULL;
    bool is_read = xxl_registration_read(body, size, &registration, &error);
    if (is_read && !leaving && registration.is_executor &&
        wire_adopt(wire, exchange, registration.app, &key, wire_registry, wire_refuse_xxl))
        return;
    if (is_read && note_registration(wire, exchange, &registration, &key, leaving, &error))
        reply(exchange, XXL_CODE_SUCCESS, NULL);
    else
        wire_refuse_xxl(exchange, error);
}

void wire_registry(Wire *wire, HttpExchange *exchange) {
    handle_registration(wire, exchange, false);
}

void wire_registry_remove(Wire *wire, HttpExchange *exchange) {
    handle_registration(wire, exchange, true);
}

/* A callback is answered once our results are stored and the old centre has taken its own. */
typedef struct {
    HttpExchange *exchange;
    char *complaint;
    int parts_left;
    bool has_failed;
} Receipt;

static void on_part_done(bool succeeded, void *data) {
    Receipt *receipt = data;
    receipt->has_failed |= !succeeded;
    if (--receipt->parts_left > 0)
        return;
    if (receipt->has_failed)
        reply(receipt->exchange, XXL_CODE_FAILURE, "the results cannot be stored just now");
    else
        reply(receipt->exchange, XXL_CODE_SUCCESS, receipt->complaint);
    g_free(receipt->complaint);
    g_free(receipt);
}

static Event event_of(const XxlResult *result, const AppKey *key) {
    RunState failure = result->code == XXL_CODE_TIMEOUT ? RUN_TIMED_OUT : RUN_FAILED;
    return (Event){
        .kind = EVENT_RESULT,
        .run_id = result->run_id,
        .state = result->code == XXL_CODE_SUCCESS ? RUN_SUCCEEDED : failure,
        .message = *result->message ? result->message : NULL,
        .from_outside = true,
        .key = *key,
    };
}

/* A callback names no app, so the secrets of each app that takes its key are masked. `texts` takes
 * the new texts. */
static void mask_messages(const Wire *wire, const AppKey *key, Event *events, size_t count,
                          GPtrArray *texts) {
    const GPtrArray *apps = apps_with_secrets(roster_apps(wire->roster));
    g_autoptr(GPtrArray) forms = NULL;
    for (guint i = 0; i < apps->len; i++) {
        const App *app = apps->pdata[i];
        if (!app_accepts(app, key, owner_now_ms(wire->owner)))
            continue;
        forms = forms ? forms : g_ptr_array_new_null_terminated(1, NULL, true);
        for (char **form = app->secrets.forms; *form; form++)
            g_ptr_array_add(forms, *form);
    }
    for (size_t i = 0; forms && i < count; i++) {
        char *message = mask_text((char **)forms->pdata, events[i].message);
        char *outputs = g_strcmp0(message, events[i].message) != 0
                            ? outputs_of_result(events[i].message, (char **)forms->pdata)
                            : NULL;
        g_ptr_array_add(texts, message);
        g_ptr_array_add(texts, outputs);
        events[i].message = message;
        events[i].outputs = outputs;
    }
}

static void take_results(Wire *wire, HttpExchange *exchange, XxlCallback *callback,
                         const AppKey *key) {
    g_autofree Event *ours = g_new(Event, callback->count);
    size_t our_count = 0, foreign_count = 0;
    for (size_t i = 0; i < callback->count; i++) {
        if (callback->results[i].run_id >= FOREIGN_RUN_IDS)
            ours[our_count++] = event_of(&callback->results[i], key);
        else
            callback->results[foreign_count++] = callback->results[i];
    }
    g_autoptr(GPtrArray) masked = g_ptr_array_new_with_free_func(g_free);
    mask_messages(wire, key, ours, our_count, masked);
    bool relays = wire->upstream && foreign_count > 0;
    Receipt *receipt = g_new(Receipt, 1);
    *receipt = (Receipt){ exchange, g_strdup(callback->complaint), relays ? 2 : 1, false };
    if (relays) {
        UpstreamCaller caller = caller_of(exchange);
        upstream_relay_results(wire->upstream, &caller, callback->results, foreign_count,
                               on_part_done, receipt);
    }
    owner_report(wire->owner, ours, our_count, on_part_done, receipt);
}

void wire_callback(Wire *wire, HttpExchange *exchange) {
    /* Before 3.5 a callback names no app, so the engine checks the key against each run's. */
    AppKey key = app_key_of(caller_of(exchange).token, wire->shared_token);
    if (!wire_knows_key(wire, &key)) {
        wire_warn(wire, exchange, "the access token is wrong");
        reply(exchange, XXL_CODE_FAILURE, "the access token is wrong");
        return;
    }
    size_t size;
    const char *body = http_exchange_body(exchange, &size);
    g_auto(XxlCallback) callback = { 0 };
    g_autoptr(GError) error = NULL;
    if (!xxl_callback_read(body, size, &callback, &error)) {
        wire_warn(wire, exchange, error->message);
        wire_refuse_xxl(exchange, error);
        return;
    }
    if (callback.complaint)
        wire_warn(wire, exchange, callback.complaint);
    take_results(wire, exchange, &callback, &key);
}
