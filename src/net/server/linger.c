#include "net/server/linger.h"

#include <event2/event.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    LINGER_MS = 5000,
    LINGER_LIMIT = 32
};

typedef struct {
    GList link;
    GQueue *queue;
    struct event *readable;
    int64_t end_ms;
} Linger;

static void linger_end(Linger *linger) {
    int fd = event_get_fd(linger->readable);
    g_queue_unlink(linger->queue, &linger->link);
    event_free(linger->readable);
    close(fd);
    g_free(linger);
}

static void on_readable(evutil_socket_t fd, short events G_GNUC_UNUSED, void *linger) {
    char dropped[16 << 10];
    if (read(fd, dropped, sizeof dropped) <= 0)
        linger_end(linger);
}

void linger_begin(GQueue *queue, Loop *loop, int socket_fd) {
    int fd = queue->length < LINGER_LIMIT ? fcntl(socket_fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (fd < 0)
        return;
    Linger *linger = g_new(Linger, 1);
    *linger = (Linger){
        .link.data = linger,
        .queue = queue,
        .readable = event_new(loop_base(loop), fd, EV_READ | EV_PERSIST, on_readable, linger),
        .end_ms = loop_monotonic_ms() + LINGER_MS,
    };
    event_add(linger->readable, NULL);
    g_queue_push_tail_link(queue, &linger->link);
}

void linger_expire(GQueue *queue, int64_t now_ms) {
    for (Linger *oldest; (oldest = g_queue_peek_head(queue)) && oldest->end_ms <= now_ms;)
        linger_end(oldest);
}
