/* The fields of each message. */
#include "protocol/link.h"

#include "protocol/json_text.h"
#include "protocol/link_fields.h"

G_DEFINE_QUARK(link_error, link_error)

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
    { FIELD(LinkOffer, needs, .kind = KIND_STRINGS, .limit = LINK_MAX_BATCH) }) };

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
    { NUMBER(LinkResult, ended_ms) }) };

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

/* A node reads a request before it knows who sent it. */
static bool is_bounded(const char *body, size_t length, GError **error) {
    return json_text_check_values(body, length, JSON_TEXT_VALUES_MAX, error);
}

char *link_poll_encode(const LinkPoll *poll) {
    return link_fields_encode(&poll_message, poll);
}

bool link_poll_decode(const char *body, size_t length, LinkPoll *poll, GError **error) {
    return is_bounded(body, length, error) &&
           link_fields_decode(&poll_message, "poll", body, length, poll, &poll->json, error);
}

void link_poll_clear(LinkPoll *poll) {
    link_fields_clear(&poll_message, poll, poll->json);
}

char *link_reply_encode(const LinkReply *reply) {
    return link_fields_encode(&reply_message, reply);
}

bool link_reply_decode(const char *body, size_t length, LinkReply *reply, GError **error) {
    return link_fields_decode(&reply_message, "reply", body, length, reply, &reply->json, error);
}

void link_reply_clear(LinkReply *reply) {
    link_fields_clear(&reply_message, reply, reply->json);
}

char *link_report_encode(const LinkReport *report) {
    return link_fields_encode(&report_message, report);
}

bool link_report_decode(const char *body, size_t length, LinkReport *report, GError **error) {
    return is_bounded(body, length, error) &&
           link_fields_decode(&report_message, "report", body, length, report, &report->json,
                              error);
}

void link_report_clear(LinkReport *report) {
    link_fields_clear(&report_message, report, report->json);
}

char *link_declaration_encode(const LinkDeclaration *declaration) {
    return link_fields_encode(&declaration_message, declaration);
}

bool link_declaration_decode(const char *body, size_t length, LinkDeclaration *declaration,
                             GError **error) {
    return is_bounded(body, length, error) &&
           link_fields_decode(&declaration_message, "declaration", body, length, declaration,
                              &declaration->json, error);
}

void link_declaration_clear(LinkDeclaration *declaration) {
    link_fields_clear(&declaration_message, declaration, declaration->json);
}

const char *link_state_name(LinkState state) {
    return state_names[state];
}

const char *link_cancel_reason_name(LinkCancelReason why) {
    return reason_names[why];
}
