#include "cluster/core/node_lease.h"

#include "cluster/core/balance.h"
#include "store/format.h"

enum {
    ROUND_EVERY_US = 200 * 1000,
    LONE_ROUND_EVERY_US = 2 * G_USEC_PER_SEC, /* A lone node needs only the clock, and readiness. */
    SILENT_AFTER_MS = 500,
    MEND_EVERY_US = G_USEC_PER_SEC,
    WITHDRAW_AFTER_US = 5 * G_USEC_PER_SEC,
};

void lease_report_clear(LeaseReport *report) {
    g_clear_error(&report->error);
    partition_table_clear(&report->table);
    partition_table_clear(&report->plan);
}

void node_lease_init(NodeLease *lease, const NodeRecord *record, bool is_shared, int64_t now_us) {
    *lease = (NodeLease){
        .record = *record, .is_shared = is_shared, .liveness = liveness_new(), .forgot_us = now_us
    };
}

void node_lease_clear(NodeLease *lease) {
    g_clear_pointer(&lease->nodes, g_array_unref);
    lease_report_clear(&lease->report);
    liveness_free(lease->liveness);
}

/* A node that cannot settle the partitions gets no lease, and so runs nothing. If it went on
 * renewing, the others would leave its jobs to it. So it withdraws, until it can settle them. */
void node_lease_begin(NodeLease *lease, int64_t now_us) {
    lease->began_us = now_us;
    lease->moved_by = LEASE_DONE;
    lease->is_withdrawn =
        lease->failing_since_us && now_us - lease->failing_since_us >= WITHDRAW_AFTER_US;
    lease->step = lease->is_withdrawn ? LEASE_READ_NODES : LEASE_READ_CLOCK;
}

static LeaseStep after_clock(NodeLease *lease, int64_t now_us) {
    lease->report.clock = (ClockReading){ lease->store_ms, lease->began_us, now_us };
    lease->record.seen_ms = lease->store_ms;
    lease->record.pulses++;
    return LEASE_WRITE_NODE;
}

/* A store that is not shared is locked, so any other node is dead. */
static bool may_hold_lease(const NodeLease *lease, const char *node) {
    return lease->is_shared && liveness_may_hold_lease(lease->liveness, node);
}

static LeaseStep mend_if_due(const NodeLease *lease, int64_t now_us) {
    return now_us < lease->mend_at_us ? LEASE_READ_PARTITIONS : LEASE_MEND;
}

static bool find_dead(NodeLease *lease, unsigned from) {
    for (unsigned i = from; i < lease->nodes->len; i++) {
        lease->dead = &g_array_index(lease->nodes, NodeRecord, i);
        if (!g_str_equal(lease->dead->id, lease->record.id) &&
            !may_hold_lease(lease, lease->dead->id))
            return true;
    }
    return false;
}

static LeaseStep after_nodes(NodeLease *lease, int64_t now_us) {
    if (lease->moved_by == LEASE_REMOVE_NODE)
        return mend_if_due(lease, now_us);
    lease->observed_us = now_us;
    liveness_observe(lease->liveness, lease->nodes, now_us / 1000);
    return find_dead(lease, 0) ? LEASE_REMOVE_NODE : mend_if_due(lease, now_us);
}

static LeaseStep after_removal(NodeLease *lease) {
    lease->moved_by = LEASE_REMOVE_NODE;
    unsigned removed = lease->dead - &g_array_index(lease->nodes, NodeRecord, 0);
    return find_dead(lease, removed + 1) ? LEASE_REMOVE_NODE : LEASE_READ_NODES;
}

/* Nobody can tell who owned a partition whose row is gone. No lease is renewed without all the
 * rows, so they are put back once every lease has run out. */
static LeaseStep after_mending(NodeLease *lease, int64_t now_us) {
    lease->mend_at_us = now_us + MEND_EVERY_US;
    if (!lease->partitions || !lease->missing_since_us)
        lease->missing_since_us = lease->partitions ? now_us : 0;
    int64_t longest_ms = MAX(lease->record.lease_ms, FIRST_RELEASE_LEASE_MS);
    for (unsigned i = 0; i < lease->nodes->len; i++)
        longest_ms = MAX(longest_ms, g_array_index(lease->nodes, NodeRecord, i).lease_ms);
    if (!lease->partitions ||
        (lease->is_shared && now_us - lease->missing_since_us < longest_ms * 1000))
        return LEASE_READ_PARTITIONS;
    lease->missing_since_us = 0;
    return LEASE_PUT_BACK;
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

/* A node that was frozen or cut off while the format rose may come back, and would drop the jobs
 * that it cannot read. It gets no share. Gives the partitions that such nodes have. */
static PartitionSet shut_out_outdated(NodeLease *lease) {
    PartitionSet owned = 0;
    for (unsigned i = 0; i < lease->nodes->len; i++) {
        NodeRecord *node = &g_array_index(lease->nodes, NodeRecord, i);
        if (node->format >= lease->marks.format)
            continue;
        node->stopping = true;
        owned |= partition_table_owned_by(&lease->report.table, node->id);
    }
    return owned;
}

/* A silent node is to get nothing more, and to keep what it has until it is found dead. */
static void make_plan(NodeLease *lease) {
    LeaseReport *report = &lease->report;
    const char *heirs[PARTITION_COUNT];
    balance_plan(lease->nodes, &report->table, heirs);
    partition_table_clear(&report->plan);
    for (int i = 0; i < PARTITION_COUNT; i++) {
        bool is_silent =
            heirs[i] && liveness_silence_ms(lease->liveness, heirs[i]) >= SILENT_AFTER_MS;
        const char *instead = lease->record.stopping ? NULL : report->table.owners[i];
        report->plan.owners[i] = g_strdup(is_silent ? instead : heirs[i]);
    }
}

static PartitionSet find_orphans(const NodeLease *lease) {
    const PartitionTable *table = &lease->report.table;
    PartitionSet orphans = PARTITIONS_ALL;
    for (unsigned i = 0; i < lease->nodes->len; i++)
        orphans &= ~partition_table_owned_by(table, g_array_index(lease->nodes, NodeRecord, i).id);
    for (int i = 0; orphans && i < PARTITION_COUNT; i++)
        if (table->owners[i] && may_hold_lease(lease, table->owners[i]))
            orphans &= ~partition_bit(i);
    return orphans;
}

static LeaseStep fail_to_settle(NodeLease *lease, GError *error, int64_t now_us) {
    lease->report.error = error;
    lease->mend_at_us = 0;
    if (!lease->failing_since_us)
        lease->failing_since_us = now_us;
    return LEASE_DONE;
}

/* A node stops sending a sixth of its lease before the others may count it dead. The first release
 * reads no announcement, and grants each node 3 s. */
static int64_t may_send_until_us(const NodeLease *lease) {
    int64_t lease_ms = lease->record.lease_ms;
    for (unsigned i = 0; i < lease->nodes->len; i++)
        if (g_array_index(lease->nodes, NodeRecord, i).format == STORE_FIRST_FORMAT)
            lease_ms = MIN(lease_ms, FIRST_RELEASE_LEASE_MS);
    return lease->is_shared ? lease->began_us + lease_ms * 1000 * 5 / 6 : INT64_MAX;
}

/* Heartbeats are not forgotten before a node has run for as long as they are kept, so that
 * executors can beat again after downtime. */
static LeaseStep after_settling(NodeLease *lease, int64_t now_us) {
    if (lease->is_withdrawn) {
        node_lease_begin(lease, now_us);
        lease->is_withdrawn = false;
        return LEASE_READ_CLOCK;
    }
    lease->failing_since_us = 0;
    lease->report.lease_until_us = may_send_until_us(lease);
    if (now_us - lease->forgot_us < HEARTBEATS_KEPT_MS * 1000)
        return LEASE_DONE;
    lease->forgot_us = now_us;
    return LEASE_FORGET_HEARTBEATS;
}

/* A take passes over a partition whose owner has just come back, but not twice in a row. */
static LeaseStep after_taking(NodeLease *lease, int64_t now_us) {
    PartitionSet untaken_before = lease->untaken;
    lease->untaken = 0;
    for (int i = 0; i < PARTITION_COUNT; i++)
        if (lease->report.table.epochs[i] == lease->epochs[i])
            lease->untaken |= lease->partitions & partition_bit(i);
    if (!(lease->untaken & untaken_before))
        return after_settling(lease, now_us);
    GError *error = NULL;
    error_set(&error, BELFRY_ERROR_UNAVAILABLE,
              "%d partitions have no owner, and updates of the table partitions change "
              "nothing; look for a trigger or a policy on it",
              __builtin_popcountll(lease->untaken));
    return fail_to_settle(lease, error, now_us);
}

static LeaseStep after_partitions(NodeLease *lease, int64_t now_us) {
    const LeaseReport *report = &lease->report;
    if (lease->moved_by == LEASE_TAKE)
        return after_taking(lease, now_us);
    PartitionSet misplaced = 0;
    if (lease->moved_by != LEASE_EVICT) {
        count_in(lease->nodes, &lease->record);
        misplaced = shut_out_outdated(lease);
        make_plan(lease);
    }
    PartitionSet ours = partition_table_owned_by(&report->plan, lease->record.id);
    lease->partitions = ours & misplaced;
    if (lease->partitions)
        return lease->moved_by = LEASE_EVICT;
    lease->partitions = ours & find_orphans(lease);
    memcpy(lease->epochs, report->table.epochs, sizeof lease->epochs);
    if (lease->partitions)
        return lease->moved_by = LEASE_TAKE;
    lease->untaken = 0;
    return after_settling(lease, now_us);
}

static LeaseStep after_success(NodeLease *lease, int64_t now_us) {
    switch (lease->step) {
    case LEASE_READ_CLOCK:
        return after_clock(lease, now_us);
    case LEASE_WRITE_NODE:
        return LEASE_SHARE_ROSTER;
    case LEASE_SHARE_ROSTER:
        lease->report.has_shared_roster = true;
        return LEASE_READ_NODES;
    case LEASE_READ_NODES:
        return after_nodes(lease, now_us);
    case LEASE_REMOVE_NODE:
        return after_removal(lease);
    case LEASE_MEND:
        return after_mending(lease, now_us);
    case LEASE_PUT_BACK:
    case LEASE_EVICT:
    case LEASE_TAKE:
        return LEASE_READ_PARTITIONS;
    case LEASE_READ_PARTITIONS:
        return after_partitions(lease, now_us);
    case LEASE_FORGET_HEARTBEATS:
    case LEASE_DONE:
        break;
    }
    return LEASE_DONE;
}

void node_lease_step(NodeLease *lease, GError *error, int64_t now_us) {
    if (!error) {
        lease->step = after_success(lease, now_us);
    } else if (lease->step == LEASE_SHARE_ROSTER) {
        g_error_free(error);
        lease->step = LEASE_READ_NODES;
    } else if (lease->step >= LEASE_READ_NODES && lease->step <= LEASE_TAKE) {
        lease->step = fail_to_settle(lease, error, now_us);
    } else {
        lease->report.error = error;
        lease->step = LEASE_DONE;
    }
}

int64_t node_lease_end(NodeLease *lease, LeaseReport *out_report) {
    *out_report = lease->report;
    lease->report = (LeaseReport){ 0 };
    if (!lease->is_shared)
        return lease->began_us + LONE_ROUND_EVERY_US;
    /* A round begins just as a silent node's lease runs out, so that its jobs wait no longer. */
    int64_t next_us = lease->began_us + ROUND_EVERY_US;
    int64_t expiry_ms = liveness_next_expiry_ms(lease->liveness);
    bool expires_first = !out_report->error && expiry_ms < (next_us - lease->observed_us) / 1000;
    return expires_first ? lease->observed_us + expiry_ms * 1000 : next_us;
}
