#include "store/cluster/recall.h"
#include "store/fixture.h"

static int64_t commit_record(Fixture *fixture, int32_t job_id, int64_t until_ms) {
    Run record = new_run(fixture, job_id, RUN_MISSED, NOW_MS - 1000);
    record.due_until_ms = until_ms;
    record.count = 2;
    commit_run(fixture, &record, PLACE_HISTORY, NULL, PLACE_NOWHERE);
    return record.id;
}

static int64_t commit_success(Fixture *fixture, Cause cause, int64_t due_ms) {
    Run run = new_run(fixture, 1, RUN_SUCCEEDED, due_ms);
    run.cause = cause;
    commit_run(fixture, &run, PLACE_HISTORY, NULL, PLACE_NOWHERE);
    return run.id;
}

static void a_rewind_gets_the_records_and_backfills_that_lie_ahead(void **state) {
    Fixture *fixture = *state;
    fixture->tick = run_tick_at(NOW_MS);
    commit_record(fixture, 1, NOW_MS);
    int64_t record = commit_record(fixture, 1, NOW_MS + 1);
    commit_record(fixture, 2, NOW_MS + 1);
    commit_success(fixture, CAUSE_SCHEDULE, NOW_MS + 1);
    commit_success(fixture, CAUSE_BACKFILL, NOW_MS);
    int64_t backfill = commit_success(fixture, CAUSE_BACKFILL, NOW_MS + 1);

    g_autoptr(Batch) batch = batch_new();
    batch->records_of = partition_bit(1);
    batch->records_after_ms = NOW_MS;
    g_autoptr(GArray) runs = must(store_recall_for(fixture->store, batch, &must_error));
    assert_int_equal(runs->len, 2);
    assert_int_equal(g_array_index(runs, Run, 0).id, record);
    assert_int_equal(g_array_index(runs, Run, 1).id, backfill);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        store_test(a_rewind_gets_the_records_and_backfills_that_lie_ahead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
