#include "engine/state/timers.h"

typedef struct {
    int64_t at_ms;
    GQueue timers; /* Never empty. */
} Instant;

struct Timers {
    GTree *instants; /* Each is its own key. */
};

static int by_time(const void *left, const void *right, void *unused G_GNUC_UNUSED) {
    const Instant *a = left, *b = right;
    return (a->at_ms > b->at_ms) - (a->at_ms < b->at_ms);
}

Timers *timers_new(void) {
    Timers *timers = g_new(Timers, 1);
    timers->instants = g_tree_new_full(by_time, NULL, g_free, NULL);
    return timers;
}

void timers_free(Timers *timers) {
    g_tree_unref(timers->instants);
    g_free(timers);
}

static void take_out(Timers *timers, Timer *timer) {
    Instant *instant = g_steal_pointer(&timer->link.data);
    g_queue_unlink(&instant->timers, &timer->link);
    if (instant->timers.length == 0)
        g_tree_remove(timers->instants, instant);
}

void timers_set(Timers *timers, Timer *timer, int64_t at_ms) {
    Instant *instant = timer->link.data;
    if (instant && instant->at_ms == at_ms)
        return;
    if (instant)
        take_out(timers, timer);
    if (at_ms == NEVER)
        return;
    Instant wanted = { .at_ms = at_ms };
    instant = g_tree_lookup(timers->instants, &wanted);
    if (!instant) {
        instant = g_memdup2(&wanted, sizeof wanted);
        g_tree_insert(timers->instants, instant, instant);
    }
    timer->link.data = instant;
    g_queue_push_tail_link(&instant->timers, &timer->link);
}

static Instant *earliest(const Timers *timers) {
    GTreeNode *first = g_tree_node_first(timers->instants);
    return first ? g_tree_node_value(first) : NULL;
}

int64_t timers_next_ms(const Timers *timers) {
    const Instant *instant = earliest(timers);
    return instant ? instant->at_ms : NEVER;
}

Timer *timers_take_due(Timers *timers, int64_t now_ms) {
    const Instant *instant = earliest(timers);
    if (!instant || instant->at_ms > now_ms)
        return NULL;
    Timer *timer = CONTAINER_OF(instant->timers.head, Timer, link);
    take_out(timers, timer);
    return timer;
}
