/* What linked executors call. See docs/link.md. */
#include "api/wire/routes.h"

#include <stdlib.h>
#include <string.h>

#include "dispatch/link/intake.h"
#include "model/app/mask.h"
#include "store/history/output_mask.h"
#include "store/history/runs.h"

enum {
    STRANGERS_BODY_MAX = 64 * 1024,
};

void wire_refuse_link(HttpExchange *exchange, const GError *error) {
    int status = 400; /* Sending the same message again cannot help. */
    if (error->domain == BELFRY_ERROR && error->code != BELFRY_ERROR_INVALID)
        status = error->code == BELFRY_ERROR_UNAUTHORIZED ? 401
                 : error->code == BELFRY_ERROR_CONFLICT   ? 409
                                                          : 503;
    g_autofree char *detail = g_utf8_make_valid(error->message, -1);
    json_auto_t *problem =
        json_pack("{ss si ss}", "type", "about:blank", "status", status, "detail", detail);
    g_autofree char *body = json_dumps(problem, JSON_COMPACT);
    http_exchange_reply(exchange, status, "application/problem+json", body, -1);
}

static AppKey key_of(const Wire *wire, const HttpExchange *exchange) {
    const char *header = http_exchange_header(exchange, "Authorization");
    bool is_bearer = header && g_ascii_strncasecmp(header, "Bearer ", 7) == 0;
    return app_key_of(is_bearer ? header + 7 : NULL, wire->shared_token);
}

/* The app is named in the body, but a long body is not parsed for a caller whom no app knows. */
static bool is_worth_reading(const Wire *wire, size_t size, const AppKey *key, GError **error) {
    return size <= STRANGERS_BODY_MAX || wire_knows_key(wire, key) ||
           error_set(error, BELFRY_ERROR_UNAUTHORIZED, "the access token is wrong");
}

typedef struct {
    Roster *roster;
    Executor *executor;
    size_t count;
    int64_t run_ids[];
} Inquiry;

static void inquiry_free(Inquiry *inquiry) {
    executor_unref(inquiry->executor);
    g_free(inquiry);
}

/* A look-up that fails is made again when the executor next asks. */
static void cancel_ended(Store *store, void *data) {
    Inquiry *inquiry = data;
    g_autoptr(GArray) ended = g_array_new(false, false, sizeof(int64_t));
    for (size_t i = 0; i < inquiry->count; i++) {
        Run run;
        g_autoptr(GError) error = NULL;
        if (!store_find_run(store, inquiry->run_ids[i], &run, &error)) {
            if (error->code == BELFRY_ERROR_NOT_FOUND)
                continue;
            break;
        }
        if (intake_must_cancel(inquiry->executor, &run))
            g_array_append_val(ended, run.id);
        run_clear(&run);
    }
    if (ended->len > 0) {
        members_cancel_ended(roster_lock(inquiry->roster), inquiry->executor, ended);
        roster_unlock(inquiry->roster);
    }
    inquiry_free(inquiry);
}

static void inquire(Wire *wire, Executor *executor, const int64_t *run_ids, size_t count) {
    Inquiry *inquiry = g_malloc(sizeof *inquiry + count * sizeof(int64_t));
    *inquiry = (Inquiry){ wire->roster, executor_ref(executor), count };
    memcpy(inquiry->run_ids, run_ids, count * sizeof(int64_t));
    if (!api_run(wire->api, cancel_ended, inquiry))
        inquiry_free(inquiry);
}

static bool take_poll(Wire *wire, HttpExchange *exchange, const LinkPoll *poll, const AppKey *key,
                      GError **error) {
    const App *app = wire_authenticate(wire, exchange, poll->sender.app, key, error);
    if (!app)
        return false;
    bool is_cut_off = owner_is_cut_off(wire->owner);
    g_auto(PollIntake) intake = intake_poll(roster_lock(wire->roster), app, poll, key, is_cut_off,
                                            roster_now(wire->roster));
    roster_unlock(wire->roster);
    for (unsigned i = 0; i < intake.events->len; i++)
        owner_tell(wire->owner, &g_array_index(intake.events, Event, i));
    roster_tell_news(wire->roster);
    if (intake.inquiry_count > 0)
        inquire(wire, intake.executor, poll->continuing, intake.inquiry_count);
    switch (intake.verdict) {
    case POLL_PARK:
        owner_park(wire->owner, app, poll->sender.incarnation, exchange, intake.wait_ms);
        break;
    case POLL_LEFT:
        http_exchange_reply(exchange, 200, "application/json", "{}", -1);
        break;
    case POLL_TURN_AWAY:
        http_exchange_add_header(exchange, "Connection", "close"); /* For a load balancer. */
        return error_set(error, BELFRY_ERROR_UNAVAILABLE, WIRE_CUT_OFF);
    case POLL_REFUSE:
        wire_refuse_link(exchange, intake.error);
        break;
    }
    return true;
}

void wire_poll(Wire *wire, HttpExchange *exchange) {
    size_t size;
    const char *body = http_exchange_body(exchange, &size);
    AppKey key = key_of(wire, exchange);
    g_auto(LinkPoll) poll = { 0 };
    g_autoptr(GError) error = NULL;
    bool is_read =
        is_worth_reading(wire, size, &key, &error) && link_poll_decode(body, size, &poll, &error);
    if (is_read && wire_adopt(wire, exchange, poll.sender.app, &key, wire_poll, wire_refuse_link))
        return;
    if (!is_read || !take_poll(wire, exchange, &poll, &key, &error))
        wire_refuse_link(exchange, error);
}

typedef struct {
    Wire *wire;
    HttpExchange *exchange;
    LinkReport report;
    AppKey key;
    App *app;      /* NULL if the report is refused. */
    GError *error; /* Of storing the output. */
} Delivery;

static void end_delivery(bool stored, void *data) {
    g_autofree Delivery *delivery = data;
    if (delivery->error)
        wire_refuse_link(delivery->exchange, delivery->error);
    else if (stored)
        http_exchange_reply(delivery->exchange, 200, "application/json", "{}", -1);
    else
        wire_refuse(delivery->exchange, wire_refuse_link, BELFRY_ERROR_UNAVAILABLE,
                    "the results cannot be stored just now");
    g_clear_error(&delivery->error);
    link_report_clear(&delivery->report);
    app_unref(delivery->app);
}

/* `texts` takes the new messages. */
static void mask_results(LinkReport *report, char *const *forms, GPtrArray *texts) {
    for (size_t i = 0; forms && i < report->result_count; i++) {
        LinkResult *result = &report->results[i];
        char *message = mask_text(forms, result->message);
        g_ptr_array_add(texts, message);
        result->message = message;
        mask_values(forms, result->outputs);
    }
}

/* Results count even if the output could not be stored; the executor then sends both again. */
static void report_results(void *data) {
    Delivery *delivery = data;
    LinkReport *report = &delivery->report;
    g_autoptr(GPtrArray) masked = g_ptr_array_new_with_free_func(g_free);
    mask_results(report, delivery->app->secrets.forms, masked);
    g_autofree Event *events = intake_results(report, &delivery->key);
    owner_report(delivery->wire->owner, events, report->result_count, end_delivery, delivery);
}

/* A stopped run may print after its state is final, so the end of its output is marked. */
static bool was_stopped(const LinkResult *result) {
    return result->state != LINK_SUCCEEDED && result->state != LINK_FAILED;
}

static bool bears_on_output(const LinkReport *report) {
    for (size_t i = 0; i < report->result_count; i++)
        if (was_stopped(&report->results[i]))
            return true;
    return report->output_count > 0 || report->progress_count > 0;
}

/* The mark only serves the log's readers, so a failure to store it does not hold up a result. */
static void end_output(Store *store, const Delivery *delivery, int64_t now_ms) {
    const LinkReport *report = &delivery->report;
    g_autofree int64_t *ids = g_new(int64_t, report->result_count);
    size_t count = 0;
    for (size_t i = 0; i < report->result_count; i++)
        if (was_stopped(&report->results[i]))
            ids[count++] = report->results[i].id;
    g_autoptr(GError) error = NULL;
    if (count > 0 && !store_end_output(store, delivery->app->id, ids, count, now_ms, &error))
        g_warning("the end of a stopped run's output cannot be marked: %s", error->message);
}

static void store_output(Store *store, void *data) {
    Delivery *delivery = data;
    const LinkReport *report = &delivery->report;
    g_autofree OutputChunk *chunks = g_new(OutputChunk, report->output_count);
    for (size_t i = 0; i < report->output_count; i++) {
        const LinkChunk *chunk = &report->output[i];
        chunks[i] = (OutputChunk){ chunk->id, chunk->offset, chunk->text, strlen(chunk->text) };
    }
    g_autofree OutputProgress *progress = g_new(OutputProgress, report->progress_count);
    for (size_t i = 0; i < report->progress_count; i++) {
        const LinkProgress *step = &report->progress[i];
        progress[i] = (OutputProgress){ step->id, (int32_t)step->percent, step->message };
    }
    OutputReport output = { delivery->app->id, chunks, report->output_count, progress,
                            report->progress_count };
    int64_t now_ms = owner_now_ms(delivery->wire->owner);
    if (store_write_masked_output(store, &output, delivery->app->secrets.forms, now_ms,
                                  &delivery->error))
        end_output(store, delivery, now_ms);
    else
        delivery->error->code = BELFRY_ERROR_UNAVAILABLE;
    loop_post(delivery->wire->loop, report_results, delivery);
}

void wire_report(Wire *wire, HttpExchange *exchange) {
    Delivery *delivery = g_new(Delivery, 1);
    *delivery = (Delivery){ .wire = wire, .exchange = exchange, .key = key_of(wire, exchange) };
    LinkReport *report = &delivery->report;
    size_t size;
    const char *body = http_exchange_body(exchange, &size);
    const App *app = NULL;
    if (is_worth_reading(wire, size, &delivery->key, &delivery->error) &&
        link_report_decode(body, size, report, &delivery->error))
        app =
            wire_authenticate(wire, exchange, report->sender.app, &delivery->key, &delivery->error);
    if (!app) {
        end_delivery(false, delivery);
        return;
    }
    delivery->app = app_ref((App *)app);
    /* Output is stored first, so that whoever sees a run end can read all of it. */
    if (bears_on_output(report) && api_run(wire->api, store_output, delivery))
        return;
    if (report->output_count == 0 && report->progress_count == 0)
        report_results(delivery);
    else
        end_delivery(false, delivery);
}
