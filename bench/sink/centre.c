#include "centre.h"

#include "net/client/keep_alive.h"
#include "protocol/xxl_centre.h"
#include "json/json_text.h"

/* The rest of a result. */
#define AS_JAVA ",\"logDateTim\":1767225600000,\"handleCode\":200,\"handleMsg\":null}"
#define AS_GO                                                                                      \
    ",\"logDateTim\":1767225600000,\"executeResult\":{\"code\":200,\"msg\":\"\"},"                 \
    "\"handleCode\":200,\"handleMsg\":\"\"}"

enum {
    HEARTBEAT_MS = 10000,
    CALL_TIMEOUT_MS = 3000, /* As Java's. */
    AVOID_MS = 10000,       /* A server that has failed, as a balancer would. */
    REPLY_LIMIT = 4096,
    RESEND_MS = 50,
    GATHER_MS = 2,
    BATCHES_IN_FLIGHT = 4,
    SINGLES_IN_FLIGHT = 256, /* Go sets no limit. */
};

typedef struct {
    const char *url;
    int64_t failed_us;
} Server;

struct Centre {
    const char *app;
    KeepAlive *client;
    const char *token;
    GArray *servers;
    unsigned turn;
    GPtrArray *registrations; /* Bodies. */
    GQueue run_ids;           /* Not yet in a callback. */
    GQueue failed;            /* Of Call. */
    unsigned results_per_callback;
    int free_calls; /* Heartbeats may overdraw it. */
    LoopTimer *flush;
};

typedef struct {
    Centre *centre;
    Server *server;
    const char *path;
    GString *body;
} Call;

static Server *next_server(Centre *centre) {
    Server *server = NULL;
    for (unsigned i = 0; i < centre->servers->len; i++) {
        server = &g_array_index(centre->servers, Server, centre->turn++ % centre->servers->len);
        if (g_get_monotonic_time() - server->failed_us > AVOID_MS * 1000)
            return server;
    }
    centre->turn++;
    return server;
}

static void flush_within(Centre *centre, int64_t delay_ms) {
    if (!loop_timer_is_set(centre->flush))
        loop_timer_start(centre->flush, delay_ms);
}

static void on_reply(const HttpReply *reply, void *data) {
    Call *call = data;
    Centre *centre = call->centre;
    if (reply->status != 200 || !strstr(reply->body, "\"code\":200")) {
        call->server->failed_us = g_get_monotonic_time();
        g_queue_push_tail(&centre->failed, call);
        flush_within(centre, RESEND_MS);
        return;
    }
    g_string_free(call->body, true);
    g_free(call);
    centre->free_calls++;
    if (centre->run_ids.length > 0)
        flush_within(centre, 0);
}

static void send_call(Call *call) {
    Centre *centre = call->centre;
    call->server = next_server(centre);
    /* With no app's name, or the sink would pass for XXL-JOB 3.5. */
    const char *headers[] = { XXL_TOKEN_HEADER, centre->token, "Content-Type", XXL_CONTENT_TYPE,
                              NULL };
    KeepAlivePost post = { .address = call->server->url,
                           .path = call->path,
                           .headers = headers,
                           .body = call->body->str,
                           .body_size = call->body->len,
                           .timeout_ms = CALL_TIMEOUT_MS,
                           .reply_limit = REPLY_LIMIT };
    if (!keep_alive_post(centre->client, &post, on_reply, call))
        on_reply(&(HttpReply){ .outcome = HTTP_NOT_SENT }, call);
}

static void start_call(Centre *centre, const char *path, GString *body) {
    Call *call = g_new(Call, 1);
    *call = (Call){ .centre = centre, .path = path, .body = body };
    centre->free_calls--;
    send_call(call);
}

static void flush(void *data) {
    Centre *centre = data;
    for (unsigned left = centre->failed.length; left > 0; left--)
        send_call(g_queue_pop_head(&centre->failed));
    while (centre->run_ids.length > 0 && centre->free_calls > 0) {
        GString *body = g_string_new("[");
        for (unsigned i = 0; i < centre->results_per_callback && centre->run_ids.length > 0; i++) {
            g_string_append(body, i ? ",{\"logId\":" : "{\"logId\":");
            json_text_append_integer(body,
                                     (int64_t)GPOINTER_TO_SIZE(g_queue_pop_head(&centre->run_ids)));
            g_string_append(body, centre->results_per_callback > 1 ? AS_JAVA : AS_GO);
        }
        g_string_append_c(body, ']');
        start_call(centre, "api/callback", body);
    }
}

static void beat(void *data) {
    Centre *centre = data;
    for (unsigned i = 0; i < centre->registrations->len; i++)
        start_call(centre, "api/registry", g_string_new(centre->registrations->pdata[i]));
}

Centre *centre_new(Loop *loop, const Sink *sink, unsigned results_per_callback) {
    Centre *centre = g_new0(Centre, 1);
    centre->app = sink->app;
    centre->results_per_callback = results_per_callback;
    centre->free_calls = results_per_callback > 1 ? BATCHES_IN_FLIGHT : SINGLES_IN_FLIGHT;
    centre->client = keep_alive_new(loop, G_MAXUINT);
    centre->token = sink->token;
    centre->servers = g_array_new(false, false, sizeof(Server));
    for (char **url = g_strsplit(sink->servers, ",", -1); *url; url++)
        g_array_append_vals(centre->servers, &(Server){ .url = *url }, 1);
    centre->registrations = g_ptr_array_new();
    centre->flush = loop_timer_new(loop, flush, centre);
    loop_timer_repeat(loop_timer_new(loop, beat, centre), HEARTBEAT_MS);
    loop_post(loop, beat, centre);
    return centre;
}

void centre_register(Centre *centre, int port) {
    g_autofree char *address = g_strdup_printf("http://127.0.0.1:%d/", port);
    GString *body = g_string_new(NULL);
    xxl_registration_write(body, centre->app, address);
    g_ptr_array_add(centre->registrations, g_string_free(body, false));
}

void centre_report(Centre *centre, int64_t run_id) {
    g_queue_push_tail(&centre->run_ids, GSIZE_TO_POINTER(run_id));
    flush_within(centre, centre->results_per_callback > 1 ? GATHER_MS : 0);
}
