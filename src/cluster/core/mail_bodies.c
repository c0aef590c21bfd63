#include "cluster/core/mail_bodies.h"

#include <string.h>

#include "model/run/values.h"
#include "json/json_text.h"

static void event_clear(void *event) {
    g_free((char *)((Event *)event)->message);
    g_free((char *)((Event *)event)->outputs);
}

GArray *events_new(void) {
    GArray *events = g_array_new(false, false, sizeof(Event));
    g_array_set_clear_func(events, event_clear);
    return events;
}

/* A little more of a message is kept than is stored, so that the engine sees it must cut. */
size_t event_kept_length(const Event *event) {
    if (!event->message)
        return 0;
    return strnlen(event->message,
                   outputs_may_be_in(event->message) ? RESULT_BYTES_MAX : RUN_MESSAGE_MAX + 8);
}

void events_add(GArray *events, const Event *event) {
    Event copy = *event;
    if (event->message)
        copy.message = g_utf8_make_valid(event->message, (gssize)event_kept_length(event));
    copy.outputs = g_strdup(event->outputs);
    g_array_append_val(events, copy);
}

/* An event is an array, for speed: in a cluster most runs pass through here twice. */
char *events_to_mail(const GArray *events) {
    GString *out = g_string_new("[");
    for (unsigned i = 0; i < events->len; i++) {
        const Event *event = &g_array_index(events, Event, i);
        const int64_t numbers[] = {
            event->kind,
            event->run_id,
            event->serial,
            event->state,
            event->started_ms,
            event->ended_ms,
            event->from_outside,
            (int64_t)event->key.digest[0],
            (int64_t)event->key.digest[1],
            event->key.shared,
        };
        g_string_append(out, i > 0 ? ",[" : "[");
        json_text_append_string(out, event->message);
        for (size_t n = 0; n < G_N_ELEMENTS(numbers); n++) {
            g_string_append_c(out, ',');
            json_text_append_integer(out, numbers[n]);
        }
        if (event->outputs) {
            g_string_append(out, ",0,");
            json_text_append_string(out, event->outputs);
        }
        g_string_append(out, event->runs_no_scripts ? ",1]" : "]");
    }
    g_string_append_c(out, ']');
    return g_string_free(out, false);
}

static int64_t number_at(const json_t *array, size_t index) {
    return json_integer_value(json_array_get(array, index));
}

GArray *events_from_mail(const char *body) {
    GArray *events = events_new();
    json_auto_t *json = json_loads(body, 0, NULL);
    size_t i;
    json_t *item;
    json_array_foreach(json, i, item) {
        const char *message = json_string_value(json_array_get(item, 0));
        events_add(events, &(Event){
                               .message = message && *message ? message : NULL,
                               .kind = (EventKind)number_at(item, 1),
                               .run_id = number_at(item, 2),
                               .serial = number_at(item, 3),
                               .state = (RunState)number_at(item, 4),
                               .started_ms = number_at(item, 5),
                               .ended_ms = number_at(item, 6),
                               .from_outside = number_at(item, 7),
                               .runs_no_scripts = number_at(item, 11),
                               .outputs = json_string_value(json_array_get(item, 12)),
                               .key = { .digest = { number_at(item, 8), number_at(item, 9) },
                                        .shared = number_at(item, 10) },
                           });
    }
    return events;
}

static char *dump(json_t *json) {
    char *text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    return text;
}

/* A number that is absent reads as 0, in every release. */
static void add_number(GString *out, const char *key, int64_t number) {
    if (!number)
        return;
    g_string_append(out, key);
    json_text_append_integer(out, number);
}

/* False if the text is not UTF-8. */
static bool add_text(GString *out, const char *key, const char *text) {
    if (!text)
        return true;
    g_string_append(out, key);
    json_text_append_string(out, text);
    return g_utf8_validate(text, -1, NULL);
}

#define KEY(name) ",\"" name "\":"

/* A node of the first release that slept while the format rose can still come to own a job. It
 * would fire a delayed trigger at once, and a repeated one again. So these commands give their
 * deadline another name, and that node drops them as expired. */
static bool needs_later_release(const Command *command) {
    return command->at_ms || command->key;
}

/* It is written directly, since every trigger passes through here. */
char *order_to_mail(const Order *order) {
    const Command *command = &order->command;
    g_autoptr(GString) out = g_string_sized_new(256);
    g_string_append(out, "{\"kind\":");
    json_text_append_integer(out, command->kind);
    add_number(out, KEY("number"), order->asker.number);
    add_number(out, needs_later_release(command) ? KEY("expires_ms") : KEY("deadline_ms"),
               order->deadline_ms);
    add_number(out, KEY("job_id"), command->job_id);
    add_number(out, KEY("partition"), command->partition);
    add_number(out, KEY("run_id"), command->run_id);
    add_number(out, KEY("due_ms"), command->due_ms);
    add_number(out, KEY("at_ms"), command->at_ms);
    add_number(out, KEY("digest"), command->digest);
    add_number(out, KEY("from_ms"), command->from_ms);
    add_number(out, KEY("until_ms"), command->until_ms);
    if (command->force)
        g_string_append(out, KEY("force") "true");
    for (size_t i = 0; i < command->instant_count; i++) {
        g_string_append(out, i == 0 ? KEY("instants") "[" : ",");
        json_text_append_integer(out, command->instants[i]);
    }
    if (command->instant_count)
        g_string_append_c(out, ']');
    if (!add_text(out, KEY("node"), order->asker.node) || !add_text(out, KEY("by"), command->by) ||
        !add_text(out, KEY("params"), command->params) ||
        !add_text(out, KEY("executor"), command->executor) ||
        !add_text(out, KEY("step"), command->step) || !add_text(out, KEY("key"), command->key) ||
        !add_text(out, KEY("inputs"), command->inputs) ||
        !add_text(out, KEY("body"), command->body))
        return NULL;
    g_string_append_c(out, '}');
    return g_string_free(g_steal_pointer(&out), false);
}

static int64_t number_of(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

void order_from_mail(const char *body, Order *out) {
    json_t *json = json_loads(body, 0, NULL);
    const json_t *list = json_object_get(json, "instants");
    int64_t *instants = g_new(int64_t, json_array_size(list));
    for (size_t i = 0; i < json_array_size(list); i++)
        instants[i] = number_at(list, i);
    *out = (Order){
        .command = { .kind = (CommandKind)number_of(json, "kind"),
                     .job_id = (int32_t)number_of(json, "job_id"),
                     .partition = (int32_t)number_of(json, "partition"),
                     .run_id = number_of(json, "run_id"),
                     .due_ms = number_of(json, "due_ms"),
                     .by = json_text_at(json, "by"),
                     .params = json_text_at(json, "params"),
                     .executor = json_text_at(json, "executor"),
                     .step = json_text_at(json, "step"),
                     .at_ms = number_of(json, "at_ms"),
                     .key = json_text_at(json, "key"),
                     .digest = number_of(json, "digest"),
                     .inputs = json_text_at(json, "inputs"),
                     .body = json_text_at(json, "body"),
                     .force = json_is_true(json_object_get(json, "force")),
                     .from_ms = number_of(json, "from_ms"),
                     .until_ms = number_of(json, "until_ms"),
                     .instants = instants,
                     .instant_count = json_array_size(list) },
        .asker = { json_text_at(json, "node"), number_of(json, "number") },
        .deadline_ms = MAX(number_of(json, "deadline_ms"), number_of(json, "expires_ms")),
        .json = json,
    };
}

void order_clear(Order *order) {
    g_free((int64_t *)order->command.instants);
    json_decref(order->json);
    *order = (Order){ 0 };
}

char *reply_to_mail(const Reply *reply) {
    const GError *error = reply->error;
    return dump(json_pack("{sI sI si ss* sI sb}", "number", (json_int_t)reply->number, "run_id",
                          (json_int_t)reply->run_id, "code", error ? error->code : 0, "error",
                          error ? error->message : NULL, "due_ms", (json_int_t)reply->due_ms,
                          "repeat", reply->is_repeat));
}

Reply reply_from_mail(const char *body) {
    json_auto_t *json = json_loads(body, 0, NULL);
    Reply reply = { .number = number_of(json, "number"),
                    .run_id = number_of(json, "run_id"),
                    .due_ms = number_of(json, "due_ms"),
                    .is_repeat = json_is_true(json_object_get(json, "repeat")) };
    if (json_text_at(json, "error"))
        reply.error = g_error_new_literal(BELFRY_ERROR, (int)number_of(json, "code"),
                                          json_text_at(json, "error"));
    return reply;
}
