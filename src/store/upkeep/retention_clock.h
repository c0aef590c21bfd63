/* retention_clock.h: the time by which things expire.
 *
 * A wall clock that is 40 days ahead looks just like 40 days of downtime, and what is deleted does
 * not come back. So this clock moves by the time that nodes have seen pass, and accepts a leap of
 * the wall clock only after that has stood for a week. */
#pragma once
#include "store/store.h"

#define RETENTION_PROBATION_DAYS 7

typedef struct {
    int64_t now_ms;
    int64_t leap_ms;       /* The wall clock's smallest lead since it leapt; 0 if it agrees. */
    int64_t leap_since_ms; /* When the leap was first seen, by this clock. */
} RetentionClock;

/* Pure. `elapsed_ms` is from the monotonic clock. */
RetentionClock retention_clock_advance(RetentionClock clock, int64_t elapsed_ms, int64_t wall_ms);

/* A store that has kept no such clock starts it at its latest run or edit. */
bool store_start_retention_clock(Store *store, GError **error);
bool store_read_retention_clock(Store *store, RetentionClock *out, GError **error);
bool store_write_retention_clock(Store *store, const RetentionClock *clock, GError **error);
