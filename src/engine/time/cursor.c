#include "engine/time/cursor.h"

#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/time/instants.h"
#include "engine/time/ranges.h"

#define REOPENED "reopened"

static int64_t first_unaccounted(const LiveJob *job) {
    for (size_t i = 0; i < ranges_count(&job->detail, REOPENED); i++) {
        Range range = ranges_at(&job->detail, REOPENED, i);
        int64_t instant_ms = instants_after(job->job, range.from_ms - 1);
        if (instant_ms && instant_ms <= range.until_ms)
            return instant_ms;
    }
    return instants_after(job->job, job->state.cursor_ms);
}

void cursor_plan(Engine *engine, LiveJob *job) {
    JobState *state = &job->state;
    int64_t before_ms = job->job->scheduled_ms - 1;
    state->cursor_ms = MAX(state->cursor_ms, before_ms);
    if (job->job->when == WHEN_FIXED_DELAY) {
        detail_set(&job->detail, REOPENED, NULL);
        return;
    }
    if (before_ms <= engine->now_ms) /* Or the schedule was saved under a wrong clock. */
        ranges_remove(&job->detail, REOPENED, (Range){ INT64_MIN, before_ms });
    state->next_ms =
        ranges_count(&job->detail, REOPENED)
            ? first_unaccounted(job)
            : job_plan_next(job->job, state->cursor_ms, state->next_ms, engine->now_ms);
}

bool cursor_pass(Engine *engine, LiveJob *job, int64_t last_ms) {
    JobState *state = &job->state;
    state->cursor_ms = MAX(state->cursor_ms, last_ms);
    int64_t following_ms = state->next_ms = instants_after(job->job, last_ms);
    if (ranges_count(&job->detail, REOPENED)) {
        ranges_remove(&job->detail, REOPENED, (Range){ INT64_MIN, last_ms });
        state->next_ms = first_unaccounted(job);
    }
    changes_store_job(engine, job);
    return state->next_ms == following_ms;
}

void cursor_reopen(Engine *engine, LiveJob *job, Range range) {
    JobState *state = &job->state;
    changes_store_job(engine, job);
    if (job->job->when == WHEN_FIXED_DELAY) { /* Such a job has one instant at a time. */
        state->cursor_ms = range.from_ms - 1;
        state->next_ms = range.from_ms;
        return;
    }
    ranges_add(&job->detail, REOPENED, range);
    Range last = ranges_at(&job->detail, REOPENED, ranges_count(&job->detail, REOPENED) - 1);
    if (last.until_ms >= state->cursor_ms) {
        state->cursor_ms = MIN(state->cursor_ms, last.from_ms - 1);
        ranges_remove(&job->detail, REOPENED, last);
    }
    state->next_ms = first_unaccounted(job);
}

void cursor_close(Engine *engine, LiveJob *job, int64_t instant_ms) {
    JobState *state = &job->state;
    if (instant_ms > state->cursor_ms) {
        ranges_add(&job->detail, REOPENED, (Range){ state->cursor_ms + 1, instant_ms });
        state->cursor_ms = instant_ms;
    }
    ranges_remove(&job->detail, REOPENED, (Range){ instant_ms, instant_ms });
    state->next_ms = first_unaccounted(job);
    changes_store_job(engine, job);
}

/* The cursor leaps to a schedule's beginning. If a clock that was ahead dated that, the next change
 * of schedule takes the leap back, so "leapt_from" keeps where it began. */
void cursor_change_schedule(Engine *engine, LiveJob *job, int64_t end_ms) {
    const Job *old = job->job;
    const json_t *leapt_from = detail_get(&job->detail, "leapt_from");
    Range leap = { MAX(end_ms, json_integer_value(leapt_from)), old->scheduled_ms - 1 };
    if ((leapt_from || old->created_ms == old->scheduled_ms) && leap.from_ms <= leap.until_ms)
        cursor_reopen(engine, job, leap);
    bool leaps = end_ms - job->state.cursor_ms > MINUTE_MS;
    detail_set(&job->detail, "leapt_from", leaps ? json_integer(job->state.cursor_ms + 1) : NULL);
}

int64_t cursor_reopened_until(const LiveJob *job) {
    for (size_t i = 0; i < ranges_count(&job->detail, REOPENED); i++) {
        Range range = ranges_at(&job->detail, REOPENED, i);
        if (range.until_ms >= job->state.next_ms)
            return range.until_ms;
    }
    return NEVER;
}
