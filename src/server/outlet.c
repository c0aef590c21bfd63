/* A thread writes each stream out. O_NONBLOCK would not do: it changes the stream for every process
 * that shares it, and a file on a hung disk ignores it. */
#include "server/outlet.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "net/loop.h"
#include "net/overflow.h"

enum {
    HELD_BYTES_MAX = 1 << 20,
    TEXT_OVERHEAD = 64, /* What holding a text costs beside its bytes. */
    LAST_WAIT_MS = 2000,
    LAST_WAIT_STEP_MS = 2,
};

typedef struct {
    int fd;
    GAsyncQueue *texts; /* Of GBytes. Each is one write, so that processes' lines do not mix. */
    atomic_size_t held_bytes;
} Outlet;

static Outlet output = { .fd = STDOUT_FILENO };
static Outlet errors = { .fd = STDERR_FILENO };
static _Atomic int64_t untold; /* Dropped lines that the log has yet to mention. */

static void drop(const char *text, size_t size) {
    int64_t lines = 0;
    for (size_t i = 0; i < size; i++)
        lines += text[i] == '\n';
    untold += lines;
    overflow_note(OVERFLOW_LOG_LINES, lines);
}

static ssize_t take(void *data, const char *text, size_t size) {
    Outlet *outlet = data;
    if (outlet->held_bytes >= HELD_BYTES_MAX) {
        drop(text, size);
    } else {
        outlet->held_bytes += size + TEXT_OVERHEAD;
        g_async_queue_push(outlet->texts, g_bytes_new(text, size));
    }
    return (ssize_t)size;
}

static bool write_whole(int fd, const char *text, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, text + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN) /* Whoever made the pipe may have made it non-blocking. */
            poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static void tell_of_dropped(void) {
    int64_t lines = atomic_exchange(&untold, 0);
    if (lines)
        g_warning("%" PRId64
                  " lines were dropped, since the log was not read or could not be written",
                  lines);
}

static void write_next(Outlet *outlet) {
    g_autoptr(GBytes) bytes = g_async_queue_pop(outlet->texts);
    size_t size;
    const char *text = g_bytes_get_data(bytes, &size);
    if (!write_whole(outlet->fd, text, size))
        drop(text, size);
    else if (errors.held_bytes < HELD_BYTES_MAX / 2)
        tell_of_dropped();
    outlet->held_bytes -= size + TEXT_OVERHEAD;
}

static _Noreturn void *write_for_ever(void *outlet) {
    for (;;)
        write_next(outlet);
}

static FILE *open_outlet(Outlet *outlet, int buffering) {
    outlet->texts = g_async_queue_new();
    /* The thread takes no signal, so a reader that has gone does not end the process. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    g_thread_unref(g_thread_new("outlet", write_for_ever, outlet));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    FILE *stream = fopencookie(outlet, "w", (cookie_io_functions_t){ .write = take });
    (void)setvbuf(stream, NULL, buffering, 0);
    return stream;
}

/* Safe in a signal handler. */
static void wait_for_readers(void) {
    for (int waited_ms = 0; waited_ms < LAST_WAIT_MS && (output.held_bytes || errors.held_bytes);
         waited_ms += LAST_WAIT_STEP_MS)
        poll(NULL, 0, LAST_WAIT_STEP_MS);
}

/* The last line before an abort is the one that explains it. */
static void on_abort(int number) {
    wait_for_readers();
    (void)raise(number);
}

void outlets_open(void) {
    stdout = open_outlet(&output, _IOLBF);
    stderr = open_outlet(&errors, _IONBF);
    (void)atexit(wait_for_readers);
    struct sigaction once = { .sa_handler = on_abort, .sa_flags = (int)SA_RESETHAND };
    sigaction(SIGABRT, &once, NULL);
    sigaction(SIGTRAP, &once, NULL); /* How g_error ends the process. */
}
