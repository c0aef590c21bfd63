/* linger.h: the sockets of requests that were refused part way. Closing one on unread bytes would
 * reset the connection before the client had read the refusal, so they are read and dropped for a
 * while. Private to this layer. */
#pragma once
#include "net/loop.h"

/* Keeps a duplicate of the descriptor in the queue, unless that is full. */
void linger_begin(GQueue *queue, Loop *loop, int socket_fd);
/* Closes those whose time is up, by the monotonic clock. */
void linger_expire(GQueue *queue, int64_t now_ms);
