/* Warnings about a job's schedule. */
#include "model/job/warnings.h"

#include "model/job/job_private.h"
#include "schedule/duration.h"
#include "schedule/instant.h"

/* Long enough for a yearly job's day to fall on a weekend. */
#define LOOK_AHEAD_MS (8 * 366 * DAY_MS)

static void warn_of_emptied_month(const Job *job, const Calendar *calendar, int64_t now_ms,
                                  GStrvBuilder *warnings) {
    int64_t until_ms = MAX(now_ms + LOOK_AHEAD_MS, calendar_runs_out_ms(calendar, job->spec->zone));
    int64_t lost_ms;
    if (!schedule_find_emptied_month(job->schedule, calendar, now_ms, until_ms, &lost_ms))
        return;
    g_autofree char *day = instant_strftime(lost_ms, job->spec->zone, "%Y-%m-%d", NULL);
    if (job->spec->open_day)
        job_warn(warnings,
                 "open_day: nothing fires in %.7s, when '%s' has no such open day or the schedule "
                 "has no instant on it; open_day chooses among the schedule's days, so let it have "
                 "every day, as in '0 0 18 * * ?'",
                 day, job->spec->calendar);
    else
        job_warn(warnings,
                 "calendar: '%s' is closed on %s, and the job is due on no open day of that month, "
                 "so that month is skipped; set calendar_roll to previous or next to move it",
                 job->spec->calendar, day);
}

static void warn_of_schedule(const Job *job, const Calendar *calendar, int64_t now_ms,
                             GStrvBuilder *warnings) {
    g_autofree char *doubt = job->cron && !job->spec->cron_dialect
                                 ? cron_weekday_doubt(job->cron, "cron_dialect")
                                 : NULL;
    if (doubt)
        job_warn(warnings, "cron: %s", doubt);
    int64_t next_ms;
    if (!schedule_next_open(job->schedule, calendar, now_ms, &next_ms)) {
        if (!schedule_next_open(job->schedule, NULL, now_ms, &next_ms)) {
            job_warn(warnings, "its schedule has no instant left");
            return;
        }
        job_warn(warnings, "calendar: '%s' leaves its schedule no instant, so it never fires",
                 job->spec->calendar);
    }
    if (calendar && (job->spec->open_day || job->spec->calendar_roll == ROLL_SKIP))
        warn_of_emptied_month(job, calendar, now_ms, warnings);
}

GStrv job_warnings(const Job *job, const Calendar *calendar, int64_t now_ms) {
    g_autoptr(GStrvBuilder) warnings = g_strv_builder_new();
    if (job->schedule)
        warn_of_schedule(job, calendar, now_ms, warnings);
    job_warn_of_placeholders(job, warnings);
    return g_strv_builder_end(warnings);
}
