/* The owner's life, and its turn: hold what must wait, advance the engine, begin a cycle. */
#include "cluster/state.h"

enum {
    TURN_EVERY_MS = 1000,
    BUSY_TURN_MS = 5,                     /* While handing over or stopping. */
    FROZEN_AFTER_US = 5 * G_USEC_PER_SEC, /* Without a turn. */
    /* Results that other nodes have acknowledged may wait there: no run may time out meanwhile. */
    MAIL_FRESH_US = 3 * G_USEC_PER_SEC,
    STOP_LIMIT_US = 15 * G_USEC_PER_SEC,
    PARKED_LOOK_MS = 5,
};

void owner_wake(Owner *owner) {
    if (owner->is_woken || owner->is_closed)
        return;
    owner->is_woken = true;
    loop_timer_start(owner->timer, 0);
}

void owner_look_within(Owner *owner, int64_t delay_ms) {
    owner->look_at_us = MIN(owner->look_at_us, g_get_monotonic_time() + delay_ms * 1000);
    owner_wake(owner);
}

/* Whether this node has been hearing what executors tell it and the others, and storing it. */
bool owner_is_in_touch(const Owner *owner, int64_t now_us) {
    return !owner->writer_trouble && now_us < owner->lease_until_us &&
           now_us - owner->turned_us < FROZEN_AFTER_US &&
           (!owner->is_shared || now_us - owner->caught_up_us < MAIL_FRESH_US);
}

static void hold_what_must_wait(Owner *owner, int64_t now_us) {
    PartitionSet held = owner->owned;
    if (owner_is_in_touch(owner, now_us))
        held &= owner->taken | owner->behind | owner->handover.leaving | owner->handover.heirless;
    if (held != owner->held)
        engine_hold(owner->engine, held, owner_now_ms(owner));
    owner->held = held;
}

static void check_stopped(Owner *owner, int64_t now_us) {
    /* Results may never pause while the port is open, so only the second stop waits for them. */
    bool is_storing = post_has_work(&owner->post) || owner->cycle;
    bool is_done =
        handover_has_left_nothing(owner, now_us) && !(owner->has_handed_over && is_storing);
    if (!is_done && now_us - owner->stopping_since_us < STOP_LIMIT_US)
        return;
    if (!is_done)
        g_warning("stopping without a hand-over, since the store does not answer");
    owner->has_handed_over = true;
    LoopFunc stopped = owner->stopped;
    owner->stopped = NULL;
    stopped(owner->stopped_data);
}

static void turn(void *data) {
    Owner *owner = data;
    int64_t now_us = g_get_monotonic_time();
    handover_step(owner, now_us);
    hold_what_must_wait(owner, now_us);
    if (now_us - owner->turned_us >= FROZEN_AFTER_US)
        roster_restart_expiry(owner->host.roster);
    owner->turned_us = now_us;
    if (owner->stopped)
        check_stopped(owner, now_us);

    int64_t next_ms = engine_advance(owner->engine, owner_now_ms(owner));
    if (cycle_is_wanted(owner, now_us)) {
        cycle_begin(owner, now_us);
        next_ms = engine_advance(owner->engine, owner_now_ms(owner));
    }
    int64_t delay_ms = MIN(next_ms - owner_now_ms(owner), TURN_EVERY_MS);
    if (!owner->cycle)
        delay_ms = MIN(delay_ms, (owner->look_at_us - now_us) / 1000 + 1);
    if (owner->stopped || owner->handover.leaving || owner->held & ~owner->behind)
        delay_ms = MIN(delay_ms, owner->writer_trouble ? TURN_EVERY_MS : BUSY_TURN_MS);
    owner->is_woken = false;
    loop_timer_start(owner->timer, delay_ms);
}

void owner_publish(Owner *owner) {
    const char *trouble = owner->writer_trouble ? owner->writer_trouble : owner->pulse_trouble;
    const char *not_ready = trouble;
    if (owner->stopping_since_us)
        not_ready = "the node is stopping";
    else if (!trouble && (!owner->has_joined || (!owner->is_shared && !owner->owned)))
        not_ready = "the node is starting";
    desk_publish(&owner->desk, owner->revision, not_ready, owner->writer_trouble);

    bool does_chores = partition_in(owner->owned & ~owner->taken, 0) && !trouble;
    if (does_chores != owner->does_chores)
        owner->host.chores(owner->host.data, does_chores);
    owner->does_chores = does_chores;
}

void owner_define(Owner *owner, Definitions *definitions) {
    if (definitions->revision == owner->revision)
        return;
    engine_define(owner->engine, definitions, owner_now_ms(owner));
    if (owner->revision < 0) { /* These are all the apps, and so name no removals. */
        apps_list_others(roster_apps(owner->host.roster), definitions->apps,
                         definitions->removed_apps);
        presence_listen(owner);
    }
    owner->revision = definitions->revision;
    for (unsigned i = 0; i < definitions->removed_apps->len; i++)
        roster_remove_app(owner->host.roster, g_array_index(definitions->removed_apps, int32_t, i));
    for (unsigned i = 0; i < definitions->apps->len; i++)
        roster_define_app(owner->host.roster, definitions->apps->pdata[i]);
    metrics_define(owner->host.metrics, definitions);
    owner->host.defined(owner->host.data, definitions);
}

/* What the engine holds can never be committed now, and only the store knows what is true. */
void owner_reset(Owner *owner) {
    g_warning("this node has lost its hold on its partitions, and starts again from the store");
    engine_free(owner->engine);
    owner->engine = engine_new(g_random_int());
    owner->revision = -1;
    owner->owned = owner->taken = owner->behind = owner->held = 0;
    owner->handover.wanted = owner->handover.heirless = owner->handover.leaving = 0;
    post_start_over(owner);
    owner_look_within(owner, 0);
}

static void follow_clock(Owner *owner, const ClockReading *reading) {
    int64_t step_ms =
        clock_follow(owner->host.clock, reading->store_us, reading->from_us, reading->until_us);
    if (!step_ms)
        return;
    g_warning("the clock has stepped by %.1f s", (double)step_ms / 1000);
    engine_clock_stepped(owner->engine, step_ms, owner_now_ms(owner));
    if (ABS(step_ms) >= CLOCK_STEP_TOLD_MS)
        desk_note_clock_step(&owner->desk, (ClockStep){ step_ms, owner_now_ms(owner) });
    roster_restart_expiry(owner->host.roster);
}

static void on_pulse(void *data, PulseReport *report) {
    Owner *owner = data;
    if (owner->is_closed)
        return;
    g_free(owner->pulse_trouble);
    owner->pulse_trouble = report->error ? g_strdup(report->error->message) : NULL;
    if (!report->error) {
        follow_clock(owner, &report->clock);
        owner->has_joined = true;
        owner->lease_until_us = report->lease_until_us;
        if (report->has_shared)
            owner->shared_us = g_get_monotonic_time();
        for (int i = 0; i < PARTITION_COUNT; i++)
            if (report->table.epochs[i] > owner->fence.epochs[i])
                owner->taken |= owner->owned & partition_bit(i);
        if ((owner->taken & owner->owned) ||
            partition_table_owned_by(&report->table, owner->host.id) != owner->owned)
            owner_look_within(owner, 0);
        handover_replan(owner, report);
    }
    owner_publish(owner);
    owner_wake(owner);
}

static void on_event(void *data, const Event *event) {
    owner_tell(data, event);
}

static bool may_send(void *data, int64_t run_id) {
    const Owner *owner = data;
    return partition_in(owner->owned & ~owner->taken, run_id_partition(run_id)) &&
           g_get_monotonic_time() < owner->lease_until_us;
}

static void forward(void *data, const char *to, char *letter) {
    post_send(data, MAIL_LINK, -1, to, letter);
}

void owner_park(Owner *owner, const App *app, const char *incarnation, HttpExchange *exchange,
                int64_t wait_ms) {
    links_park(dispatcher_links(owner->dispatcher), app, incarnation, exchange, wait_ms);
    if (owner->is_shared)
        owner_look_within(owner, PARKED_LOOK_MS);
}

NodeGauges owner_gauges(Owner *owner) {
    return (NodeGauges){
        .engine = engine_gauges(owner->engine, owner_now_ms(owner)),
        .partitions = __builtin_popcountll(owner->owned),
        .held_results = (int64_t)owner->post.held_results,
        .calls = dispatcher_call_count(owner->dispatcher),
        .ready = owner_is_ready(owner, NULL),
    };
}

Owner *owner_new(const OwnerHost *host, GError **error) {
    g_autoptr(Store) store = store_take(host->stores);
    ClockReading reading;
    if (!clock_reading_take(store, &reading, error))
        return NULL;
    clock_follow(host->clock, reading.store_us, reading.from_us, reading.until_us);
    g_autoptr(Definitions) definitions = store_read_definitions(store, 0, 0, error);
    if (!definitions)
        return NULL;

    Owner *owner = g_new(Owner, 1);
    *owner = (Owner){
        .host = *host,
        .is_shared = store_pool_is_shared(host->stores),
        .engine = engine_new(g_random_int()),
        .timer = loop_timer_new(host->loop, turn, owner),
        .is_woken = true, /* By owner_start. */
        .revision = -1,
        .dead = g_ptr_array_new_with_free_func((GDestroyNotify)executor_unref),
        .fence.node = host->id,
    };
    owner->dispatcher =
        dispatcher_new(&(DispatcherHost){ host->loop, host->clock, host->stores, host->roster,
                                          host->guard, host->ca_file, host->shared_token },
                       &(Sink){ on_event, may_send, owner->is_shared ? forward : NULL, owner });
    post_init(&owner->post);
    desk_init(&owner->desk);
    owner_define(owner, definitions);
    owner_publish(owner);
    return owner;
}

void owner_start(Owner *owner, const char *url) {
    const OwnerHost *host = &owner->host;
    owner->writer = writer_start(&(WriterHost){ host->loop, host->stores, cycle_on_committed,
                                                cycle_on_finished, cycle_on_troubled, owner });
    owner->pulse = pulse_start(&(PulseHost){ host->loop, host->stores, host->clock, host->roster,
                                             host->id, host->name, url, on_pulse, owner });
    owner->turned_us = owner->shared_us = g_get_monotonic_time();
    loop_timer_start(owner->timer, 0);
}

void owner_stop(Owner *owner, LoopFunc stopped, void *data) {
    if (!owner->stopping_since_us)
        owner->stopping_since_us = g_get_monotonic_time();
    owner->stopped = stopped;
    owner->stopped_data = data;
    pulse_mark_stopping(owner->pulse);
    owner_publish(owner);
    owner_wake(owner);
}

void owner_close(Owner *owner) {
    if (!owner)
        return;
    owner->is_closed = true;
    desk_close(&owner->desk);
    writer_stop(owner->writer);
    g_clear_pointer(&owner->pulse, pulse_stop);
    dispatcher_free(owner->dispatcher);
    post_close(&owner->post);
    loop_timer_free(owner->timer);
}

void owner_free(Owner *owner) {
    if (!owner)
        return;
    cycle_free(owner->cycle);
    g_clear_pointer(&owner->effects, g_array_unref);
    engine_free(owner->engine);
    partition_table_clear(&owner->handover.plan);
    g_ptr_array_unref(owner->dead);
    desk_clear(&owner->desk);
    g_free(owner->writer_trouble);
    g_free(owner->pulse_trouble);
    g_free(owner);
}
