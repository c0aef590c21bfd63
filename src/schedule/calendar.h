/* calendar.h: the days on which jobs may run. A day is read on the clocks of the job's zone. */
#pragma once
#include "schedule/zone.h"

enum {
    CALENDAR_DATES_MAX = 10000
};

typedef struct Calendar Calendar; /* Immutable and counted atomically, so threads may share one. */

/* Each list ends with NULL, and may be NULL. */
typedef struct {
    const char *const *weekdays; /* "mon" or "Monday". NULL: all seven. Empty: none. */
    const char *const *exclude;  /* Holidays, as 2027-10-01. */
    const char *const *include;  /* Days that are open whatever their weekday. */
} CalendarSpec;

/* Borrows spec. The caller owns the result; on failure, NULL with error set. */
Calendar *calendar_new(const CalendarSpec *spec, GError **error);
Calendar *calendar_ref(Calendar *calendar);
void calendar_unref(Calendar *calendar); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Calendar, calendar_unref)

bool calendar_is_open(const Calendar *calendar, const Zone *zone, int64_t instant_ms);

/* These three count days from 1970-01-01. */
bool calendar_day_is_open(const Calendar *calendar, int day);
/* Leaves an open day alone, and moves a closed one forward (step 1) or back (-1) to the nearest
 * open one. False if there is none. */
bool calendar_find_open_day(const Calendar *calendar, int step, int *day);
/* Moves to the count-th open day after *day, or before it. False if there are too few. */
bool calendar_add_open_days(const Calendar *calendar, int count, int *day);

/* Finds the first instant on an open day that is not before from_ms. False if no day remains. */
bool calendar_next_open(const Calendar *calendar, const Zone *zone, int64_t from_ms,
                        int64_t *out_ms);

/* When its dates run out. Holidays are published a year at a time, so that is the end of the year
 * of its last date, or of that day itself if no weekday is open. 0 if it lists no date. */
int64_t calendar_runs_out_ms(const Calendar *calendar, const Zone *zone);
