#include "api/http/triggers.h"

#include "api/call/audit.h"
#include "api/call/service.h"
#include "api/http/reply.h"
#include "api/resources/triggers.h"

/* In one transaction. This bounds how long it holds the store, and what its failure loses. */
enum {
    RECORDED_TOGETHER = 256
};

typedef struct {
    Call call;       /* What the audit entry needs of the original. */
    Caller caller;   /* Only its `by`. */
    Command command; /* Its texts are gone. */
    char *job;
    int64_t firing;
    json_t *reply;
    HttpExchange *exchange;
} Trigger;

static void trigger_free(Trigger *trigger) {
    call_clear(&trigger->call);
    g_free(trigger->caller.by);
    g_free(trigger->job);
    json_decref(trigger->reply);
    g_free(trigger);
}

static void reply_and_free(Trigger *trigger) {
    reply_json(trigger->exchange, 200, trigger->reply);
    trigger_free(trigger);
}

static void record_and_reply_to_some(Store *store, GQueue *triggers) {
    g_autoptr(GArray) trail = audit_array_new();
    for (const GList *link = triggers->head; link && trail->len < RECORDED_TOGETHER;
         link = link->next) {
        const Trigger *trigger = link->data;
        audit_append_command(trail, &trigger->call, trigger_action(&trigger->command), trigger->job,
                             trigger->firing);
    }
    audit_note_all(store, trail);
    for (guint i = 0; i < trail->len; i++) {
        Trigger *trigger = g_queue_pop_head(triggers);
        reply_and_free(trigger);
    }
}

/* The triggers are stored already, so they are answered even while the node stops. */
static void record_and_reply(void *data, bool abandoned G_GNUC_UNUSED) {
    Api *api = data;
    g_mutex_lock(&api->triggers_lock);
    GQueue triggers = api->stored_triggers;
    g_queue_init(&api->stored_triggers);
    g_mutex_unlock(&api->triggers_lock);

    g_autoptr(Store) store = store_take(api->host.stores);
    while (!g_queue_is_empty(&triggers))
        record_and_reply_to_some(store, &triggers);
}

static void on_answer(CommandResult result, const GError *error, void *data) {
    Trigger *trigger = data;
    Api *api = trigger->call.api;
    if (error) {
        reply_error(trigger->exchange, error, NULL);
        trigger_free(trigger);
        return;
    }
    trigger_complete_reply(trigger->reply, &trigger->command, result);
    if (result.is_repeat) { /* It has done nothing that the audit trail lacks. */
        reply_and_free(trigger);
        return;
    }
    trigger->firing = result.number;
    g_mutex_lock(&api->triggers_lock);
    bool is_first = g_queue_is_empty(&api->stored_triggers);
    g_queue_push_tail(&api->stored_triggers, trigger);
    g_mutex_unlock(&api->triggers_lock);
    if (is_first && !lane_push(api->lanes[LANE_TRIGGERS], record_and_reply, api))
        record_and_reply(api, true);
}

void trigger_send(const Call *call, json_t *reply, HttpExchange *exchange) {
    Trigger *trigger = g_new(Trigger, 1);
    *trigger = (Trigger){
        .call = { .api = call->api,
                  .caller = &trigger->caller,
                  .now_ms = call->now_ms,
                  .input = json_incref(call->input) },
        .caller.by = g_strdup(call->caller->by),
        .command = *call->trigger,
        .job = call_job_name(call),
        .reply = json_incref(reply),
        .exchange = exchange,
    };
    owner_command_start(call->host->owner, call->trigger, on_answer, trigger);
}
