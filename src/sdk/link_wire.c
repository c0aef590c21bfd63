/* Makes a linked executor's HTTP calls: the polls and reports of its core, and its declared jobs.
 */
#include "sdk/declared.h"
#include "sdk/run.h"
#include "json/json_text.h"

enum {
    DECLARE_TIMEOUT_MS = 15000,
};

typedef struct {
    BelfryExecutor *executor;
    char *headers[3];
    GQueue polls; /* Of OpenPoll. */

    LoopTimer *declare_timer;
    unsigned declare_server, declare_failures;
    GQueue declarations; /* Of Declaration: the calls that are still to make. */
} Link;

typedef struct {
    Link *link;
    int64_t sequence;
} OpenPoll;

static void post(const Link *link, unsigned server, const char *path, const char *body,
                 int64_t timeout_ms, HttpDone done, void *data) {
    g_autofree char *url = g_strconcat(link->executor->servers[server], path, NULL);
    HttpRequest request = { .url = url,
                            .headers = (const char *const *)link->headers,
                            .body = body,
                            .timeout_ms = timeout_ms,
                            .reply_limit = LINK_MAX_BODY };
    http_client_send(link->executor->client, &request, done, data);
}

/* NULL if a node has taken the call. Otherwise the caller frees the cause. */
static char *describe_failure(const HttpReply *reply) {
    if (reply->outcome != HTTP_ANSWERED)
        return g_strdup(reply->error);
    json_auto_t *body = json_loadb(reply->body, reply->body_size, 0, NULL);
    if (reply->status == 200) /* A proxy's sign-in page has that status too. */
        return json_is_object(body) ? NULL : g_strdup("status 200, but the reply is not a node's");
    const char *detail = json_string_value(json_object_get(body, "detail"));
    return g_strdup_printf("status %d%s%s%s", reply->status, detail ? ": " : "",
                           detail ? detail : "",
                           reply->status == 401 ? " (check BELFRY_APP_TOKEN)" : "");
}

static void on_polled(const HttpReply *http, void *data) {
    g_autofree OpenPoll *poll = data;
    BelfryExecutor *executor = poll->link->executor;
    g_queue_remove(&poll->link->polls, poll);
    g_autofree char *failure = http->status == 200 ? NULL : describe_failure(http);
    g_auto(LinkReply) reply = { 0 };
    g_autoptr(GError) error = NULL;
    if (!failure && !link_reply_decode(http->body, http->body_size, &reply, &error))
        failure = g_strdup(error->message);
    SdkCallEnd end = { failure, http->status, http->outcome == HTTP_NOT_SENT };
    sdk_core_poll_ended(executor->core, poll->sequence, &end, failure ? NULL : &reply, sdk_now());
    executor_follow_core(executor);
}

static void link_poll(void *executor, unsigned server, const LinkPoll *poll, int64_t timeout_ms) {
    Link *link = ((BelfryExecutor *)executor)->peer;
    OpenPoll *open = g_new(OpenPoll, 1);
    *open = (OpenPoll){ link, poll->sequence };
    g_queue_push_tail(&link->polls, open);
    g_autofree char *body = link_poll_encode(poll);
    post(link, server, LINK_POLL_PATH, body, timeout_ms, on_polled, open);
}

static void on_reported(const HttpReply *http, void *data) {
    BelfryExecutor *executor = data;
    g_autofree char *failure = describe_failure(http);
    SdkCallEnd end = { failure, http->status, http->outcome == HTTP_NOT_SENT };
    sdk_core_report_ended(executor->core, &end, sdk_now());
    executor_follow_core(executor);
}

static void link_report(void *data, unsigned server, const char *text, int64_t timeout_ms) {
    BelfryExecutor *executor = data;
    post(executor->peer, server, LINK_REPORT_PATH, text, timeout_ms, on_reported, executor);
}

static void on_declared(const HttpReply *reply, void *data) {
    Link *link = data;
    g_autofree char *cause = describe_failure(reply);
    bool is_hopeless = reply->status == 400 || reply->status == 413 || reply->status == 422;
    if (cause && !is_hopeless) {
        Servers *servers = &link->executor->parts->servers;
        servers_note_failure(servers, link->declare_server, reply->status, cause);
        loop_timer_start(link->declare_timer,
                         servers_backoff_ms(servers, link->declare_failures++));
        return;
    }
    loop_timer_start(link->declare_timer, 0);
    if (is_hopeless && declared_halve_first(&link->declarations))
        return;
    Declaration *done = g_queue_pop_head(&link->declarations);
    if (is_hopeless)
        executor_log(link->executor, G_LOG_LEVEL_WARNING,
                     "the node refused the declared job '%s': %s",
                     json_text_at(json_array_get(done->jobs, 0), "name"), cause);
    declaration_free(done);
}

static void send_declaration(void *data) {
    Link *link = data;
    const Declaration *next = g_queue_peek_head(&link->declarations);
    if (!next)
        return;
    g_autofree char *body = link_declaration_encode(&(LinkDeclaration){
        .app = link->executor->app, .overwrite = next->overwrite, .jobs = next->jobs });
    link->declare_server = link->executor->parts->servers.current;
    post(link, link->declare_server, LINK_DECLARE_PATH, body, DECLARE_TIMEOUT_MS, on_declared,
         link);
}

static bool link_write(BelfryExecutor *executor, const BelfryRun *run, int64_t offset,
                       const char *text, size_t size) {
    return outbox_add_output(executor->parts->outbox, run->offer.id, offset, text, size);
}

static bool link_open(BelfryExecutor *executor, GError **error G_GNUC_UNUSED) {
    Link *link = executor->peer = g_new(Link, 1);
    *link = (Link){
        .executor = executor,
        .headers = { g_strdup("Content-Type: application/json"),
                     *executor->token ? g_strconcat("Authorization: Bearer ", executor->token, NULL)
                                      : NULL },
        .declare_timer = loop_timer_new(executor->loop, send_declaration, link),
        .declarations = declared_calls(executor),
    };
    loop_timer_start(link->declare_timer, 0);
    return true;
}

static void link_close(BelfryExecutor *executor) {
    Link *link = g_steal_pointer(&executor->peer);
    g_free(link->headers[0]);
    g_free(link->headers[1]);
    g_queue_clear_full(&link->polls, g_free);
    g_queue_clear_full(&link->declarations, declaration_free);
    loop_timer_free(link->declare_timer);
    g_free(link);
}

const Wire link_wire = {
    .open = link_open,
    .close = link_close,
    .write = link_write,
    .poll = link_poll,
    .report = link_report,
};
