#include "dispatch/link/poll_reply.h"

#include <stdlib.h>
#include <string.h>

#include "model/job/cut_off.h"
#include "model/job/placeholder.h"
#include "protocol/link.h"
#include "json/json_text.h"

typedef enum {
    PART_RUNS,
    PART_CANCELS,
    PART_RESHARDS,
    PART_COUNT
} Part;

static const char *const part_names[PART_COUNT] = { "runs", "cancels", "reshards" };

/* Entries are written as text at once: this is the path of every linked run. */
struct PollReply {
    GString *parts[PART_COUNT]; /* The entries of each list, with commas between. */
    unsigned entries;
};

PollReply *poll_reply_new(void) {
    PollReply *reply = g_new0(PollReply, 1);
    for (int i = 0; i < PART_COUNT; i++)
        reply->parts[i] = g_string_new(NULL);
    return reply;
}

void poll_reply_free(PollReply *reply) {
    if (!reply)
        return;
    for (int i = 0; i < PART_COUNT; i++)
        g_string_free(reply->parts[i], true);
    g_free(reply);
}

bool poll_reply_is_empty(const PollReply *reply) {
    return reply->entries == 0;
}

/* A quarter of the limits, since a full mail may be added to a reply that is nearly full. */
bool poll_reply_is_full(const PollReply *reply) {
    return reply->entries >= LINK_MAX_BATCH / 4 ||
           reply->parts[PART_RUNS]->len >= LINK_MAX_BODY / 4;
}

size_t poll_reply_size(const PollReply *reply) {
    return reply->parts[PART_RUNS]->len;
}

static GString *begin_entry(PollReply *reply, Part part) {
    GString *out = reply->parts[part];
    if (out->len > 0)
        g_string_append_c(out, ',');
    reply->entries++;
    return out;
}

static int append_chunk(const char *chunk, size_t size, void *out) {
    g_string_append_len(out, chunk, (gssize)size);
    return 0;
}

static void append_json(GString *out, const json_t *json) {
    json_dump_callback(json, append_chunk, out, JSON_COMPACT | JSON_ENCODE_ANY);
}

static inline void append_number(GString *out, const char *lead, int64_t value) {
    json_text_append_raw(out, lead, strlen(lead));
    json_text_append_integer(out, value);
}

static inline void append_text(GString *out, const char *lead, const char *text) {
    json_text_append_raw(out, lead, strlen(lead));
    json_text_append_string(out, text);
}

static void append_member(GString *out, const char *lead, const json_t *value) {
    if (value)
        append_json(g_string_append(out, lead), value);
}

static void append_data(GString *out, const Job *job, const Run *run) {
    json_auto_t *detail = run->detail ? json_loads(run->detail, 0, NULL) : NULL;
    json_auto_t *inputs = placeholders_expand_inputs(job, run);
    append_member(out, ",\"needs\":", json_object_get(detail, "needs"));
    append_member(out, ",\"inputs\":", inputs);
    append_member(out, ",\"body\":", json_object_get(detail, "body"));
}

static void add_offer(PollReply *reply, const Job *job, const Run *run, int64_t offer,
                      Pairs secrets) {
    g_autofree char *params = placeholders_expand_params(job, run, secrets);
    g_autofree char *filled_task = placeholders_expand_task(job_task(job), job, run, secrets);
    g_autofree char *shard_param = placeholders_shard_param(job, run);
    GString *out = begin_entry(reply, PART_RUNS);
    append_number(out, "{\"id\":", run->id);
    append_number(out, ",\"offer\":", offer);
    g_string_append(out, ",\"job\":\"");
    json_text_append_unquoted(out, job->app);
    g_string_append_c(out, '/');
    json_text_append_unquoted(out, job->name);
    append_number(out, "\",\"job_id\":", job->id);
    append_number(out, ",\"firing\":", run->firing);
    append_number(out, ",\"due_ms\":", run->due_ms);
    append_number(out, ",\"attempt\":", run->attempt);
    append_number(out, ",\"shard\":", run->shard);
    append_number(out, ",\"shard_count\":", MAX(run->shard_count, 1));
    if (shard_param)
        append_text(out, ",\"shard_param\":", shard_param);
    if (*params)
        append_text(out, ",\"params\":", params);
    if (job->spec->timeout_ms)
        append_number(out, ",\"timeout_ms\":", job->spec->timeout_ms);
    CutOff rule = cut_off_rule(job, run->attempt);
    if (rule != CUT_OFF_DEFAULT)
        append_text(out, ",\"when_cut_off\":", rule == CUT_OFF_STOP ? "stop" : "continue");
    append_data(out, job, run);
    g_string_append(out, ",\"task\":");
    g_string_append(out, filled_task ? filled_task : job_task(job));
    g_string_append_c(out, '}');
}

static LinkCancelReason cancel_reason(Reason reason) {
    if (reason == REASON_TIMEOUT)
        return LINK_CANCEL_TIMED_OUT;
    if (reason == REASON_REPLACED)
        return LINK_CANCEL_REPLACED;
    return reason == REASON_EXECUTOR_GONE ? LINK_CANCEL_LOST : LINK_CANCEL_KILLED;
}

void poll_reply_add(PollReply *reply, const Effect *effect) {
    if (effect->kind == EFFECT_START && effect->job) {
        add_offer(reply, effect->job, &effect->run, effect->serial, effect_secrets(effect)->values);
    } else if (effect->kind == EFFECT_KILL) {
        GString *out = begin_entry(reply, PART_CANCELS);
        append_number(out, "{\"id\":", effect->run.id);
        append_text(out, ",\"why\":", link_cancel_reason_name(cancel_reason(effect->run.reason)));
        g_string_append_c(out, '}');
    } else if (effect->kind == EFFECT_RESHARD) {
        json_text_append_integer(begin_entry(reply, PART_RESHARDS), effect->run.id);
    }
}

/* Appends the lists, closes the object, and frees `out`. */
static char *end_text(GString *out, const PollReply *reply) {
    for (int i = 0; i < PART_COUNT; i++) {
        append_text(out, ",", part_names[i]);
        g_string_append(out, ":[");
        g_string_append_len(out, reply->parts[i]->str, (gssize)reply->parts[i]->len);
        g_string_append_c(out, ']');
    }
    g_string_append_c(out, '}');
    return g_string_free(out, false);
}

char *poll_reply_to_text(const PollReply *reply, int64_t lease_ms, int64_t unshared_ms) {
    GString *out = g_string_sized_new(poll_reply_size(reply) + 128);
    append_number(out, "{\"lease_ms\":", lease_ms);
    if (unshared_ms > 0)
        append_number(out, ",\"unshared_ms\":", unshared_ms);
    return end_text(out, reply);
}

char *poll_reply_to_mail(const PollReply *reply, int64_t made_ms, int64_t stamp) {
    GString *out = g_string_sized_new(poll_reply_size(reply) + 128);
    append_number(out, "{\"made_ms\":", made_ms);
    append_number(out, ",\"stamp\":", stamp);
    return end_text(out, reply);
}

void poll_reply_add_mail(PollReply *reply, const char *mail, int64_t now_ms,
                         int64_t doubted_stamp) {
    json_auto_t *json = json_loads(mail, 0, NULL);
    const json_t *stamp = json_object_get(json, "stamp"); /* The first release writes none. */
    if (llabs(now_ms - json_integer_value(json_object_get(json, "made_ms"))) > EFFECT_WAIT_MS ||
        (stamp && json_integer_value(stamp) <= doubted_stamp))
        return;
    for (Part part = 0; part < PART_COUNT; part++) {
        size_t i;
        json_t *entry;
        json_array_foreach(json_object_get(json, part_names[part]), i, entry)
            append_json(begin_entry(reply, part), entry);
    }
}
