/* Calls queue by host, and only those that can have a connection now are handed to libcurl: its
 * own queue is shared by all hosts and is searched from the start at every change. */
#include "net/client/transfer.h"

#include <event2/event.h>

enum {
    DEFAULT_HOST_CONNECTIONS = 32,
    KEPT_CONNECTIONS = 4096,
    KEPT_TRANSFERS = 256,
};

typedef struct {
    char *origin;
    GQueue waiting, active; /* Of HttpCall. */
    Transfer *spare;        /* Kept here, since the next call is likely to have the same URL. */
    /* Until its name resolves a host gets one lookup at a time. A lookup that times out leaves a
     * thread behind, and this bounds them. */
    bool resolved;
    bool changed; /* The host is in the client's `changed`. */
} Host;

struct HttpClient {
    Loop *loop;
    HttpClientOptions options;
    char *ca_file;
    CURLM *multi;
    LoopTimer *curl_timer, *start_timer;
    GHashTable *hosts; /* Origin to Host, while it has calls. */
    GQueue changed;    /* Of Host: those that may have a call to start, or none left. */
    GPtrArray *spare;  /* Of Transfer. */
};

struct HttpCall {
    GList link; /* In one of its host's queues. */
    HttpClient *client;
    Host *host;
    Message message;
    int64_t deadline_ms; /* On the monotonic clock. */
    LoopTimer *patience; /* Ends the call if it waits too long behind others. */
    Transfer *transfer;  /* While it is active. */
    HttpDone done;
    void *data;
};

static void host_free(void *data) {
    Host *host = data;
    g_clear_pointer(&host->spare, transfer_free);
    g_free(host->origin);
    g_free(host);
}

static Host *find_host(HttpClient *client, const char *url) {
    g_autofree char *origin = message_origin(url);
    Host *host = g_hash_table_lookup(client->hosts, origin);
    if (host)
        return host;
    host = g_new0(Host, 1);
    host->origin = g_steal_pointer(&origin);
    g_hash_table_insert(client->hosts, host->origin, host);
    return host;
}

static void note_change(HttpClient *client, Host *host) {
    if (host->changed)
        return;
    host->changed = true;
    g_queue_push_tail(&client->changed, host);
    if (client->changed.length == 1)
        loop_timer_start(client->start_timer, 0);
}

static bool has_room(const HttpClient *client, const Host *host) {
    const HttpCall *newest = host->active.tail ? host->active.tail->data : NULL;
    bool awaits_lookup = !host->resolved && newest && !newest->transfer->resolved;
    return !awaits_lookup && host->active.length < client->options.host_connections;
}

/* Takes the call out of its host and of libcurl. The caller gets its transfer, if it has one. */
static Transfer *withdraw(HttpCall *call) {
    g_queue_unlink(call->transfer ? &call->host->active : &call->host->waiting, &call->link);
    note_change(call->client, call->host);
    g_clear_pointer(&call->patience, loop_timer_free);
    if (call->transfer)
        curl_multi_remove_handle(call->client->multi, call->transfer->curl);
    return g_steal_pointer(&call->transfer);
}

static void recycle(HttpClient *client, Host *host, Transfer *transfer) {
    if (!transfer_is_worth_keeping(transfer) || client->spare->len >= KEPT_TRANSFERS)
        transfer_free(transfer);
    else if (host && !host->spare)
        host->spare = transfer;
    else
        g_ptr_array_add(client->spare, transfer);
}

static void call_free(HttpCall *call) {
    message_clear(&call->message);
    g_free(call);
}

static void conclude(HttpCall *call, HttpReply reply) {
    if (call->message.redirected && reply.outcome == HTTP_NOT_SENT)
        reply.outcome = HTTP_IN_DOUBT;
    call->done(&reply, call->data);
    call_free(call);
}

static void give_up_waiting(void *data) {
    HttpCall *call = data;
    const char *fault = call->message.fault;
    const char *cause = call->host->resolved ? "timed out behind other calls to the host"
                                             : "timed out looking up the host's name";
    withdraw(call);
    conclude(call, (HttpReply){ .outcome = HTTP_NOT_SENT,
                                .error = fault ? fault : cause,
                                .timed_out = !fault,
                                .body = "",
                                .headers = "" });
}

static void on_resolved(void *data) {
    HttpCall *call = data;
    if (call->host->resolved)
        return;
    call->host->resolved = true;
    note_change(call->client, call->host);
}

static Transfer *take_transfer(HttpClient *client, Host *host) {
    if (host->spare)
        return g_steal_pointer(&host->spare);
    GPtrArray *spare = client->spare;
    return spare->len ? g_ptr_array_steal_index(spare, spare->len - 1)
                      : transfer_new(&client->options, on_resolved);
}

static void start(HttpCall *call) {
    HttpClient *client = call->client;
    g_queue_unlink(&call->host->waiting, &call->link);
    g_queue_push_tail_link(&call->host->active, &call->link);
    g_clear_pointer(&call->patience, loop_timer_free);
    call->transfer = take_transfer(client, call->host);
    transfer_begin(call->transfer, &call->message, call->deadline_ms - loop_monotonic_ms(), call);
    curl_multi_add_handle(client->multi, call->transfer->curl);
}

static void enqueue(HttpCall *call) {
    HttpClient *client = call->client;
    /* Faulty calls queue apart, under an origin that is never started. */
    Host *host = call->host = find_host(client, call->message.fault ? "" : call->message.url);
    g_queue_push_tail_link(&host->waiting, &call->link);
    if (!call->message.fault && host->waiting.length == 1 && has_room(client, host)) {
        start(call);
        return;
    }
    /* Sent at the last moment, a request would only turn a clean failure into a doubt. */
    int64_t patience_ms = call->deadline_ms - loop_monotonic_ms() - call->message.timeout_ms / 10;
    call->patience = loop_timer_new(client->loop, give_up_waiting, call);
    loop_timer_start(call->patience, call->message.fault ? 0 : patience_ms);
}

static void start_waiting_calls(void *data) {
    HttpClient *client = data;
    for (Host *host; (host = g_queue_pop_head(&client->changed));) {
        host->changed = false;
        while (*host->origin && host->waiting.head && has_room(client, host))
            start(host->waiting.head->data);
        if (host->waiting.head || host->active.head)
            continue;
        if (host->spare)
            recycle(client, NULL, g_steal_pointer(&host->spare));
        g_hash_table_remove(client->hosts, host->origin);
    }
}

static void finish(HttpCall *call, CURLcode result) {
    HttpClient *client = call->client;
    Host *host = call->host;
    Message *message = &call->message;
    if (!call->transfer->resolved)
        host->resolved = false;
    Transfer *transfer = withdraw(call);
    HttpReply reply = transfer_end(transfer, result);
    bool may_follow =
        message->follow_redirects && message->redirects_left > 0 && reply.outcome == HTTP_ANSWERED;
    const char *location = may_follow ? transfer_location(transfer) : NULL;
    if (location) {
        message_redirect(message, reply.status, location);
        enqueue(call);
    } else {
        conclude(call, reply);
    }
    recycle(client, host, transfer);
}

static void drive(HttpClient *client, curl_socket_t fd, int events) {
    int count;
    curl_multi_socket_action(client->multi, fd, events, &count);
    for (CURLMsg *news; (news = curl_multi_info_read(client->multi, &count));) {
        char *call;
        curl_easy_getinfo(news->easy_handle, CURLINFO_PRIVATE, &call);
        finish((HttpCall *)call, news->data.result);
    }
}

static void on_curl_timer(void *client) {
    drive(client, CURL_SOCKET_TIMEOUT, 0);
}

static void on_socket_ready(evutil_socket_t fd, short events, void *client) {
    drive(client, fd,
          (events & EV_READ ? CURL_CSELECT_IN : 0) | (events & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static int watch_socket(CURL *curl G_GNUC_UNUSED, curl_socket_t fd, int wanted, void *data,
                        void *old_watch) {
    HttpClient *client = data;
    if (old_watch)
        event_free(old_watch);
    if (wanted == CURL_POLL_REMOVE)
        return 0;
    int events = (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);
    struct event *watch = event_new(loop_base(client->loop), fd, (short)(events | EV_PERSIST),
                                    on_socket_ready, client);
    event_add(watch, NULL);
    curl_multi_assign(client->multi, fd, watch);
    return 0;
}

static int set_curl_timer(CURLM *multi G_GNUC_UNUSED, long delay_ms, void *data) {
    HttpClient *client = data;
    if (delay_ms < 0)
        loop_timer_stop(client->curl_timer);
    else
        loop_timer_start(client->curl_timer, delay_ms);
    return 0;
}

void http_client_limit(HttpClient *client, unsigned connections) {
    long most = connections;
    curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS, most ? most : (long)KEPT_CONNECTIONS);
    curl_multi_setopt(client->multi, CURLMOPT_MAX_TOTAL_CONNECTIONS, most);
}

HttpClient *http_client_new(Loop *loop, const HttpClientOptions *options) {
    HttpClient *client = g_new0(HttpClient, 1);
    client->loop = loop;
    if (options)
        client->options = *options;
    client->options.ca_file = client->ca_file = g_strdup(client->options.ca_file);
    if (!client->options.host_connections)
        client->options.host_connections = DEFAULT_HOST_CONNECTIONS;
    client->curl_timer = loop_timer_new(loop, on_curl_timer, client);
    client->start_timer = loop_timer_new(loop, start_waiting_calls, client);
    client->hosts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, host_free);
    client->spare = g_ptr_array_new_with_free_func((GDestroyNotify)transfer_free);
    /* The first handle also starts libcurl. */
    g_ptr_array_add(client->spare, transfer_new(&client->options, on_resolved));
    client->multi = curl_multi_init();
    http_client_limit(client, client->options.connections);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERFUNCTION, set_curl_timer);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERDATA, client);
    return client;
}

void http_client_free(HttpClient *client) {
    if (!client)
        return;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, client->hosts);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        Host *host = value;
        while (host->waiting.head)
            http_call_cancel(host->waiting.head->data);
        while (host->active.head)
            http_call_cancel(host->active.head->data);
    }
    curl_multi_cleanup(client->multi);
    g_ptr_array_unref(client->spare);
    g_queue_clear(&client->changed);
    g_hash_table_unref(client->hosts);
    loop_timer_free(client->curl_timer);
    loop_timer_free(client->start_timer);
    g_free(client->ca_file);
    g_free(client);
}

HttpCall *http_client_send(HttpClient *client, const HttpRequest *request, HttpDone done,
                           void *data) {
    HttpCall *call = g_new(HttpCall, 1);
    *call = (HttpCall){ .link.data = call, .client = client, .done = done, .data = data };
    message_init(&call->message, request);
    call->deadline_ms = loop_monotonic_ms() + call->message.timeout_ms;
    enqueue(call);
    return call;
}

HttpOutcome http_call_cancel(HttpCall *call) {
    Transfer *transfer = withdraw(call);
    bool sent = call->message.redirected || (transfer && transfer->sent);
    if (transfer)
        recycle(call->client, call->host, transfer);
    call_free(call);
    return sent ? HTTP_IN_DOUBT : HTTP_NOT_SENT;
}
