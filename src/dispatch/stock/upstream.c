#include "dispatch/stock/upstream.h"

#include "model/error.h"
#include "net/client/client.h"

enum {
    RELAYS_MAX = 4096,
    RELAY_BYTES_MAX = 64 << 20,
    RELAY_TIMEOUT_MS = 2500, /* An executor waits 3 s for our answer. */
    REPLY_BYTES_MAX = 64 << 10,
    WARNING_INTERVAL_US = 60 * G_USEC_PER_SEC,
};

struct Upstream {
    HttpClient *client; /* Not shared, so that a slow centre holds up no other call. */
    char *url;
    GQueue relays;
    size_t relay_bytes;
    int64_t quiet_until_us;
};

typedef struct {
    GList link;
    Upstream *upstream;
    size_t bytes;
    UpstreamDone done;
    void *data;
} Relay;

Upstream *upstream_new(Loop *loop, const char *url, GError **error) {
    const char *scheme = g_uri_peek_scheme(url);
    if ((g_strcmp0(scheme, "http") != 0 && g_strcmp0(scheme, "https") != 0) ||
        !g_uri_is_valid(url, G_URI_FLAGS_NONE, NULL)) {
        error_set(error, BELFRY_ERROR_INVALID,
                  "--xxl-job-upstream takes a URL such as http://old-centre:8080/xxl-job-admin");
        return NULL;
    }
    Upstream *upstream = g_new0(Upstream, 1);
    upstream->client = http_client_new(loop, NULL);
    upstream->url = g_strdup(url);
    return upstream;
}

static void relay_finish(Relay *relay, bool taken) {
    g_queue_unlink(&relay->upstream->relays, &relay->link);
    relay->upstream->relay_bytes -= relay->bytes;
    if (relay->done)
        relay->done(taken, relay->data);
    g_free(relay);
}

void upstream_free(Upstream *upstream) {
    if (!upstream)
        return;
    http_client_free(upstream->client);
    while (upstream->relays.head)
        relay_finish(upstream->relays.head->data, false);
    g_free(upstream->url);
    g_free(upstream);
}

static void relay_fail(Relay *relay, const char *cause) {
    int64_t now_us = g_get_monotonic_time();
    if (now_us >= relay->upstream->quiet_until_us) {
        relay->upstream->quiet_until_us = now_us + WARNING_INTERVAL_US;
        g_warning("cannot relay to the XXL-JOB centre: %.200s", cause);
    }
    relay_finish(relay, false);
}

static void on_reply(const HttpReply *reply, void *relay) {
    g_autoptr(GError) error = NULL;
    g_auto(XxlReply) envelope = { 0 };
    if (reply->outcome != HTTP_ANSWERED)
        relay_fail(relay, reply->error);
    else if (!xxl_reply_read(reply->status, reply->body, reply->body_size, &envelope, &error))
        relay_fail(relay, error->message);
    else if (envelope.code != XXL_CODE_SUCCESS)
        relay_fail(relay, envelope.message);
    else
        relay_finish(relay, true);
}

static void relay_start(Upstream *upstream, const UpstreamCaller *caller, const char *call,
                        const GString *body, UpstreamDone done, void *data) {
    Relay *relay = g_new(Relay, 1);
    *relay = (Relay){ { .data = relay }, upstream, body->len, done, data };
    g_queue_push_tail_link(&upstream->relays, &relay->link);
    upstream->relay_bytes += relay->bytes;
    if (upstream->relays.length > RELAYS_MAX || upstream->relay_bytes > RELAY_BYTES_MAX) {
        relay_fail(relay, "too many calls are waiting for it");
        return;
    }
    g_autofree char *url = xxl_url_new(upstream->url, call);
    g_auto(GStrv) headers = xxl_headers_new(caller->app ? caller->app : "", caller->token);
    HttpRequest request = { .url = url,
                            .headers = (const char *const *)headers,
                            .body = body->str,
                            .body_size = body->len,
                            .timeout_ms = RELAY_TIMEOUT_MS,
                            .reply_limit = REPLY_BYTES_MAX };
    http_client_send(upstream->client, &request, on_reply, relay);
}

void upstream_relay_registration(Upstream *upstream, const UpstreamCaller *caller,
                                 const XxlRegistration *registration, bool leaving) {
    g_autoptr(GString) body = g_string_new(NULL);
    xxl_registration_write(body, registration->app, registration->address);
    relay_start(upstream, caller, leaving ? "api/registryRemove" : "api/registry", body, NULL,
                NULL);
}

void upstream_relay_results(Upstream *upstream, const UpstreamCaller *caller,
                            const XxlResult *results, size_t count, UpstreamDone done, void *data) {
    g_autoptr(GString) body = g_string_new(NULL);
    xxl_callback_write(body, results, count, caller->app != NULL);
    relay_start(upstream, caller, "api/callback", body, done, data);
}
