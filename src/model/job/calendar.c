/* A job together with the calendar that it names. */
#include "model/job/job_private.h"

bool job_follows_calendar(const Job *job) {
    return job->spec->calendar_roll != ROLL_SKIP || job->spec->open_day;
}

bool job_same_days(const Job *a, const Job *b) {
    DayRule rule_a = job_day_rule(a), rule_b = job_day_rule(b);
    return rule_a.roll == rule_b.roll && rule_a.from_start == rule_b.from_start &&
           rule_a.from_end == rule_b.from_end &&
           (!day_rule_acts(&rule_a) || g_strcmp0(a->spec->calendar, b->spec->calendar) == 0);
}

Job *job_on_calendar(Job *job, Calendar *calendar) {
    Job *original = job->original ? job->original : job;
    if (!calendar || !original->spec->calendar)
        return job_ref(original);
    Job *copy = g_new(Job, 1);
    memcpy(copy, original, offsetof(Job, references)); /* Other threads may be changing that. */
    g_atomic_ref_count_init(&copy->references);
    copy->original = job_ref(original);
    copy->open_days = calendar_ref(calendar);
    copy->schedule = original->schedule ? schedule_on_calendar(original->schedule, calendar) : NULL;
    return copy;
}

static int64_t instant_after(const Job *job, int64_t after_ms) {
    int64_t next_ms = 0;
    return job->schedule && schedule_next(job->schedule, after_ms, &next_ms) ? next_ms : 0;
}

/* An edit of a calendar can put instants into the past. If next year's holidays take the place of
 * this year's, the instant that was moved off 31 December comes back, and must not run again as a
 * misfire. But if today is closed at short notice, the planned instant moves to yesterday, and must
 * not be lost. The two are told apart by which they lie nearer to: the last or the planned one. */
int64_t job_plan_next(const Job *job, int64_t cursor_ms, int64_t planned_ms, int64_t now_ms) {
    bool has_fired = cursor_ms >= job->scheduled_ms;
    int64_t past_ms = MIN(planned_ms - 1, now_ms);
    int64_t latest_ms;
    if (!job_follows_calendar(job) || !has_fired ||
        !schedule_count(job->schedule, cursor_ms, past_ms, &latest_ms))
        return instant_after(job, cursor_ms);
    int64_t next_ms = instant_after(job, past_ms);
    bool planned_has_moved = !next_ms || next_ms > planned_ms;
    return planned_has_moved && planned_ms - latest_ms < latest_ms - cursor_ms ? latest_ms
                                                                               : next_ms;
}
