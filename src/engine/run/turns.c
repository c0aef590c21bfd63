#include "engine/run/turns.h"

#include "engine/run/lifecycle.h"
#include "engine/run/overlap.h"
#include "engine/state/activity.h"
#include "engine/state/firings.h"
#include "engine/state/runs.h"

static void give_turn(Engine *engine, Firing *firing) {
    firings_move_to(firing, &activity_of(firing->job)->active);
    for (LiveRun *run = firing->first; run; run = run->next)
        if (run->phase == PHASE_NEW || run->phase == PHASE_QUEUED)
            lifecycle_place(engine, run);
}

void turns_grant(Engine *engine, LiveJob *job) {
    while (job->job && job->activity->queue.head &&
           (!job->activity->active.head || !takes_turns(job->job)))
        give_turn(engine, job->activity->queue.head->data);
}

void turns_join(Engine *engine, Firing *firing) {
    LiveJob *job = firing->job;
    LiveRun *run = firing->first;
    firings_set_waiting(engine, firing, true);
    firings_move_to(firing, &activity_of(job)->queue);
    if (job->activity->active.head && takes_turns(job->job) &&
        job->job->spec->overlap == OVERLAP_REPLACE)
        overlap_replace_firings(engine, firing);
    turns_grant(engine, job);
    if (run->phase == PHASE_NEW)
        lifecycle_queue(engine, run);
}

LiveRun *turns_open_firing(Engine *engine, LiveJob *job, const Run *model) {
    LiveRun *run = runs_add(engine, firings_new(engine, job), model);
    turns_join(engine, run->firing);
    return run;
}

LiveRun *turns_skip_firing(Engine *engine, LiveJob *job, const Run *model, Reason reason) {
    LiveRun *run = runs_add(engine, firings_new(engine, job), model);
    lifecycle_end(engine, run, RUN_SKIPPED, reason, NULL);
    return run;
}

void turns_resume(Engine *engine, Firing *firing, bool is_at_work) {
    bool has_started = false;
    for (const LiveRun *run = firing->first; run; run = run->next)
        has_started |= run->run.started_ms != 0;
    firings_set_waiting(engine, firing, !has_started);
    if (is_at_work)
        give_turn(engine, firing);
    else
        firings_move_to(firing, &activity_of(firing->job)->queue);
}

/* A retry goes before the firings that came since, so many retries run oldest first. They are asked
 * for in that order too, so the search begins at the last of them. */
static void queue_again(const Engine *engine, Firing *firing) {
    JobActivity *activity = activity_of(firing->job);
    int64_t id = firing->first->run.id;
    LiveRun *last = runs_find(engine, activity->queued_again);
    bool follows_last = last && last->firing->list == &activity->queue && last->run.id < id;
    GList *later = follows_last ? &last->firing->link : activity->queue.head;
    while (later && ((Firing *)later->data)->first->run.id < id)
        later = later->next;
    firing->list = &activity->queue;
    g_queue_insert_before_link(firing->list, later, &firing->link);
    activity->queued_again = id;
}

bool turns_review(Engine *engine, Firing *firing) {
    LiveJob *job = firing->job;
    if (firing->busy && !firing->list) {
        queue_again(engine, firing);
    } else if (!firing->busy && firing->list) {
        firings_set_waiting(engine, firing, false);
        firings_move_to(firing, NULL);
    } else {
        return false;
    }
    turns_grant(engine, job);
    return job->job && !job_is_busy(job);
}
