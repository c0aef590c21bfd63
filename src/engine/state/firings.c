#include "engine/state/firings.h"

#include "engine/state/activity.h"
#include "engine/state/backlog.h"
#include "engine/state/changes.h"
#include "engine/state/runs.h"

Firing *firings_new(Engine *engine, LiveJob *job) {
    Firing *firing = g_new(Firing, 1);
    *firing = (Firing){
        .job = job, .link.data = firing, .created_ms = engine->now_ms, .created_at = engine->steady
    };
    activity_of(job)->firings++;
    return firing;
}

void firings_set_waiting(Engine *engine, Firing *firing, bool waiting) {
    LiveJob *job = firing->job;
    bool scheduled = firing->first->run.cause == CAUSE_SCHEDULE;
    *(scheduled ? &activity_of(job)->waiting_scheduled : &activity_of(job)->waiting_other) +=
        waiting - firing->waiting;
    firing->waiting = waiting;
    backlog_recount(engine, job);
}

void firings_move_to(Firing *firing, GQueue *list) {
    if (firing->list)
        g_queue_unlink(firing->list, &firing->link);
    firing->list = list;
    if (list)
        g_queue_push_tail_link(list, &firing->link);
}

void firings_free(Engine *engine, Firing *firing) {
    firings_set_waiting(engine, firing, false);
    firings_move_to(firing, NULL);
    for (LiveRun *run = firing->first, *next; run; run = next) {
        next = run->next;
        runs_free(engine, run);
    }
    activity_of(firing->job)->firings--;
    g_free(firing);
}

void firings_reopen(Engine *engine, Firing *firing) {
    if (!firing->ended)
        return;
    firing->ended = false;
    for (LiveRun *run = firing->first; run; run = run->next)
        changes_store_run(engine, run);
}

RunState firings_outcome(const Firing *firing) {
    if (!firing->first->next)
        return firing->first->run.state;
    g_autoptr(GArray) borrowed = g_array_new(false, false, sizeof(Run));
    for (const LiveRun *run = firing->first; run; run = run->next)
        g_array_append_val(borrowed, run->run);
    return firing_outcome((const Run *)borrowed->data, borrowed->len);
}

const LiveRun *firings_telling_run(const Firing *firing) {
    const LiveRun *telling = firing->first;
    for (const LiveRun *run = firing->first; run; run = run->next)
        if (run->run.state == firing->outcome)
            telling = run;
    return telling;
}
