#include "cluster/pulse.h"

#include "cluster/sharing.h"
#include "cluster/watch.h"
#include "schedule/duration.h"
#include "store/cluster/executors.h"
#include "store/format.h"

#define LONE_PULSE_MS 2000 /* With no other node, it is only for the clock and readiness. */
#define REST_MS 10         /* Between pulses that were asked for. */
#define STATEMENT_DEADLINE_MS 4000
#define WITHDRAW_AFTER_US (5 * G_USEC_PER_SEC)
#define SKEW_WARNING_MS 2000
#define HEARTBEATS_KEPT_MS HOUR_MS

struct Pulse {
    PulseHost host;
    GThread *thread;
    GAsyncQueue *pokes;
    _Atomic bool is_stopping, is_ended;

    /* The thread's own. */
    Store *store;
    NodeRecord record;
    Sharing *sharing;
    int64_t failing_since_us; /* Sharing the partitions is; else 0. */
    bool warned_of_skew, warned_of_roster;
    int64_t tidied_us;
};

typedef struct {
    PulseReport report;
    void (*deliver)(void *data, PulseReport *report);
    void *data;
} Delivery;

bool clock_reading_take(Store *store, ClockReading *out, GError **error) {
    int64_t from_us = g_get_monotonic_time(), store_ms;
    if (!store_now_ms(store, &store_ms, error))
        return false;
    /* The reading was rounded down, by up to a millisecond. */
    *out = (ClockReading){ store_ms * 1000, from_us - 1000, g_get_monotonic_time() };
    return true;
}

static bool renew(Pulse *pulse, PulseReport *report, GError **error) {
    int64_t from_us = g_get_monotonic_time();
    if (!clock_reading_take(pulse->store, &report->clock, error))
        return false;
    NodeRecord *record = &pulse->record;
    record->seen_ms = report->clock.store_us / 1000;
    record->skew_ms = g_get_real_time() / 1000 - clock_now_ms(pulse->host.clock);
    record->stopping = pulse->is_stopping;
    record->pulses++;
    bool is_shared = store_pool_is_shared(pulse->host.stores);
    bool is_skewed = is_shared && ABS(record->skew_ms) >= SKEW_WARNING_MS;
    if (is_skewed && !pulse->warned_of_skew)
        g_warning("this machine's clock is %.1f s %s the store's, which the node follows",
                  (double)ABS(record->skew_ms) / 1000, record->skew_ms > 0 ? "ahead of" : "behind");
    pulse->warned_of_skew = is_skewed;
    report->lease_until_us = is_shared ? from_us + LEASE_MS * INT64_C(1000) : INT64_MAX;
    return store_write_node(pulse->store, record, error);
}

static bool share_partitions(Pulse *pulse, PulseReport *report) {
    if (sharing_step(pulse->sharing, pulse->store, &pulse->record, &report->table, &report->plan,
                     &report->error)) {
        pulse->failing_since_us = 0;
        return true;
    }
    if (!pulse->failing_since_us) {
        g_warning("the node cannot settle who owns the partitions: %s", report->error->message);
        pulse->failing_since_us = g_get_monotonic_time();
    }
    return false;
}

/* A node that cannot share the partitions gets no lease, and so runs nothing. If it went on
 * showing life, the others would leave its jobs to it. */
static bool may_show_life(Pulse *pulse, PulseReport *report) {
    if (!pulse->failing_since_us ||
        g_get_monotonic_time() - pulse->failing_since_us < WITHDRAW_AFTER_US)
        return true;
    return sharing_step(pulse->sharing, pulse->store, &pulse->record, &report->table, &report->plan,
                        &report->error);
}

/* Not before a node has run for that long, so that executors can beat again after downtime. */
static bool tidy(Pulse *pulse, GError **error) {
    int64_t now_us = g_get_monotonic_time();
    if (now_us - pulse->tidied_us < HEARTBEATS_KEPT_MS * 1000)
        return true;
    pulse->tidied_us = now_us;
    return store_forget_heartbeats(pulse->store, pulse->record.seen_ms - HEARTBEATS_KEPT_MS, error);
}

/* A failure must not cost the lease: the node would stay alive, keep its jobs and run none. */
static bool share_roster(Pulse *pulse) {
    g_autoptr(GError) error = NULL;
    bool has_shared = roster_share(pulse->host.roster, pulse->store, &error);
    if (!has_shared && !pulse->warned_of_roster)
        g_warning("executors' heartbeats cannot be stored or read: %s", error->message);
    pulse->warned_of_roster = !has_shared;
    return has_shared;
}

static void deliver(void *data) {
    g_autofree Delivery *delivery = data;
    delivery->deliver(delivery->data, &delivery->report);
    g_clear_error(&delivery->report.error);
    partition_table_clear(&delivery->report.table);
    partition_table_clear(&delivery->report.plan);
}

static void beat(Pulse *pulse) {
    Delivery *delivery = g_new0(Delivery, 1);
    delivery->deliver = pulse->host.report;
    delivery->data = pulse->host.data;
    PulseReport *report = &delivery->report;
    if (may_show_life(pulse, report) && renew(pulse, report, &report->error)) {
        report->has_shared = share_roster(pulse);
        if (share_partitions(pulse, report))
            tidy(pulse, &report->error);
    }
    loop_post(pulse->host.loop, deliver, delivery);
}

static void *run(void *data) {
    Pulse *pulse = data;
    g_autoptr(Store) store = pulse->store = store_take(pulse->host.stores);
    bool is_shared = store_pool_is_shared(pulse->host.stores);
    if (is_shared)
        store_set_deadline(store, STATEMENT_DEADLINE_MS);
    while (!pulse->is_ended) {
        beat(pulse);
        g_usleep(REST_MS * 1000UL);
        guint64 wait_ms = (is_shared ? PULSE_MS : LONE_PULSE_MS) - REST_MS;
        if (g_async_queue_timeout_pop(pulse->pokes, wait_ms * 1000))
            while (g_async_queue_try_pop(pulse->pokes))
                continue;
    }
    /* If either fails, executors beat again, and the others soon find this node dead. */
    if (share_roster(pulse))
        store_remove_node(store, pulse->host.id, INT64_MAX, NULL);
    return NULL;
}

Pulse *pulse_start(const PulseHost *host) {
    Pulse *pulse = g_new(Pulse, 1);
    *pulse = (Pulse){
        .host = *host,
        .pokes = g_async_queue_new(),
        .record = { .id = (char *)host->id,
                    .name = (char *)host->name,
                    .url = (char *)host->url,
                    .version = (char *)BELFRY_VERSION,
                    .started_ms = clock_now_ms(host->clock),
                    .format = STORE_FORMAT,
                    .lease_ms = DEAD_AFTER_MS },
        .sharing = sharing_new(store_pool_is_shared(host->stores)),
        .tidied_us = g_get_monotonic_time(),
    };
    pulse->thread = g_thread_new("pulse", run, pulse);
    return pulse;
}

void pulse_poke(Pulse *pulse) {
    g_async_queue_push(pulse->pokes, pulse);
}

void pulse_mark_stopping(Pulse *pulse) {
    pulse->is_stopping = true;
    pulse_poke(pulse);
}

void pulse_stop(Pulse *pulse) {
    if (!pulse)
        return;
    pulse->is_ended = true;
    pulse_poke(pulse);
    g_thread_join(pulse->thread);
    g_async_queue_unref(pulse->pokes);
    sharing_free(pulse->sharing);
    g_free(pulse);
}
