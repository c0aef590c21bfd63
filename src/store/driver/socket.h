/* socket.h: waits on the socket of a database server, since neither client library has a deadline.
 */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Waits for poll's events until a time of the monotonic clock. */
bool socket_await(int socket, short events, int64_t until_us);

/* Whether the peer of an idle connection has closed it, or said that it will. */
bool socket_has_ended(int socket);
