/* What linked executors call. See docs/link.md. */
#include "api/wire/routes.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/link.h"
#include "roster/lease.h"
#include "store/history/output.h"
#include "store/history/runs.h"

enum {
    POLL_SLACK_MS = 3000,
    CONTINUING_MAX = 1024, /* Looked up for one poll. */
    STRANGERS_BODY_MAX = 64 * 1024,
    DESCRIPTION_MAX = 512 * 1024, /* Every node reads it again with each heartbeat. */
    CUT_OFF_WAIT_DIVISOR = 4,     /* Leaves time within the lease for trying the other nodes. */
};

void wire_refuse_link(HttpExchange *exchange, const GError *error) {
    int status = 400; /* Sending it again cannot help. */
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

/* The app is named in the body, but a long one is not parsed for a caller whom no app knows. */
static bool is_worth_reading(const Wire *wire, size_t size, const AppKey *key, GError **error) {
    return size <= STRANGERS_BODY_MAX || wire_knows_key(wire, key) ||
           error_set(error, BELFRY_ERROR_UNAUTHORIZED, "the access token is wrong");
}

static Pairs pairs_of(json_t *object) {
    g_autoptr(GStrvBuilder) pairs = g_strv_builder_new();
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
        g_strv_builder_add_many(pairs, key, json_string_value(value), NULL);
    return json_object_size(object) ? g_strv_builder_end(pairs) : NULL;
}

static Executor *executor_of(const App *app, const LinkPoll *poll, const char *incarnation) {
    Executor *executor = executor_new();
    executor->app_id = app->id;
    executor->kind = EXECUTOR_LINKED;
    executor->name = g_ref_string_new(poll->sender.executor);
    executor->incarnation = g_ref_string_new(incarnation);
    executor->labels = pairs_of(poll->labels);
    executor->capacity = (int32_t)poll->capacity;
    executor->cpu_millis = (int64_t)(poll->cpu * 1000 + 0.5);
    executor->memory_bytes = poll->memory;
    executor->runs_scripts = poll->scripts;
    executor->runs_commands = poll->commands;
    executor->heeds_cut_off = poll->heeds_cut_off;
    executor->draining = poll->draining;
    if (poll->handler_count > 0)
        executor->handlers = g_new0(char *, poll->handler_count + 1);
    for (size_t i = 0; i < poll->handler_count; i++)
        executor->handlers[i] = g_strdup(poll->handlers[i]);
    return executor;
}

static size_t size_of_all(char *const *texts) {
    size_t size = 0;
    for (; texts && *texts; texts++)
        size += strlen(*texts);
    return size;
}

static void tell_acknowledgements(Owner *owner, const LinkPoll *poll, const AppKey *key) {
    Event event = { .kind = EVENT_ACCEPTED, .from_outside = true, .key = *key };
    for (size_t i = 0; i < poll->accepted_count + poll->refused_count; i++) {
        bool is_accepted = i < poll->accepted_count;
        LinkAck ack = is_accepted ? poll->accepted[i] : poll->refused[i - poll->accepted_count];
        event.kind = is_accepted ? EVENT_ACCEPTED : EVENT_FULL;
        event.run_id = ack.id;
        event.serial = ack.offer;
        owner_tell(owner, &event);
    }
    event.kind = EVENT_KILL_ANSWERED;
    event.serial = 0;
    for (size_t i = 0; i < poll->cancelled_count; i++) {
        event.run_id = poll->cancelled[i];
        owner_tell(owner, &event);
    }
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
        if (run.app_id == inquiry->executor->app_id &&
            (run.state == RUN_KILLED || run.state == RUN_TIMED_OUT))
            g_array_append_val(ended, run.id);
        run_clear(&run);
    }
    if (ended->len > 0)
        roster_cancel_ended(inquiry->roster, inquiry->executor, ended);
    inquiry_free(inquiry);
}

/* The engine stops sending a cancel to an executor that stays unheard, though its run goes on. */
static void inquire(Wire *wire, Executor *executor, const LinkPoll *poll) {
    size_t count = MIN(poll->continuing_count, CONTINUING_MAX);
    if (count == 0 || owner_is_cut_off(wire->owner))
        return;
    Inquiry *inquiry = g_malloc(sizeof *inquiry + count * sizeof(int64_t));
    *inquiry = (Inquiry){ wire->roster, executor_ref(executor), count };
    memcpy(inquiry->run_ids, poll->continuing, count * sizeof(int64_t));
    if (!api_run(wire->api, cancel_ended, inquiry))
        inquiry_free(inquiry);
}

static bool take_poll(Wire *wire, HttpExchange *exchange, const LinkPoll *poll, const AppKey *key,
                      GError **error) {
    const App *app = wire_authenticate(wire, exchange, poll->sender.app, key, error);
    if (!app)
        return false;
    tell_acknowledgements(wire->owner, poll, key);
    if (*poll->replaces && !g_str_equal(poll->replaces, poll->sender.incarnation)) {
        g_autoptr(Executor) replaced = executor_of(app, poll, poll->replaces);
        roster_depart(wire->roster, replaced, DEPARTURE_DEAD);
    }
    g_autoptr(Executor) executor = executor_of(app, poll, poll->sender.incarnation);
    executor->token_mark = app_key_mark(key);
    if (size_of_all(executor->labels) + size_of_all(executor->handlers) > DESCRIPTION_MAX)
        return error_set(error, BELFRY_ERROR_INVALID, "labels and handlers: are over 512 KiB");
    if (poll->leaving) {
        roster_depart(wire->roster, executor, DEPARTURE_DEAD);
        http_exchange_reply(exchange, 200, "application/json", "{}", -1);
        return true;
    }
    int64_t wait_ms = MIN(poll->wait_ms, app->lost_after_ms / 4);
    if (!roster_heartbeat(wire->roster, executor, poll->sequence, wait_ms + POLL_SLACK_MS, error))
        return false;
    roster_note_acknowledgements(wire->roster, executor, poll);
    inquire(wire, executor, poll);
    if (owner_is_cut_off(wire->owner)) {
        if (roster_turn_away(wire->roster, executor)) {
            http_exchange_add_header(exchange, "Connection", "close"); /* For a load balancer. */
            return error_set(error, BELFRY_ERROR_UNAVAILABLE, WIRE_CUT_OFF);
        }
        wait_ms /= CUT_OFF_WAIT_DIVISOR;
    }
    owner_park(wire->owner, app, poll->sender.incarnation, exchange, wait_ms);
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
    int32_t app_id;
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
}

/* Results count even if the output could not be stored; the executor then sends both again. */
static void report_results(void *data) {
    static const RunState states[] = {
        [LINK_SUCCEEDED] = RUN_SUCCEEDED, [LINK_FAILED] = RUN_FAILED,
        [LINK_TIMED_OUT] = RUN_TIMED_OUT, [LINK_KILLED] = RUN_KILLED,
        [LINK_LOST] = RUN_LOST,
    };
    Delivery *delivery = data;
    const LinkReport *report = &delivery->report;
    g_autofree Event *events = g_new(Event, report->result_count);
    for (size_t i = 0; i < report->result_count; i++) {
        const LinkResult *result = &report->results[i];
        events[i] = (Event){
            .kind = EVENT_RESULT,
            .run_id = result->id,
            .state = states[result->state],
            .message = *result->message ? result->message : NULL,
            .started_ms = result->started_ms,
            .ended_ms = result->ended_ms,
            .from_outside = true,
            .key = delivery->key,
        };
    }
    owner_report(delivery->wire->owner, events, report->result_count, end_delivery, delivery);
}

/* The log's readers are told when a run that was stopped has printed its last. */
static bool was_stopped(const LinkResult *result) {
    return result->state != LINK_SUCCEEDED && result->state != LINK_FAILED;
}

static bool bears_on_output(const LinkReport *report) {
    for (size_t i = 0; i < report->result_count; i++)
        if (was_stopped(&report->results[i]))
            return true;
    return report->output_count > 0 || report->progress_count > 0;
}

/* The mark only serves those readers, so a result does not wait for it. */
static void end_output(Store *store, const Delivery *delivery, int64_t now_ms) {
    const LinkReport *report = &delivery->report;
    g_autofree int64_t *ids = g_new(int64_t, report->result_count);
    size_t count = 0;
    for (size_t i = 0; i < report->result_count; i++)
        if (was_stopped(&report->results[i]))
            ids[count++] = report->results[i].id;
    g_autoptr(GError) error = NULL;
    if (count > 0 && !store_end_output(store, delivery->app_id, ids, count, now_ms, &error))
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
    OutputReport output = { delivery->app_id, chunks, report->output_count, progress,
                            report->progress_count };
    int64_t now_ms = owner_now_ms(delivery->wire->owner);
    if (store_write_output(store, &output, now_ms, &delivery->error))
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
    delivery->app_id = app->id;
    /* Output is stored first, so that whoever sees a run end can read all of it. */
    if (bears_on_output(report) && api_run(wire->api, store_output, delivery))
        return;
    if (report->output_count == 0 && report->progress_count == 0)
        report_results(delivery);
    else
        end_delivery(false, delivery);
}
