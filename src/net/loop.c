#include "net/loop.h"

#include <errno.h>
#include <event2/event.h>
#include <sys/eventfd.h>
#include <unistd.h>

typedef struct {
    LoopFunc func;
    void *data;
} Post;

struct Loop {
    struct event_base *base;
    int wake_fd;
    struct event *wake;
    GPtrArray *signals; /* Of LoopTimer. */
    GMutex lock;
    GArray *posts; /* Of Post, under the lock. */
};

struct LoopTimer {
    struct event *event;
    LoopFunc func;
    void *data;
    bool repeats;
    int64_t interval_ms;
};

static _Thread_local const Loop *current_loop;

static struct timeval to_timeval(int64_t delay_ms) {
    delay_ms = MAX(delay_ms, 0);
    return (struct timeval){ .tv_sec = delay_ms / 1000, .tv_usec = delay_ms % 1000 * 1000 };
}

/* A post that is made by one of these waits for the next call, so that posts cannot starve I/O. */
static bool call_posts(Loop *loop) {
    g_mutex_lock(&loop->lock);
    g_autoptr(GArray) posts = loop->posts;
    loop->posts = g_array_new(false, false, sizeof(Post));
    g_mutex_unlock(&loop->lock);
    for (guint i = 0; i < posts->len; i++) {
        Post post = g_array_index(posts, Post, i);
        post.func(post.data);
    }
    return posts->len > 0;
}

static void on_wake(evutil_socket_t fd, short events G_GNUC_UNUSED, void *loop) {
    eventfd_t count;
    eventfd_read(fd, &count);
    call_posts(loop);
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data) {
    LoopTimer *timer = data;
    if (timer->repeats)
        loop_timer_repeat(timer, timer->interval_ms);
    timer->func(timer->data);
}

static struct event_base *new_base(void) {
    struct event_config *config = event_config_new();
    /* The default clock is coarse and cached, which would fire timers some milliseconds off. */
    event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_IGNORE_ENV |
                                      EVENT_BASE_FLAG_PRECISE_TIMER |
                                      EVENT_BASE_FLAG_NO_CACHE_TIME);
    struct event_base *base = event_base_new_with_config(config);
    event_config_free(config);
    return base;
}

Loop *loop_new(void) {
    Loop *loop = g_new0(Loop, 1);
    loop->base = new_base();
    loop->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (!loop->base || loop->wake_fd < 0)
        g_error("cannot make an event loop: %s", g_strerror(errno));
    loop->wake = event_new(loop->base, loop->wake_fd, EV_READ | EV_PERSIST, on_wake, loop);
    event_add(loop->wake, NULL);
    loop->signals = g_ptr_array_new_with_free_func((GDestroyNotify)loop_timer_free);
    g_mutex_init(&loop->lock);
    loop->posts = g_array_new(false, false, sizeof(Post));
    return loop;
}

void loop_free(Loop *loop) {
    if (!loop)
        return;
    while (call_posts(loop))
        continue;
    g_ptr_array_unref(loop->signals);
    event_free(loop->wake);
    event_base_free(loop->base);
    close(loop->wake_fd);
    g_array_unref(loop->posts);
    g_mutex_clear(&loop->lock);
    g_free(loop);
}

static void dispatch(Loop *loop, int flags) {
    const Loop *outer = current_loop;
    current_loop = loop;
    event_base_loop(loop->base, flags);
    current_loop = outer;
}

void loop_run(Loop *loop) {
    dispatch(loop, 0);
}

static void do_nothing(void *data G_GNUC_UNUSED) {
}

void loop_turn(Loop *loop, int64_t max_wait_ms) {
    g_autoptr(LoopTimer) limit = loop_timer_new(loop, do_nothing, NULL);
    loop_timer_start(limit, max_wait_ms);
    dispatch(loop, EVLOOP_ONCE);
}

static void break_out(void *base) {
    event_base_loopbreak(base);
}

void loop_stop(Loop *loop) {
    loop_post(loop, break_out, loop->base);
}

void loop_post(Loop *loop, LoopFunc func, void *data) {
    Post post = { func, data };
    /* Wakes under the lock, since the post may be the one after which the loop is freed. */
    g_mutex_lock(&loop->lock);
    g_array_append_val(loop->posts, post);
    if (loop->posts->len == 1)
        eventfd_write(loop->wake_fd, 1);
    g_mutex_unlock(&loop->lock);
}

bool loop_is_current(const Loop *loop) {
    return current_loop == loop;
}

static LoopTimer *new_watch(Loop *loop, int source, short events, LoopFunc func, void *data) {
    LoopTimer *timer = g_new(LoopTimer, 1);
    *timer = (LoopTimer){ .func = func, .data = data };
    timer->event = event_new(loop->base, source, events, on_timer, timer);
    return timer;
}

void loop_on_signal(Loop *loop, int signal_number, LoopFunc func, void *data) {
    LoopTimer *watch = new_watch(loop, signal_number, EV_SIGNAL | EV_PERSIST, func, data);
    event_add(watch->event, NULL);
    g_ptr_array_add(loop->signals, watch);
}

struct event_base *loop_base(Loop *loop) {
    return loop->base;
}

int64_t loop_monotonic_ms(void) {
    return g_get_monotonic_time() / 1000;
}

LoopTimer *loop_timer_new(Loop *loop, LoopFunc func, void *data) {
    return new_watch(loop, -1, 0, func, data);
}

void loop_timer_free(LoopTimer *timer) {
    if (!timer)
        return;
    event_free(timer->event);
    g_free(timer);
}

void loop_timer_start(LoopTimer *timer, int64_t delay_ms) {
    struct timeval delay = to_timeval(delay_ms);
    timer->repeats = false;
    event_add(timer->event, &delay);
}

void loop_timer_repeat(LoopTimer *timer, int64_t interval_ms) {
    loop_timer_start(timer, interval_ms);
    timer->repeats = true;
    timer->interval_ms = interval_ms;
}

void loop_timer_stop(LoopTimer *timer) {
    event_del(timer->event);
}

bool loop_timer_is_set(const LoopTimer *timer) {
    return event_pending(timer->event, EV_TIMEOUT, NULL) != 0;
}
