/* schedule_private.h: shared by the files that find a schedule's instants. */
#pragma once
#include "schedule/schedule.h"
#include "schedule/shared.h"

/* Far beyond any instant that can be written, and far from overflowing. */
#define END_OF_TIME_MS (INT64_C(1) << 50)
#define ONCE_PERIOD_MS (2 * END_OF_TIME_MS)
#define NO_INSTANT INT64_MAX

/* A schedule without cron is a series: origin_ms plus any number of periods. `at` is a series whose
 * period is so long that it has one instant. */
struct Schedule {
    Shared shared; /* Its key is all the rest. */
    const Zone *zone;
    int64_t first_ms; /* No instant lies outside these two. */
    int64_t last_ms;
    int64_t origin_ms;
    int64_t period_ms; /* 0 with cron. */
    DayRule days;
    Calendar *calendar; /* NULL unless the day rule acts. */
    Cron cron[];
};

/* None of these four heeds first_ms and last_ms. A count is of (after_ms, until_ms], and sets
 * *last_ms only if it is above 0. */

/* The instants of the cron or the series itself. */
int64_t plain_next(const Schedule *schedule, int64_t after_ms);
int64_t plain_count(const Schedule *schedule, int64_t after_ms, int64_t until_ms, int64_t *last_ms);

/* The instants that the day rule makes of those. */
int64_t ruled_next(const Schedule *schedule, const Calendar *calendar, int64_t after_ms);
int64_t ruled_count(const Schedule *schedule, int64_t after_ms, int64_t until_ms, int64_t *last_ms);
