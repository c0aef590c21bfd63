#include "store/fixture.h"
#include "store/history/counts.h"
#include "store/upkeep/upkeep.h"

static void settle(Store *store, Retention retention, int64_t now_ms) {
    for (bool more = true; more;)
        must(store_upkeep_step(store, &retention, now_ms, &more, &must_error));
    for (bool more = true; more;)
        must(store_tidy_step(store, now_ms, &more, &must_error));
}

static void add_runs(Fixture *fixture, int count, RunState state, int64_t due_ms, RunPlace place) {
    g_autoptr(Batch) batch = batch_new();
    for (int i = 0; i < count; i++) {
        Run run = new_run(fixture, 1, state, due_ms);
        add_change(batch, &run, place, NULL, PLACE_NOWHERE);
    }
    commit(fixture, batch);
}

static void runs_expire_by_when_they_ended(void **state) {
    Fixture *fixture = *state;
    add_runs(fixture, 1, RUN_RUNNING, NOW_MS, PLACE_OPEN);
    add_runs(fixture, 2500, RUN_FAILED, NOW_MS + 2 * DAY_MS, PLACE_HISTORY);
    add_runs(fixture, 2500, RUN_SUCCEEDED, NOW_MS, PLACE_HISTORY);
    fixture->tick += INT64_C(1) << 44; /* As after an import. */
    add_runs(fixture, 2500, RUN_SUCCEEDED, NOW_MS, PLACE_HISTORY);
    settle(fixture->store, (Retention){ .keep_ms = DAY_MS }, NOW_MS + DAY_MS);
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM history"), 7500);
    settle(fixture->store, (Retention){ .keep_ms = DAY_MS }, NOW_MS + 2 * DAY_MS);
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM history"), 2500);
    assert_int_equal(number_of(fixture->store, "SELECT MIN(state) FROM history"), RUN_FAILED);
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM open_runs"), 1);
    int64_t trimmed_ms = 0;
    must(store_trimmed_until(fixture->store, &trimmed_ms, &must_error));
    assert_int_equal(trimmed_ms, NOW_MS + 105);
}

static void the_newest_runs_stay_under_both_limits(void **state) {
    Fixture *fixture = *state;
    add_runs(fixture, 30, RUN_SUCCEEDED, NOW_MS, PLACE_HISTORY);
    add_runs(fixture, 50, RUN_SUCCEEDED, NOW_MS + DAY_MS, PLACE_HISTORY);
    add_runs(fixture, 10, RUN_FAILED, NOW_MS + DAY_MS, PLACE_HISTORY);
    settle(fixture->store, (Retention){ .keep_ms = HOUR_MS, .keep_runs = 10 }, NOW_MS + DAY_MS);
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM history"), 10);
    assert_int_equal(number_of(fixture->store, "SELECT MIN(state) FROM history"), RUN_FAILED);
}

/* The runs with the lowest ids were delayed, and are more than one step searches. */
static void a_sweep_passes_the_runs_that_ended_late_and_comes_back(void **state) {
    Fixture *fixture = *state;
    add_runs(fixture, 20010, RUN_FAILED, NOW_MS + DAY_MS, PLACE_HISTORY);
    add_runs(fixture, 5, RUN_SUCCEEDED, NOW_MS, PLACE_HISTORY);
    const int64_t left[] = { 20010, 0 };
    for (int day = 0; day < 2; day++) {
        for (int page = 0; page < 2; page++)
            settle(fixture->store, (Retention){ .keep_ms = HOUR_MS }, NOW_MS + (day + 1) * DAY_MS);
        assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM history"), left[day]);
    }
}

static void a_run_that_ended_late_is_not_the_surplus(void **state) {
    Fixture *fixture = *state;
    add_runs(fixture, 10, RUN_FAILED, NOW_MS + DAY_MS, PLACE_HISTORY);
    add_runs(fixture, 30, RUN_SUCCEEDED, NOW_MS, PLACE_HISTORY);
    settle(fixture->store, (Retention){ .keep_runs = 10 }, NOW_MS + DAY_MS);
    assert_int_equal(number_of(fixture->store, "SELECT MIN(state) FROM history"), RUN_FAILED);
}

static void daily_counts_outlive_the_runs(void **state) {
    Fixture *fixture = *state;
    int64_t day_ms = NOW_MS / DAY_MS * DAY_MS;
    for (int hour = 0; hour < 30; hour++) {
        fixture->fence.node = hour % 2 ? "one" : "two";
        add_runs(fixture, 2, RUN_SUCCEEDED, day_ms + hour * HOUR_MS, PLACE_HISTORY);
    }
    settle(fixture->store, (Retention){ .keep_ms = DAY_MS }, NOW_MS + 20 * DAY_MS);
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM history"), 0);
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM run_counts"), 2);
    CountQuery query = { .since_ms = day_ms, .step_ms = DAY_MS };
    g_autoptr(GArray) days = must(store_count_runs(fixture->store, &query, &must_error));
    const RunCounts *first = &g_array_index(days, RunCounts, 0);
    assert_true(days->len == 2 && first->runs[RUN_SUCCEEDED] == 48 &&
                first[1].runs[RUN_SUCCEEDED] == 12);
    assert_true(first->lateness_sum_ms == 48 * 5 && first->duration_max_ms == 100);
}

static void what_nobody_will_read_is_tidied_away(void **state) {
    Fixture *fixture = *state;
    add_app(fixture, "a");
    job_unref(put_job(fixture, "{'app':'a','name':'gone','handler':'h'}"));
    job_unref(put_job(fixture, "{'app':'a','name':'kept','handler':'h'}"));
    remove_definition(fixture, DEFINITION_JOB, "a/gone");
    commit_state(fixture, (JobState){ .job_id = 1 });
    commit_state(fixture, (JobState){ .job_id = 2 });
    g_autoptr(Batch) batch = batch_new();
    Mail mail[] = { { .partition = 0 }, { .partition = -1, .to = g_strdup("departed") } };
    g_array_append_vals(batch->mail, mail, 2);
    commit(fixture, batch);

    int64_t now_ms = g_get_real_time() / 1000;
    settle(fixture->store, (Retention){ 0 }, now_ms);
    assert_int_equal(number_of(fixture->store, "SELECT SUM(job_id) FROM job_states"), 2);
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM mail"), 2);
    settle(fixture->store, (Retention){ 0 }, now_ms + HOUR_MS);
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM mail"), 1);
    assert_int_equal(number_of(fixture->store, "SELECT MIN(partition_id) FROM mail"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        store_test(runs_expire_by_when_they_ended),
        store_test(the_newest_runs_stay_under_both_limits),
        store_test(a_sweep_passes_the_runs_that_ended_late_and_comes_back),
        store_test(a_run_that_ended_late_is_not_the_surplus),
        store_test(daily_counts_outlive_the_runs),
        store_test(what_nobody_will_read_is_tidied_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
