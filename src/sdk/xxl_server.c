#include "sdk/xxl_server.h"

#include "net/server/server.h"
#include "protocol/xxl_executor.h"
#include "sdk/handlers.h"
#include "sdk/run.h"
#include "sdk/xxl_logs.h"

#include <string.h>

enum {
    WAITING_LIMIT = 1000,
    BODY_LIMIT = 5 * 1024 * 1024,
};

struct XxlServer {
    BelfryExecutor *executor;
    const char *logs;
    HttpServer *http;
    SdkParts *parts;
    GHashTable *running; /* Of each job's id, the id of its run. Both are kept in the pointers. */
    GQueue waiting;      /* Of BelfryRun, each only to hold its offer. */
};

/* Each call returns NULL for success, or a refusal that the caller frees. It may write a reply. */
typedef char *(*Call)(XxlServer *server, const char *body, size_t size, GString *reply);

static GList *find_waiting(const XxlServer *server, int64_t job_id, int64_t run_id) {
    for (GList *link = server->waiting.head; link; link = link->next) {
        const BelfryRun *run = link->data;
        if (run->offer.job_id == job_id || run->offer.id == run_id)
            return link;
    }
    return NULL;
}

static bool is_busy(const XxlServer *server, int64_t job_id) {
    return g_hash_table_contains(server->running, GSIZE_TO_POINTER(job_id)) ||
           find_waiting(server, job_id, -1);
}

static bool is_open(const XxlServer *server, int64_t run_id) {
    return held_contains(server->parts->held, run_id) || find_waiting(server, -1, run_id);
}

static void drop_waiting(XxlServer *server, GList *link, LinkState state, const char *cause) {
    BelfryRun *run = link->data;
    g_queue_delete_link(&server->waiting, link);
    SdkTime now = sdk_now();
    LinkResult result = { run->offer.id, state, cause, .ended_ms = now.unix_ms };
    sdk_core_run_ended(server->executor->core, &result, now);
    run_free(run);
}

static void kill_job(XxlServer *server, int64_t job_id, const char *cause) {
    void *run_id;
    if (g_hash_table_lookup_extended(server->running, GSIZE_TO_POINTER(job_id), NULL, &run_id))
        held_cancel(server->parts->held, (int64_t)GPOINTER_TO_SIZE(run_id), LINK_KILLED, cause);
    for (GList *link; (link = find_waiting(server, job_id, -1));)
        drop_waiting(server, link, LINK_KILLED, cause);
}

static void start_waiting(XxlServer *server) {
    Held *held = server->parts->held;
    for (GList *link = server->waiting.head, *next; link; link = next) {
        next = link->next;
        BelfryRun *run = link->data;
        if (server->parts->phase != SDK_WORKING) {
            drop_waiting(server, link, LINK_LOST, "the executor stopped before the run began");
        } else if (held_has_room(held, &run->offer) &&
                   !g_hash_table_contains(server->running, GSIZE_TO_POINTER(run->offer.job_id))) {
            g_queue_delete_link(&server->waiting, link);
            g_hash_table_insert(server->running, GSIZE_TO_POINTER(run->offer.job_id),
                                GSIZE_TO_POINTER(run->offer.id));
            held_start(held, &run->offer, sdk_now());
            run_free(run);
        }
    }
}

void xxl_server_run_ended(XxlServer *server, const BelfryRun *run) {
    g_hash_table_remove(server->running, GSIZE_TO_POINTER(run->offer.job_id));
    start_waiting(server);
}

static BelfryRun *run_from_request(BelfryExecutor *executor, const XxlRun *request) {
    const char *language = xxl_glue_language(request->glue_type);
    json_t *task = language ? json_pack("{s:{ssss}}", "script", "language", language, "source",
                                        request->source)
                            : json_pack("{ss}", "handler", request->handler);
    g_autofree char *job = g_strdup_printf("%s/%d", executor->app, request->job_id);
    BelfryRun *run = run_new(executor, &(LinkOffer){
                                           .id = request->run_id,
                                           .job = job,
                                           .job_id = request->job_id,
                                           .firing = request->run_id,
                                           .due_ms = request->sent_ms,
                                           .attempt = 1,
                                           .shard = request->shard,
                                           .shard_count = MAX(request->shard_count, 1),
                                           .body = "",
                                           .shard_param = "",
                                           .params = request->params,
                                           .timeout_ms = request->timeout_seconds * INT64_C(1000),
                                           .task = task,
                                       });
    json_decref(task);
    return run;
}

static char *explain_refusal(const XxlServer *server, const XxlRun *request) {
    if (server->parts->phase != SDK_WORKING)
        return g_strdup("the executor is stopping");
    if (request->run_id < 0 || request->job_id < 0)
        return g_strdup("logId and jobId must not be negative");
    if (*request->glue_type && !g_str_equal(request->glue_type, "BEAN") &&
        !xxl_glue_language(request->glue_type))
        return g_strdup_printf("glueType '%.64s' is unknown", request->glue_type);
    if (is_open(server, request->run_id) ||
        ledger_has_ended(server->parts->ledger, request->run_id))
        return g_strdup_printf("repeated trigger job, logId:%" G_GINT64_FORMAT, request->run_id);
    if (request->block == XXL_BLOCK_DISCARD_LATER && is_busy(server, request->job_id))
        return g_strdup("the job is busy, and its block strategy is Discard Later");
    if (server->waiting.length >= WAITING_LIMIT || outbox_is_full(server->parts->outbox))
        return g_strdup("the executor is full");
    return NULL;
}

static char *call_run(XxlServer *server, const char *body, size_t size,
                      GString *reply G_GNUC_UNUSED) {
    g_auto(XxlRun) request = { 0 };
    g_autoptr(GError) error = NULL;
    if (!xxl_run_read(body, size, &request, &error))
        return g_strdup(error->message);
    char *refusal = explain_refusal(server, &request);
    if (refusal)
        return refusal;
    BelfryRun *run = run_from_request(server->executor, &request);
    refusal = handlers_explain_inability(server->executor, run->offer.task);
    if (refusal) {
        run_free(run);
        return refusal;
    }
    if (request.block == XXL_BLOCK_COVER_EARLY)
        kill_job(server, request.job_id, "replaced by a later firing");
    g_queue_push_tail(&server->waiting, run);
    start_waiting(server);
    return NULL;
}

static char *call_idle_beat(XxlServer *server, const char *body, size_t size,
                            GString *reply G_GNUC_UNUSED) {
    int32_t job_id;
    g_autoptr(GError) error = NULL;
    if (!xxl_job_id_read(body, size, &job_id, &error))
        return g_strdup(error->message);
    return is_busy(server, job_id) ? g_strdup("the job is running or queued") : NULL;
}

static char *call_kill(XxlServer *server, const char *body, size_t size,
                       GString *reply G_GNUC_UNUSED) {
    int32_t job_id;
    g_autoptr(GError) error = NULL;
    if (!xxl_job_id_read(body, size, &job_id, &error))
        return g_strdup(error->message);
    kill_job(server, job_id, "killed");
    return NULL;
}

static char *call_log(XxlServer *server, const char *body, size_t size, GString *reply) {
    XxlLogRequest request;
    g_autoptr(GError) error = NULL;
    if (!xxl_log_request_read(body, size, &request, &error))
        return g_strdup(error->message);
    bool ended = !is_open(server, request.run_id);
    int from_line = CLAMP(request.from_line, 1, G_MAXINT32 / 2);
    g_autoptr(GString) text = g_string_new(NULL);
    int count = xxl_logs_read(server->logs, request.run_id, from_line, ended, text);
    g_autofree char *valid = g_utf8_make_valid(text->str, (gssize)text->len);
    xxl_log_reply_write(reply, &(XxlLog){ .text = valid,
                                          .from_line = from_line,
                                          .next_line = from_line + MAX(count, 0),
                                          .is_end = ended && count <= 0 });
    return NULL;
}

static const struct {
    const char *name;
    Call call;
} calls[] = {
    { "beat", NULL },        { "idleBeat", call_idle_beat }, { "run", call_run },
    { "trigger", call_run }, { "kill", call_kill },          { "log", call_log },
};

/* Digests are compared, so that the time taken tells nothing of the token. */
static bool has_token(const HttpExchange *exchange, const char *token) {
    if (!*token)
        return true;
    const char *given = http_exchange_header(exchange, XXL_TOKEN_HEADER);
    g_autofree char *theirs =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, given ? given : "", -1);
    g_autofree char *ours = g_compute_checksum_for_string(G_CHECKSUM_SHA256, token, -1);
    return g_str_equal(theirs, ours);
}

static char *dispatch(XxlServer *server, HttpExchange *exchange, GString *reply) {
    if (!g_str_equal(http_exchange_method(exchange), "POST"))
        return g_strdup("only POST is served");
    if (http_exchange_header(exchange, "Origin"))
        return g_strdup("calls from a web page are refused");
    if (!has_token(exchange, server->executor->token))
        return g_strdup("The access token is wrong.");
    const char *path = http_exchange_path(exchange);
    const char *name = strrchr(path, '/');
    size_t size;
    const char *body = http_exchange_body(exchange, &size);
    for (size_t i = 0; name && i < G_N_ELEMENTS(calls); i++)
        if (g_str_equal(calls[i].name, name + 1))
            return calls[i].call ? calls[i].call(server, body, size, reply) : NULL;
    return g_strdup("no uri-mapping for this call");
}

static void on_request(HttpExchange *exchange, void *data) {
    XxlServer *server = data;
    g_autoptr(GString) reply = g_string_new(NULL);
    g_autofree char *refusal = dispatch(server, exchange, reply);
    executor_follow_core(server->executor);
    if (refusal)
        xxl_reply_write(reply, XXL_CODE_FAILURE, refusal);
    http_exchange_reply(exchange, 200, XXL_CONTENT_TYPE,
                        reply->len > 0 ? reply->str : XXL_SUCCESS_REPLY, -1);
}

XxlServer *xxl_server_new(BelfryExecutor *executor, const char *logs, GError **error) {
    XxlServer *server = g_new0(XxlServer, 1);
    server->executor = executor;
    server->logs = logs;
    server->running = g_hash_table_new(NULL, NULL);
    server->parts = executor->parts;
    HttpServerOptions options = { .listen = executor->listen,
                                  .body_limit = BODY_LIMIT,
                                  .keep_sigpipe = true };
    server->http = http_server_new(executor->loop, &options, on_request, server, error);
    if (server->http && (*executor->token || http_server_is_loopback(server->http)))
        return server;
    if (server->http)
        g_set_error(error, SDK_ERROR, 0,
                    "without a token, anyone who can reach %s could start runs: set "
                    "BELFRY_APP_TOKEN to the centre's access token",
                    executor->listen);
    xxl_server_free(server);
    return NULL;
}

void xxl_server_free(XxlServer *server) {
    if (!server)
        return;
    http_server_free(server->http);
    g_hash_table_unref(server->running);
    g_free(server);
}

int xxl_server_port(const XxlServer *server) {
    return http_server_port(server->http);
}
