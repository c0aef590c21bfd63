/* The core's host on the loop: it gives the core its inputs, and carries out its actions. */
#include <malloc.h>

#include "cluster/runtime/state.h"

enum {
    PARKED_READ_US = 5 * 1000, /* Mail may already wait for a poll that has just come. */
};

static void start_cycle(Owner *owner, Cycle *cycle) {
    if (cycle->reads) {
        g_auto(GStrv) waiting = links_waiting(dispatcher_links(owner->dispatcher));
        g_autoptr(GStrvBuilder) addressees = g_strv_builder_new();
        g_strv_builder_add(addressees, owner->host.id);
        if (owner->is_shared)
            g_strv_builder_addv(addressees, (const char **)waiting);
        cycle->addressees = g_strv_builder_end(addressees);
    }
    owner->cycle = cycle;
    writer_submit(owner->writer, cycle);
}

static void on_executor_up(void *data, Executor *executor) {
    Owner *owner = data;
    core_executor_up(owner->core, executor, g_get_monotonic_time());
    owner_wake(owner);
}

static void on_executor_down(void *data, const Executor *executor, Departure why) {
    Owner *owner = data;
    core_executor_down(owner->core, executor, why, g_get_monotonic_time());
    owner_wake(owner);
}

static void on_unshared(void *data) {
    Owner *owner = data;
    if (owner->renewer)
        renewer_hurry(owner->renewer);
}

static bool can_hear(void *data) {
    return core_can_hear(((Owner *)data)->core, g_get_monotonic_time());
}

static void define(Owner *owner, Definitions *definitions, bool is_first) {
    Roster *roster = owner->host.roster;
    if (is_first) { /* The first definitions have all the apps, and so name no removals. */
        apps_list_others(roster_apps(roster), definitions->apps, definitions->removed_apps);
        roster_listen(roster, &(RosterListener){ on_executor_up, on_executor_down, on_unshared,
                                                 can_hear, owner });
    }
    for (unsigned i = 0; i < definitions->removed_apps->len; i++)
        roster_remove_app(roster, g_array_index(definitions->removed_apps, int32_t, i));
    for (unsigned i = 0; i < definitions->apps->len; i++)
        roster_define_app(roster, definitions->apps->pdata[i]);
    metrics_define(owner->host.metrics, definitions);
    owner->host.defined(owner->host.data, definitions);
}

static void publish(Owner *owner) {
    CoreStatus status = core_status(owner->core);
    requests_publish(&owner->requests, &status);
    if (status.does_chores != owner->does_chores)
        owner->host.chores(owner->host.data, status.does_chores);
    owner->does_chores = status.does_chores;
}

static void deliver(Owner *owner, const Mail *mail) {
    if (!links_take_letter(dispatcher_links(owner->dispatcher), mail->to, mail->body))
        return;
    core_delivered(owner->core, mail->key);
    owner_wake(owner);
}

static void carry_out(Owner *owner, const Action *action) {
    switch (action->kind) {
    case ACTION_CYCLE:
        start_cycle(owner, action->cycle);
        break;
    case ACTION_PERFORM:
        for (unsigned i = 0; i < action->effects->len; i++)
            dispatcher_perform(owner->dispatcher, &g_array_index(action->effects, Effect, i));
        break;
    case ACTION_ACKNOWLEDGE:
        action->done(action->stored, action->data);
        break;
    case ACTION_ANSWER:
        requests_answer(&owner->requests, &action->reply);
        break;
    case ACTION_DELIVER:
        deliver(owner, &action->mail);
        break;
    case ACTION_DEFINE:
        define(owner, action->definitions, action->is_first);
        break;
    case ACTION_RESTART_EXPIRY:
        roster_restart_expiry(owner->host.roster);
        break;
    case ACTION_CLOCK_STEPPED:
        requests_note_clock_step(&owner->requests, action->step);
        break;
    case ACTION_PUBLISH:
        publish(owner);
        break;
    case ACTION_STOPPED:
        owner->stopped(owner->stopped_data);
        break;
    case ACTION_LOG:
        g_log_structured(G_LOG_DOMAIN, action->level, "MESSAGE", "%s", action->text);
        break;
    }
}

/* An action may lead to an input, whose own actions then wait their turn. */
static void act(Owner *owner) {
    if (owner->is_acting)
        return;
    owner->is_acting = true;
    for (Action action; core_next_action(owner->core, &action); action_clear(&action))
        carry_out(owner, &action);
    owner->is_acting = false;
}

static void after_input(Owner *owner) {
    act(owner);
    owner_wake(owner);
}

static void turn(void *data) {
    Owner *owner = data;
    Outbound outbound = { dispatcher_starting(owner->dispatcher),
                          dispatcher_calling(owner->dispatcher) };
    int64_t now_us = g_get_monotonic_time();
    int64_t delay_ms = core_turn(owner->core, outbound, now_us);
    owner->is_woken = false;
    loop_timer_start(owner->timer, delay_ms - (g_get_monotonic_time() - now_us) / 1000);
    act(owner);
    requests_expire(&owner->requests, now_us);
    if (surge_has_passed(&owner->surge, now_us))
        malloc_trim(0);
}

static void on_committed(void *data) {
    Owner *owner = data;
    if (owner->is_closed)
        return;
    if (owner->cycle->commit_us)
        metrics_committed(owner->host.metrics, owner->cycle->batch, owner->cycle->commit_us);
    surge_add(&owner->surge, owner->cycle->batch->runs->len);
    core_committed(owner->core, g_get_monotonic_time());
    after_input(owner);
}

static void on_cycle_done(void *data) {
    Owner *owner = data;
    if (owner->is_closed)
        return;
    const Takeover *takeover = owner->cycle->takeover;
    surge_add(&owner->surge, takeover ? takeover->jobs->len : 0);
    core_cycle_done(owner->core, g_get_monotonic_time());
    after_input(owner);
}

static void on_cycle_failed(void *data, const GError *error) {
    Owner *owner = data;
    if (owner->is_closed)
        return;
    metrics_commit_failed(owner->host.metrics);
    core_cycle_failed(owner->core, error);
    after_input(owner);
}

static void on_lease_report(void *data, LeaseReport *report) {
    Owner *owner = data;
    if (owner->is_closed)
        return;
    core_lease_report(owner->core, report, g_get_monotonic_time());
    after_input(owner);
}

void owner_tell(Owner *owner, const Event *event) {
    if (owner->is_closed)
        return;
    core_tell(owner->core, event, g_get_monotonic_time());
    owner_wake(owner);
}

void owner_report(Owner *owner, const Event *results, size_t count, Stored done, void *data) {
    if (owner->is_closed) {
        done(count == 0, data);
        return;
    }
    core_report(owner->core, results, count, done, data, g_get_monotonic_time());
    after_input(owner);
}

static void on_event(void *data, const Event *event) {
    owner_tell(data, event);
}

static bool may_send(void *data, int64_t run_id) {
    return core_may_send(((Owner *)data)->core, run_id, g_get_monotonic_time());
}

static void forward(void *data, const char *to, char *body) {
    Owner *owner = data;
    core_mail(owner->core, MAIL_LINK, -1, to, body);
    owner_wake(owner);
}

void owner_park(Owner *owner, const App *app, const char *incarnation, HttpExchange *exchange,
                int64_t wait_ms) {
    links_park(dispatcher_links(owner->dispatcher), app, incarnation, exchange, wait_ms);
    if (!owner->is_shared)
        return;
    core_read_by(owner->core, g_get_monotonic_time() + PARKED_READ_US);
    owner_wake(owner);
}

bool owner_is_cut_off(const Owner *owner) {
    return core_is_cut_off(owner->core, g_get_monotonic_time());
}

NodeGauges owner_gauges(Owner *owner) {
    CoreStatus status = core_status(owner->core);
    return (NodeGauges){
        .engine = engine_gauges(status.engine, owner_now_ms(owner)),
        .partitions = __builtin_popcountll(status.owned),
        .held_results = (int64_t)status.held_results,
        .calls = dispatcher_call_count(owner->dispatcher),
        .ready = !status.not_ready,
    };
}

Owner *owner_new(const OwnerHost *host, GError **error) {
    g_autoptr(Store) store = store_take(host->stores);
    ClockReading reading = { .from_us = g_get_monotonic_time() };
    if (!store_now_ms(store, &reading.store_ms, error))
        return NULL;
    reading.until_us = g_get_monotonic_time();
    g_autoptr(Definitions) definitions = store_read_definitions(store, 0, 0, error);
    if (!definitions)
        return NULL;

    Owner *owner = g_new(Owner, 1);
    bool is_shared = store_pool_is_shared(host->stores);
    *owner = (Owner){
        .host = *host,
        .is_shared = is_shared,
        .core = core_new(host->id, is_shared, host->clock, &reading, definitions, g_random_int()),
        .timer = loop_timer_new(host->loop, turn, owner),
        .is_woken = true, /* The first turn waits for owner_start. */
    };
    owner->dispatcher =
        dispatcher_new(&(DispatcherHost){ host->loop, host->clock, host->stores, host->roster,
                                          host->guard, host->ca_file, host->shared_token },
                       &(Sink){ on_event, may_send, is_shared ? forward : NULL, owner });
    requests_init(&owner->requests);
    act(owner);
    return owner;
}

void owner_start(Owner *owner, const char *url) {
    const OwnerHost *host = &owner->host;
    owner->writer = writer_start(&(WriterHost){ host->loop, host->stores, on_committed,
                                                on_cycle_done, on_cycle_failed, owner });
    owner->renewer =
        renewer_start(&(RenewerHost){ host->loop, host->stores, host->clock, host->roster, host->id,
                                      host->name, url, host->lease_ms, on_lease_report, owner });
    loop_timer_start(owner->timer, 0);
}

void owner_stop(Owner *owner, LoopFunc stopped, void *data) {
    owner->stopped = stopped;
    owner->stopped_data = data;
    renewer_mark_stopping(owner->renewer);
    core_stop(owner->core, g_get_monotonic_time());
    after_input(owner);
}

void owner_close(Owner *owner) {
    if (!owner)
        return;
    owner->is_closed = true;
    requests_close(&owner->requests);
    writer_stop(owner->writer);
    g_clear_pointer(&owner->renewer, renewer_stop);
    dispatcher_free(owner->dispatcher);
    core_close(owner->core);
    act(owner);
    loop_timer_free(owner->timer);
}

void owner_free(Owner *owner) {
    if (!owner)
        return;
    core_free(owner->core);
    requests_clear(&owner->requests);
    g_free(owner);
}
