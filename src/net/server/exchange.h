/* exchange.h: one request, and the reply that is being made to it. Private to this layer. */
#pragma once
#include "net/server/server.h"

#include <event2/http.h>
#include <stdatomic.h>

typedef struct Connection Connection;

/* It holds a copy of the request, since evhttp frees its own when the client goes. */
struct HttpExchange {
    Loop *loop;
    Connection *connection; /* NULL once it has closed. For the loop's thread alone. */
    HttpHandler on_gone;
    void *gone_data;
    atomic_bool replied;

    GStringChunk *texts; /* Holds every string below but the body. */
    const char *method, *path, *query_string, *peer;
    bool is_tls, is_crowded;
    GPtrArray *headers; /* Name, value, ..., NULL. */
    GPtrArray *query;   /* Likewise; made at first use. */
    char *body;
    size_t body_size;

    int status;
    GPtrArray *reply_headers;
    GBytes *reply_body;
};

HttpExchange *exchange_new(Loop *loop, struct evhttp_request *request, bool is_tls);
void exchange_free(HttpExchange *exchange);
void exchange_note_gone(HttpExchange *exchange); /* Its connection has closed. */
/* Replaces the reply that it holds by a 503. The detail must need no escaping in JSON. */
void exchange_refuse(HttpExchange *exchange, const char *detail);
