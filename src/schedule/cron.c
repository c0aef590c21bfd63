/* Finds and counts a cron expression's instants.
 *
 * The sets are matched against wall time: seconds since 1970-01-01 00:00 on the zone's clocks. Each
 * period of the zone maps a stretch of wall time to real time, so a gap is in no period's stretch
 * and a repeat is in two. That is the whole rule for a schedule that follows real time. A fixed one
 * leaves out the second pass of a repeat, and fires at a period's start for the gap before it. */
#include "schedule/cron.h"

#include <string.h>

#include "schedule/date.h"

#define NEVER INT64_MAX
#define END_OF_CRON_S INT64_C(7258204800) /* 2200-01-02, when 2199 has ended in every zone. */

/* The lowest member that is at least from, or -1. */
static int next_in(uint64_t set, int from) {
    uint64_t rest = set >> from;
    return rest ? from + __builtin_ctzll(rest) : -1;
}

static int count_below(uint64_t set, int limit) {
    return __builtin_popcountll(set & ((UINT64_C(1) << limit) - 1));
}

static bool has_year(const Cron *cron, int year) {
    int index = year - CRON_FIRST_YEAR;
    return index >= 0 && year <= CRON_LAST_YEAR && cron->years[index / 64] >> index % 64 & 1;
}

/* Turns offsets from the month's end into days. */
static uint64_t days_from_end(uint32_t offsets, int length) {
    uint64_t days = 0;
    for (int offset = next_in(offsets, 0); offset >= 0 && offset < length;
         offset = next_in(offsets, offset + 1))
        days |= UINT64_C(1) << (length - offset);
    return days;
}

/* Moves each day to the nearest Monday to Friday of the same month. */
static uint64_t nearest_workdays(uint64_t days, int length, int first_weekday) {
    uint64_t moved = 0;
    for (int day = next_in(days, 1); day > 0 && day <= length; day = next_in(days, day + 1)) {
        int weekday = (first_weekday + day - 1) % 7;
        int shift = 0;
        if (weekday == 6)
            shift = day == 1 ? 2 : -1;
        else if (weekday == 0)
            shift = day == length ? -2 : 1;
        moved |= UINT64_C(1) << (day + shift);
    }
    return moved;
}

static uint64_t days_by_weekday(const Cron *cron, int length, int first_weekday) {
    const uint64_t six_weeks = UINT64_C(0x810204081); /* Every seventh bit. */
    const uint64_t one_week = 0x7f;
    uint64_t days = cron->weekdays * six_weeks >> first_weekday << 1;
    if (cron->week == 0)
        return days;
    return days & one_week << (cron->week < 0 ? length - 6 : cron->week * 7 - 6);
}

static uint64_t days_of_month(const Cron *cron, int year, int month) {
    int length = date_month_length(year, month);
    int first_weekday = date_weekday(date_to_day((Date){ year, month, 1 }));
    uint64_t workdays = cron->workdays | days_from_end(cron->workdays_from_end, length);
    uint64_t by_day = cron->days | days_from_end(cron->days_from_end, length) |
                      nearest_workdays(workdays, length, first_weekday);
    uint64_t by_weekday = days_by_weekday(cron, length, first_weekday);
    uint64_t whole_month = (UINT64_C(2) << length) - 2;
    return (cron->either_day ? by_day | by_weekday : by_day & by_weekday) & whole_month;
}

int cron_next_day(const Cron *cron, int from_day) {
    Date from = date_from_day(from_day);
    for (int year = from.year; year <= CRON_LAST_YEAR; year++, from = (Date){ year, 1, 1 }) {
        if (!has_year(cron, year))
            continue;
        for (int month = next_in(cron->months, from.month); month > 0;
             month = next_in(cron->months, month + 1)) {
            int day = next_in(days_of_month(cron, year, month), month == from.month ? from.day : 1);
            if (day > 0)
                return date_to_day((Date){ year, month, day });
        }
    }
    return -1;
}

Cron cron_on_every_day(const Cron *cron) {
    Cron daily = *cron;
    memset(daily.years, 0xff, sizeof daily.years);
    daily.months = 0x1ffe;
    daily.days = ~1U;
    daily.either_day = true;
    return daily;
}

/* The first second of a day that matches and is at least from_s, or -1. */
static int next_time(const Cron *cron, int from_s) {
    int hour = from_s / 3600;
    int minute = from_s / 60 % 60;
    int second = next_in(cron->seconds, from_s % 60);
    int next_minute = next_in(cron->minutes, minute + (second < 0));
    int next_hour = next_in(cron->hours, hour + (next_minute < 0));
    if (next_hour < 0)
        return -1;
    if (next_hour != hour)
        next_minute = next_in(cron->minutes, 0);
    if (next_hour != hour || next_minute != minute)
        second = next_in(cron->seconds, 0);
    return next_hour * 3600 + next_minute * 60 + second;
}

/* The first wall time that matches and is at least from_s, or NEVER. */
static int64_t next_wall_time(const Cron *cron, int64_t from_s) {
    from_s = MAX(from_s, 0);
    int today = (int)(from_s / DAY_S);
    int time_s = next_time(cron, (int)(from_s % DAY_S));
    int day = cron_next_day(cron, today + (time_s < 0));
    if (day < 0)
        return NEVER;
    return (int64_t)day * DAY_S + (day == today ? time_s : next_time(cron, 0));
}

/* The earliest wall time that can give an instant of this period at from_s or later. */
static int64_t first_wall_time(const Cron *cron, const ZonePeriod *period, int64_t from_s) {
    int64_t wall_s = MAX(from_s, period->start_s) + period->offset_s;
    if (!cron->fixed || period->offset_before_s == period->offset_s)
        return wall_s;
    int64_t reached_s = period->start_s + period->offset_before_s;
    return from_s <= period->start_s ? reached_s : MAX(wall_s, reached_s);
}

static int64_t next_instant(const Cron *cron, const Zone *zone, int64_t from_s) {
    int64_t searched_s = NEVER;
    int64_t match_s = NEVER;
    for (const ZonePeriod *period = zone_period(zone, from_s);; period++) {
        /* A match years away stays the first, until the clocks go back to before the search. */
        int64_t wall_s = first_wall_time(cron, period, from_s);
        if (wall_s < searched_s || wall_s > match_s) {
            searched_s = wall_s;
            match_s = next_wall_time(cron, wall_s);
        }
        if (match_s != NEVER && match_s - period->offset_s < period->end_s)
            return MAX(match_s - period->offset_s, period->start_s);
        if (period->end_s == INT64_MAX || (match_s == NEVER && period->end_s - DAY_S > searched_s))
            return NEVER;
    }
}

static int64_t second_after(int64_t instant_ms) {
    return CLAMP(floor_divide(instant_ms, 1000) + 1, 0, END_OF_CRON_S);
}

bool cron_next(const Cron *cron, const Zone *zone, int64_t after_ms, int64_t *out_ms) {
    int64_t next_s = next_instant(cron, zone, second_after(after_ms));
    if (next_s == NEVER)
        return false;
    *out_ms = next_s * 1000;
    return true;
}

/* How many matching seconds of a day lie before time_s. */
static int count_times_before(const Cron *cron, int time_s) {
    int hour = time_s / 3600;
    int minute = time_s / 60 % 60;
    int per_minute = count_below(cron->seconds, 60);
    int count = count_below(cron->hours, hour) * count_below(cron->minutes, 60) * per_minute;
    if (!(cron->hours >> hour & 1))
        return count;
    count += count_below(cron->minutes, minute) * per_minute;
    return cron->minutes >> minute & 1 ? count + count_below(cron->seconds, time_s % 60) : count;
}

/* Counts the matching wall times in [from_s, to_s). */
static int64_t count_wall_times(const Cron *cron, int64_t from_s, int64_t to_s) {
    int64_t count = 0;
    for (int day = cron_next_day(cron, (int)(MAX(from_s, 0) / DAY_S));
         day >= 0 && (int64_t)day * DAY_S < to_s && from_s < to_s;
         day = cron_next_day(cron, day + 1)) {
        int64_t midnight_s = (int64_t)day * DAY_S;
        count += count_times_before(cron, (int)MIN(to_s - midnight_s, DAY_S)) -
                 count_times_before(cron, (int)MAX(from_s - midnight_s, 0));
    }
    return count;
}

/* Counts the instants in [from_s, to_s) that belong to one period. */
static int64_t count_in_period(const Cron *cron, const ZonePeriod *period, int64_t from_s,
                               int64_t to_s) {
    int64_t first_s = first_wall_time(cron, period, from_s);
    int64_t end_s = MIN(to_s, period->end_s) + period->offset_s;
    /* A gap, and the wall time just after it, give one instant between them. */
    int64_t rest_s = MAX(from_s, period->start_s) + period->offset_s + 1;
    return (count_wall_times(cron, first_s, rest_s) > 0) +
           count_wall_times(cron, MAX(first_s, rest_s), end_s);
}

/* The latest instant before to_s, given that there is one from from_s on. */
static int64_t last_instant(const Cron *cron, const Zone *zone, int64_t from_s, int64_t to_s) {
    while (to_s - from_s > 1) {
        int64_t middle_s = from_s + (to_s - from_s) / 2;
        int64_t next_s = next_instant(cron, zone, middle_s);
        if (next_s < to_s)
            from_s = next_s;
        else
            to_s = middle_s;
    }
    return from_s;
}

int64_t cron_count(const Cron *cron, const Zone *zone, int64_t after_ms, int64_t until_ms,
                   int64_t *last_ms) {
    int64_t from_s = next_instant(cron, zone, second_after(after_ms));
    int64_t to_s = second_after(until_ms);
    if (from_s >= to_s)
        return 0;
    int64_t count = 0;
    for (const ZonePeriod *period = zone_period(zone, from_s);; period++) {
        count += count_in_period(cron, period, from_s, to_s);
        if (period->end_s >= to_s)
            break;
    }
    *last_ms = (count == 1 ? from_s : last_instant(cron, zone, from_s, to_s)) * 1000;
    return count;
}
