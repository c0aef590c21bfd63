#include "engine/place/seats.h"

#include "engine/state/detail.h"
#include "engine/state/runs.h"

static void take(LiveRun *run) {
    run->has_seat = true;
    run->firing->seated++;
}

bool seats_acquire(LiveRun *run) {
    int64_t count = number_in(run->detail.json, "max_parallel");
    if (!count || run->has_seat)
        return true;
    if (run->firing->seated < count)
        take(run);
    else
        runs_join_line(run, &run->firing->unseated);
    return run->has_seat;
}

void seats_seize(LiveRun *run) {
    if (detail_get(&run->detail, "max_parallel"))
        take(run);
}

void seats_release(Engine *engine, LiveRun *run) {
    if (!run->has_seat)
        return;
    run->has_seat = false;
    run->firing->seated--;
    LiveRun *next = g_queue_peek_head(&run->firing->unseated);
    if (!next)
        return;
    take(next);
    /* Otherwise each item in turn would wait for the whole of `start_within`. */
    if (run->run.reason == REASON_NO_EXECUTOR || run->run.reason == REASON_UNREACHABLE)
        next->starved_at = run->starved_at;
    runs_place_again(engine, next);
}
