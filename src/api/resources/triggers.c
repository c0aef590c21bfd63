#include "api/resources/triggers.h"

#include <inttypes.h>
#include <sodium.h>

#include "api/call/audit.h"
#include "api/call/service.h"
#include "api/resources/shared.h"
#include "model/run/values.h"
#include "schedule/instant.h"
#include "store/format.h"
#include "store/history/delayed_runs.h"

enum {
    SKEW_MS = 1000, /* A caller's "now" may be this far ahead of ours. */
};

static bool check_key(const char *key, GError **error) {
    bool is_text = g_utf8_validate(key, -1, NULL);
    for (const char *byte = key; *byte; byte++)
        is_text &= !g_ascii_iscntrl(*byte);
    return (is_text && *key && strlen(key) <= FIRING_KEY_BYTES_MAX) ||
           error_set_at(error, "key", "must be one line of text, of 1 to %d bytes",
                        FIRING_KEY_BYTES_MAX);
}

/* The header's own standard puts it in quotes, and most clients do not. */
static char *unquoted(const char *text) {
    size_t length = strlen(text);
    bool is_quoted = length >= 2 && text[0] == '"' && text[length - 1] == '"';
    return is_quoted ? g_strndup(text + 1, length - 2) : g_strdup(text);
}

/* A key from a header joins the input, and so the audit entry. */
static bool read_key(Call *call, const char **out, GError **error) {
    const char *key = call_text(call, "key");
    g_autofree char *header = call->idempotency_key ? unquoted(call->idempotency_key) : NULL;
    if (key && header && !g_str_equal(key, header) && !g_str_equal(key, call->idempotency_key))
        return error_set_at(error, "key", "differs from the header Idempotency-Key");
    if ((key || header) && !check_key(key ? key : header, error))
        return false;
    if (!key && header)
        json_object_set_new(call->input, "key", json_string(header));
    *out = call_text(call, "key");
    return true;
}

static int64_t digest_of(const Command *command) {
    unsigned char digest[crypto_generichash_BYTES];
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, sizeof digest);
    const char *parts[] = { command->body ? command->body : command->params, command->inputs };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        /* No text holds the byte that stands for an absent one. */
        const char *part = parts[i] ? parts[i] : "\xff";
        crypto_generichash_update(&state, (const unsigned char *)part, strlen(part) + 1);
    }
    crypto_generichash_final(&state, digest, sizeof digest);
    int64_t number = 0;
    for (size_t i = 0; i < 6; i++) /* So few bytes stay exact in any reader of a backup's JSON. */
        number = number << 8 | digest[i];
    return number;
}

/* An owner of the first release would ignore `at` and `key`. The format never falls again. */
static bool require_format(const Call *call, GError **error) {
    if (call->api->stores_keys)
        return true;
    call->api->stores_keys =
        store_raise_format(call->store, 2, "a delayed or keyed trigger", error);
    return call->api->stores_keys;
}

const char *trigger_action(const Command *command) {
    return command->kind == COMMAND_CANCEL ? "cancel" : "trigger";
}

void trigger_complete_reply(json_t *reply, const Command *command, CommandResult result) {
    json_object_set_new(reply, "firing", json_integer(result.number));
    if (command->at_ms || command->key)
        json_object_set_new(reply, "due", json_time(result.due_ms));
    if (command->key && command->kind == COMMAND_TRIGGER)
        json_object_set_new(reply, "existing", json_boolean(result.is_repeat));
}

/* Takes the reply, and gives it back. */
static json_t *send_command(Call *call, const Command *command, json_t *taken, GError **error) {
    json_auto_t *reply = taken;
    if ((command->at_ms || command->key) && !require_format(call, error))
        return NULL;
    if (call->may_leave_trigger) {
        call->trigger = g_memdup2(command, sizeof *command);
        return g_steal_pointer(&reply);
    }
    CommandResult result = { 0 };
    if (!owner_await_command(call->host->owner, command, &result, error))
        return NULL;
    g_autofree char *name = call_job_name(call);
    if (!result.is_repeat)
        audit_command(call, trigger_action(command), name, result.number);
    trigger_complete_reply(reply, command, result);
    return g_steal_pointer(&reply);
}

static bool read_inputs(Call *call, const Job *job, const char **out, GError **error) {
    const json_t *inputs = json_object_get(call->input, "inputs");
    if (!job_check_given_inputs(job, inputs, error))
        return false;
    if (json_object_size(inputs) > 0)
        *out = call->trigger_inputs = json_dumps(inputs, JSON_COMPACT | JSON_SORT_KEYS);
    return true;
}

static bool read_trigger(Call *call, const Job *job, Command *out, GError **error) {
    *out = command_for(call, COMMAND_TRIGGER, job);
    out->params = call_text(call, "params");
    out->executor = call_text(call, "executor");
    if (call_text(call, "at") && call_text(call, "due"))
        return error_set_at(error, "at",
                            "cannot go with `due`, since it becomes the firing's `due`");
    if ((out->executor && !require_executor(call, job->app_id, job->app, out->executor, error)) ||
        !call_time(call, "due", job->spec->zone, &out->due_ms, error) ||
        !call_time(call, "at", job->spec->zone, &out->at_ms, error) ||
        !read_key(call, &out->key, error) || !read_inputs(call, job, &out->inputs, error))
        return false;
    out->digest = out->key ? digest_of(out) : 0;
    return true;
}

json_t *job_trigger(Call *call, GError **error) {
    g_autoptr(Job) job = call_job(call, error);
    Command command;
    if (!job || !read_trigger(call, job, &command, error))
        return NULL;
    json_auto_t *warnings = json_array();
    char time[INSTANT_TEXT_SIZE];
    if (command.due_ms > call->now_ms + SKEW_MS)
        warn(warnings,
             "it runs at once, though %s is yet to come: `due` only names the instant that a "
             "firing stands for, and `at` delays it",
             instant_format_in(command.due_ms, job->spec->zone, time));
    if (command.at_ms && job->paused)
        warn(warnings, "the job is paused, and a delayed firing waits until it resumes");
    json_t *reply = json_object();
    json_set_unless_empty(reply, "warnings", warnings);
    return send_command(call, &command, reply, error);
}

/* A sender may never repeat a delivery, so it waits through a pause or a full queue. */
bool trigger_read_delivery(Call *call, const Job *job, const char *body, GError **error) {
    Command command = command_for(call, COMMAND_TRIGGER, job);
    command.at_ms = call->now_ms;
    command.body = body;
    command.params = strlen(body) <= TRIGGER_PARAMS_MAX ? body : "";
    if (!read_key(call, &command.key, error))
        return false;
    command.digest = command.key ? digest_of(&command) : 0;
    call->trigger = g_memdup2(&command, sizeof command);
    return true;
}

json_t *job_cancel(Call *call, GError **error) {
    g_autoptr(Job) job = call_job(call, error);
    if (!job)
        return NULL;
    Command command = command_for(call, COMMAND_CANCEL, job);
    command.key = call_text(call, "key");
    int64_t format = STORE_FORMAT;
    if (!check_key(command.key, error) ||
        (!call->api->stores_keys && !store_format(call->store, &format, error)))
        return NULL;
    if (format > STORE_FIRST_FORMAT)
        return send_command(call, &command, json_object(), error);
    /* No key has been stored, and sending the command would raise the format for nothing. */
    error_set(error, BELFRY_ERROR_NOT_FOUND, "the job has no firing with the key '%s'",
              command.key);
    return NULL;
}

/* A cursor is DUE.ID, since its run may have left the list. */
static bool read_cursor(const Call *call, int64_t *out_ms, int64_t *out_id, GError **error) {
    const char *cursor = call_text(call, "cursor");
    g_auto(GStrv) parts = g_strsplit(cursor ? cursor : "0.0", ".", 2);
    return (g_strv_length(parts) == 2 &&
            g_ascii_string_to_signed(parts[0], 10, 0, G_MAXINT64, out_ms, NULL) &&
            g_ascii_string_to_signed(parts[1], 10, 0, G_MAXINT64, out_id, NULL)) ||
           error_set_at(error, "cursor", "is not the `next` of an earlier page");
}

json_t *job_list_delayed(Call *call, GError **error) {
    g_autoptr(Job) job = call_job(call, error);
    int64_t after_ms = 0, after_id = 0, count = 0;
    if (!job || !read_cursor(call, &after_ms, &after_id, error) ||
        (!after_id &&
         !store_count_delayed(call->store, job->id, DELAYED_COUNTED_MAX, &count, error)))
        return NULL;
    guint limit = (guint)call_limit(call);
    g_autoptr(GArray) runs =
        store_list_delayed(call->store, job->id, after_ms, after_id, (int)limit + 1, error);
    if (!runs)
        return NULL;
    g_autofree char *name = job_full_name(job);
    json_t *items = json_array();
    for (guint i = 0; i < MIN(runs->len, limit); i++)
        json_array_append_new(items, run_to_json(&g_array_index(runs, Run, i), name));
    const Run *last = runs->len > limit ? &g_array_index(runs, Run, limit - 1) : NULL;
    return json_pack("{so so* so*}", "items", items, "next",
                     last ? json_sprintf("%" PRId64 ".%" PRId64, last->due_ms, last->id) : NULL,
                     "count", after_id ? NULL : json_integer(count));
}
