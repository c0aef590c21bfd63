#include "check.h"
#include "cluster/watch.h"

static int64_t observe(Watch *watch, int64_t pulses, int64_t from_ms, int64_t until_ms) {
    g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(NodeRecord));
    NodeRecord node = { .id = "other", .pulses = pulses };
    g_array_append_val(nodes, node);
    for (int64_t at_ms = from_ms; at_ms <= until_ms; at_ms += PULSE_MS)
        watch_observe(watch, nodes, at_ms);
    return watch_silence_ms(watch, "other");
}

static void silence_counts_from_the_last_new_pulse(void **state) {
    Watch *watch = watch_new();
    assert_int_equal(observe(watch, 1, 10000, 12000), 2000);
    assert_int_equal(observe(watch, 2, 12250, 15250), 3000);
    watch_free(watch);
}

static void an_outage_of_our_own_proves_nothing(void **state) {
    Watch *watch = watch_new();
    observe(watch, 1, 10000, 11000);
    assert_int_equal(observe(watch, 1, 71000, 71500), 500);
    watch_free(watch);
}

static void a_short_stall_does_not_hide_a_death(void **state) {
    Watch *watch = watch_new();
    observe(watch, 1, 10000, 11000);
    assert_int_equal(observe(watch, 1, 12250, 13000), 3000);
    watch_free(watch);
}

/* How long after its last pulse a node's lease is taken to last, if its record then vanishes. */
static int64_t lease_after_vanishing(NodeRecord node) {
    Watch *watch = watch_new();
    g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(NodeRecord));
    watch_observe(watch, g_array_append_val(nodes, node), 10000);
    int64_t waited_ms = 0;
    while (watch_may_hold_lease(watch, node.id)) {
        waited_ms += PULSE_MS;
        watch_observe(watch, g_array_set_size(nodes, 0), 10000 + waited_ms);
    }
    watch_free(watch);
    return waited_ms;
}

static void a_lease_lasts_as_announced_even_without_its_record(void **state) {
    assert_int_equal(lease_after_vanishing((NodeRecord){ .id = "a", .lease_ms = 3000 }), 3000);
    assert_int_equal(lease_after_vanishing((NodeRecord){ .id = "a", .lease_ms = 9000 }), 9000);
    NodeRecord stopping = { .id = "a", .lease_ms = 3000, .stopping = true };
    assert_int_equal(lease_after_vanishing(stopping), PULSE_MS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(silence_counts_from_the_last_new_pulse),
        cmocka_unit_test(an_outage_of_our_own_proves_nothing),
        cmocka_unit_test(a_short_stall_does_not_hide_a_death),
        cmocka_unit_test(a_lease_lasts_as_announced_even_without_its_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
