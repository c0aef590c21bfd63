/* The core's life and its turn, and what it makes of the lease and the roster. */
#include "cluster/core/state.h"

enum {
    TURN_EVERY_MS = 1000,
    BUSY_TURN_MS = 5,                     /* While handing over or stopping. */
    FROZEN_AFTER_US = 5 * G_USEC_PER_SEC, /* A node that has had no turn for so long was frozen. */
    /* No run may time out while the mailbox goes unread, since its result may be waiting there. */
    MAIL_FRESH_US = 3 * G_USEC_PER_SEC,
    CUT_OFF_AFTER_US = 5 * G_USEC_PER_SEC,
    STOP_LIMIT_US = 15 * G_USEC_PER_SEC,
};

/* Whether this node has been hearing what executors tell it and the others, and storing it. */
static bool is_in_touch(const Core *core, int64_t now_us) {
    return !core->cycle_trouble && now_us < core->lease_until_us &&
           now_us - core->turned_us < FROZEN_AFTER_US &&
           (!core->is_shared || now_us - core->caught_up_us < MAIL_FRESH_US);
}

bool core_is_cut_off(const Core *core, int64_t now_us) {
    return core->is_shared && now_us - core->shared_us > CUT_OFF_AFTER_US;
}

bool core_can_hear(const Core *core, int64_t now_us) {
    return is_in_touch(core, now_us) && !core_is_cut_off(core, now_us);
}

bool core_may_send(const Core *core, int64_t run_id, int64_t now_us) {
    return partition_in(core->owned & ~core->taken, run_id_partition(run_id)) &&
           now_us < core->lease_until_us;
}

static void hold_what_must_wait(Core *core, int64_t now_us) {
    PartitionSet held = core->owned;
    if (is_in_touch(core, now_us))
        held &= core->taken | core->behind | core->handover.leaving | core->handover.heirless;
    if (held != core->held)
        engine_hold(core->engine, held, core_wall_ms(core, now_us));
    core->held = held;
}

void core_stop(Core *core, int64_t now_us) {
    if (!core->stopping_since_us)
        core->stopping_since_us = now_us;
    core->owes_stopped = true;
    actions_add(core, (Action){ .kind = ACTION_PUBLISH });
}

static void check_stopped(Core *core, Outbound outbound, int64_t now_us) {
    /* Results may never pause while the port is open, so only the second stop waits for them. */
    bool is_storing = mailbox_has_work(&core->mailbox) || core->cycle;
    bool is_done =
        handover_has_left_nothing(core, outbound, now_us) && !(core->has_handed_over && is_storing);
    if (!is_done && now_us - core->stopping_since_us < STOP_LIMIT_US)
        return;
    if (!is_done)
        actions_log(core, G_LOG_LEVEL_WARNING,
                    "stopping without a hand-over, since the store does not answer");
    core->has_handed_over = true;
    core->owes_stopped = false;
    actions_add(core, (Action){ .kind = ACTION_STOPPED });
}

int64_t core_turn(Core *core, Outbound outbound, int64_t now_us) {
    if (core->is_cycle_done)
        commits_end_cycle(core, now_us);
    if (core->is_cycle_done) /* A takeover can take seconds, so the rest needs the time anew. */
        return 0;
    handover_step(core, outbound, now_us);
    hold_what_must_wait(core, now_us);
    if (now_us - core->turned_us >= FROZEN_AFTER_US)
        actions_add(core, (Action){ .kind = ACTION_RESTART_EXPIRY });
    core->turned_us = now_us;
    if (core->owes_stopped)
        check_stopped(core, outbound, now_us);

    int64_t now_ms = core_wall_ms(core, now_us);
    int64_t next_ms = engine_advance(core->engine, now_ms);
    if (commits_next_cycle_us(core) <= now_us) {
        commits_begin_cycle(core, now_us);
        next_ms = engine_advance(core->engine, now_ms);
    }
    int64_t delay_ms = MIN(next_ms - now_ms, TURN_EVERY_MS);
    delay_ms = MIN(delay_ms, (commits_next_cycle_us(core) - now_us - 1) / 1000 + 1);
    if (core->owes_stopped || core->handover.leaving || core->held & ~core->behind)
        delay_ms = MIN(delay_ms, core->cycle_trouble ? TURN_EVERY_MS : BUSY_TURN_MS);
    return delay_ms;
}

/* Returns the size of the step, or 0. The store's reading was rounded down to a millisecond. */
static int64_t follow_clock(Clock *clock, const ClockReading *reading) {
    return clock_follow(clock, reading->store_ms * 1000, reading->from_us - 1000,
                        reading->until_us);
}

static void step_clock(Core *core, int64_t by_ms, int64_t now_us) {
    int64_t now_ms = core_wall_ms(core, now_us);
    actions_log(core, G_LOG_LEVEL_WARNING, "the clock has stepped by %.1f s", (double)by_ms / 1000);
    engine_clock_stepped(core->engine, by_ms, now_ms);
    if (ABS(by_ms) >= CLOCK_STEP_TOLD_MS)
        actions_add(core, (Action){ ACTION_CLOCK_STEPPED, .step = { by_ms, now_ms } });
    actions_add(core, (Action){ .kind = ACTION_RESTART_EXPIRY });
}

void core_lease_report(Core *core, LeaseReport *report, int64_t now_us) {
    g_free(core->lease_trouble);
    core->lease_trouble = report->error ? g_strdup(report->error->message) : NULL;
    actions_add(core, (Action){ .kind = ACTION_PUBLISH });
    if (report->error)
        return;
    int64_t step_ms = follow_clock(core->clock, &report->clock);
    if (step_ms)
        step_clock(core, step_ms, now_us);
    core->has_joined = true;
    core->lease_until_us = report->lease_until_us;
    if (report->has_shared_roster)
        core->shared_us = now_us;
    for (int i = 0; i < PARTITION_COUNT; i++)
        if (report->table.epochs[i] > core->fence.epochs[i])
            core->taken |= core->owned & partition_bit(i);
    if ((core->taken & core->owned) ||
        partition_table_owned_by(&report->table, core->node) != core->owned)
        core_read_by(core, now_us);
    handover_replan(core, report);
}

void core_executor_up(Core *core, Executor *executor, int64_t now_us) {
    engine_executor_up(core->engine, executor, core_wall_ms(core, now_us));
}

void core_executor_down(Core *core, const Executor *executor, Departure why, int64_t now_us) {
    if (why != DEPARTURE_DEAD || !core->is_shared) {
        engine_executor_down(core->engine, executor, why, core_wall_ms(core, now_us));
        return;
    }
    /* A dead executor's last results may be in the mailbox, so the engine is told after a read. */
    g_ptr_array_add(core->dead, executor_copy(executor));
    core->died_us = now_us;
    core_read_by(core, now_us);
}

CoreStatus core_status(const Core *core) {
    const char *trouble = core->cycle_trouble ? core->cycle_trouble : core->lease_trouble;
    const char *not_ready = trouble;
    if (core->stopping_since_us)
        not_ready = "the node is stopping";
    else if (!trouble && (!core->has_joined || (!core->is_shared && !core->owned)))
        not_ready = "the node is starting";
    return (CoreStatus){ .revision = core->revision,
                         .not_ready = not_ready,
                         .is_store_away = core->cycle_trouble,
                         .does_chores = partition_in(core->owned & ~core->taken, 0) && !trouble,
                         .owned = core->owned,
                         .held_results = core->mailbox.held_results,
                         .engine = core->engine };
}

Core *core_new(const char *node, bool is_shared, Clock *clock, const ClockReading *reading,
               Definitions *definitions, uint32_t seed) {
    follow_clock(clock, reading);
    Core *core = g_new(Core, 1);
    *core = (Core){
        .node = node,
        .is_shared = is_shared,
        .clock = clock,
        .seed = seed,
        .engine = engine_new(seed),
        .actions = g_array_new(false, false, sizeof(Action)),
        .turned_us = reading->until_us,
        .shared_us = reading->until_us,
        .revision = -1,
        .dead = g_ptr_array_new_with_free_func((GDestroyNotify)executor_unref),
        .fence.node = node,
    };
    mailbox_init(&core->mailbox);
    commits_define(core, definitions, reading->until_us);
    actions_add(core, (Action){ .kind = ACTION_PUBLISH });
    return core;
}

void core_free(Core *core) {
    for (Action action; core_next_action(core, &action);)
        action_clear(&action);
    g_array_unref(core->actions);
    mailbox_clear(&core->mailbox);
    cycle_free(core->cycle);
    g_clear_pointer(&core->effects, g_array_unref);
    engine_free(core->engine);
    partition_table_clear(&core->handover.plan);
    g_ptr_array_unref(core->dead);
    g_free(core->cycle_trouble);
    g_free(core->lease_trouble);
    g_free(core);
}
