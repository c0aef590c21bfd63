#include "cluster/runtime/renewer.h"

#include "store/cluster/executors.h"
#include "store/format.h"

enum {
    REST_US = 10 * 1000, /* Between rounds, however they are hurried. */
    STATEMENT_DEADLINE_MS = 4000,
    SKEW_WARNING_MS = 2000,
};

struct Renewer {
    RenewerHost host;
    GThread *thread;
    GAsyncQueue *hurries;
    _Atomic bool is_stopping, is_ended;

    /* The thread's own. */
    Store *store;
    NodeLease lease;
    bool is_shared, warned_of_skew, warned_of_roster;
};

typedef struct {
    RenewerHost host;
    LeaseReport report;
} Delivery;

static void write_node(Renewer *renewer, GError **error) {
    NodeRecord *record = &renewer->lease.record;
    record->skew_ms = g_get_real_time() / 1000 - clock_now_ms(renewer->host.clock);
    record->stopping = renewer->is_stopping;
    bool is_skewed = renewer->is_shared && ABS(record->skew_ms) >= SKEW_WARNING_MS;
    if (is_skewed && !renewer->warned_of_skew)
        g_warning("this machine's clock is %.1f s %s the store's, which the node follows",
                  (double)ABS(record->skew_ms) / 1000, record->skew_ms > 0 ? "ahead of" : "behind");
    renewer->warned_of_skew = is_skewed;
    store_write_node(renewer->store, record, error);
}

static bool share_roster(Renewer *renewer, GError **error) {
    bool has_shared = roster_share(renewer->host.roster, renewer->store, error);
    if (!has_shared && !renewer->warned_of_roster)
        g_warning("executors' heartbeats cannot be stored or read: %s", (*error)->message);
    renewer->warned_of_roster = !has_shared;
    return has_shared;
}

static void remove_node(const Renewer *renewer, const NodeRecord *node, GError **error) {
    if (renewer->is_shared)
        g_warning("node %s has fallen silent; its partitions go to the others", node->name);
    /* A node that froze inside a transaction keeps its locks until its connections end. Most dead
     * nodes hold none, and the fence does not rest on this, so a refusal stops nothing. */
    g_autoptr(GError) failure = NULL;
    if (!store_disconnect_node(renewer->store, node->id, &failure))
        g_warning("the connections of node %s cannot be ended: %s", node->name, failure->message);
    store_remove_node(renewer->store, node->id, node->pulses, error);
}

static void perform(Renewer *renewer, GError **error) {
    NodeLease *lease = &renewer->lease;
    Store *store = renewer->store;
    PartitionTable *table = &lease->report.table;
    switch (lease->step) {
    case LEASE_READ_CLOCK:
        store_now_ms(store, &lease->store_ms, error);
        break;
    case LEASE_WRITE_NODE:
        write_node(renewer, error);
        break;
    case LEASE_SHARE_ROSTER:
        share_roster(renewer, error);
        break;
    case LEASE_READ_NODES:
        g_clear_pointer(&lease->nodes, g_array_unref);
        lease->nodes = store_read_nodes(store, error);
        break;
    case LEASE_REMOVE_NODE:
        remove_node(renewer, lease->dead, error);
        break;
    case LEASE_MEND:
        store_mend(store, &lease->marks, &lease->partitions, error);
        break;
    case LEASE_PUT_BACK:
        store_put_back_partitions(store, &lease->marks, lease->partitions, error);
        break;
    case LEASE_READ_PARTITIONS:
        store_read_partitions(store, table, error);
        break;
    case LEASE_EVICT:
        g_warning("taking %d partitions from a node that cannot read the store's format; stop it, "
                  "and upgrade it",
                  __builtin_popcountll(lease->partitions));
        store_give_partitions(store, lease->partitions, table->epochs, lease->report.plan.owners,
                              error);
        break;
    case LEASE_TAKE:
        store_take_partitions(store, lease->partitions, table->epochs, renewer->host.id, error);
        break;
    case LEASE_FORGET_HEARTBEATS:
        store_forget_heartbeats(store, lease->store_ms - HEARTBEATS_KEPT_MS, error);
        break;
    case LEASE_DONE:
        break;
    }
}

static void deliver(void *data) {
    g_autofree Delivery *delivery = data;
    delivery->host.report(delivery->host.data, &delivery->report);
    lease_report_clear(&delivery->report);
}

/* Returns when the next round is due. */
static int64_t do_round(Renewer *renewer) {
    NodeLease *lease = &renewer->lease;
    bool was_failing = lease->failing_since_us;
    for (node_lease_begin(lease, g_get_monotonic_time()); lease->step != LEASE_DONE;) {
        GError *error = NULL;
        perform(renewer, &error);
        node_lease_step(lease, error, g_get_monotonic_time());
    }
    if (lease->failing_since_us && !was_failing)
        g_warning("the node cannot settle who owns the partitions: %s",
                  lease->report.error->message);
    Delivery delivery = { .host = renewer->host };
    int64_t next_us = node_lease_end(lease, &delivery.report);
    loop_post(renewer->host.loop, deliver, g_memdup2(&delivery, sizeof delivery));
    return next_us;
}

static void *run(void *data) {
    Renewer *renewer = data;
    g_autoptr(Store) store = renewer->store = store_take(renewer->host.stores);
    if (renewer->is_shared)
        store_set_deadline(store, STATEMENT_DEADLINE_MS);
    while (!renewer->is_ended) {
        int64_t next_us = do_round(renewer);
        g_usleep(REST_US);
        if (g_async_queue_timeout_pop(renewer->hurries, MAX(next_us - g_get_monotonic_time(), 0)))
            while (g_async_queue_try_pop(renewer->hurries))
                continue;
    }
    /* If either fails, executors beat again, and the others soon find this node dead. */
    g_autoptr(GError) error = NULL;
    if (share_roster(renewer, &error))
        store_remove_node(store, renewer->host.id, INT64_MAX, NULL);
    return NULL;
}

Renewer *renewer_start(const RenewerHost *host) {
    Renewer *renewer = g_new(Renewer, 1);
    *renewer = (Renewer){ .host = *host,
                          .hurries = g_async_queue_new(),
                          .is_shared = store_pool_is_shared(host->stores) };
    NodeRecord record = { .id = (char *)host->id,
                          .name = (char *)host->name,
                          .url = (char *)host->url,
                          .version = (char *)BELFRY_VERSION,
                          .started_ms = clock_now_ms(host->clock),
                          .format = STORE_FORMAT,
                          .lease_ms = host->lease_ms };
    node_lease_init(&renewer->lease, &record, renewer->is_shared, g_get_monotonic_time());
    renewer->thread = g_thread_new("renewer", run, renewer);
    return renewer;
}

void renewer_hurry(Renewer *renewer) {
    g_async_queue_push(renewer->hurries, renewer);
}

void renewer_mark_stopping(Renewer *renewer) {
    renewer->is_stopping = true;
    renewer_hurry(renewer);
}

void renewer_stop(Renewer *renewer) {
    renewer->is_ended = true;
    renewer_hurry(renewer);
    g_thread_join(renewer->thread);
    g_async_queue_unref(renewer->hurries);
    node_lease_clear(&renewer->lease);
    g_free(renewer);
}
