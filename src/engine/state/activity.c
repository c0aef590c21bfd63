#include "engine/state/activity.h"

#include "engine/state/detail.h"

static const JobActivity empty = { .unreachable_at = NEVER };

void activity_init(LiveJob *job) {
    job->activity = &empty;
}

JobActivity *activity_of(LiveJob *job) {
    if (job->activity == &empty)
        job->activity = g_memdup2(&empty, sizeof empty);
    return (JobActivity *)job->activity;
}

void activity_free(LiveJob *job) {
    if (job->activity != &empty)
        g_free((JobActivity *)job->activity);
    job->activity = &empty;
}

void activity_trim(const Engine *engine, LiveJob *job) {
    const JobActivity *activity = job->activity;
    bool is_needed = activity->firings || activity->deferred || activity->uses ||
                     activity->notices || activity->residence || activity->unreadable ||
                     detail_get(&job->detail, "backfilled");
    bool is_due_soon = job->state.next_ms && job->state.next_ms < engine->now_ms + MINUTE_MS;
    if (!is_needed && !is_due_soon)
        activity_free(job);
}
