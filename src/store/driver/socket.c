#include "store/driver/socket.h"

#include <errno.h>
#include <glib.h>
#include <poll.h>

bool socket_await(int socket, short events, int64_t until_us) {
    struct pollfd watched = { .fd = socket, .events = events };
    int ready = 0;
    do {
        int64_t left_ms = (until_us - g_get_monotonic_time() + 999) / 1000;
        ready = poll(&watched, 1, (int)CLAMP(left_ms, 0, INT_MAX));
    } while (ready < 0 && errno == EINTR);
    return ready > 0;
}

bool socket_has_ended(int socket) {
    return socket_await(socket, POLLIN, 0);
}
