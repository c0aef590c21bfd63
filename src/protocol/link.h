/* link.h: the messages between a linked executor and a node, for both ends. See docs/link.md.
 *
 * To send, fill a struct with borrowed pointers, leave `backing` zeroed and encode it. The caller
 * frees the text with free(). All text must be UTF-8; a NULL string is left out. To receive, decode
 * into a zeroed struct, whose strings and arrays then live until it is cleared: g_auto(LinkPoll)
 * poll = { 0 }; if (!link_poll_decode(body, length, &poll, error)) ... Decoding ignores unknown
 * keys, checks the limits below, and gives "" for an absent string. */
#pragma once
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#define LINK_POLL_PATH "/link/v1/poll"
#define LINK_REPORT_PATH "/link/v1/report"
#define LINK_DECLARE_PATH "/link/v1/declare"

#define LINK_OUTPUT_NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-"

#define LINK_CUT_OFF_STOP "stop"
#define LINK_CUT_OFF_CONTINUE "continue"

enum {
    LINK_MAX_BODY = 16 * 1024 * 1024, /* bytes of any request or reply */
    LINK_MAX_BATCH = 10000,           /* entries of any one list */
    LINK_MAX_NAME = 255,              /* bytes of an app, executor, incarnation or handler name */
    LINK_MAX_LABELS = 64,
    LINK_MAX_CAPACITY = 1000000,
    LINK_MAX_MESSAGE = 16 * 1024, /* bytes of a result's or a progress's message */
    LINK_MAX_CHUNK = 256 * 1024,  /* bytes of one chunk of output */
    LINK_MAX_OUTPUTS = 64,
    LINK_MAX_OUTPUT_NAME = 64,
    LINK_MAX_OUTPUTS_SIZE = 256 * 1024, /* bytes of the names and values of one run's outputs */
    LINK_MAX_WAIT_MS = 30000,
    LINK_OFFER_LIFE_MS = 10000, /* a node hands out no offer that was made longer ago */
};

#define LINK_ERROR link_error_quark()
GQuark link_error_quark(void);
typedef enum {
    LINK_ERROR_INVALID,
} LinkError;

/* What a decoded message's strings and JSON values live in. */
typedef struct {
    json_t *json;
    char *texts;
} LinkBacking;

typedef struct {
    const char *app;
    const char *executor;
    const char *incarnation; /* random, and new for each process */
} LinkSender;

typedef struct {
    int64_t id;
    int64_t offer;
} LinkAck;

typedef struct {
    LinkSender sender;
    int64_t sequence;     /* rises with each poll, so that an overtaken one can be told */
    const char *version;  /* of the executor's software */
    const char *replaces; /* an earlier incarnation that is known to be dead, or "" */
    json_t *labels;       /* an object of strings, or NULL */
    int64_t capacity;     /* runs at a time */
    double cpu;           /* cores; 0 if not declared */
    int64_t memory;       /* bytes; 0 if not declared */
    const char *limits;   /* how `resources` are enforced: "cgroup", "rlimit" or "" */
    const char **handlers;
    size_t handler_count;
    const char **types; /* those handlers that are job types, and so take `properties` */
    size_t type_count;
    bool scripts;
    bool commands;
    bool heeds_cut_off; /* it follows `when_cut_off` in an offer, and `unshared_ms` in a reply */
    const char **abilities; /* words, such as "inputs" and "sandbox": see docs/link.md */
    size_t ability_count;
    bool draining; /* offer nothing more */
    bool leaving;  /* the last poll: answer at once, and forget the incarnation */
    int64_t wait_ms;
    LinkAck *accepted;
    size_t accepted_count;
    LinkAck *refused; /* full or draining: this offer will never start */
    size_t refused_count;
    int64_t *cancelled; /* cancels that were received */
    size_t cancelled_count;
    int64_t *continuing; /* `continue` runs, any of which may have been killed unheard */
    size_t continuing_count;
    LinkBacking backing;
} LinkPoll;

typedef struct {
    int64_t id;
    int64_t offer;   /* rises each time that the node places this run anew */
    const char *job; /* APP/NAME */
    int64_t job_id;
    int64_t firing;
    int64_t due_ms;
    int64_t attempt;
    int64_t shard;
    int64_t shard_count;
    const char *shard_param;
    const char *params;       /* with placeholders expanded */
    int64_t timeout_ms;       /* 0 for none */
    const char *when_cut_off; /* LINK_CUT_OFF_STOP, LINK_CUT_OFF_CONTINUE or "" */
    json_t *task;             /* the job's own fields: see docs/link.md */
    json_t *needs;            /* for a workflow step, {step: result message}; else NULL */
    json_t *inputs;           /* an object of strings, or NULL */
    const char *body;         /* what was posted to the job's hook */
} LinkOffer;

typedef enum {
    LINK_CANCEL_KILLED,
    LINK_CANCEL_TIMED_OUT,
    LINK_CANCEL_REPLACED,
    LINK_CANCEL_LOST,
} LinkCancelReason;

typedef struct {
    int64_t id;
    LinkCancelReason why;
} LinkCancel;

typedef struct {
    int64_t lease_ms;
    int64_t unshared_ms; /* from the last poll that all nodes can know of, to this one */
    LinkOffer *runs;
    size_t run_count;
    LinkCancel *cancels;
    size_t cancel_count;
    int64_t *reshards; /* runs whose job wants resharding */
    size_t reshard_count;
    LinkBacking backing;
} LinkReply;

typedef enum {
    LINK_SUCCEEDED,
    LINK_FAILED,
    LINK_TIMED_OUT,
    LINK_KILLED,
    LINK_LOST,
} LinkState;

typedef struct {
    int64_t id;
    LinkState state;
    const char *message;
    int64_t started_ms; /* 0 if it never started */
    int64_t ended_ms;
    json_t *outputs; /* an object of strings, or NULL */
} LinkResult;

typedef struct {
    int64_t id;
    int64_t offset; /* of its first byte in the run's output */
    const char *text;
} LinkChunk;

typedef struct {
    int64_t id;
    int64_t percent; /* 0 to 100 */
    const char *message;
} LinkProgress;

typedef struct {
    LinkSender sender;
    LinkChunk *output;
    size_t output_count;
    LinkProgress *progress;
    size_t progress_count;
    LinkResult *results;
    size_t result_count;
    LinkBacking backing;
} LinkReport;

typedef struct {
    const char *app;
    bool overwrite;
    json_t *jobs; /* an array of job objects, as in a job file */
    LinkBacking backing;
} LinkDeclaration;

char *link_poll_encode(const LinkPoll *poll);
bool link_poll_decode(const char *body, size_t length, LinkPoll *poll, GError **error);
void link_poll_clear(LinkPoll *poll);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LinkPoll, link_poll_clear)

char *link_reply_encode(const LinkReply *reply);
bool link_reply_decode(const char *body, size_t length, LinkReply *reply, GError **error);
void link_reply_clear(LinkReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LinkReply, link_reply_clear)

char *link_report_encode(const LinkReport *report);
bool link_report_decode(const char *body, size_t length, LinkReport *report, GError **error);
void link_report_clear(LinkReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LinkReport, link_report_clear)

char *link_declaration_encode(const LinkDeclaration *declaration);
bool link_declaration_decode(const char *body, size_t length, LinkDeclaration *declaration,
                             GError **error);
void link_declaration_clear(LinkDeclaration *declaration);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LinkDeclaration, link_declaration_clear)

/* The words of the wire, such as "timed-out". */
const char *link_state_name(LinkState state);
const char *link_cancel_reason_name(LinkCancelReason why);
