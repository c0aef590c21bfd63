#include "store/alerts/notices.h"
#include "store/fixture.h"
#include "store/history/counts.h"

#define BULK_ROWS 250 /* Enough for the bulk path of each driver. */

static void add_mail(Batch *batch, int32_t partition, const char *to, const char *body) {
    Mail mail = {
        .kind = MAIL_EVENTS, .partition = partition, .to = g_strdup(to), .body = g_strdup(body)
    };
    g_array_append_val(batch->mail, mail);
}

static RunCounts total_counts(Store *store) {
    g_autoptr(GArray) steps = must(store_count_runs(store, &(CountQuery){ 0 }, &must_error));
    assert_int_equal(steps->len, 1);
    return g_array_index(steps, RunCounts, 0);
}

static void a_run_keeps_every_field_from_open_to_history(void **state) {
    Fixture *fixture = *state;
    g_auto(Run) run = { 6401,        6337,       3,           4,    5,    6,    7,   8,  9,
                        RUN_RUNNING, CAUSE_THEN, REASON_LATE, 10,   11,   12,   13,  14, 15,
                        NULL,        NULL,       NULL,        NULL, NULL, NULL, NULL };
    GRefString **texts[] = { &run.executor, &run.incarnation, &run.message, &run.params,
                             &run.step,     &run.by,          &run.detail };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_ref_string_new(&"abcdefg"[i]);
    for (RunPlace place = PLACE_OPEN; place <= PLACE_HISTORY; place++) {
        commit_run(fixture, &run, place, &run, place - 1);
        g_auto(Run) read = { 0 };
        must(store_find_run(fixture->store, run.id, &read, &must_error));
        Run numbers = read;
        memcpy(&numbers.executor, &run.executor, sizeof run - offsetof(Run, executor));
        assert_memory_equal(&numbers, &run, offsetof(Run, reason) + sizeof run.reason);
        assert_memory_equal(&numbers.due_ms, &run.due_ms, sizeof run - offsetof(Run, due_ms));
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            assert_string_equal((&read.executor)[i], *texts[i]);
        assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM open_runs"),
                         place == PLACE_OPEN);
    }
    commit_run(fixture, &run, PLACE_NOWHERE, &run, PLACE_HISTORY);
    refused(store_find_run(fixture->store, run.id, &run, &must_error), BELFRY_ERROR_NOT_FOUND,
            "6401");
}

static void a_stale_owner_writes_nothing(void **state) {
    Fixture *fixture = *state;
    g_autoptr(Batch) batch = batch_new();
    for (int32_t job = 1; job <= 2; job++) {
        Run run = new_run(fixture, job, RUN_RUNNING, NOW_MS);
        add_change(batch, &run, PLACE_OPEN, NULL, PLACE_NOWHERE);
    }
    exec(fixture->store, "UPDATE partitions SET epoch = 1 WHERE id = 2");
    fixture->fence.serial = 1;
    refused(store_commit(fixture->store, batch, &fixture->fence, &must_error), BELFRY_ERROR_FENCED,
            "taken over");
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM open_runs"), 0);
    assert_int_equal(number_of(fixture->store, "SELECT SUM(seq) FROM partitions"), 0);

    g_autoptr(Batch) empty = batch_new();
    empty->partitions = partition_bit(2);
    refused(store_commit(fixture->store, empty, &fixture->fence, &must_error), BELFRY_ERROR_FENCED,
            "");

    fixture->fence.epochs[2] = 1;
    must(store_commit(fixture->store, batch, &fixture->fence, &must_error));
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM open_runs"), 2);
    commit(fixture, empty);
    assert_int_equal(number_of(fixture->store, "SELECT high_tick FROM partitions WHERE id = 2"),
                     fixture->tick);
}

typedef struct {
    Fixture *fixture;
    const Batch *batch;
} Attempt;

/* Returns its error. */
static void *attempt_commit(void *data) {
    const Attempt *attempt = data;
    g_autoptr(Store) store = store_take(attempt->fixture->pool);
    GError *error = NULL;
    store_commit(store, attempt->batch, &attempt->fixture->fence, &error);
    return error;
}

static void a_takeover_in_progress_fences_the_old_owner(void **state) {
    Fixture *fixture = *state;
    g_autoptr(Batch) batch = batch_new();
    Run run = new_run(fixture, 1, RUN_RUNNING, NOW_MS);
    add_change(batch, &run, PLACE_OPEN, NULL, PLACE_NOWHERE);
    g_autoptr(SqlTransaction) takeover = must(sql_begin(fixture->store, &must_error));
    exec(fixture->store, "UPDATE partitions SET epoch = 1 WHERE id = 1");
    GThread *owner = g_thread_new(NULL, attempt_commit, &(Attempt){ fixture, batch });
    g_usleep(100000); /* Either order must end alike; this makes the hard one likely. */
    must(sql_commit(takeover, &must_error));
    must_error = g_thread_join(owner);
    refused(false, BELFRY_ERROR_FENCED, "taken over");
}

static void a_batch_sent_again_is_written_once(void **state) {
    Fixture *fixture = *state;
    for (int round = 1; round <= 6; round++) {
        g_autoptr(Batch) batch = batch_new();
        Run run = new_run(fixture, 1, RUN_SUCCEEDED, NOW_MS);
        if (round % 2 == 0)
            add_change(batch, &run, PLACE_HISTORY, NULL, PLACE_NOWHERE);
        add_mail(batch, 3, NULL, "{}");
        fixture->fence.serial++;
        GThread *threads[3];
        Attempt attempt = { fixture, batch };
        for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
            threads[i] = g_thread_new(NULL, attempt_commit, &attempt);
        for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
            g_autoptr(GError) unknown_outcome = g_thread_join(threads[i]);
        }
        must(store_commit(fixture->store, batch, &fixture->fence, &must_error));
        assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM mail"), round);
    }
    assert_int_equal(total_counts(fixture->store).runs[RUN_SUCCEEDED], 3);
}

static void a_row_that_is_already_there_does_not_hold_up_a_batch(void **state) {
    Fixture *fixture = *state;
    for (RunPlace place = PLACE_OPEN; place <= PLACE_HISTORY; place++) {
        g_autoptr(Batch) batch = batch_new();
        for (int i = 0; i < BULK_ROWS; i++) {
            Run run = new_run(fixture, 1, RUN_FAILED, NOW_MS);
            add_change(batch, &run, place, NULL, PLACE_NOWHERE);
        }
        Run stale = g_array_index(batch->runs, RunChange, 7).run;
        stale.state = RUN_LOST;
        commit_run(fixture, &stale, place, NULL, PLACE_NOWHERE);
        commit(fixture, batch);
    }
    RunQuery failed = { .states = 1 << RUN_FAILED };
    g_autoptr(GArray) runs = must(store_query_runs(fixture->store, &failed, &must_error));
    assert_int_equal(runs->len, 2 * BULK_ROWS);
}

static void a_refused_row_does_not_hold_up_the_others(void **state) {
    Fixture *fixture = *state;
    exec(fixture->store,
         store_pool_is_shared(fixture->pool)
             ? "ALTER TABLE history ADD CONSTRAINT picky CHECK (message <> 'poison')"
             : "CREATE TRIGGER picky BEFORE INSERT ON history WHEN NEW.message = 'poison'"
               " BEGIN SELECT RAISE(ABORT, 'no'); END");
    g_autoptr(Batch) batch = batch_new();
    for (int i = 0; i < BULK_ROWS; i++) {
        g_auto(Run) run = new_run(fixture, 1, RUN_FAILED, NOW_MS);
        run.message = g_ref_string_new(i % 200 == 4 ? "poison" : "fine");
        run.executor = g_ref_string_new("e");
        add_change(batch, &run, PLACE_HISTORY, NULL, PLACE_NOWHERE);
    }
    commit(fixture, batch);
    assert_int_equal(
        number_of(fixture->store, "SELECT COUNT(*) FROM history WHERE message = 'fine'"),
        BULK_ROWS - 2);
    assert_int_equal(number_of(fixture->store,
                               "SELECT COUNT(*) FROM history"
                               " WHERE message LIKE '%refused%' AND executor = 'e'"),
                     2);
    assert_int_equal(total_counts(fixture->store).runs[RUN_FAILED], BULK_ROWS);
}

static void mail_reaches_only_its_addressee_until_it_is_applied(void **state) {
    Fixture *fixture = *state;
    g_autoptr(Batch) batch = batch_new();
    add_mail(batch, -1, "mine", "1");
    add_mail(batch, 63, NULL, "2");
    add_mail(batch, 4, NULL, "3");
    add_mail(batch, -1, "theirs", "4");
    commit(fixture, batch);
    const char *addressees[302] = { 0 };
    for (int i = 0; i <= 300; i++)
        addressees[i] = i < 300 ? "nobody" : "mine";
    g_autoptr(GArray) mail =
        must(store_read_mail(fixture->store, partition_bit(63), addressees, &must_error));
    assert_int_equal(mail->len, 2);
    assert_string_equal(g_array_index(mail, Mail, 0).body, "1");
    assert_int_equal(g_array_index(mail, Mail, 1).partition, 63);

    g_autoptr(Batch) applied = batch_new();
    g_array_append_val(applied->applied_mail, g_array_index(mail, Mail, 1).key);
    commit(fixture, applied);
    g_autoptr(GArray) left =
        must(store_read_mail(fixture->store, PARTITIONS_ALL, NULL, &must_error));
    assert_int_equal(left->len, 1);
    assert_string_equal(g_array_index(left, Mail, 0).body, "3");
}

static void notices_are_taken_once(void **state) {
    Fixture *fixture = *state;
    g_autoptr(Batch) batch = batch_new();
    Notice notice = { NOTICE_LOST, 2, 3, 4, 5, 6, REASON_NO_RESULT };
    g_array_append_val(batch->notices, notice);
    commit(fixture, batch);
    g_autoptr(GArray) notices = must(store_read_notices(fixture->store, 10, &must_error));
    const Notice *read = &g_array_index(notices, StoredNotice, 0).notice;
    assert_true(read->kind == NOTICE_LOST && read->job_id == 2 && read->app_id == 3 &&
                read->at_ms == 4 && read->run_id == 5 && read->due_ms == 6 &&
                read->reason == REASON_NO_RESULT);
    must(store_delete_notices(fixture->store, notices, &must_error));
    refused(store_delete_notices(fixture->store, notices, &must_error), BELFRY_ERROR_STALE,
            "another");
}

static void counts_follow_late_results_and_growing_records(void **state) {
    Fixture *fixture = *state;
    Run lost = new_run(fixture, 1, RUN_LOST, NOW_MS), late = lost;
    commit_run(fixture, &lost, PLACE_HISTORY, NULL, PLACE_NOWHERE);
    late.state = RUN_SUCCEEDED;
    late.ended_ms += HOUR_MS;
    commit_run(fixture, &late, PLACE_OPEN, &lost, PLACE_HISTORY);
    commit_run(fixture, &late, PLACE_HISTORY, &late, PLACE_OPEN);
    Run few = new_run(fixture, 1, RUN_SKIPPED, NOW_MS);
    few.count = 3;
    few.started_ms = 0;
    commit_run(fixture, &few, PLACE_OPEN, NULL, PLACE_NOWHERE);
    Run many = few;
    many.count = 10;
    many.ended_ms += HOUR_MS;
    commit_run(fixture, &many, PLACE_HISTORY, &few, PLACE_OPEN);

    CountQuery query = { .since_ms = NOW_MS, .step_ms = HOUR_MS, .by_app = true };
    g_autoptr(GArray) hours = must(store_count_runs(fixture->store, &query, &must_error));
    assert_int_equal(hours->len, 2);
    const RunCounts *first = &g_array_index(hours, RunCounts, 0), *second = first + 1;
    assert_true(first->start_ms == NOW_MS && second->start_ms == NOW_MS + HOUR_MS &&
                first->app_id == 1);
    assert_true(first->runs[RUN_LOST] == 0 && second->runs[RUN_SUCCEEDED] == 1);
    assert_true(first->runs[RUN_SKIPPED] == 3 && second->runs[RUN_SKIPPED] == 7);
    RunCounts total = total_counts(fixture->store);
    assert_true(total.lateness_count == 1 && total.lateness_sum_ms == 5 &&
                total.lateness_max_ms == 5);
    assert_true(total.duration_count == 1 && total.duration_max_ms == HOUR_MS + 100);
}

static void a_takeover_has_its_partitions_and_no_others(void **state) {
    Fixture *fixture = *state;
    add_app(fixture, "a");
    g_autoptr(Batch) batch = batch_new();
    for (int id = 1; id <= 2; id++) {
        g_autofree char *written = g_strdup_printf("{'app':'a','name':'j%d','handler':'h'}", id);
        job_unref(put_job(fixture, written));
        commit_state(fixture, (JobState){ .job_id = id,
                                          .partition = id,
                                          .cursor_ms = 7,
                                          .recent = 0xfffffffffffffff,
                                          .detail = g_ref_string_new("{}") });
        for (int i = 0; i < (id == 2 ? 10001 : 1); i++) {
            Run run = new_run(fixture, id, RUN_PENDING, NOW_MS);
            add_change(batch, &run, PLACE_OPEN, NULL, PLACE_NOWHERE);
        }
    }
    commit(fixture, batch);
    g_autoptr(Takeover) takeover =
        must(store_read_takeover(fixture->store, partition_bit(2), &must_error));
    assert_int_equal(takeover->high_tick, fixture->tick);
    assert_int_equal(takeover->jobs->len, 1);
    assert_string_equal(((Job *)takeover->jobs->pdata[0])->name, "j2");
    assert_int_equal(takeover->states->len, 1);
    const JobState *loaded = &g_array_index(takeover->states, JobState, 0);
    assert_true(loaded->job_id == 2 && loaded->cursor_ms == 7 &&
                loaded->recent == 0xfffffffffffffff);
    assert_string_equal(loaded->detail, "{}");
    assert_int_equal(takeover->runs->len, 10001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        store_test(a_run_keeps_every_field_from_open_to_history),
        store_test(a_stale_owner_writes_nothing),
        store_test(a_takeover_in_progress_fences_the_old_owner),
        store_test(a_batch_sent_again_is_written_once),
        store_test(a_row_that_is_already_there_does_not_hold_up_a_batch),
        store_test(a_refused_row_does_not_hold_up_the_others),
        store_test(mail_reaches_only_its_addressee_until_it_is_applied),
        store_test(notices_are_taken_once),
        store_test(counts_follow_late_results_and_growing_records),
        store_test(a_takeover_has_its_partitions_and_no_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
