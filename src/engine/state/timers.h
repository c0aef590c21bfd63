/* timers.h: timers that live inside the things that they wake.
 *
 * Those of one instant come due in the order in which they were set. So the jobs of a crowded
 * instant keep their order, in which they also lie in memory and in the store. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NEVER INT64_MAX
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

typedef struct {
    GList link; /* Its data is the instant that it is set for, or NULL. */
} Timer;

typedef struct Timers Timers;

Timers *timers_new(void);
void timers_free(Timers *timers);

static inline bool timer_is_set(const Timer *timer) {
    return timer->link.data != NULL;
}

/* Sets the timer, moves it or, with NEVER, takes it out. */
void timers_set(Timers *timers, Timer *timer, int64_t at_ms);
int64_t timers_next_ms(const Timers *timers);

/* Takes out the earliest timer, if it is due. */
Timer *timers_take_due(Timers *timers, int64_t now_ms);
