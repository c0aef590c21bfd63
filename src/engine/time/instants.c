#include "engine/time/instants.h"

/* In every zone, a day begins at a multiple of this. */
#define DAY_BOUNDARY_MS (15 * MINUTE_MS)

int64_t instants_bound(const Job *job, int64_t instant_ms) {
    instant_ms = MAX(instant_ms, job->spec->starts_ms);
    return job->spec->ends_ms && instant_ms > job->spec->ends_ms ? 0 : instant_ms;
}

int64_t instants_after(const Job *job, int64_t instant_ms) {
    if (job->when == WHEN_FIXED_DELAY)
        return instants_bound(job, instant_ms + job->spec->fixed_delay_ms);
    int64_t next_ms = 0;
    return job->schedule && schedule_next(job->schedule, instant_ms, &next_ms) ? next_ms : 0;
}

int64_t instants_count(const Job *job, int64_t first_ms, int64_t until_ms, int64_t *out_last_ms) {
    *out_last_ms = first_ms;
    if (job->spec->ends_ms)
        until_ms = MIN(until_ms, job->spec->ends_ms);
    if (until_ms <= first_ms)
        return 1;
    if (job->when != WHEN_FIXED_DELAY)
        return 1 + schedule_count(job->schedule, first_ms, until_ms, out_last_ms);
    int64_t further = (until_ms - first_ms) / job->spec->fixed_delay_ms;
    *out_last_ms = first_ms + further * job->spec->fixed_delay_ms;
    return 1 + further;
}

Closure instants_closure(const Engine *engine, const Job *job, int64_t instant_ms) {
    const Pause *pause = job->pause;
    if (pause && job_is_paused_at(job, instant_ms))
        return (Closure){ REASON_PAUSED, pause->until_ms ? pause->until_ms - 1 : NEVER };
    int64_t until_ms = pause && pause->from_ms > instant_ms ? pause->from_ms - 1 : NEVER;

    const Calendar *calendar = calendar_of(engine, job);
    if (!calendar)
        return (Closure){ REASON_NONE, until_ms };
    int64_t open_ms = NEVER;
    if (!calendar_next_open(calendar, job->spec->zone, instant_ms, &open_ms))
        return (Closure){ REASON_CALENDAR, until_ms };
    if (open_ms > instant_ms)
        return (Closure){ REASON_CALENDAR, MIN(until_ms, open_ms - 1) };
    int64_t boundary_ms = (instant_ms / DAY_BOUNDARY_MS + 1) * DAY_BOUNDARY_MS;
    return (Closure){ REASON_NONE, MIN(until_ms, boundary_ms - 1) };
}

bool instants_any_open(const Engine *engine, const Job *job, int64_t after_ms, int64_t until_ms) {
    while (after_ms < until_ms) {
        int64_t instant_ms = instants_after(job, after_ms);
        if (!instant_ms || instant_ms > until_ms)
            return false;
        Closure closure = instants_closure(engine, job, instant_ms);
        if (closure.reason == REASON_NONE)
            return true;
        after_ms = closure.until_ms;
    }
    return false;
}

Range instants_range(const Job *job, int64_t first_ms, int64_t last_ms) {
    return (Range){ first_ms, MAX(instants_after(job, last_ms) - 1, last_ms) };
}

int64_t instants_jitter_ms(const Job *job) {
    return job->spec->jitter_ms ? schedule_jitter_ms(job->id, job->spec->jitter_ms) : 0;
}
