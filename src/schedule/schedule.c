#include "schedule/schedule.h"

#include "schedule/date.h"
#include "schedule/duration.h"
#include "schedule/schedule_private.h"

enum {
    CLOSED_STRETCHES_MAX = 2 * CALENDAR_DATES_MAX,
    FEW_DAYS = 7,
};

static bool check_spec(const ScheduleSpec *spec, GError **error) {
    if ((spec->cron != NULL) + (spec->every_ms != 0) + (spec->at_ms != 0) > 1)
        return schedule_refuse(error, "give only one of cron, every and at");
    if (spec->every_ms < 0 || spec->every_ms > DURATION_MAX_MS)
        return schedule_refuse(error, "every must be between 1ms and 36500d");
    if (spec->ends_ms && spec->ends_ms < spec->starts_ms)
        return schedule_refuse(error, "ends is before starts");
    return true;
}

static uint32_t size_of(const Schedule *schedule) {
    return sizeof(Schedule) + (schedule->period_ms ? 0 : sizeof(Cron));
}

/* Takes `made`, and gives it or its equal. */
static Schedule *share(Schedule *made) {
    Schedule *schedule = shared_take(&made->shared, size_of(made) - sizeof(Shared));
    if (schedule != made)
        schedule_free(made);
    return schedule;
}

Schedule *schedule_new(const ScheduleSpec *spec, GError **error) {
    if (!check_spec(spec, error))
        return NULL;
    g_autoptr(Schedule) schedule = g_malloc0(sizeof(Schedule) + (spec->cron ? sizeof(Cron) : 0));
    schedule->zone = spec->zone ? spec->zone : zone_utc();
    schedule->first_ms = MAX(spec->starts_ms, 1);
    schedule->last_ms = spec->ends_ms ? MIN(spec->ends_ms, END_OF_TIME_MS) : END_OF_TIME_MS;
    schedule->days = spec->days;
    if (spec->cron) {
        bool parsed = cron_parse_as(spec->cron, spec->dialect, schedule->cron, error);
        return parsed ? share(g_steal_pointer(&schedule)) : NULL;
    }
    if (spec->every_ms) {
        schedule->origin_ms = spec->starts_ms ? spec->starts_ms : spec->anchor_ms;
        schedule->period_ms = spec->every_ms;
    } else {
        schedule->origin_ms = spec->at_ms;
        schedule->period_ms = ONCE_PERIOD_MS;
    }
    return share(g_steal_pointer(&schedule));
}

void schedule_free(Schedule *schedule) {
    if (!schedule || !shared_release(&schedule->shared))
        return;
    calendar_unref(schedule->calendar);
    g_free(schedule);
}

Schedule *schedule_on_calendar(const Schedule *schedule, Calendar *calendar) {
    Schedule *copy = g_malloc0(size_of(schedule));
    memcpy(&copy->shared + 1, &schedule->shared + 1, size_of(schedule) - sizeof(Shared));
    copy->calendar = calendar && day_rule_acts(&schedule->days) ? calendar_ref(calendar) : NULL;
    return share(copy);
}

const Zone *schedule_zone(const Schedule *schedule) {
    return schedule->zone;
}

/* The calendar is NULL unless the day rule acts. */
static bool next_within_bounds(const Schedule *schedule, const Calendar *calendar, int64_t after_ms,
                               int64_t *out_ms) {
    after_ms = MAX(after_ms, schedule->first_ms - 1);
    if (after_ms >= schedule->last_ms)
        return false;
    int64_t next_ms =
        calendar ? ruled_next(schedule, calendar, after_ms) : plain_next(schedule, after_ms);
    if (next_ms > schedule->last_ms)
        return false;
    *out_ms = next_ms;
    return true;
}

bool schedule_next(const Schedule *schedule, int64_t after_ms, int64_t *out_ms) {
    return next_within_bounds(schedule, schedule->calendar, after_ms, out_ms);
}

bool schedule_next_open(const Schedule *schedule, const Calendar *calendar, int64_t after_ms,
                        int64_t *out_ms) {
    if (!calendar || day_rule_acts(&schedule->days))
        return next_within_bounds(schedule, calendar, after_ms, out_ms);
    for (int i = 0; i < CLOSED_STRETCHES_MAX; i++) {
        int64_t due_ms, open_ms;
        if (!next_within_bounds(schedule, NULL, after_ms, &due_ms) ||
            !calendar_next_open(calendar, schedule->zone, due_ms, &open_ms))
            return false;
        if (open_ms == due_ms) {
            *out_ms = due_ms;
            return true;
        }
        after_ms = open_ms - 1;
    }
    return false;
}

static int64_t month_start_ms(const Zone *zone, int64_t instant_ms, int months_on) {
    Date date = date_from_day(zone_day(zone, instant_ms));
    date.day = 1;
    return zone_day_start_ms(zone, date_to_day(date_add_months(date, months_on)));
}

/* Counts in four weeks and not to the month's end, just before which a daily job may begin. */
static bool has_few_days(const Schedule *schedule, int64_t from_ms) {
    int64_t due_ms = plain_next(schedule, from_ms - 1);
    int64_t end_ms = due_ms + 27 * DAY_MS;
    for (int days = 0; days < FEW_DAYS && due_ms < end_ms; days++) {
        int next_day = zone_day(schedule->zone, due_ms) + 1;
        due_ms = plain_next(schedule, zone_day_start_ms(schedule->zone, next_day) - 1);
    }
    return due_ms >= end_ms;
}

bool schedule_find_emptied_month(const Schedule *schedule, const Calendar *calendar,
                                 int64_t after_ms, int64_t until_ms, int64_t *out_ms) {
    bool chooses = schedule->days.from_start || schedule->days.from_end;
    until_ms = MIN(
        until_ms, zone_day_start_ms(schedule->zone, date_to_day((Date){ CRON_LAST_YEAR, 12, 31 })));
    for (int64_t due_ms;
         next_within_bounds(schedule, NULL, after_ms, &due_ms) && due_ms <= until_ms;) {
        int64_t start_ms = month_start_ms(schedule->zone, due_ms, 0);
        int64_t end_ms = month_start_ms(schedule->zone, due_ms, 1);
        after_ms = end_ms - 1;
        /* A month that `starts` or `ends` cuts short may well lack the chosen day. */
        bool whole = start_ms >= schedule->first_ms && end_ms - 1 <= schedule->last_ms;
        if (chooses ? !whole : !has_few_days(schedule, start_ms))
            continue;
        int64_t open_ms;
        if (!schedule_next_open(schedule, calendar, start_ms - 1, &open_ms) || open_ms >= end_ms) {
            *out_ms = due_ms;
            return true;
        }
    }
    return false;
}

int64_t schedule_count(const Schedule *schedule, int64_t after_ms, int64_t until_ms,
                       int64_t *last_ms) {
    after_ms = MAX(after_ms, schedule->first_ms - 1);
    until_ms = MIN(until_ms, schedule->last_ms);
    if (until_ms <= after_ms)
        return 0;
    int64_t latest_ms = 0;
    int64_t count = schedule->calendar ? ruled_count(schedule, after_ms, until_ms, &latest_ms)
                                       : plain_count(schedule, after_ms, until_ms, &latest_ms);
    if (count > 0 && last_ms)
        *last_ms = latest_ms;
    return count;
}

int64_t schedule_jitter_ms(int64_t job_id, int64_t jitter_ms) {
    /* Multiples of the golden ratio spread consecutive ids evenly over any range. */
    uint64_t fraction = (uint64_t)job_id * UINT64_C(0x9e3779b97f4a7c15);
    return jitter_ms > 0 ? (int64_t)((__uint128_t)fraction * (uint64_t)jitter_ms >> 64) : 0;
}
