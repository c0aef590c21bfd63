/* An executor under a stock XXL-JOB centre: the calls that it makes. */
#include "protocol/xxl_centre.h"
#include "sdk/run.h"
#include "sdk/xxl_logs.h"
#include "sdk/xxl_server.h"

#include <errno.h>
#include <string.h>

enum {
    HEARTBEAT_MS = 20000,
    SWEEP_MS = 60 * 60 * 1000,
};
#define KEEP_LOGS_MS (INT64_C(30) * 24 * 60 * 60 * 1000)

typedef struct {
    BelfryExecutor *executor;
    XxlServer *server;
    char **headers;
    char *address, *logs;
    LoopTimer *registry_timer, *sweep_timer;
    HttpCall *registry_call;
    unsigned registry_server, registry_failures;
    bool registered, removed;
    bool wrapped; /* The form of callback that the centre is thought to take. */
} Centre;

static HttpCall *post(Centre *centre, unsigned server, const char *call, const GString *body,
                      HttpDone done) {
    BelfryExecutor *executor = centre->executor;
    g_autofree char *url = xxl_url_new(executor->servers[server], call);
    HttpRequest request = { .url = url,
                            .headers = (const char *const *)centre->headers,
                            .body = body->str };
    return http_client_send(executor->client, &request, done, centre);
}

/* NULL on success. Otherwise the caller frees the cause. */
static char *describe_failure(const HttpReply *http) {
    if (http->outcome != HTTP_ANSWERED)
        return g_strdup(http->error);
    g_auto(XxlReply) reply = { 0 };
    g_autoptr(GError) error = NULL;
    if (!xxl_reply_read(http->status, http->body, http->body_size, &reply, &error))
        return g_strdup(error->message);
    if (reply.code == XXL_CODE_SUCCESS)
        return NULL;
    return g_strdup_printf("code %d: %s", reply.code, reply.message);
}

static void on_registered(const HttpReply *http, void *data) {
    Centre *centre = data;
    BelfryExecutor *executor = centre->executor;
    centre->registry_call = NULL;
    if (executor->phase != SDK_WORKING) {
        centre->removed = true;
        if (executor->phase == SDK_LEAVING)
            loop_stop(executor->loop);
        return;
    }
    Servers *servers = &executor->parts->servers;
    g_autofree char *cause = describe_failure(http);
    if (cause) {
        servers_note_failure(servers, centre->registry_server, http->status, cause);
        loop_timer_start(centre->registry_timer,
                         servers_backoff_ms(servers, centre->registry_failures++));
        return;
    }
    if (!centre->registered)
        executor_log(executor, G_LOG_LEVEL_MESSAGE, "registered %s for app '%s' with %s",
                     centre->address, executor->app, executor->servers[centre->registry_server]);
    servers_note_success(servers);
    centre->registered = true;
    centre->registry_failures = 0;
    loop_timer_start(centre->registry_timer, HEARTBEAT_MS);
}

/* Registers, or once the executor is stopping, takes the registration back. */
static void send_registration(void *data) {
    Centre *centre = data;
    BelfryExecutor *executor = centre->executor;
    if (centre->registry_call)
        http_call_cancel(centre->registry_call);
    loop_timer_stop(centre->registry_timer);
    g_autoptr(GString) body = g_string_new(NULL);
    xxl_registration_write(body, executor->app, centre->address);
    centre->registry_server = executor->parts->servers.current;
    centre->registry_call =
        post(centre, centre->registry_server,
             executor->phase == SDK_WORKING ? "api/registry" : "api/registryRemove", body,
             on_registered);
}

static void on_called_back(const HttpReply *http, void *data) {
    Centre *centre = data;
    g_autofree char *cause = describe_failure(http);
    /* A refusal by the centre itself may only mean that it takes the other form of callback. */
    bool is_from_proxy = http->status == 413 || http->status == 403;
    if (cause && http->outcome == HTTP_ANSWERED && !is_from_proxy)
        centre->wrapped = !centre->wrapped;
    bool is_in_touch = centre->registered && centre->registry_failures == 0 &&
                       (is_from_proxy || http->outcome != HTTP_ANSWERED);
    SdkCallEnd end = { cause, http->status, http->outcome == HTTP_NOT_SENT };
    sdk_core_callback_ended(centre->executor->core, &end, is_in_touch, sdk_now());
    executor_follow_core(centre->executor);
}

static int result_code(LinkState state) {
    if (state == LINK_SUCCEEDED)
        return XXL_CODE_SUCCESS;
    return state == LINK_TIMED_OUT ? XXL_CODE_TIMEOUT : XXL_CODE_FAILURE;
}

static void centre_report(void *executor, unsigned server, const char *text,
                          int64_t timeout_ms G_GNUC_UNUSED) {
    Centre *centre = ((BelfryExecutor *)executor)->peer;
    g_auto(LinkReport) report = { 0 };
    link_report_decode(text, strlen(text), &report, NULL); /* The text was made or checked here. */
    g_autofree XxlResult *results = g_new(XxlResult, report.result_count);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < report.result_count; i++) {
        const LinkResult *result = &report.results[i];
        /* This wire has no outputs, but a node reads them from a message that is a JSON object. */
        char *outputs = result->outputs && result->state == LINK_SUCCEEDED
                            ? json_dumps(result->outputs, JSON_COMPACT)
                            : NULL;
        g_ptr_array_add(texts, outputs);
        results[i] = (XxlResult){ .run_id = result->id,
                                  .sent_ms = result->ended_ms,
                                  .code = result_code(result->state),
                                  .message = outputs ? outputs : result->message };
    }
    g_autoptr(GString) body = g_string_new(NULL);
    xxl_callback_write(body, results, report.result_count, centre->wrapped);
    post(centre, server, "api/callback", body, on_called_back);
}

static bool centre_write(BelfryExecutor *executor, const BelfryRun *run,
                         int64_t offset G_GNUC_UNUSED, const char *text, size_t size) {
    return xxl_logs_append(((Centre *)executor->peer)->logs, run->offer.id, text, size);
}

static void centre_note_ended(BelfryExecutor *executor, const BelfryRun *run) {
    xxl_server_run_ended(((Centre *)executor->peer)->server, run);
}

static void centre_note_phase(BelfryExecutor *executor) {
    Centre *centre = executor->peer;
    if (executor->phase == SDK_DRAINING)
        send_registration(centre);
    else if (executor->phase == SDK_LEAVING && centre->removed)
        loop_stop(executor->loop);
}

static void sweep_logs(void *data) {
    Centre *centre = data;
    xxl_logs_remove_older(centre->logs, wall_ms() - KEEP_LOGS_MS);
    loop_timer_start(centre->sweep_timer, SWEEP_MS);
}

static char *derive_address(const char *listen, int port) {
    g_autofree char *host = g_strndup(listen, strrchr(listen, ':') - listen);
    bool is_any = !*host || g_str_equal(host, "0.0.0.0") || g_str_equal(host, "[::]");
    return g_strdup_printf("http://%s:%d/", is_any ? g_get_host_name() : host, port);
}

static bool centre_open(BelfryExecutor *executor, GError **error) {
    Centre *centre = executor->peer = g_new0(Centre, 1);
    centre->executor = executor;
    centre->logs = g_build_filename(executor->data, "logs", NULL);
    if (g_mkdir_with_parents(centre->logs, 0700) != 0) {
        g_set_error(error, SDK_ERROR, 0, "cannot make '%s': %s", centre->logs, g_strerror(errno));
        return false;
    }
    centre->server = xxl_server_new(executor, centre->logs, error);
    if (!centre->server)
        return false;
    centre->headers = xxl_headers_new(executor->app, executor->token);
    centre->address = executor->address
                          ? g_strdup(executor->address)
                          : derive_address(executor->listen, xxl_server_port(centre->server));
    centre->registry_timer = loop_timer_new(executor->loop, send_registration, centre);
    centre->sweep_timer = loop_timer_new(executor->loop, sweep_logs, centre);
    loop_timer_start(centre->registry_timer, 0);
    loop_timer_start(centre->sweep_timer, 0);
    return true;
}

static void centre_close(BelfryExecutor *executor) {
    Centre *centre = g_steal_pointer(&executor->peer);
    xxl_server_free(centre->server);
    loop_timer_free(centre->registry_timer);
    loop_timer_free(centre->sweep_timer);
    g_strfreev(centre->headers);
    g_free(centre->address);
    g_free(centre->logs);
    g_free(centre);
}

const Wire xxl_wire = {
    .open = centre_open,
    .close = centre_close,
    .write = centre_write,
    .report = centre_report,
    .note_ended = centre_note_ended,
    .note_phase = centre_note_phase,
};
