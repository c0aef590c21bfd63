#include "server/notify.h"

#include <errno.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    LOOK_MS = 100,
    FEEDS_A_PERIOD = 4,
};

struct Notifier {
    Owner *owner;
    int socket; /* -1 if nobody listens. */
    struct sockaddr_un address;
    socklen_t address_size;
    LoopTimer *look, *feed;
    char *told; /* The last state that was delivered. */
};

static bool tell(Notifier *notifier, const char *text) {
    return sendto(notifier->socket, text, strlen(text), MSG_NOSIGNAL,
                  (struct sockaddr *)&notifier->address, notifier->address_size) >= 0;
}

static void look(void *data) {
    Notifier *notifier = data;
    g_autoptr(GError) error = NULL;
    g_autofree char *state =
        owner_is_ready(notifier->owner, &error)
            ? g_strdup("READY=1\nSTATUS=ready")
            : g_strconcat("STATUS=", g_strdelimit(error->message, "\n", ' '), NULL);
    if (g_strcmp0(state, notifier->told) == 0 || !tell(notifier, state))
        return;
    g_free(notifier->told);
    notifier->told = g_steal_pointer(&state);
}

static void feed(void *data) {
    tell(data, "WATCHDOG=1");
}

static int64_t number_in(const char *variable, int64_t fallback) {
    const char *text = g_getenv(variable);
    return text ? g_ascii_strtoll(text, NULL, 10) : fallback;
}

static bool open_socket(Notifier *notifier, const char *name) {
    size_t length = strlen(name);
    if (length >= sizeof notifier->address.sun_path) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(notifier->address.sun_path, name, length);
    if (name[0] == '@') /* A socket in the abstract namespace. */
        notifier->address.sun_path[0] = '\0';
    notifier->address.sun_family = AF_UNIX;
    notifier->address_size = offsetof(struct sockaddr_un, sun_path) + length;
    notifier->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return notifier->socket >= 0;
}

Notifier *notifier_new(Loop *loop, Owner *owner) {
    Notifier *notifier = g_new(Notifier, 1);
    *notifier = (Notifier){
        .owner = owner,
        .socket = -1,
        .look = loop_timer_new(loop, look, notifier),
        .feed = loop_timer_new(loop, feed, notifier),
    };
    const char *name = g_getenv("NOTIFY_SOCKET");
    if (!name || !*name)
        return notifier;
    if (!open_socket(notifier, name)) {
        g_warning("NOTIFY_SOCKET cannot be used: %s", g_strerror(errno));
        return notifier;
    }
    loop_timer_repeat(notifier->look, LOOK_MS);
    int64_t period_ms = number_in("WATCHDOG_USEC", 0) / 1000;
    if (period_ms > 0 && number_in("WATCHDOG_PID", getpid()) == getpid())
        loop_timer_repeat(notifier->feed, MAX(period_ms / FEEDS_A_PERIOD, 1));
    return notifier;
}

void notifier_stopping(Notifier *notifier) {
    loop_timer_stop(notifier->look);
    if (notifier->socket >= 0)
        tell(notifier, "STOPPING=1\nSTATUS=stopping");
}

void notifier_free(Notifier *notifier) {
    if (!notifier)
        return;
    if (notifier->socket >= 0)
        close(notifier->socket);
    loop_timer_free(notifier->look);
    loop_timer_free(notifier->feed);
    g_free(notifier->told);
    g_free(notifier);
}
