/* evhttp parses and writes HTTP. This file gives it a port and TLS, and connection.c bounds it. */
#include "net/descriptors.h"
#include "net/server/connection.h"
#include "net/server/listener.h"

#include <errno.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <signal.h>

enum {
    DEFAULT_BODY_LIMIT = 16 << 20,
    DEFAULT_HEADER_LIMIT = 32 << 10,
    DEFAULT_BUFFER_LIMIT = 128 << 20,
    DEFAULT_REPLY_LIMIT = 128 << 20,
    /* Longer than Go's 90 s, so that Go closes first: it never resends a result that crossed. */
    DEFAULT_IDLE_MS = 120000,
    EXCESS_CONNECTIONS = 16,
    SWEEP_MS = 250,
};

struct HttpServer {
    HttpServerOptions options;
    HttpHandler handler;
    void *data;
    struct evhttp *http;
    struct evhttp_bound_socket *socket; /* Owned by http. NULL once it has stopped accepting. */
    int port;
    bool is_loopback;
    char *tls_certificate, *tls_key;
    SSL_CTX *tls;
    Connections *connections;
    LoopTimer *shed, *sweep;
};

static void resume_accepting(HttpServer *server) {
    if (server->socket)
        evconnlistener_enable(evhttp_bound_socket_get_listener(server->socket));
}

static void on_shed(void *data) {
    HttpServer *server = data;
    connections_shed(server->connections);
    resume_accepting(server);
}

static void on_sweep(void *data) {
    HttpServer *server = data;
    connections_sweep(server->connections);
    resume_accepting(server);
}

/* At the descriptor limit the listener stays readable, and would spin. The sweep resumes it. */
static void on_accept_error(struct evconnlistener *listener, void *http G_GNUC_UNUSED) {
    enum {
        WARNING_INTERVAL_MS = 60000
    };
    static _Thread_local int64_t quiet_until_ms;
    if (loop_monotonic_ms() >= quiet_until_ms) {
        quiet_until_ms = loop_monotonic_ms() + WARNING_INTERVAL_MS;
        g_warning("cannot accept connections: %s", g_strerror(errno));
    }
    evconnlistener_disable(listener);
}

static struct bufferevent *new_stream(struct event_base *base, void *data) {
    HttpServer *server = data;
    struct bufferevent *stream =
        server->tls
            ? bufferevent_openssl_socket_new(base, -1, SSL_new(server->tls),
                                             BUFFEREVENT_SSL_ACCEPTING, BEV_OPT_CLOSE_ON_FREE)
            : bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
    if (!stream) /* evhttp would go on with one of its own, without TLS or bounds. */
        g_error("out of memory for a connection");
    connections_add(server->connections, stream);
    unsigned count = connections_count(server->connections);
    if (count > server->options.connections)
        loop_timer_start(server->shed, 0);
    /* The listener would take its whole backlog at once, and with it every descriptor. */
    if (count >= server->options.connections + EXCESS_CONNECTIONS)
        evconnlistener_disable(evhttp_bound_socket_get_listener(server->socket));
    return stream;
}

static void on_request(struct evhttp_request *request, void *data) {
    HttpServer *server = data;
    server->handler(connections_begin_exchange(server->connections, request), server->data);
}

static HttpServerOptions with_defaults(HttpServerOptions options) {
    if (!options.connections)
        options.connections = descriptor_shares().port;
    if (!options.body_limit)
        options.body_limit = DEFAULT_BODY_LIMIT;
    if (!options.header_limit)
        options.header_limit = DEFAULT_HEADER_LIMIT;
    if (!options.buffer_limit)
        options.buffer_limit = MAX((size_t)DEFAULT_BUFFER_LIMIT, 2 * options.body_limit);
    if (!options.reply_limit)
        options.reply_limit = DEFAULT_REPLY_LIMIT;
    if (!options.idle_ms)
        options.idle_ms = DEFAULT_IDLE_MS;
    return options;
}

static struct evhttp *new_evhttp(HttpServer *server, Loop *loop) {
    struct evhttp *http = evhttp_new(loop_base(loop));
    evhttp_set_max_body_size(http, (ev_ssize_t)server->options.body_limit);
    evhttp_set_max_headers_size(http, (ev_ssize_t)server->options.header_limit);
    evhttp_set_allowed_methods(http, EVHTTP_REQ_GET | EVHTTP_REQ_POST | EVHTTP_REQ_HEAD |
                                         EVHTTP_REQ_PUT | EVHTTP_REQ_DELETE | EVHTTP_REQ_PATCH |
                                         EVHTTP_REQ_OPTIONS);
    evhttp_set_default_content_type(http, NULL);
    evhttp_set_bevcb(http, new_stream, server);
    evhttp_set_gencb(http, on_request, server);
    return http;
}

HttpServer *http_server_new(Loop *loop, const HttpServerOptions *options, HttpHandler handler,
                            void *data, GError **error) {
    g_autoptr(HttpServer) server = g_new(HttpServer, 1);
    *server = (HttpServer){
        .options = with_defaults(*options),
        .handler = handler,
        .data = data,
        .tls_certificate = g_strdup(options->tls_certificate),
        .tls_key = g_strdup(options->tls_key),
        .shed = loop_timer_new(loop, on_shed, server),
        .sweep = loop_timer_new(loop, on_sweep, server),
    };
    server->connections = connections_new(loop, &server->options);
    server->http = new_evhttp(server, loop);
    if (!http_server_reload_tls(server, error))
        return NULL;
    struct evconnlistener *listener = listener_open(loop_base(loop), options->listen, error);
    if (!listener)
        return NULL;
    server->port = listener_port(listener);
    server->is_loopback = listener_is_loopback(listener);
    server->socket = evhttp_bind_listener(server->http, listener);
    evconnlistener_set_error_cb(listener, on_accept_error);
    loop_timer_repeat(server->sweep, SWEEP_MS);
    if (!options->keep_sigpipe)
        (void)signal(SIGPIPE, SIG_IGN);
    return g_steal_pointer(&server);
}

void http_server_free(HttpServer *server) {
    if (!server)
        return;
    evhttp_free(server->http);
    connections_free(server->connections);
    loop_timer_free(server->shed);
    loop_timer_free(server->sweep);
    SSL_CTX_free(server->tls);
    g_free(server->tls_certificate);
    g_free(server->tls_key);
    g_free(server);
}

void http_server_stop_accepting(HttpServer *server) {
    connections_wind_down(server->connections);
    if (server->socket)
        evhttp_del_accept_socket(server->http, g_steal_pointer(&server->socket));
}

int http_server_port(const HttpServer *server) {
    return server->port;
}

bool http_server_is_loopback(const HttpServer *server) {
    return server->is_loopback;
}

unsigned http_server_connection_count(const HttpServer *server) {
    return connections_count(server->connections);
}

bool http_server_reload_tls(HttpServer *server, GError **error) {
    if (!server->tls_certificate && !server->tls_key)
        return true;
    SSL_CTX *tls = listener_load_tls(server->tls_certificate, server->tls_key, error);
    if (!tls)
        return false;
    SSL_CTX_free(server->tls); /* Open connections hold their own references. */
    server->tls = tls;
    return true;
}
