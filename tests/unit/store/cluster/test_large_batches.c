/* Batches whose lists and index rows would pass a packet of 1 MB, if they were sent whole. */
#include "store/fixture.h"
#include "store/upkeep/upkeep.h"

enum {
    RUNS = 70000
};

static void a_batch_ends_more_runs_than_a_segment_holds(void **state) {
    Fixture *fixture = *state;
    g_autoptr(Batch) batch = batch_new();
    Run last = { 0 };
    for (int i = 0; i < RUNS; i++) {
        /* A second apart, as on a quiet installation, they make the index's longest row. */
        fixture->tick += 1000 * RUN_TICKS_PER_MS;
        last = new_run(fixture, 1 + i % 5000, RUN_SUCCEEDED, NOW_MS + i * INT64_C(1000));
        add_change(batch, &last, PLACE_HISTORY, &(Run){ .state = RUN_RUNNING }, PLACE_OPEN);
    }
    commit(fixture, batch);
    for (bool more = true; more;)
        must(store_upkeep_step(fixture->store, &(Retention){ 0 }, NOW_MS, &more, &must_error));

    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM history"), RUNS);
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM run_index_segments"), 1);
    assert_int_equal(number_of(fixture->store, "SELECT number + (SELECT SUM(growth) FROM"
                                               " run_index_log) FROM belfry"
                                               " WHERE name = 'indexed_history_rows'"),
                     RUNS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        store_test(a_batch_ends_more_runs_than_a_segment_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
