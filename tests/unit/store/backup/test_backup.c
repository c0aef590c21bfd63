#include "store/backup/backup.h"
#include "store/definitions/jobs.h"
#include "store/fixture.h"
#include "store/history/counts.h"
#include "store/history/output.h"

#define CURSOR_MS INT64_C(1700000000000)

static char *backup_of(Store *store) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    must(store_backup(store, out, NULL, &must_error));
    fclose(out);
    return text;
}

static bool restore(Store *store, const char *text) {
    FILE *in = fmemopen((char *)text, strlen(text), "r");
    bool done = store_restore(store, in, NULL, &must_error);
    fclose(in);
    return done;
}

/* Runs go in as succeeded, running and pending. */
static char *sample_backup(int runs, int64_t *out_tick) {
    g_autoptr(Fixture) source = fixture_new(NULL);
    add_app(source, "a");
    job_unref(put_job(source, "{'app':'a','name':'j','handler':'h','every':'1s','params':'对账'}"));
    job_unref(put_job(source, "{'app':'a','name':'held','handler':'h','paused':true}"));
    commit_state(source,
                 (JobState){ .job_id = 1,
                             .cursor_ms = CURSOR_MS,
                             .detail = g_ref_string_new("{\"backfill\":[],\"shards\":[]}") });
    g_autoptr(Batch) batch = batch_new();
    for (int i = 0; i < runs; i++) {
        Run run = new_run(source, 1, RUN_SUCCEEDED - i % 3, NOW_MS);
        add_change(batch, &run, i % 3 ? PLACE_OPEN : PLACE_HISTORY, NULL, PLACE_NOWHERE);
    }
    commit(source, batch);
    for (int64_t offset = 0; offset < 600; offset += 2) {
        OutputReport report = { 1, &(OutputChunk){ 7, offset, "\0\xff", 2 }, 1, NULL, 0 };
        must(store_write_output(source->store, &report, NOW_MS, &must_error));
    }
    exec(source->store, "INSERT INTO audit (id, at_ms) VALUES (41, 1)");
    *out_tick = source->tick;
    return backup_of(source->store);
}

static void check_jobs_are_held(Store *store) {
    g_autoptr(Job) job = must(store_find_job(store, "a/j", &must_error));
    assert_string_equal(job->params, "对账");
    assert_true(job->paused && job->pause->with_app && job_is_paused_at(job, job->scheduled_ms));
    assert_contains(job->pause->reason, "restored from a backup of 20");
    g_autoptr(Job) held = must(store_find_job(store, "a/held", &must_error));
    assert_true(held->paused && !held->pause->with_app);
    JobState state = { 0 };
    must(store_job_state(store, 1, &state, &must_error));
    assert_string_equal(state.detail, "{\"shards\":[]}");
    job_state_clear(&state);
}

static void check_restored(Fixture *fixture, int64_t tick) {
    Store *store = fixture->store;
    check_jobs_are_held(store);
    g_autoptr(Takeover) takeover = must(store_read_takeover(store, partition_bit(1), &must_error));
    assert_true(takeover->high_tick >= tick && takeover->runs->len == 0);
    g_autoptr(GArray) lost = must(
        store_query_runs(store, &(RunQuery){ .job_id = 1, .states = 1 << RUN_LOST }, &must_error));
    assert_true(lost->len == 4000 && g_array_index(lost, Run, 0).reason == REASON_RESTORED);
    g_autoptr(GArray) counts = must(store_count_runs(store, &(CountQuery){ 0 }, &must_error));
    const int64_t *runs = g_array_index(counts, RunCounts, 0).runs;
    assert_true(runs[RUN_SUCCEEDED] == 4000 && runs[RUN_LOST] == 4000 && runs[RUN_KILLED] == 4000);
    g_autoptr(Output) output = must(store_read_output(store, 7, 1, 0, 1000, &must_error));
    assert_int_equal(output->text->len, 600);
    assert_memory_equal(output->text->str + 598, "\0\xff", 2);

    exec(store, "INSERT INTO audit (at_ms) VALUES (2)");
    assert_true(number_of(store, "SELECT id FROM audit WHERE at_ms = 2") > 41);
    g_autoptr(Job) next = put_job(fixture, "{'app':'a','name':'next','handler':'h'}");
    assert_int_equal(next->id, 3);
}

static void an_installation_moves_here_and_back_to_sqlite(void **state) {
    Fixture *fixture = *state;
    int64_t tick = 0;
    g_autofree char *first = sample_backup(12000, &tick);
    must(restore(fixture->store, first));
    g_autofree char *second = backup_of(fixture->store);
    check_restored(fixture, tick);
    refused(restore(fixture->store, first), BELFRY_ERROR_CONFLICT, "not empty");

    g_autoptr(Fixture) last = fixture_new(NULL);
    must(restore(last->store, second));
    check_restored(last, tick);
}

static char *replaced(const char *text, const char *part, const char *by) {
    GString *copy = g_string_new(text);
    assert_true(g_string_replace(copy, part, by, 0) > 0);
    return g_string_free(copy, FALSE);
}

static void a_damaged_backup_restores_nothing(void **state) {
    Store *store = ((Fixture *)*state)->store;
    int64_t tick = 0;
    g_autofree char *sound = sample_backup(3, &tick);
    static const char *const cases[][3] = {
        { "{\"belfry_backup\"", "\x1f\x8b", "not a Belfry backup" },
        { "\"belfry_backup\":1", "\"belfry_backup\":99", "format 99" },
        { "\"table\":\"jobs\"", "\"table\":\"partitions\"", "no such table" },
        { "\"words\"", "\"worms\"", "not the table's columns" },
        { "[41,1,", "[41,\"1\",", "audit.at_ms" },
        { "[41,1,", "[41,", "does not have the columns" },
        { "[41,1,", "[41,1,,", "is not JSON" },
        { "[7,1,2,2,\"AP8=\"]\n", "", "rows have been lost" },
        { "[7,1,2,2,", "[7,1,4,2,", "lines " },
        { "{\"rows\"", "{\"rows", "cut short" },
        { "\\\"every\\\"", "\\\"never\\\"", "cannot be paused" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *damaged = replaced(sound, cases[i][0], cases[i][1]);
        assert_false(restore(store, g_strchomp(damaged)));
        assert_contains(must_error->message, cases[i][2]);
        g_clear_error(&must_error);
    }
    g_autofree char *cut = g_strndup(sound, strstr(sound, "{\"rows\"") - sound);
    refused(restore(store, cut), BELFRY_ERROR_INVALID, "cut short");
    assert_int_equal(number_of(store, "SELECT COUNT(*) FROM jobs"), 0);

    g_autofree char *with_crlf = replaced(sound, "\n", "\r\n\r\n");
    g_autofree char *as_saved = g_strconcat("\xef\xbb\xbf", with_crlf, NULL);
    must(restore(store, as_saved));
    check_jobs_are_held(store);
}

static void a_full_disk_fails_the_backup(void **state) {
    FILE *full = fopen("/dev/full", "w");
    refused(store_backup(((Fixture *)*state)->store, full, NULL, &must_error),
            BELFRY_ERROR_UNAVAILABLE, "No space left");
    fclose(full);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        store_test(an_installation_moves_here_and_back_to_sqlite),
        store_test(a_damaged_backup_restores_nothing),
        store_test(a_full_disk_fails_the_backup),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
