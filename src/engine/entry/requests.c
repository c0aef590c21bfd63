#include "engine/entry/requests.h"

#include "engine/entry/commands.h"
#include "engine/entry/drain.h"
#include "engine/entry/loading.h"
#include "engine/entry/triggers.h"
#include "engine/flow/mail_in.h"
#include "engine/run/events.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/state/runs.h"

typedef enum {
    REQUEST_EVENT,
    REQUEST_COMMAND,
    REQUEST_MAIL,
} RequestKind;

/* An event, a command or mail that has to wait. It owns its texts. */
typedef struct {
    RequestKind kind;
    int partition;
    int64_t run_id;
    Event event;
    Command command;
    uint64_t ticket;
    json_t *body;
    int64_t mail_key;
} Request;

static void request_free(Request *request) {
    g_free((char *)request->event.message);
    g_free((char *)request->event.outputs);
    g_free((char *)request->command.by);
    g_free((char *)request->command.step);
    g_free((char *)request->command.key);
    json_decref(request->body);
    g_free(request);
}

static Request *recall(Engine *engine, RequestKind kind, int64_t run_id) {
    Request *request = g_new(Request, 1);
    *request = (Request){ .kind = kind, .partition = run_id_partition(run_id), .run_id = run_id };
    g_queue_push_tail(&engine->recalling, request);
    changes_recall(engine, run_id);
    return request;
}

static bool may_be_in_history(const Engine *engine, int64_t run_id) {
    return run_id > 0 && partition_in(engine->owned, run_id_partition(run_id));
}

static void apply_event(Engine *engine, LiveRun *run, const Event *event) {
    events_apply(engine, run, event);
    drain_follow_ups(engine);
}

void requests_event(Engine *engine, const Event *event) {
    LiveRun *run = runs_find(engine, event->run_id);
    if (run) {
        apply_event(engine, run, event);
    } else if (event->kind == EVENT_RESULT && may_be_in_history(engine, event->run_id)) {
        Request *request = recall(engine, REQUEST_EVENT, event->run_id);
        request->event = *event;
        request->event.message = g_strdup(event->message);
        request->event.outputs = g_strdup(event->outputs);
    }
}

/* The run that the command is about, or 0. */
static int64_t subject_of(const Engine *engine, const Command *command) {
    if (command->kind == COMMAND_CANCEL)
        return triggers_keyed_firing(engine, command);
    return command_names_run(command->kind) ? command->run_id : 0;
}

void requests_command(Engine *engine, const Command *command, uint64_t ticket) {
    int64_t run_id = subject_of(engine, command);
    LiveRun *run = runs_find(engine, run_id);
    if (run || !may_be_in_history(engine, run_id)) {
        commands_apply(engine, command, ticket, run);
        return;
    }
    Request *request = recall(engine, REQUEST_COMMAND, run_id);
    request->ticket = ticket;
    request->command = (Command){
        .kind = command->kind,
        .job_id = command->job_id,
        .partition = command->partition,
        .run_id = run_id,
        .by = g_strdup(command->by),
        .step = g_strdup(command->step),
        .key = g_strdup(command->key),
    };
}

static void apply_mail(Engine *engine, int partition, int64_t key, const json_t *body) {
    mail_in_apply(engine, partition, body, runs_find(engine, mail_in_subject(body)));
    changes_delete_mail(engine, partition, key);
    drain_follow_ups(engine);
}

void requests_mail(Engine *engine, const Mail *mail) {
    if (!partition_in(engine->owned, mail->partition) ||
        !g_hash_table_add(engine->known_mail, g_memdup2(&mail->key, sizeof mail->key)))
        return;
    json_t *body = json_loads(mail->body, 0, NULL);
    int64_t subject = mail_in_subject(body);
    Request *request = NULL;
    if (subject && !runs_find(engine, subject)) {
        request = recall(engine, REQUEST_MAIL, subject);
    } else if (mail_in_is_early(engine, body)) {
        request = g_new(Request, 1);
        *request = (Request){ .kind = REQUEST_MAIL, .partition = mail->partition };
        g_queue_push_tail(&engine->early_mail, request);
    } else {
        apply_mail(engine, mail->partition, mail->key, body);
        json_decref(body);
        return;
    }
    request->body = body;
    request->mail_key = mail->key;
}

static void apply(Engine *engine, const Request *request) {
    LiveRun *run = runs_find(engine, request->run_id);
    switch (request->kind) {
    case REQUEST_EVENT:
        if (run)
            apply_event(engine, run, &request->event);
        return;
    case REQUEST_COMMAND:
        commands_apply(engine, &request->command, request->ticket, run);
        return;
    case REQUEST_MAIL:
        apply_mail(engine, request->partition, request->mail_key, request->body);
        return;
    }
}

/* By id. The table borrows from `recalled`, which may be NULL. */
static GHashTable *index_delayed(const GArray *recalled) {
    GHashTable *delayed = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; recalled && i < recalled->len; i++) {
        Run *run = &g_array_index(recalled, Run, i);
        if (run_is_delayed(run))
            g_hash_table_insert(delayed, &run->id, run);
    }
    return delayed;
}

/* A delayed run leaves the store only for a command that is sure to end it. */
static void load_if_delayed(Engine *engine, const Request *request, GHashTable *delayed) {
    const Run *run = g_hash_table_lookup(delayed, &request->run_id);
    const Command *command = &request->command;
    bool ends = command->kind == COMMAND_KILL || command->kind == COMMAND_CANCEL;
    if (run && request->kind == REQUEST_COMMAND && ends && command->job_id == run->job_id &&
        !runs_find(engine, run->id))
        detail_set(&loading_delayed_to_end(engine, run)->detail, "cancelled", json_true());
}

void requests_committed(Engine *engine, const Batch *batch, const GArray *recalled) {
    for (guint i = 0; i < batch->applied_mail->len; i++)
        g_hash_table_remove(engine->known_mail, &g_array_index(batch->applied_mail, int64_t, i));
    if (recalled && recalled->len)
        loading_recalled(engine, recalled);
    g_autoptr(GHashTable) delayed = batch->recalls->len ? index_delayed(recalled) : NULL;
    for (guint i = 0; i < batch->recalls->len; i++) {
        Request *request = g_queue_peek_head(&engine->recalling);
        if (!request || request->run_id != g_array_index(batch->recalls, int64_t, i))
            continue;
        g_queue_pop_head(&engine->recalling);
        load_if_delayed(engine, request, delayed);
        apply(engine, request);
        request_free(request);
    }
}

void requests_retry_early_mail(Engine *engine) {
    for (guint left = engine->early_mail.length; left > 0; left--) {
        Request *request = g_queue_pop_head(&engine->early_mail);
        if (mail_in_is_early(engine, request->body)) {
            g_queue_push_tail(&engine->early_mail, request);
            continue;
        }
        apply(engine, request);
        request_free(request);
    }
}

static void drop_from(Engine *engine, GQueue *queue, PartitionSet partitions) {
    for (guint left = queue->length; left > 0; left--) {
        Request *request = g_queue_pop_head(queue);
        if (!partition_in(partitions, request->partition)) {
            g_queue_push_tail(queue, request);
            continue;
        }
        g_hash_table_remove(engine->known_mail, &request->mail_key);
        request_free(request);
    }
}

void requests_drop(Engine *engine, PartitionSet partitions) {
    drop_from(engine, &engine->recalling, partitions);
    drop_from(engine, &engine->early_mail, partitions);
}
