#include "store/definitions/jobs.h"
#include "store/fixture.h"

static Definitions *changes_since(Fixture *fixture, int64_t *revision) {
    Definitions *changes =
        must(store_read_definitions(fixture->store, *revision, PARTITIONS_ALL, &must_error));
    *revision = changes->revision;
    return changes;
}

static bool try_put(Fixture *fixture, const Job *stored, const char *written) {
    g_autoptr(Job) job = revised_job(stored, written);
    g_autoptr(Edit) edit = must(store_edit(fixture->store, "ada", NOW_MS, &must_error));
    return edit_put_job(edit, stored, job, &must_error) && edit_commit(edit, NULL, &must_error);
}

static void owners_are_told_each_change_and_no_more(void **state) {
    Fixture *fixture = *state;
    add_app(fixture, "a");
    g_autoptr(Job) next = put_job(fixture, "{'app':'a','name':'next','handler':'h'}");
    job_unref(put_job(fixture, "{'app':'a','name':'first','handler':'h','then':['next']}"));
    int64_t revision = 0;
    g_autoptr(Definitions) all = changes_since(fixture, &revision);
    assert_true(revision == 3 && all->apps->len == 1 && all->jobs->len == 2 && all->calendars);
    assert_int_equal(g_hash_table_size(all->targets), 1);
    assert_int_equal(((JobRef *)g_hash_table_lookup(all->targets, "a/next"))->id, next->id);

    job_unref(put_job(fixture, "{'app':'a','name':'next','handler':'other'}"));
    g_autoptr(Definitions) one = changes_since(fixture, &revision);
    assert_true(one->apps->len == 0 && one->jobs->len == 1 && !one->calendars && !one->targets);
    assert_true(((Job *)one->jobs->pdata[0])->version == 2 &&
                ((Job *)one->jobs->pdata[0])->revision == 4);

    remove_definition(fixture, DEFINITION_JOB, "a/first");
    remove_definition(fixture, DEFINITION_JOB, "a/next");
    remove_definition(fixture, DEFINITION_APP, "a");
    g_autoptr(Definitions) gone = changes_since(fixture, &revision);
    assert_true(gone->jobs->len == 0 && gone->removed_jobs->len == 2 &&
                gone->removed_apps->len == 1);
    assert_int_equal(g_hash_table_size(gone->targets), 0);

    g_autoptr(Edit) idle = must(store_edit(fixture->store, "ada", NOW_MS, &must_error));
    int64_t after = 0;
    must(edit_commit(idle, &after, &must_error));
    g_autoptr(Definitions) none = changes_since(fixture, &revision);
    assert_true(after == 7 && revision == 7 && none->removed_jobs->len == 0 && !none->targets);
}

static void calendars_channels_and_the_tick_floor_are_kept(void **state) {
    Fixture *fixture = *state;
    add_app(fixture, "a");
    ReviseContext context = { .now_ms = NOW_MS, .set = "ci" };
    bool changed = false;
    json_auto_t *days = json_of("{'name':'x','weekdays':['mon']}");
    json_auto_t *hook = json_of("{'name':'x','type':'webhook','url':'http://hook.test/secret'}");
    g_autoptr(NamedCalendar) calendar =
        must(named_calendar_revise(NULL, days, &context, &changed, &must_error));
    g_autoptr(Channel) channel = must(channel_revise(NULL, hook, &context, &changed, &must_error));
    g_autoptr(Edit) edit = must(store_edit(fixture->store, "ada", NOW_MS, &must_error));
    must(edit_put_calendar(edit, NULL, calendar, &must_error));
    must(edit_put_channel(edit, NULL, channel, &must_error));
    refused(edit_put_channel(edit, NULL, channel, &must_error), BELFRY_ERROR_CONFLICT,
            "already exists");
    must(edit_raise_run_ids(edit, 6400, &must_error));
    must(edit_raise_run_ids(edit, 64, &must_error));
    must(edit_commit(edit, NULL, &must_error));

    int64_t revision = 1;
    g_autoptr(Definitions) changes = changes_since(fixture, &revision);
    assert_true(g_hash_table_contains(changes->calendars, "x"));
    assert_int_equal(changes->tick_floor, 101);
    g_autoptr(Channel) read = must(store_find_channel(fixture->store, "x", &must_error));
    assert_string_equal(read->url, "http://hook.test/secret");
    g_auto(GStrv) marked =
        must(store_marked(fixture->store, DEFINITION_CHANNEL, "ci", &must_error));
    assert_int_equal(g_strv_length(marked), 1);
    job_unref(put_job(fixture, "{'app':'a','name':'j','handler':'h','alert':['x']}"));
    g_auto(GStrv) users =
        must(store_jobs_naming(fixture->store, DEFINITION_CHANNEL, "x", 5, &must_error));
    g_auto(GStrv) nobody =
        must(store_jobs_naming(fixture->store, DEFINITION_CALENDAR, "x", 5, &must_error));
    assert_string_equal(users[0], "a/j");
    assert_null(nobody[0]);
}

static void clashes_are_refused_by_name(void **state) {
    Fixture *fixture = *state;
    add_app(fixture, "a");
    g_autoptr(Job) old = put_job(fixture, "{'app':'a','name':'j','handler':'h'}");
    job_unref(put_job(fixture, "{'app':'a','name':'j','handler':'newer'}"));
    refused(try_put(fixture, old, "{'app':'a','name':'j','handler':'x'}"), BELFRY_ERROR_STALE,
            "'a/j'");
    refused(try_put(fixture, NULL, "{'app':'a','name':'j','handler':'x'}"), BELFRY_ERROR_CONFLICT,
            "'a/j' already exists");
    refused(try_put(fixture, NULL, "{'app':'a','name':'k','id':1,'handler':'x'}"),
            BELFRY_ERROR_CONFLICT, "belongs to 'a/j'");
    refused(try_put(fixture, NULL, "{'app':'b','name':'k','handler':'x'}"), BELFRY_ERROR_NOT_FOUND,
            "no app 'b'");
    g_autoptr(Edit) edit = must(store_edit(fixture->store, "ada", NOW_MS, &must_error));
    refused(edit_remove(edit, DEFINITION_APP, "a", &must_error), BELFRY_ERROR_CONFLICT, "'a/j'");
}

static void new_ids_avoid_given_and_former_ones(void **state) {
    Fixture *fixture = *state;
    add_app(fixture, "a");
    job_unref(put_job(fixture, "{'app':'a','name':'top','id':2147483647,'handler':'h'}"));
    job_unref(put_job(fixture, "{'app':'a','name':'gone','id':1,'handler':'h'}"));
    remove_definition(fixture, DEFINITION_JOB, "a/gone");
    g_autoptr(Job) fresh = revised_job(NULL, "{'app':'a','name':'fresh','handler':'h'}");
    g_autoptr(Job) given = revised_job(NULL, "{'app':'a','name':'given','id':2,'handler':'h'}");
    g_autoptr(Edit) edit = must(store_edit(fixture->store, "ada", NOW_MS, &must_error));
    must(edit_put_jobs(edit, (JobPut[]){ { NULL, fresh }, { NULL, given } }, 2, &must_error));
    assert_int_equal(fresh->id, 3);
}

static void history_keeps_a_removed_jobs_name_and_id(void **state) {
    Fixture *fixture = *state;
    add_app(fixture, "a");
    job_unref(put_job(fixture, "{'app':'a','name':'j','handler':'h'}"));
    Run run = new_run(fixture, 1, RUN_SUCCEEDED, NOW_MS);
    commit_run(fixture, &run, PLACE_HISTORY, NULL, PLACE_NOWHERE);
    remove_definition(fixture, DEFINITION_JOB, "a/j");
    g_autoptr(GArray) runs = g_array_append_val(run_array_new(), run);
    g_autoptr(GHashTable) names = must(store_job_names(fixture->store, runs, &must_error));
    assert_string_equal(g_hash_table_lookup(names, GINT_TO_POINTER(1)), "a/j");
    refused(try_put(fixture, NULL, "{'app':'a','name':'k','id':1,'handler':'h'}"),
            BELFRY_ERROR_CONFLICT, "belonged to the removed job 'a/j'");
    must(try_put(fixture, NULL, "{'app':'a','name':'j','id':1,'handler':'h'}"));
    int64_t revision = 1;
    g_autoptr(Definitions) changes = changes_since(fixture, &revision);
    assert_true(changes->jobs->len == 1 && changes->removed_jobs->len == 0);
}

static void no_job_inherits_delayed_firings_with_an_id(void **state) {
    Fixture *fixture = *state;
    const char *written = "{'app':'a','name':'j','id':1,'handler':'h'}";
    add_app(fixture, "a");
    job_unref(put_job(fixture, written));
    Run run = new_run(fixture, 1, RUN_PENDING, NOW_MS);
    commit_run(fixture, &run, PLACE_DELAYED, NULL, PLACE_NOWHERE);
    remove_definition(fixture, DEFINITION_JOB, "a/j");
    refused(try_put(fixture, NULL, written), BELFRY_ERROR_CONFLICT, "are still being skipped");
}

static void the_latest_versions_survive_a_rename(void **state) {
    Fixture *fixture = *state;
    add_app(fixture, "a");
    for (int i = 1; i <= JOB_VERSIONS_KEPT + 1; i++) {
        g_autofree char *written = g_strdup_printf("{'app':'a','name':'j','handler':'h%d'}", i);
        job_unref(put_job(fixture, written));
    }
    g_autoptr(Job) stored = must(store_find_job_id(fixture->store, 1, &must_error));
    must(try_put(fixture, stored, "{'app':'a','name':'k','renamed_from':'j','handler':'h'}"));
    refused(store_find_job(fixture->store, "a/j", &must_error), BELFRY_ERROR_NOT_FOUND, "'a/j'");
    g_autoptr(GArray) versions = must(store_job_versions(fixture->store, 1, 0, 0, &must_error));
    assert_int_equal(versions->len, JOB_VERSIONS_KEPT);
    const JobVersion *oldest = &g_array_index(versions, JobVersion, JOB_VERSIONS_KEPT - 1);
    assert_true(oldest->job->version == 3 && oldest->at_ms == NOW_MS);
    assert_string_equal(oldest->job->spec->handler, "h3");
    assert_string_equal(oldest->by, "ada");
}

static void a_job_that_cannot_be_read_does_not_stop_the_others(void **state) {
    Fixture *fixture = *state;
    add_app(fixture, "a");
    job_unref(put_job(fixture, "{'app':'a','name':'bad','handler':'h'}"));
    job_unref(put_job(fixture, "{'app':'a','name':'good','handler':'h'}"));
    exec(fixture->store, "UPDATE jobs SET spec = '{' WHERE id = 1");
    g_autoptr(Takeover) takeover =
        must(store_read_takeover(fixture->store, PARTITIONS_ALL, &must_error));
    assert_int_equal(takeover->jobs->len, 2);
    assert_null(((Job *)takeover->jobs->pdata[1])->unreadable);
    g_autoptr(Job) bad = must(store_find_job(fixture->store, "a/bad", &must_error));
    assert_string_equal(bad->unreadable, "it is not JSON");
    remove_definition(fixture, DEFINITION_JOB, "a/bad");
}

static void many_jobs_are_written_together_and_load_in_order(void **state) {
    Fixture *fixture = *state;
    add_app(fixture, "a");
    JobPut puts[5001] = { 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(puts); i++) {
        g_autofree char *written = g_strdup_printf("{'app':'a','name':'j%zu','handler':'h'}", i);
        puts[i].job = revised_job(NULL, written);
    }
    g_autoptr(Edit) edit = must(store_edit(fixture->store, "ada", NOW_MS, &must_error));
    must(edit_put_jobs(edit, puts, G_N_ELEMENTS(puts), &must_error));
    must(edit_commit(edit, NULL, &must_error));
    g_autoptr(Takeover) takeover =
        must(store_read_takeover(fixture->store, PARTITIONS_ALL, &must_error));
    assert_int_equal(takeover->jobs->len, G_N_ELEMENTS(puts));
    for (size_t i = 0; i < G_N_ELEMENTS(puts); i++) {
        assert_string_equal(((Job *)takeover->jobs->pdata[i])->name, puts[i].job->name);
        job_unref(puts[i].job);
    }
    JobQuery far_down = { .search = "j99", .limit = 3, .skip = 9 };
    g_autoptr(GArray) last = must(store_query_jobs(fixture->store, &far_down, &must_error));
    assert_int_equal(last->len, 2);
    assert_string_equal(g_array_index(last, JobEntry, 1).job->name, "j999");
}

static void jobs_that_were_prepared_get_their_place_in_the_edit(void **state) {
    Fixture *fixture = *state;
    int32_t app_id = add_app(fixture, "a");
    g_autoptr(Job) fresh =
        revised_job(NULL, "{'app':'a','name':'fresh','handler':'h','tags':['X']}");
    g_autoptr(Job) given = revised_job(NULL, "{'app':'a','name':'given','id':64,'handler':'h'}");
    g_autoptr(Job) late = revised_job(NULL, "{'app':'a','name':'late','handler':'h'}");
    g_autoptr(GHashTable) prepared = prepared_jobs_new();
    prepared_jobs_add(prepared, fresh);
    prepared_jobs_add(prepared, given);
    g_autoptr(Edit) edit = must(store_edit(fixture->store, "ada", NOW_MS, &must_error));
    edit_use_prepared(edit, prepared);
    JobPut puts[] = { { NULL, fresh }, { NULL, given }, { NULL, late } };
    must(edit_put_jobs(edit, puts, G_N_ELEMENTS(puts), &must_error));
    must(edit_commit(edit, NULL, &must_error));
    for (size_t i = 0; i < G_N_ELEMENTS(puts); i++) {
        g_autoptr(Job) read = must(store_find_job_id(fixture->store, puts[i].job->id, &must_error));
        json_auto_t *expected = job_to_json(puts[i].job, VIEW_STORED);
        json_auto_t *found = job_to_json(read, VIEW_STORED);
        assert_true(json_equal(found, expected));
        assert_int_equal(read->app_id, app_id);
    }
    int64_t tagged = 0;
    must(store_count_jobs(fixture->store, &(JobQuery){ .tag = "x" }, &tagged, &must_error));
    assert_int_equal(tagged, 1);
}

enum {
    EDITORS = 4,
    EDITS = 15
};

static void *add_jobs(void *data) {
    Fixture own = *(Fixture *)data;
    g_autoptr(Store) store = own.store = store_take(own.pool);
    for (int i = 0; i < EDITS; i++) {
        g_autofree char *written = g_strdup_printf("{'app':'a','name':'j%p-%d','handler':'h'}",
                                                   (void *)g_thread_self(), i);
        job_unref(put_job(&own, written));
    }
    return NULL;
}

static void following_the_revision_misses_no_concurrent_edit(void **state) {
    Fixture *fixture = *state;
    add_app(fixture, "a");
    GThread *editors[EDITORS];
    for (int i = 0; i < EDITORS; i++)
        editors[i] = g_thread_new(NULL, add_jobs, fixture);
    guint seen = 0;
    for (int64_t revision = 1; revision < 1 + EDITORS * EDITS;) {
        g_autoptr(Definitions) changes = changes_since(fixture, &revision);
        seen += changes->jobs->len;
    }
    for (int i = 0; i < EDITORS; i++)
        g_thread_join(editors[i]);
    assert_int_equal(seen, EDITORS * EDITS);
}

#define assert_found(expected, ...)                                                                \
    check_found(fixture, (expected), (JobQuery){ .now_ms = NOW_MS, __VA_ARGS__ }, __LINE__)

static void check_found(Fixture *fixture, const char *expected, JobQuery query, int line) {
    g_autoptr(GArray) entries = must(store_query_jobs(fixture->store, &query, &must_error));
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < entries->len; i++)
        g_string_append(names, g_array_index(entries, JobEntry, i).job->name);
    _assert_string_equal(names->str, expected, __FILE__, line);
}

static void jobs_are_found_by_each_filter(void **state) {
    Fixture *fixture = *state;
    add_app(fixture, "one");
    int32_t two = add_app(fixture, "two");
    job_unref(
        put_job(fixture, "{'app':'two','name':'d','handler':'h','paused':true,'owner':'ada'}"));
    job_unref(put_job(fixture, "{'app':'one','name':'c','steps':[{'job':'a'}],'tags':['night']}"));
    job_unref(
        put_job(fixture, "{'app':'one','name':'b','handler':'h','description':'ÉTÉ 100% 对账'}"));
    job_unref(
        put_job(fixture, "{'app':'one','name':'a','handler':'close_Books','tags':['nightly']}"));
    commit_state(fixture,
                 (JobState){ .job_id = 4, .next_ms = 9, .recent = RUN_FAILED << 4 | RUN_SKIPPED });
    commit_state(
        fixture,
        (JobState){ .job_id = 3, .next_ms = 9, .recent = RUN_FAILED << 4 | RUN_SUCCEEDED });
    commit_state(fixture, (JobState){ .job_id = 2,
                                      .next_ms = 5,
                                      .detail = g_ref_string_new("{\"trouble\":\"slow\"}") });
    commit_state(fixture, (JobState){ .job_id = 99, .next_ms = 1 });
    g_autoptr(GArray) apps = g_array_new(FALSE, FALSE, sizeof(int32_t));

    assert_found("abcd");
    assert_found("bc", .after_name = "one/a", .limit = 2);
    assert_found("ba", .order = JOBS_BY_ID, .after_id = 1, .skip = 1);
    assert_found("cba", .order = JOBS_BY_NEXT);
    assert_found("cb", .order = JOBS_BY_NEXT, .limit = 2);
    assert_found("a", .order = JOBS_BY_NEXT, .after_next_ms = 9, .after_id = 3);
    assert_found("b", .order = JOBS_BY_NEXT, .workflows = FILTER_WITHOUT, .limit = 1);
    assert_found("", .app_ids = apps);
    assert_found("d", .app_ids = g_array_append_val(apps, two));
    assert_found("d", .order = JOBS_UNSORTED, .app_ids = apps, .limit = 2);
    assert_found("b", .search = "été");
    assert_found("b", .search = "对账");
    assert_found("b", .search = "%");
    assert_found("a", .search = "_book");
    assert_found("", .search = "\\!\xff");
    assert_found("ac", .search = "night");
    assert_found("c", .tag = "night");
    assert_found("d", .owner = "ada");
    assert_found("c", .workflows = FILTER_ONLY);
    assert_found("d", .paused = FILTER_ONLY);
    assert_found("ac", .failing = FILTER_ONLY);
    assert_found("b", .failing = FILTER_WITHOUT, .paused = FILTER_WITHOUT);

    g_autoptr(GArray) totals = must(store_app_totals(fixture->store, NOW_MS, &must_error));
    const AppTotals *first = &g_array_index(totals, AppTotals, 0);
    assert_true(first->jobs == 2 && first->workflows == 1 && first->failing == 2 &&
                first->paused == 0);
    assert_true(totals->len == 2 && first[1].paused == 1 && first[1].failing == 0);
    int64_t count = 0;
    must(store_count_jobs(fixture->store, &(JobQuery){ .search = "ONE/" }, &count, &must_error));
    assert_int_equal(count, 3);
    g_autoptr(GHashTable) found = must(store_find_jobs(
        fixture->store, (const char *[]){ "one/a", "ONE/b", "two/d", NULL }, &must_error));
    assert_true(g_hash_table_size(found) == 2 && g_hash_table_contains(found, "two/d"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        store_test(owners_are_told_each_change_and_no_more),
        store_test(calendars_channels_and_the_tick_floor_are_kept),
        store_test(clashes_are_refused_by_name),
        store_test(new_ids_avoid_given_and_former_ones),
        store_test(history_keeps_a_removed_jobs_name_and_id),
        store_test(no_job_inherits_delayed_firings_with_an_id),
        store_test(the_latest_versions_survive_a_rename),
        store_test(a_job_that_cannot_be_read_does_not_stop_the_others),
        store_test(jobs_that_were_prepared_get_their_place_in_the_edit),
        store_test(many_jobs_are_written_together_and_load_in_order),
        store_test(following_the_revision_misses_no_concurrent_edit),
        store_test(jobs_are_found_by_each_filter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
