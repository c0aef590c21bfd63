#include "cluster/sharing.h"

#include "cluster/balance.h"
#include "cluster/watch.h"
#include "store/cluster/mend.h"

#define MEND_EVERY_MS 1000

struct Sharing {
    bool is_shared;
    Watch *watch;
    HighMarks marks;
    int64_t mend_at_ms;
    int64_t missing_since_ms; /* Rows of partitions have been; else 0. */
    PartitionSet untaken;     /* By the last step, though it tried. */
};

Sharing *sharing_new(bool is_shared) {
    Sharing *sharing = g_new(Sharing, 1);
    *sharing = (Sharing){ .is_shared = is_shared, .watch = watch_new() };
    return sharing;
}

void sharing_free(Sharing *sharing) {
    watch_free(sharing->watch);
    g_free(sharing);
}

static int64_t monotonic_ms(void) {
    return g_get_monotonic_time() / 1000;
}

/* Nobody can tell who owned a partition whose row is gone. No lease is renewed without all the
 * rows, so they are put back once every lease has run out. */
static bool mend(Sharing *sharing, Store *store, int64_t longest_lease_ms, GError **error) {
    if (monotonic_ms() < sharing->mend_at_ms)
        return true;
    PartitionSet missing = 0;
    if (!store_mend(store, &sharing->marks, &missing, error))
        return false;
    if (!missing)
        sharing->missing_since_ms = 0;
    else if (!sharing->missing_since_ms)
        sharing->missing_since_ms = monotonic_ms();
    sharing->mend_at_ms = monotonic_ms() + MEND_EVERY_MS;
    if (!missing ||
        (sharing->is_shared && monotonic_ms() - sharing->missing_since_ms < longest_lease_ms))
        return true;
    sharing->missing_since_ms = 0;
    return store_put_back_partitions(store, &sharing->marks, missing, error);
}

/* A store that is not shared is locked, so any other node is dead. */
static bool may_hold_lease(const Sharing *sharing, const char *node) {
    return sharing->is_shared && watch_may_hold_lease(sharing->watch, node);
}

static bool remove_node(const Sharing *sharing, Store *store, const NodeRecord *node,
                        GError **error) {
    if (sharing->is_shared)
        g_warning("node %s has fallen silent; its partitions go to the others", node->name);
    /* A node that froze inside a transaction keeps its locks until its connections end. Most dead
     * nodes hold none, and the fence does not rest on this, so a refusal stops nothing. */
    g_autoptr(GError) failure = NULL;
    if (!store_disconnect_node(store, node->id, &failure))
        g_warning("the connections of node %s cannot be ended: %s", node->name, failure->message);
    return store_remove_node(store, node->id, node->pulses, error);
}

/* Gives the nodes that remain. */
static GArray *remove_dead(Sharing *sharing, Store *store, const char *self, GError **error) {
    g_autoptr(GArray) nodes = store_read_nodes(store, error);
    if (!nodes)
        return NULL;
    watch_observe(sharing->watch, nodes, monotonic_ms());
    bool removed = false;
    for (unsigned i = 0; i < nodes->len; i++) {
        const NodeRecord *node = &g_array_index(nodes, NodeRecord, i);
        if (g_str_equal(node->id, self) || may_hold_lease(sharing, node->id))
            continue;
        if (!remove_node(sharing, store, node, error))
            return NULL;
        removed = true;
    }
    return removed ? store_read_nodes(store, error) : g_steal_pointer(&nodes);
}

/* If its row was deleted since it wrote it, the node would plan to give all its partitions away. */
static void count_in(GArray *nodes, const NodeRecord *self) {
    for (unsigned i = 0; i < nodes->len; i++)
        if (g_str_equal(g_array_index(nodes, NodeRecord, i).id, self->id))
            return;
    NodeRecord copy = { .id = g_strdup(self->id),
                        .stopping = self->stopping,
                        .format = self->format };
    g_array_append_val(nodes, copy);
}

static int64_t longest_lease_ms(const GArray *nodes) {
    int64_t longest_ms = DEAD_AFTER_MS;
    for (unsigned i = 0; i < nodes->len; i++)
        longest_ms = MAX(longest_ms, g_array_index(nodes, NodeRecord, i).lease_ms);
    return longest_ms;
}

/* A node that was frozen or cut off while the format rose may come back, and would drop the jobs
 * that it cannot read. It gets no share. Gives the partitions that such nodes have. */
static PartitionSet shut_out_outdated(const Sharing *sharing, GArray *nodes,
                                      const PartitionTable *table) {
    PartitionSet owned = 0;
    for (unsigned i = 0; i < nodes->len; i++) {
        NodeRecord *node = &g_array_index(nodes, NodeRecord, i);
        if (node->format >= sharing->marks.format)
            continue;
        node->stopping = true;
        owned |= partition_table_owned_by(table, node->id);
    }
    return owned;
}

/* A silent node is to get nothing more, and to keep what it has until it is found dead. */
static void make_plan(const Sharing *sharing, const GArray *nodes, const NodeRecord *self,
                      const PartitionTable *table, PartitionTable *plan) {
    const char *heirs[PARTITION_COUNT];
    balance_plan(nodes, table, heirs);
    partition_table_clear(plan);
    for (int i = 0; i < PARTITION_COUNT; i++) {
        bool is_silent = heirs[i] && watch_silence_ms(sharing->watch, heirs[i]) > 2 * PULSE_MS;
        const char *instead = self->stopping ? NULL : table->owners[i];
        plan->owners[i] = g_strdup(is_silent ? instead : heirs[i]);
    }
}

static PartitionSet find_orphans(const Sharing *sharing, const GArray *nodes,
                                 const PartitionTable *table) {
    PartitionSet orphans = PARTITIONS_ALL;
    for (unsigned i = 0; i < nodes->len; i++)
        orphans &= ~partition_table_owned_by(table, g_array_index(nodes, NodeRecord, i).id);
    for (int i = 0; i < PARTITION_COUNT; i++)
        if (table->owners[i] && may_hold_lease(sharing, table->owners[i]))
            orphans &= ~partition_bit(i);
    return orphans;
}

/* A take passes over a partition whose owner has just come back, but not twice in a row. */
static bool take(Sharing *sharing, Store *store, const char *self, PartitionSet orphans,
                 PartitionTable *table, GError **error) {
    PartitionSet untaken_before = sharing->untaken;
    sharing->untaken = 0;
    if (!orphans)
        return true;
    int64_t epochs[PARTITION_COUNT];
    memcpy(epochs, table->epochs, sizeof epochs);
    if (!store_take_partitions(store, orphans, epochs, self, error) ||
        !store_read_partitions(store, table, error))
        return false;
    for (int i = 0; i < PARTITION_COUNT; i++)
        if (table->epochs[i] == epochs[i])
            sharing->untaken |= orphans & partition_bit(i);
    return !(sharing->untaken & untaken_before) ||
           error_set(error, BELFRY_ERROR_UNAVAILABLE,
                     "%d partitions have no owner, and updates of the table partitions change "
                     "nothing; look for a trigger or a policy on it",
                     __builtin_popcountll(sharing->untaken));
}

static bool evict(Store *store, PartitionSet partitions, PartitionTable *table,
                  const PartitionTable *plan, GError **error) {
    if (!partitions)
        return true;
    g_warning("taking %d partitions from a node that cannot read the store's format; stop it, and "
              "upgrade it",
              __builtin_popcountll(partitions));
    return store_give_partitions(store, partitions, table->epochs, plan->owners, error) &&
           store_read_partitions(store, table, error);
}

bool sharing_step(Sharing *sharing, Store *store, const NodeRecord *self, PartitionTable *table,
                  PartitionTable *plan, GError **error) {
    g_autoptr(GArray) nodes = remove_dead(sharing, store, self->id, error);
    if (!nodes || !mend(sharing, store, longest_lease_ms(nodes), error) ||
        !store_read_partitions(store, table, error)) {
        sharing->mend_at_ms = 0;
        return false;
    }
    count_in(nodes, self);
    PartitionSet misplaced = shut_out_outdated(sharing, nodes, table);
    make_plan(sharing, nodes, self, table, plan);
    PartitionSet ours = partition_table_owned_by(plan, self->id);
    return evict(store, ours & misplaced, table, plan, error) &&
           take(sharing, store, self->id, ours & find_orphans(sharing, nodes, table), table, error);
}
