/* The instants of a cron expression or a series, before any calendar acts on them. */
#include "schedule/date.h"
#include "schedule/schedule_private.h"

/* The latest instant of the series that is not after instant_ms. */
static int64_t series_floor(const Schedule *schedule, int64_t instant_ms) {
    int64_t periods = floor_divide(instant_ms - schedule->origin_ms, schedule->period_ms);
    return schedule->origin_ms + periods * schedule->period_ms;
}

int64_t plain_next(const Schedule *schedule, int64_t after_ms) {
    if (schedule->period_ms)
        return series_floor(schedule, after_ms) + schedule->period_ms;
    int64_t next_ms = NO_INSTANT;
    cron_next(schedule->cron, schedule->zone, after_ms, &next_ms);
    return next_ms;
}

int64_t plain_count(const Schedule *schedule, int64_t after_ms, int64_t until_ms,
                    int64_t *last_ms) {
    if (!schedule->period_ms)
        return cron_count(schedule->cron, schedule->zone, after_ms, until_ms, last_ms);
    int64_t latest_ms = series_floor(schedule, until_ms);
    if (latest_ms > after_ms)
        *last_ms = latest_ms;
    return (latest_ms - series_floor(schedule, after_ms)) / schedule->period_ms;
}
