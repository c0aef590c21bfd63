#include "check.h"
#include "cluster/core/node_lease.h"

#define START_US (INT64_C(1000) * G_USEC_PER_SEC)

typedef struct {
    NodeLease lease;
    int64_t now_us;
    int64_t other_format; /* Of a second node, which is always alive; 0 for none. */
    int failing_read;     /* From 1: which read of the partitions fails in each round. */
    int renewals;
} Rig;

static void read_nodes(Rig *rig) {
    g_clear_pointer(&rig->lease.nodes, g_array_unref);
    rig->lease.nodes = g_array_new(false, false, sizeof(NodeRecord));
    g_array_append_val(rig->lease.nodes, rig->lease.record);
    NodeRecord other = { "other", .pulses = rig->now_us, .format = rig->other_format,
                         .lease_ms = 3000 };
    if (rig->other_format)
        g_array_append_val(rig->lease.nodes, other);
}

/* This node owns every partition. Returns for how many milliseconds it may send, or -1. */
static int64_t do_round(Rig *rig) {
    NodeLease *lease = &rig->lease;
    int reads = 0;
    for (node_lease_begin(lease, rig->now_us); lease->step != LEASE_DONE;) {
        GError *error = NULL;
        rig->renewals += lease->step == LEASE_WRITE_NODE;
        if (lease->step == LEASE_READ_NODES)
            read_nodes(rig);
        if (lease->step == LEASE_READ_PARTITIONS && ++reads == rig->failing_read)
            error_set(&error, BELFRY_ERROR_UNAVAILABLE, "no rows");
        for (int i = 0; i < PARTITION_COUNT; i++)
            if (!lease->report.table.owners[i])
                lease->report.table.owners[i] = g_strdup("self");
        lease->partitions = 0;
        node_lease_step(lease, error, rig->now_us);
    }
    LeaseReport report;
    int64_t next_us = node_lease_end(lease, &report);
    int64_t sending_ms = report.error ? -1 : (report.lease_until_us - rig->now_us) / 1000;
    lease_report_clear(&report);
    rig->now_us = next_us;
    return sending_ms;
}

static Rig rig_with(int64_t lease_ms) {
    Rig rig = { .now_us = START_US };
    node_lease_init(&rig.lease, &(NodeRecord){ "self", .format = 2, .lease_ms = lease_ms }, true,
                    START_US);
    return rig;
}

static void a_node_stops_sending_before_its_lease_ends(void **state) {
    Rig rig = rig_with(1500);
    assert_int_equal(do_round(&rig), 1250);
    node_lease_clear(&rig.lease);
}

static void the_first_release_grants_no_more_than_three_seconds(void **state) {
    Rig rig = rig_with(12000);
    rig.other_format = 2;
    assert_int_equal(do_round(&rig), 10000);
    rig.other_format = 1;
    assert_int_equal(do_round(&rig), 2500);
    node_lease_clear(&rig.lease);
}

static void a_node_that_cannot_settle_stays_withdrawn_until_a_whole_round_passes(void **state) {
    Rig rig = rig_with(1500);
    rig.failing_read = 1;
    while (rig.now_us < START_US + INT64_C(6) * G_USEC_PER_SEC)
        assert_int_equal(do_round(&rig), -1);
    rig.failing_read = 2;
    assert_int_equal(do_round(&rig), -1);
    rig.failing_read = 1;
    rig.renewals = 0;
    assert_int_equal(do_round(&rig), -1);
    assert_int_equal(rig.renewals, 0);
    rig.failing_read = 0;
    assert_int_equal(do_round(&rig), 1250);
    node_lease_clear(&rig.lease);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_node_stops_sending_before_its_lease_ends),
        cmocka_unit_test(the_first_release_grants_no_more_than_three_seconds),
        cmocka_unit_test(a_node_that_cannot_settle_stays_withdrawn_until_a_whole_round_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
