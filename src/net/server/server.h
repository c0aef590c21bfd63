/* server.h: an HTTP server on a loop, with one handler and replies that may come later. */
#pragma once
#include "net/loop.h"

typedef struct HttpServer HttpServer;

/* One request and its reply. It lasts until it is replied to, which must happen exactly once, even
 * if the client has gone or the server has been freed (but before the loop is freed). One thread at
 * a time may use it, and that may be ANY thread, except where noted. */
typedef struct HttpExchange HttpExchange;

typedef void (*HttpHandler)(HttpExchange *exchange, void *data); /* On the loop's thread. */

/* A field left at zero takes its default. */
typedef struct {
    const char *listen;   /* "HOST:PORT", "[::1]:PORT" or ":PORT". Port 0 takes a free one. */
    size_t body_limit;    /* 16 MiB; past it, 413. */
    size_t header_limit;  /* 32 KiB, with the request line. */
    size_t buffer_limit;  /* Bytes of unfinished requests, over all connections. 128 MiB. */
    size_t reply_limit;   /* Bytes of replies that have yet to be read, likewise. 128 MiB. */
    unsigned connections; /* Half the descriptor limit. Past it the longest idle one is closed. */
    int64_t idle_ms;      /* For a request to arrive whole, or 1 MiB of a reply to go. 120 s. */
    const char *tls_certificate, *tls_key; /* PEM files. With them the server speaks HTTPS. */
    bool keep_sigpipe; /* For a loop whose thread blocks it. Else the process comes to ignore it. */
} HttpServerOptions;

HttpServer *http_server_new(Loop *loop, const HttpServerOptions *options, HttpHandler handler,
                            void *data, GError **error);
void http_server_free(HttpServer *server); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpServer, http_server_free)

/* Closes the port. Open connections are still served, and each is closed after its next reply. */
void http_server_stop_accepting(HttpServer *server);

int http_server_port(const HttpServer *server);
bool http_server_is_loopback(const HttpServer *server);
unsigned http_server_connection_count(const HttpServer *server);
/* Reads the certificate and key again. On failure the old ones stay in use. */
bool http_server_reload_tls(HttpServer *server, GError **error);

/* The request. Every result is the exchange's, and NULL means absent. */
const char *http_exchange_method(const HttpExchange *exchange);
/* As sent, so not percent-decoded, but with doubled slashes collapsed and no query. */
const char *http_exchange_path(const HttpExchange *exchange);
const char *http_exchange_query_string(const HttpExchange *exchange); /* As sent; "" if none. */
const char *http_exchange_header(const HttpExchange *exchange, const char *name);
/* All lines of that name, with commas between. The caller owns this one. */
char *http_exchange_joined_header(const HttpExchange *exchange, const char *name);
const char *http_exchange_peer(const HttpExchange *exchange); /* The address, without the port. */
bool http_exchange_is_tls(const HttpExchange *exchange);
/* Whether, as it came, three quarters of the connections that the server may have were waiting for
 * work to be done. Work that can be refused then should be, or it would keep out all other. */
bool http_exchange_is_crowded(const HttpExchange *exchange);
/* Never NULL, and followed by a NUL. out_size may be NULL. */
const char *http_exchange_body(const HttpExchange *exchange, size_t *out_size);
const char *http_exchange_cookie(HttpExchange *exchange, const char *name);
/* Decoded, as valid UTF-8; of repeated names, the first. */
const char *http_exchange_query(HttpExchange *exchange, const char *name);
/* The whole query, decoded: name, value, name, value, ..., NULL. */
const char *const *http_exchange_query_pairs(HttpExchange *exchange);

/* For a parked request; on the loop's thread. Calls func there, once, if the client goes, the
 * connection makes way for others or the server is freed before the reply. The exchange must still
 * be replied to. Silence proves nothing: only an acknowledgement shows that a reply arrived. */
void http_exchange_on_gone(HttpExchange *exchange, HttpHandler func, void *data);

/* The reply. Text is copied. A header whose value holds CR or LF is left out. */
void http_exchange_add_header(HttpExchange *exchange, const char *name, const char *value);
/* Each ends the exchange. With no body, content_type may be NULL. A size of -1 means strlen.
 * Past reply_limit, clients that have stopped reading are cut off. If that makes no room, a GET
 * gets 503 in place of a body of over 1 MiB. */
void http_exchange_reply(HttpExchange *exchange, int status, const char *content_type,
                         const char *body, gssize size);
/* Takes over the caller's reference, and copies nothing. */
void http_exchange_reply_bytes(HttpExchange *exchange, int status, const char *content_type,
                               GBytes *body);
