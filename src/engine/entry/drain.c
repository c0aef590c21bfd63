#include "engine/entry/drain.h"

#include "engine/flow/notices.h"
#include "engine/flow/outcomes.h"
#include "engine/flow/retries.h"
#include "engine/flow/workflows.h"
#include "engine/run/turns.h"
#include "engine/state/follow_ups.h"
#include "engine/time/backfills.h"
#include "engine/time/delays.h"
#include "engine/time/due.h"
#include "engine/time/residents.h"

static void follow_up(Engine *engine, FollowUp item) {
    switch (item.kind) {
    case FOLLOW_UP_START_STEPS:
        workflows_start(engine, item.run);
        return;
    case FOLLOW_UP_STOP_STEPS:
        workflows_stop(engine, item.run);
        return;
    case FOLLOW_UP_RETRY:
        retries_plan(engine, item.run);
        return;
    case FOLLOW_UP_SLOW:
        notices_slow(engine, item.run);
        return;
    case FOLLOW_UP_UNHEARD:
        notices_unheard(engine, item.run);
        return;
    }
}

static void review(Engine *engine, Firing *firing) {
    if (turns_review(engine, firing))
        due_job_is_free(engine, firing->job);
    delays_wake_job(engine, firing->job);
    if (firing->open || firing->ended)
        return;
    if (firing->outcome == RUN_PENDING)
        residents_firing_ended(engine, firing);
    outcomes_end_firing(engine, firing);
    backfills_firing_ended(engine, firing);
}

/* Runs go first, since a retry keeps its firing from ending. Both lists may grow meanwhile. */
void drain_follow_ups(Engine *engine) {
    guint runs = 0, firings = 0;
    while (runs < engine->follow_ups->len || firings < engine->to_review->len) {
        if (runs < engine->follow_ups->len)
            follow_up(engine, g_array_index(engine->follow_ups, FollowUp, runs++));
        else
            review(engine, engine->to_review->pdata[firings++]);
    }
    if (runs)
        g_array_set_size(engine->follow_ups, 0);
    if (firings)
        g_ptr_array_set_size(engine->to_review, 0);
}
