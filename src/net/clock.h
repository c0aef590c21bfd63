/* clock.h: the node's time. It runs on the monotonic clock and is set by a reference, the store's
 * clock, so a step of this machine's clock changes nothing until it is noticed. Thread-safe. */
#pragma once
#include <stdint.h>

typedef struct {
    _Atomic int64_t offset_us;
} Clock;

void clock_init(Clock *clock); /* To this machine's time. */
int64_t clock_now_ms(const Clock *clock);

/* The reference read reference_us at some moment between two monotonic times. Returns the size of
 * the step in ms, or 0 if it was only drift. One thread at a time. */
int64_t clock_follow(Clock *clock, int64_t reference_us, int64_t from_us, int64_t until_us);
