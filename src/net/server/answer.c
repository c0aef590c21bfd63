/* The functions of an exchange that need its connection: replying, and watching the client. */
#include "net/server/connection.h"

void http_exchange_on_gone(HttpExchange *exchange, HttpHandler func, void *data) {
    exchange->on_gone = func;
    exchange->gone_data = data;
    if (exchange->connection)
        connection_watch(exchange->connection);
}

static void deliver(void *data) {
    HttpExchange *exchange = data;
    if (exchange->connection)
        connection_send(exchange->connection, exchange);
    exchange_free(exchange);
}

void http_exchange_reply_bytes(HttpExchange *exchange, int status, const char *content_type,
                               GBytes *body) {
    if (content_type)
        http_exchange_add_header(exchange, "Content-Type", content_type);
    exchange->status = status;
    exchange->reply_body = body;
    exchange->replied = true;
    if (loop_is_current(exchange->loop))
        deliver(exchange);
    else
        loop_post(exchange->loop, deliver, exchange);
}

void http_exchange_reply(HttpExchange *exchange, int status, const char *content_type,
                         const char *body, gssize size) {
    body = body ? body : "";
    http_exchange_reply_bytes(exchange, status, content_type,
                              g_bytes_new(body, size < 0 ? strlen(body) : (size_t)size));
}
