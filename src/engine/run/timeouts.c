#include "engine/run/timeouts.h"

#include "engine/run/kills.h"
#include "engine/run/lifecycle.h"
#include "engine/run/linked.h"
#include "engine/run/stock.h"
#include "engine/state/follow_ups.h"
#include "engine/state/runs.h"

static void time_out(Engine *engine, LiveRun *run) {
    char text[DURATION_TEXT_SIZE];
    int64_t age_ms = (engine->steady - run->started_at) / 100 * 100;
    g_autofree char *message =
        g_strdup_printf("still running after %s", duration_format(MAX(age_ms, 0), text));
    kills_stop_run(engine, run, RUN_TIMED_OUT, REASON_TIMEOUT, message);
}

static void on_lost_after(Engine *engine, LiveRun *run) {
    if (run->is_call)
        lifecycle_give_up(engine, run, REASON_NODE_GONE,
                          "the node that was making the call stopped before it ended");
    else if (is_linked(run->executor))
        linked_on_lost_after(engine, run);
    else
        stock_on_lost_after(engine, run);
}

void timeouts_on_timer(Engine *engine, LiveRun *run) {
    if (run->slow_at <= engine->steady) {
        run->slow_at = NEVER;
        runs_set_timer(engine, run);
        follow_ups_add(engine, FOLLOW_UP_SLOW, run);
    } else if (run->lost_at <= engine->steady) {
        run->lost_at = NEVER;
        on_lost_after(engine, run);
    } else if (run->timeout_at <= engine->steady) {
        time_out(engine, run);
    } else if (run->phase == PHASE_STOPPING) {
        kills_repeat(engine, run);
    } else if (is_linked(run->executor)) {
        linked_offer_again(engine, run);
    } else {
        stock_probe(engine, run);
    }
}
