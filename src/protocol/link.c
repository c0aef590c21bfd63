/* The fields of each message, and the choice between its two readers. */
#include "protocol/link.h"

#include "protocol/link_fields.h"
#include "json/json_text.h"

/* The sender is the first member of its message, so its offsets hold there too. */
#define SENDER(member) TEXT(LinkSender, member, LINK_MAX_NAME), .required = true

static const char *const state_names[] = {
    "succeeded", "failed", "timed-out", "killed", "lost", NULL,
};
static const char *const reason_names[] = { "killed", "timed-out", "replaced", "lost", NULL };

static const Field id_item = { .kind = KIND_NUMBER, .limit = MAX_NUMBER };
static const Field name_item = { .kind = KIND_TEXT, .limit = LINK_MAX_NAME, .required = true };

/* clang-format off */
static const Field ack_item = { RECORD(
    { NUMBER(LinkAck, id), .required = true },
    { NUMBER(LinkAck, offer) }) };

static const Field poll_message = { .size = sizeof(LinkPoll), RECORD(
    { SENDER(app) },
    { SENDER(executor) },
    { SENDER(incarnation) },
    { NUMBER(LinkPoll, sequence) },
    { TEXT(LinkPoll, version, LINK_MAX_NAME) },
    { TEXT(LinkPoll, replaces, LINK_MAX_NAME) },
    { FIELD(LinkPoll, labels, .kind = KIND_STRINGS, .limit = LINK_MAX_LABELS) },
    { FIELD(LinkPoll, capacity, .kind = KIND_NUMBER, .limit = LINK_MAX_CAPACITY),
      .required = true },
    { FIELD(LinkPoll, cpu, .kind = KIND_REAL, .limit = LINK_MAX_CAPACITY) },
    { NUMBER(LinkPoll, memory) },
    { TEXT(LinkPoll, limits, LINK_MAX_NAME) },
    { LIST(LinkPoll, handlers, handler_count, name_item) },
    { LIST(LinkPoll, types, type_count, name_item) },
    { FLAG(LinkPoll, scripts) },
    { FLAG(LinkPoll, commands) },
    { FLAG(LinkPoll, heeds_cut_off) },
    { LIST(LinkPoll, abilities, ability_count, name_item) },
    { FLAG(LinkPoll, draining) },
    { FLAG(LinkPoll, leaving) },
    { FIELD(LinkPoll, wait_ms, .kind = KIND_NUMBER, .limit = LINK_MAX_WAIT_MS) },
    { LIST(LinkPoll, accepted, accepted_count, ack_item) },
    { LIST(LinkPoll, refused, refused_count, ack_item) },
    { LIST(LinkPoll, cancelled, cancelled_count, id_item) },
    { LIST(LinkPoll, continuing, continuing_count, id_item) }) };

static const Field offer_item = { RECORD(
    { NUMBER(LinkOffer, id), .required = true },
    { NUMBER(LinkOffer, offer) },
    { TEXT(LinkOffer, job, LINK_MAX_BODY) },
    { NUMBER(LinkOffer, job_id) },
    { NUMBER(LinkOffer, firing) },
    { NUMBER(LinkOffer, due_ms) },
    { NUMBER(LinkOffer, attempt) },
    { NUMBER(LinkOffer, shard) },
    { NUMBER(LinkOffer, shard_count) },
    { TEXT(LinkOffer, shard_param, LINK_MAX_BODY) },
    { TEXT(LinkOffer, params, LINK_MAX_BODY) },
    { NUMBER(LinkOffer, timeout_ms) },
    { TEXT(LinkOffer, when_cut_off, LINK_MAX_NAME) },
    { FIELD(LinkOffer, task, .kind = KIND_OBJECT, .limit = LINK_MAX_BATCH), .required = true },
    { FIELD(LinkOffer, needs, .kind = KIND_STRINGS, .limit = LINK_MAX_BATCH) },
    { FIELD(LinkOffer, inputs, .kind = KIND_STRINGS, .limit = LINK_MAX_BATCH) },
    { TEXT(LinkOffer, body, LINK_MAX_BODY) }) };

static const Field cancel_item = { RECORD(
    { NUMBER(LinkCancel, id), .required = true },
    { FIELD(LinkCancel, why, .kind = KIND_WORD, .words = reason_names), .required = true }) };

static const Field reply_message = { .size = sizeof(LinkReply), RECORD(
    { NUMBER(LinkReply, lease_ms), .required = true },
    { NUMBER(LinkReply, unshared_ms) },
    { LIST(LinkReply, runs, run_count, offer_item) },
    { LIST(LinkReply, cancels, cancel_count, cancel_item) },
    { LIST(LinkReply, reshards, reshard_count, id_item) }) };

static const Field chunk_item = { RECORD(
    { NUMBER(LinkChunk, id), .required = true },
    { NUMBER(LinkChunk, offset) },
    { TEXT(LinkChunk, text, LINK_MAX_CHUNK) }) };

static const Field progress_item = { RECORD(
    { NUMBER(LinkProgress, id), .required = true },
    { FIELD(LinkProgress, percent, .kind = KIND_NUMBER, .limit = 100) },
    { TEXT(LinkProgress, message, LINK_MAX_MESSAGE) }) };

static const Field result_item = { RECORD(
    { NUMBER(LinkResult, id), .required = true },
    { FIELD(LinkResult, state, .kind = KIND_WORD, .words = state_names), .required = true },
    { TEXT(LinkResult, message, LINK_MAX_MESSAGE) },
    { NUMBER(LinkResult, started_ms) },
    { NUMBER(LinkResult, ended_ms) },
    { FIELD(LinkResult, outputs, .kind = KIND_STRINGS, .limit = LINK_MAX_BATCH) }) };

static const Field report_message = { .size = sizeof(LinkReport), RECORD(
    { SENDER(app) },
    { SENDER(executor) },
    { SENDER(incarnation) },
    { LIST(LinkReport, output, output_count, chunk_item) },
    { LIST(LinkReport, progress, progress_count, progress_item) },
    { LIST(LinkReport, results, result_count, result_item) }) };

static const Field declaration_message = { .size = sizeof(LinkDeclaration), RECORD(
    { TEXT(LinkDeclaration, app, LINK_MAX_NAME), .required = true },
    { FLAG(LinkDeclaration, overwrite) },
    { FIELD(LinkDeclaration, jobs, .kind = KIND_ARRAY, .limit = LINK_MAX_BATCH),
      .required = true }) };
/* clang-format on */

static void clear(const Field *message, void *base, const LinkBacking *backing) {
    if (!backing->json && !backing->texts)
        return; /* The message was never decoded, so all that it holds is borrowed. */
    for (const Field *field = message->fields; field->key; field++)
        if (field->kind == KIND_LIST)
            g_free(AT(void *, base, field->offset));
    json_decref(backing->json);
    g_free(backing->texts);
    memset(base, 0, message->size);
}

/* Errors start with `name`. */
static bool decode(const Field *message, const char *name, const char *body, size_t length,
                   void *base, LinkBacking *backing, GError **error) {
    if (length > LINK_MAX_BODY) {
        g_set_error(error, LINK_ERROR, LINK_ERROR_INVALID, "%s: is larger than %d bytes", name,
                    LINK_MAX_BODY);
        return false;
    }
    if (link_scan(message, body, length, base, backing))
        return true;
    clear(message, base, backing);

    json_error_t problem;
    backing->json = json_loadb(body ? body : "", length, 0, &problem);
    if (!backing->json) {
        /* Jansson goes on to quote the text, which may be a secret, and errors are logged. */
        const char *quote = strstr(problem.text, " near '");
        g_autofree char *cause = g_utf8_make_valid(problem.text, quote ? quote - problem.text : -1);
        g_set_error(error, LINK_ERROR, LINK_ERROR_INVALID, "%s: line %d, column %d: %s", name,
                    problem.line, problem.column, cause);
        return false;
    }
    if (link_fields_decode_value(message, backing->json, base, error))
        return true;
    g_prefix_error(error, "%s", name);
    return false;
}

/* A request's size in memory is bounded, since a node reads it before it knows who sent it. */
static bool is_bounded(const char *body, size_t length, GError **error) {
    return json_text_check_values(body, length, JSON_TEXT_VALUES_MAX, error);
}

char *link_poll_encode(const LinkPoll *poll) {
    return link_fields_encode(&poll_message, poll);
}

bool link_poll_decode(const char *body, size_t length, LinkPoll *poll, GError **error) {
    return is_bounded(body, length, error) &&
           decode(&poll_message, "poll", body, length, poll, &poll->backing, error);
}

void link_poll_clear(LinkPoll *poll) {
    clear(&poll_message, poll, &poll->backing);
}

char *link_reply_encode(const LinkReply *reply) {
    return link_fields_encode(&reply_message, reply);
}

bool link_reply_decode(const char *body, size_t length, LinkReply *reply, GError **error) {
    return decode(&reply_message, "reply", body, length, reply, &reply->backing, error);
}

void link_reply_clear(LinkReply *reply) {
    clear(&reply_message, reply, &reply->backing);
}

char *link_report_encode(const LinkReport *report) {
    return link_fields_encode(&report_message, report);
}

bool link_report_decode(const char *body, size_t length, LinkReport *report, GError **error) {
    return is_bounded(body, length, error) &&
           decode(&report_message, "report", body, length, report, &report->backing, error);
}

void link_report_clear(LinkReport *report) {
    clear(&report_message, report, &report->backing);
}

char *link_declaration_encode(const LinkDeclaration *declaration) {
    return link_fields_encode(&declaration_message, declaration);
}

bool link_declaration_decode(const char *body, size_t length, LinkDeclaration *declaration,
                             GError **error) {
    return is_bounded(body, length, error) &&
           decode(&declaration_message, "declaration", body, length, declaration,
                  &declaration->backing, error);
}

void link_declaration_clear(LinkDeclaration *declaration) {
    clear(&declaration_message, declaration, &declaration->backing);
}

const char *link_state_name(LinkState state) {
    return state_names[state];
}

const char *link_cancel_reason_name(LinkCancelReason why) {
    return reason_names[why];
}
