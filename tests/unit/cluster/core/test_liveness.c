#include "check.h"
#include "cluster/core/liveness.h"

#define ROUND_MS 250

static int64_t observe(Liveness *liveness, int64_t pulses, int64_t from_ms, int64_t until_ms) {
    g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(NodeRecord));
    NodeRecord node = { .id = "other", .pulses = pulses, .lease_ms = 3000 };
    g_array_append_val(nodes, node);
    for (int64_t at_ms = from_ms; at_ms <= until_ms; at_ms += ROUND_MS)
        liveness_observe(liveness, nodes, at_ms);
    return liveness_silence_ms(liveness, "other");
}

static void silence_counts_from_the_last_renewal(void **state) {
    Liveness *liveness = liveness_new();
    assert_int_equal(observe(liveness, 1, 10000, 12000), 2000);
    assert_int_equal(observe(liveness, 2, 12250, 15250), 3000);
    liveness_free(liveness);
}

static void an_outage_of_our_own_proves_nothing(void **state) {
    Liveness *liveness = liveness_new();
    observe(liveness, 1, 10000, 11000);
    assert_int_equal(observe(liveness, 1, 71000, 71500), 500);
    liveness_free(liveness);
}

static void a_short_stall_counts_only_in_part(void **state) {
    Liveness *liveness = liveness_new();
    observe(liveness, 1, 10000, 11000);
    assert_int_equal(observe(liveness, 1, 12250, 13000), 2250);
    liveness_free(liveness);
}

/* How long after its last renewal a node's lease is taken to last, if its record then vanishes. */
static int64_t lease_after_vanishing(NodeRecord node) {
    Liveness *liveness = liveness_new();
    g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(NodeRecord));
    liveness_observe(liveness, g_array_append_val(nodes, node), 10000);
    int64_t waited_ms = 0;
    while (liveness_may_hold_lease(liveness, node.id)) {
        waited_ms += ROUND_MS;
        liveness_observe(liveness, g_array_set_size(nodes, 0), 10000 + waited_ms);
    }
    liveness_free(liveness);
    return waited_ms;
}

static void a_lease_lasts_as_announced_even_without_its_record(void **state) {
    assert_int_equal(lease_after_vanishing((NodeRecord){ .id = "a", .lease_ms = 3000 }), 3000);
    assert_int_equal(lease_after_vanishing((NodeRecord){ .id = "a", .lease_ms = 9000 }), 9000);
    NodeRecord stopping = { .id = "a", .lease_ms = 3000, .stopping = true };
    assert_int_equal(lease_after_vanishing(stopping), ROUND_MS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(silence_counts_from_the_last_renewal),
        cmocka_unit_test(an_outage_of_our_own_proves_nothing),
        cmocka_unit_test(a_short_stall_counts_only_in_part),
        cmocka_unit_test(a_lease_lasts_as_announced_even_without_its_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
