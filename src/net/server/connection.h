/* connection.h: a server's connections, and the bounds on them that evhttp lacks: on their number,
 * on what they buffer together, and on the time that a trickling client may take. Private to this
 * layer, and for the loop's thread. */
#pragma once
#include "net/server/exchange.h"

#include <event2/bufferevent.h>

typedef struct Connections Connections;

Connections *connections_new(Loop *loop, const HttpServerOptions *options); /* Borrows both. */
void connections_free(Connections *all); /* After the evhttp that served them. */

/* For the stream of a connection that evhttp has just accepted. */
void connections_add(Connections *all, struct bufferevent *stream);
unsigned connections_count(const Connections *all);

/* These close the connections beyond the limit on their number, and those whose time is up. Do not
 * call them from inside one of evhttp's callbacks. */
void connections_shed(Connections *all);
void connections_sweep(Connections *all);
void connections_wind_down(Connections *all); /* Each is closed after its next reply. */

HttpExchange *connections_begin_exchange(Connections *all, struct evhttp_request *request);

/* Sends the reply that the exchange holds. */
void connection_send(Connection *connection, HttpExchange *exchange);
/* Makes the connection notice when the client closes, which evhttp does not while a request is
 * handled. */
void connection_watch(Connection *connection);
