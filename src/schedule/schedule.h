/* schedule.h: the instants (Unix ms) at which a job is due. Never reads the clock. */
#pragma once
#include "schedule/cron.h"
#include "schedule/day_rule.h"

typedef struct Schedule Schedule; /* Immutable. Equal ones are the same in memory. */

/* NULL and 0 mean absent. At most one of cron, every_ms and at_ms is given; with none, the
 * schedule has no instants. */
typedef struct {
    const char *cron;
    CronDialect dialect;
    int64_t every_ms;
    int64_t at_ms;
    const Zone *zone;  /* Absent: UTC. */
    int64_t starts_ms; /* No instant is earlier. `every` has its first here. */
    int64_t ends_ms;   /* No instant is later. */
    int64_t anchor_ms; /* Without starts_ms, `every` is due at whole periods from this. */
    DayRule days;      /* It acts once the schedule is given a calendar. */
} ScheduleSpec;

/* Borrows spec. The caller owns the result; on failure, NULL with error set. */
Schedule *schedule_new(const ScheduleSpec *spec, GError **error);
void schedule_free(Schedule *schedule); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schedule, schedule_free)

/* A copy whose instants are moved and chosen by its day rule, under this calendar. Without a rule
 * they stay as they are, also on closed days. The caller owns it. */
Schedule *schedule_on_calendar(const Schedule *schedule, Calendar *calendar);

const Zone *schedule_zone(const Schedule *schedule);

/* Finds the first instant later than after_ms. If none remains: false, *out_ms untouched. */
bool schedule_next(const Schedule *schedule, int64_t after_ms, int64_t *out_ms);

/* The same for an instant that really fires under the calendar, which may be NULL. */
bool schedule_next_open(const Schedule *schedule, const Calendar *calendar, int64_t after_ms,
                        int64_t *out_ms);

/* Finds an instant in (after_ms, until_ms] of a month in which the calendar lets nothing fire,
 * where the schedule has at most seven days a month or the day rule chooses days. */
bool schedule_find_emptied_month(const Schedule *schedule, const Calendar *calendar,
                                 int64_t after_ms, int64_t until_ms, int64_t *out_ms);

/* Counts the instants in (after_ms, until_ms] without visiting each. If there are any, *last_ms
 * is the latest; last_ms may be NULL. */
int64_t schedule_count(const Schedule *schedule, int64_t after_ms, int64_t until_ms,
                       int64_t *last_ms);

/* Whether the instants of `every` can be moved to other days. Those of a short, uneven rate cannot:
 * the days that land together would have too many to count. */
bool schedule_rate_can_roll(int64_t every_ms);

/* A job's own delay in [0, jitter_ms): the same on every node and in every version. */
int64_t schedule_jitter_ms(int64_t job_id, int64_t jitter_ms);
