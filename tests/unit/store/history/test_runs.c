#include "store/fixture.h"
#include "store/history/run_index.h"
#include "store/history/run_rows.h"
#include "store/upkeep/upkeep.h"

enum {
    RUNS = 150000, /* Two segments of the index, and a log. */
    QUERIES = 150,
    JOBS = 300,
};

static void settle(Store *store, const Retention *retention) {
    for (bool more = true; more;)
        must(store_upkeep_step(store, retention, NOW_MS, &more, &must_error));
}

/* Most values are common, and a few rare. */
static int skewed(GRand *random, int count) {
    return g_rand_int_range(random, 0,
                            g_rand_int_range(random, 0, 1000) > 0 ? MIN(count, 2) : count);
}

static Run random_run(Fixture *fixture, GRand *random, const GArray *before) {
    int64_t due_ms = NOW_MS + before->len * INT64_C(70);
    if (g_rand_int_range(random, 0, 500) == 0)
        due_ms -= g_rand_int_range(random, 0, 20000000); /* A backfill. */
    Run run = new_run(fixture, g_rand_int_range(random, 1, JOBS), RUN_SUCCEEDED + skewed(random, 7),
                      due_ms);
    run.app_id = 1 + skewed(random, 9);
    g_autofree char *executor = g_strdup_printf("e%d", skewed(random, 9));
    run.executor = g_ref_string_new_intern(executor);
    if (run.state == RUN_SKIPPED)
        run.due_until_ms = due_ms + g_rand_int_range(random, 0, 5000000);
    if (before->len > 0 && g_rand_int_range(random, 0, 20) == 0) {
        const Run *other =
            &g_array_index(before, Run, g_rand_int_range(random, 0, before->len) / 100 * 100);
        *(g_rand_boolean(random) ? &run.firing : &run.parent) = other->firing;
    }
    return run;
}

/* Some runs stay open for long or for good, and some change once they are in history. */
static GArray *fill(Fixture *fixture, GRand *random) {
    GArray *all = run_array_new();
    g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL);
    while (all->len < RUNS) {
        g_autoptr(Batch) batch = batch_new();
        for (guint i = g_rand_int_range(random, 0, 5000); i < all->len; i += 5000) {
            Run *run = &g_array_index(all, Run, i), was = *run;
            bool was_open = g_hash_table_remove(open, GUINT_TO_POINTER(i));
            run->state = RUN_SUCCEEDED + g_rand_int_range(random, 0, 5);
            add_change(batch, run, PLACE_HISTORY, &was, was_open ? PLACE_OPEN : PLACE_HISTORY);
        }
        for (int i = g_rand_int_range(random, 1, 4000); i > 0; i--) {
            Run run = random_run(fixture, random, all);
            bool is_open = g_rand_int_range(random, 0, 30) == 0;
            if (is_open) {
                run.state = RUN_RUNNING;
                g_hash_table_add(open, GUINT_TO_POINTER(all->len));
            }
            add_change(batch, &run, is_open ? PLACE_OPEN : PLACE_HISTORY, NULL, PLACE_NOWHERE);
            g_array_append_val(all, run);
        }
        commit(fixture, batch);
        settle(fixture->store, &(Retention){ 0 });
    }
    return all;
}

static bool has_app(const GArray *app_ids, int32_t id) {
    for (guint i = 0; i < app_ids->len; i++)
        if (g_array_index(app_ids, int32_t, i) == id)
            return true;
    return false;
}

static bool matches(const RunQuery *query, const Run *run) {
    return (!query->app_ids || has_app(query->app_ids, run->app_id)) &&
           (!query->job_id || run->job_id == query->job_id) &&
           (!query->states || query->states >> run->state & 1) &&
           (!query->firing || run->firing == query->firing) &&
           (!query->parent || run->parent == query->parent) &&
           (!query->executor || g_str_equal(run->executor, query->executor)) &&
           MAX(run->due_ms, run->due_until_ms) >= query->since_ms &&
           (!query->until_ms || run->due_ms < query->until_ms) &&
           (!query->before_id || run->id < query->before_id);
}

static bool sometimes(GRand *random) {
    return g_rand_int_range(random, 0, 4) == 0;
}

static RunQuery random_query(GRand *random, const GArray *all, GArray *apps) {
    static const char *const executors[] = { "e0", "e1", "e5", "e8", "none" };
    const Run *like = &g_array_index(all, Run, g_rand_int_range(random, 0, all->len) / 100 * 100);
    RunQuery query = { .limit = g_rand_int_range(random, 1, 120) };
    g_array_set_size(apps, 0);
    for (int i = g_rand_int_range(random, 0, 4); i > 0; i--)
        g_array_append_vals(apps, &(int32_t){ g_rand_int_range(random, 1, 11) }, 1);
    query.app_ids = sometimes(random) ? apps : NULL;
    query.job_id = sometimes(random) ? like->job_id : 0;
    query.states = sometimes(random) ? g_rand_int(random) & g_rand_int_range(random, 0, 512) : 0;
    query.executor = sometimes(random) ? executors[g_rand_int_range(random, 0, 5)] : NULL;
    if (sometimes(random))
        *(g_rand_boolean(random) ? &query.firing : &query.parent) = like->firing;
    query.since_ms = sometimes(random) ? like->due_ms - g_rand_int_range(random, 0, 3000) : 0;
    query.until_ms = sometimes(random) ? like->due_ms + g_rand_int_range(random, 0, 3000) : 0;
    query.before_id = sometimes(random) ? like->id + g_rand_int_range(random, 0, 99999) : 0;
    return query;
}

/* Returns how many runs the first two pages have. */
static guint check_pages(Store *store, RunQuery query, const GArray *all) {
    guint found = 0, next = all->len;
    for (int page = 0; page < 2; page++) {
        g_autoptr(GArray) runs = must(store_query_runs(store, &query, &must_error));
        guint count = 0;
        while (next > 0 && count < (guint)query.limit) {
            const Run *run = &g_array_index(all, Run, --next);
            if (!matches(&query, run))
                continue;
            assert_true(count < runs->len);
            assert_int_equal(g_array_index(runs, Run, count++).id, run->id);
            query.before_id = run->id;
        }
        assert_int_equal(runs->len, count);
        found += count;
    }
    return found;
}

static void every_query_agrees_with_a_scan(void **state) {
    Fixture *fixture = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) all = fill(fixture, random);
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM run_index_segments"), 2);
    g_autoptr(GArray) apps = g_array_new(FALSE, FALSE, sizeof(int32_t));
    int fruitful = 0;
    for (int i = 0; i < QUERIES; i++)
        fruitful += check_pages(fixture->store, random_query(random, all, apps), all) > 0;
    assert_in_range(fruitful, QUERIES / 2, QUERIES - 1);

    int64_t rows = 0;
    must(run_index_history_rows(fixture->store, &rows, &must_error));
    assert_int_equal(rows, number_of(fixture->store, "SELECT COUNT(*) FROM history"));
    settle(fixture->store, &(Retention){ .keep_runs = 1000 });
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM history"), 1000);
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM run_index_lists"), 0);
}

static void many_small_commits_leave_a_short_log(void **state) {
    Fixture *fixture = *state;
    {
        g_autoptr(SqlTransaction) one_sync = must(sql_begin(fixture->store, &must_error));
        for (int i = 0; i < 600; i++) {
            Run run = new_run(fixture, 1 + i % 2, RUN_SUCCEEDED, NOW_MS);
            commit_run(fixture, &run, PLACE_HISTORY, NULL, PLACE_NOWHERE);
        }
        must(sql_commit(one_sync, &must_error));
    }
    settle(fixture->store, &(Retention){ 0 });
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM run_index_log"), 1);
    g_autoptr(GArray) runs =
        must(store_query_runs(fixture->store, &(RunQuery){ .job_id = 2 }, &must_error));
    assert_int_equal(runs->len, 300);
}

/* Each letter is a run: f failed, s succeeded, and a capital starts the next shard. */
static int64_t add_firing(Fixture *fixture, Batch *batch, int64_t due_ms, const char *attempts) {
    Run last = { .shard = -1 };
    for (const char *letter = attempts; *letter; letter++) {
        Run run = new_run(fixture, 1, g_ascii_tolower(*letter) == 's' ? RUN_SUCCEEDED : RUN_FAILED,
                          due_ms);
        run.firing = last.firing ? last.firing : run.id;
        run.shard = last.shard + g_ascii_isupper(*letter);
        run.attempt = g_ascii_isupper(*letter) ? 1 : last.attempt + 1;
        add_change(batch, &run, PLACE_HISTORY, NULL, PLACE_NOWHERE);
        last = run;
    }
    return last.id;
}

static void an_instant_has_succeeded_when_all_its_shards_have(void **state) {
    Fixture *fixture = *state;
    static const char *const firings[] = { "S", "SF", "FS", "FsS", "Ff" };
    g_autoptr(Batch) batch = batch_new();
    for (int i = 0; i < 5000; i++)
        add_firing(fixture, batch, NOW_MS + i, firings[i % 5]);
    commit(fixture, batch);
    g_autoptr(GArray) instants =
        must(store_succeeded_instants(fixture->store, 1, NOW_MS + 3, NOW_MS + 4995, &must_error));
    assert_int_equal(instants->len, 1998);
    for (guint i = 0; i < instants->len; i++)
        assert_int_equal(g_array_index(instants, int64_t, i) - NOW_MS, i / 2 * 5 + (i % 2 ? 5 : 3));
}

static void a_recall_gives_whole_firings(void **state) {
    Fixture *fixture = *state;
    g_autoptr(Batch) batch = batch_new();
    int64_t ids[] = { add_firing(fixture, batch, NOW_MS, "FsS"), 0, 12345 };
    add_firing(fixture, batch, NOW_MS, "SS");
    ids[1] = add_firing(fixture, batch, NOW_MS, "S");
    commit(fixture, batch);
    g_autoptr(GArray) wanted = g_array_append_vals(numbers_new(), ids, 3);
    g_autoptr(GArray) runs = must(store_recall(fixture->store, wanted, &must_error));
    assert_int_equal(runs->len, 4);
    assert_int_equal(g_array_index(runs, Run, 2).id, ids[0]);
    assert_int_equal(g_array_index(runs, Run, 3).id, ids[1]);
}

static void open_runs_are_counted_for_each_executor(void **state) {
    Fixture *fixture = *state;
    static const RunState states[] = { RUN_PENDING, RUN_RUNNING, RUN_RUNNING, RUN_FAILED };
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
        g_auto(Run) run = new_run(fixture, 1, states[i], NOW_MS);
        run.executor = g_ref_string_new("e");
        commit_run(fixture, &run, PLACE_OPEN, NULL, PLACE_NOWHERE);
    }
    g_autoptr(GArray) all = must(store_open_runs(fixture->store, 0, &must_error));
    const OpenRuns *open = &g_array_index(all, OpenRuns, 0);
    assert_true(all->len == 1 && open->app_id == 1 && open->pending == 1 && open->running == 2);
    g_autoptr(GArray) other = must(store_open_runs(fixture->store, 2, &must_error));
    assert_int_equal(other->len, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        store_test(every_query_agrees_with_a_scan),
        store_test(many_small_commits_leave_a_short_log),
        store_test(an_instant_has_succeeded_when_all_its_shards_have),
        store_test(a_recall_gives_whole_firings),
        store_test(open_runs_are_counted_for_each_executor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
