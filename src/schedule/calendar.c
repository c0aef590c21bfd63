#include "schedule/calendar.h"

#include <string.h>

#include "schedule/date.h"

typedef struct {
    int day;
    bool open;
} ListedDay;

struct Calendar {
    unsigned weekdays; /* Bit 0 is Sunday. */
    GArray *listed;    /* Of ListedDay, in order. */
};

static int compare_days(const void *left, const void *right) {
    return ((const ListedDay *)left)->day - ((const ListedDay *)right)->day;
}

static bool read_weekdays(Calendar *calendar, const char *const *names, GError **error) {
    calendar->weekdays = names ? 0 : 0x7f;
    for (; names && *names; names++) {
        int weekday = date_find_weekday(*names, (int)strnlen(*names, 16));
        if (weekday < 0)
            return schedule_refuse(error, "weekdays: '%.40s' is not a weekday such as mon", *names);
        calendar->weekdays |= 1U << weekday;
    }
    return true;
}

static bool read_dates(Calendar *calendar, const char *const *dates, bool open, GError **error) {
    for (; dates && *dates; dates++) {
        const char *end = *dates;
        Date date;
        if (!date_scan(&end, &date) || *end)
            return schedule_refuse(error, "%s: '%.40s' is not a date such as 2027-10-01",
                                   open ? "include" : "exclude", *dates);
        if (calendar->listed->len == CALENDAR_DATES_MAX)
            return schedule_refuse(error, "a calendar may list at most %d dates",
                                   CALENDAR_DATES_MAX);
        ListedDay listed = { .day = date_to_day(date), .open = open };
        g_array_append_val(calendar->listed, listed);
    }
    return true;
}

static bool sort_dates(GArray *listed, GError **error) {
    g_array_sort(listed, compare_days);
    for (unsigned i = 1; i < listed->len; i++) {
        const ListedDay *pair = &g_array_index(listed, ListedDay, i - 1);
        if (pair[0].day == pair[1].day && pair[0].open != pair[1].open) {
            Date date = date_from_day(pair->day);
            return schedule_refuse(error, "%d-%02d-%02d is in both exclude and include", date.year,
                                   date.month, date.day);
        }
    }
    return true;
}

Calendar *calendar_new(const CalendarSpec *spec, GError **error) {
    g_autoptr(Calendar) calendar = g_atomic_rc_box_new0(Calendar);
    calendar->listed = g_array_new(false, false, sizeof(ListedDay));
    if (!read_weekdays(calendar, spec->weekdays, error) ||
        !read_dates(calendar, spec->exclude, false, error) ||
        !read_dates(calendar, spec->include, true, error) || !sort_dates(calendar->listed, error))
        return NULL;
    return g_steal_pointer(&calendar);
}

Calendar *calendar_ref(Calendar *calendar) {
    return g_atomic_rc_box_acquire(calendar);
}

static void calendar_clear(void *calendar) {
    g_array_unref(((Calendar *)calendar)->listed);
}

void calendar_unref(Calendar *calendar) {
    if (calendar)
        g_atomic_rc_box_release_full(calendar, calendar_clear);
}

bool calendar_day_is_open(const Calendar *calendar, int day) {
    unsigned index;
    if (g_array_binary_search(calendar->listed, &(ListedDay){ .day = day }, compare_days, &index))
        return g_array_index(calendar->listed, ListedDay, index).open;
    return calendar->weekdays >> date_weekday(day) & 1;
}

bool calendar_is_open(const Calendar *calendar, const Zone *zone, int64_t instant_ms) {
    return calendar_day_is_open(calendar, zone_day(zone, instant_ms));
}

/* The index of the first listed day that is not before `day`. */
static int first_listed_from(const GArray *listed, int day) {
    unsigned low = 0;
    for (unsigned high = listed->len; low < high;) {
        unsigned middle = low + (high - low) / 2;
        if (g_array_index(listed, ListedDay, middle).day < day)
            low = middle + 1;
        else
            high = middle;
    }
    return (int)low;
}

bool calendar_find_open_day(const Calendar *calendar, int step, int *day) {
    if (calendar->weekdays) {
        while (!calendar_day_is_open(calendar, *day))
            *day += step;
        return true;
    }
    const GArray *listed = calendar->listed;
    int i = step > 0 ? first_listed_from(listed, *day) : first_listed_from(listed, *day + 1) - 1;
    for (; i >= 0 && i < (int)listed->len; i += step) {
        if (g_array_index(listed, ListedDay, i).open) {
            *day = g_array_index(listed, ListedDay, i).day;
            return true;
        }
    }
    return false;
}

bool calendar_add_open_days(const Calendar *calendar, int count, int *day) {
    int step = count < 0 ? -1 : 1;
    for (; count != 0; count -= step) {
        *day += step;
        if (!calendar_find_open_day(calendar, step, day))
            return false;
    }
    return true;
}

bool calendar_next_open(const Calendar *calendar, const Zone *zone, int64_t from_ms,
                        int64_t *out_ms) {
    int day = zone_day(zone, from_ms);
    if (!calendar_find_open_day(calendar, 1, &day))
        return false;
    *out_ms = MAX(from_ms, zone_day_start_ms(zone, day));
    return true;
}

int64_t calendar_runs_out_ms(const Calendar *calendar, const Zone *zone) {
    if (calendar->listed->len == 0)
        return 0;
    int last = g_array_index(calendar->listed, ListedDay, calendar->listed->len - 1).day;
    if (calendar->weekdays)
        last = date_to_day((Date){ .year = date_from_day(last).year, .month = 12, .day = 31 });
    return zone_day_start_ms(zone, last + 1);
}
