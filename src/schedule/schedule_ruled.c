/* The instants of a schedule whose day rule acts.
 *
 * They are found a day at a time, from the days that the rule chooses, by asking which days land on
 * each. Instants that land together are thus one. A cron expression has the same times on all of
 * its days, so it simply runs on the chosen day, under that day's daylight saving. */
#include "schedule/date.h"
#include "schedule/duration.h"
#include "schedule/instant.h"
#include "schedule/schedule_private.h"

bool schedule_rate_can_roll(int64_t every_ms) {
    return every_ms >= HOUR_MS || DAY_MS % every_ms == 0;
}

/* A rate under an hour has the same instants on every day, so that moving them adds none. */
static bool series_moves(const Schedule *schedule) {
    return schedule->days.roll != ROLL_SKIP && schedule->period_ms >= HOUR_MS;
}

static int64_t day_start_ms(const Schedule *schedule, int day) {
    return zone_day_start_ms(schedule->zone, day);
}

/* The series' first instant from a day on. One that counts from `starts` has none before that. */
static int64_t first_of_series(const Schedule *schedule, int from_day) {
    int64_t next_ms = plain_next(schedule, day_start_ms(schedule, from_day) - 1);
    return schedule->origin_ms == schedule->first_ms ? MAX(next_ms, schedule->origin_ms) : next_ms;
}

/* The first day from from_day on that has an instant of its own, or -1. */
static int next_plain_day(const Schedule *schedule, int from_day) {
    if (!schedule->period_ms)
        return cron_next_day(schedule->cron, from_day);
    int64_t next_ms = first_of_series(schedule, from_day);
    return next_ms < END_OF_TIME_MS ? zone_day(schedule->zone, next_ms) : -1;
}

/* Moves *day forward, if need be, to a chosen day on which something lands. */
static bool find_day(const Schedule *schedule, const Calendar *calendar, int *day) {
    while (day_rule_find_day(&schedule->days, calendar, day)) {
        DaySpan sources = day_rule_sources(&schedule->days, calendar, *day);
        int plain = next_plain_day(schedule, sources.first);
        if (plain < 0 || plain <= sources.last)
            return plain >= 0;
        if (schedule->days.roll == ROLL_PREVIOUS)
            calendar_find_open_day(calendar, -1, &plain);
        *day = MAX(*day + 1, plain);
    }
    return false;
}

/* The first instant after after_ms that the series has on `source`, once moved to `day`. */
static int64_t next_moved(const Schedule *schedule, int source, int day, int64_t after_ms) {
    int64_t end_ms = day_start_ms(schedule, source + 1);
    for (int64_t at_ms = first_of_series(schedule, source); at_ms < end_ms;
         at_ms += schedule->period_ms) {
        int64_t moved_ms = instant_add_days(at_ms, schedule->zone, day - source);
        if (moved_ms > after_ms)
            return moved_ms;
    }
    return NO_INSTANT;
}

/* The first instant after after_ms on a day that find_day gave. */
static int64_t next_on_day(const Schedule *schedule, const Calendar *calendar, int day,
                           int64_t after_ms) {
    after_ms = MAX(after_ms, day_start_ms(schedule, day) - 1);
    int64_t next_ms = NO_INSTANT;
    if (!schedule->period_ms) {
        Cron daily = cron_on_every_day(schedule->cron);
        cron_next(&daily, schedule->zone, after_ms, &next_ms);
    } else if (series_moves(schedule)) {
        DaySpan sources = day_rule_sources(&schedule->days, calendar, day);
        for (int source = sources.first; source <= sources.last; source++) {
            int64_t moved_ms = next_moved(schedule, source, day, after_ms);
            next_ms = MIN(next_ms, moved_ms);
        }
    } else {
        next_ms = plain_next(schedule, after_ms);
    }
    return next_ms < day_start_ms(schedule, day + 1) ? next_ms : NO_INSTANT;
}

int64_t ruled_next(const Schedule *schedule, const Calendar *calendar, int64_t after_ms) {
    int day = MAX(zone_day(schedule->zone, after_ms), 0);
    for (; find_day(schedule, calendar, &day); day++) {
        int64_t next_ms = next_on_day(schedule, calendar, day, after_ms);
        if (next_ms != NO_INSTANT)
            return next_ms;
    }
    return NO_INSTANT;
}

static int64_t count_on_day(const Schedule *schedule, int day, int64_t after_ms, int64_t until_ms,
                            int64_t *last_ms) {
    after_ms = MAX(after_ms, day_start_ms(schedule, day) - 1);
    until_ms = MIN(until_ms, day_start_ms(schedule, day + 1) - 1);
    if (until_ms <= after_ms)
        return 0;
    if (!schedule->period_ms) {
        Cron daily = cron_on_every_day(schedule->cron);
        return cron_count(&daily, schedule->zone, after_ms, until_ms, last_ms);
    }
    if (!series_moves(schedule))
        return plain_count(schedule, after_ms, until_ms, last_ms);
    int64_t count = 0;
    for (; (after_ms = next_on_day(schedule, schedule->calendar, day, after_ms)) <= until_ms;
         count++)
        *last_ms = after_ms;
    return count;
}

int64_t ruled_count(const Schedule *schedule, int64_t after_ms, int64_t until_ms,
                    int64_t *last_ms) {
    int64_t count = 0;
    int last_day = zone_day(schedule->zone, until_ms);
    int day = MAX(zone_day(schedule->zone, after_ms), 0);
    for (; day <= last_day && find_day(schedule, schedule->calendar, &day); day++)
        count += count_on_day(schedule, day, after_ms, until_ms, last_ms);
    return count;
}
