#include "check.h"
#include "model/error.h"
#include "roster/members.h"
#include "schedule/duration.h"
#include "store/definitions/stoppable.h"

enum {
    APP = 1,
    OTHER_APP = 2,
    EXPIRY_MS = 90000,
    LOST_AFTER_MS = 30000
};

typedef struct {
    RosterTime now;
    Members *members;
    bool is_deaf;
} Scene;

/* "+name" for up, "~name" for up and draining, "+name?" for up and quiet, "-name:why" for down. */
static void assert_news(Scene *scene, const char *expected) {
    static const char *const words[] = { "left", "expired", "dead" };
    g_autoptr(GString) text = g_string_new(NULL);
    for (MemberNews news; members_next_news(scene->members, &news);) {
        g_autoptr(Executor) executor = news.executor;
        if (news.kind == MEMBER_UP)
            g_string_append_printf(text, "%c%s%s ", executor->draining ? '~' : '+', executor->name,
                                   executor->quiet ? "?" : "");
        else if (news.kind == MEMBER_DOWN)
            g_string_append_printf(text, "-%s:%s ", executor->name, words[news.why]);
    }
    assert_string_equal(g_strchomp(text->str), expected);
}

static App *app_new(int32_t id, const char *address) {
    json_auto_t *json = json_pack("{ss}", "name", id == APP ? "billing" : "other");
    if (address)
        json_object_set_new(json, "addresses", json_pack("[s]", address));
    g_autoptr(GError) error = NULL;
    App *app = app_from_json(json, &error);
    assert_no_error(error);
    app->id = id;
    app->lost_after_ms = LOST_AFTER_MS;
    return app;
}

static void define(Scene *scene, int32_t id, const char *address) {
    g_autoptr(App) app = app_new(id, address);
    members_define_app(scene->members, app, scene->now);
}

static int set_up(void **state) {
    Scene *scene = *state = g_new0(Scene, 1);
    scene->now = (RosterTime){ INT64_C(1800000000000), HOUR_MS };
    scene->members = members_new(true, EXPIRY_MS, scene->now);
    define(scene, APP, NULL);
    define(scene, OTHER_APP, NULL);
    return 0;
}

static int tear_down(void **state) {
    g_autofree Scene *scene = *state;
    members_free(scene->members);
    return 0;
}

/* With no incarnation, a stock one. */
static Executor *executor_of(int32_t app_id, const char *name, const char *incarnation) {
    Executor *executor = executor_new();
    executor->app_id = app_id;
    executor->kind = incarnation ? EXECUTOR_LINKED : EXECUTOR_STOCK;
    executor->name = g_ref_string_new(name);
    executor->incarnation = incarnation ? g_ref_string_new(incarnation) : NULL;
    return executor;
}

static void pass(Scene *scene, int64_t span_ms) {
    scene->now.clock_ms += span_ms;
    scene->now.monotonic_ms += span_ms;
    members_sweep(scene->members, !scene->is_deaf, scene->now);
}

static void beat(Scene *scene, Executor *executor, int64_t sequence, int64_t next_within_ms) {
    assert_true(
        members_heartbeat(scene->members, executor, sequence, next_within_ms, scene->now, NULL));
}

static void merge(Scene *scene, Executor *executor, Presence presence, int64_t ago_ms) {
    int64_t at_ms = scene->now.clock_ms - ago_ms;
    g_autoptr(GArray) beats = heartbeat_array_new();
    Heartbeat stored = { executor_ref(executor), NULL, presence, at_ms, at_ms, 0 };
    g_array_append_val(beats, stored);
    members_merge(scene->members, beats, scene->now, scene->now);
}

static void a_heartbeat_that_is_dated_ahead_brings_nobody_back(void **state) {
    Scene *scene = *state;
    g_autoptr(Executor) agent = executor_of(APP, "a", "1");
    beat(scene, agent, 1, 0);
    merge(scene, agent, PRESENCE_LIVE, -40 * DAY_MS);
    merge(scene, agent, PRESENCE_DEAD, 0);
    assert_news(scene, "+a -a:dead");
    members_collect(scene->members);
    pass(scene, 3 * MINUTE_MS);
    merge(scene, agent, PRESENCE_LIVE, -40 * DAY_MS);
    assert_news(scene, "");
}

static void a_stock_executor_stays_while_it_beats(void **state) {
    Scene *scene = *state;
    g_autoptr(Executor) executor = executor_of(APP, "http://a/", NULL);
    for (int i = 0; i < 3; i++) {
        beat(scene, executor, 0, 0);
        pass(scene, EXPIRY_MS * 2 / 3);
    }
    assert_news(scene, "+http://a/");
    pass(scene, EXPIRY_MS / 2);
    assert_news(scene, "-http://a/:expired");
    beat(scene, executor, 0, 0);
    assert_news(scene, "+http://a/");
}

static void expiry_starts_again_after_deafness(void **state) {
    Scene *scene = *state;
    g_autoptr(Executor) executor = executor_of(APP, "a", "1");
    beat(scene, executor, 1, 0);
    scene->is_deaf = true;
    pass(scene, INT64_C(10) * LOST_AFTER_MS);
    scene->is_deaf = false;
    pass(scene, LOST_AFTER_MS * 2 / 3);
    assert_news(scene, "+a");
    pass(scene, LOST_AFTER_MS / 2);
    assert_news(scene, "-a:expired");
}

static void a_fixed_address_is_one_with_its_registration(void **state) {
    Scene *scene = *state;
    g_autoptr(Executor) executor = executor_of(APP, "http://a/", NULL);
    define(scene, APP, "http://a");
    beat(scene, executor, 0, 0);
    members_depart(scene->members, executor, DEPARTURE_LEFT, scene->now);
    pass(scene, INT64_C(10) * EXPIRY_MS);
    assert_news(scene, "+http://a");
    define(scene, APP, NULL);
    assert_news(scene, "-http://a:left");
}

static void one_that_stops_polling_gets_no_runs(void **state) {
    Scene *scene = *state;
    g_autoptr(Executor) executor = executor_of(APP, "a", "1");
    beat(scene, executor, 1, 20000);
    members_expect(scene->members, APP, "1", 1000, scene->now);
    pass(scene, 2000);
    beat(scene, executor, 2, 20000);
    assert_news(scene, "+a +a? +a");
}

static void an_overtaken_poll_changes_nothing(void **state) {
    Scene *scene = *state;
    g_autoptr(Executor) working = executor_of(APP, "a", "1");
    g_autoptr(Executor) draining = executor_copy(working);
    draining->draining = true;
    beat(scene, draining, 2, 0);
    beat(scene, working, 1, 0);
    assert_news(scene, "~a");
}

static void a_dead_incarnation_stays_dead(void **state) {
    Scene *scene = *state;
    g_autoptr(Executor) executor = executor_of(APP, "a", "1");
    beat(scene, executor, 1, 0);
    merge(scene, executor, PRESENCE_DEAD, 1000);
    merge(scene, executor, PRESENCE_LIVE, -1000);
    g_autoptr(GError) error = NULL;
    assert_false(members_heartbeat(scene->members, executor, 2, 0, scene->now, &error));
    assert_int_equal(error->code, BELFRY_ERROR_CONFLICT);
    assert_news(scene, "+a -a:dead");
}

static void a_death_is_told_even_after_an_expiry(void **state) {
    Scene *scene = *state;
    g_autoptr(Executor) executor = executor_of(APP, "a", "1");
    beat(scene, executor, 1, 0);
    pass(scene, LOST_AFTER_MS);
    pass(scene, HOUR_MS);
    beat(scene, executor, 2, 0);
    pass(scene, LOST_AFTER_MS);
    merge(scene, executor, PRESENCE_DEAD, 0);
    merge(scene, executor, PRESENCE_DEAD, 0);
    assert_news(scene, "+a -a:expired +a -a:expired -a:dead");
}

static void an_incarnation_keeps_its_name(void **state) {
    Scene *scene = *state;
    g_autoptr(Executor) executor = executor_of(APP, "a", "1");
    g_autoptr(Executor) renamed = executor_of(APP, "b", "1");
    beat(scene, executor, 1, 0);
    assert_false(members_heartbeat(scene->members, renamed, 2, 0, scene->now, NULL));
    assert_news(scene, "+a");
}

static void the_latest_heartbeat_of_any_node_stands(void **state) {
    Scene *scene = *state;
    g_autoptr(Executor) executor = executor_of(APP, "http://a/", NULL);
    merge(scene, executor, PRESENCE_LIVE, 3000);
    merge(scene, executor, PRESENCE_LEFT, 1000);
    merge(scene, executor, PRESENCE_LIVE, 2000);
    assert_news(scene, "+http://a/ -http://a/:left");
}

static void one_app_cannot_end_anothers_executor(void **state) {
    Scene *scene = *state;
    g_autoptr(Executor) ours = executor_of(APP, "a", "1");
    g_autoptr(Executor) theirs = executor_of(OTHER_APP, "a", "1");
    beat(scene, ours, 1, 0);
    members_depart(scene->members, theirs, DEPARTURE_DEAD, scene->now);
    g_autoptr(GArray) listed = members_list(scene->members, APP);
    assert_int_equal(listed->len, 1);
}

static void a_drain_outlasts_the_incarnation(void **state) {
    Scene *scene = *state;
    g_autoptr(Executor) first = executor_of(APP, "a", "1");
    g_autoptr(Executor) second = executor_of(APP, "a", "2");
    g_autoptr(GHashTable) drains = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(drains, drain_key(APP, "a"));
    beat(scene, first, 1, 0);
    members_set_drains(scene->members, drains, scene->now);
    members_depart(scene->members, first, DEPARTURE_DEAD, scene->now);
    beat(scene, second, 1, 0);
    assert_news(scene, "+a ~a -a:dead ~a");
}

static void a_stale_registry_keeps_its_executors(void **state) {
    Scene *scene = *state;
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)executor_unref);
    g_ptr_array_add(found, executor_of(APP, "http://a/", NULL));
    members_discovered(scene->members, APP, found, NULL, scene->now);
    members_discovered(scene->members, APP, NULL, "it is away", scene->now);
    assert_news(scene, "+http://a/");
    members_remove_app(scene->members, APP);
    assert_news(scene, "-http://a/:left");
}

static void an_app_has_a_limit(void **state) {
    Scene *scene = *state;
    for (int i = 0; i <= ROSTER_APP_LIMIT; i++) {
        g_autofree char *name = g_strdup_printf("http://%d/", i);
        g_autoptr(Executor) executor = executor_of(APP, name, NULL);
        merge(scene, executor, PRESENCE_LIVE, 0);
    }
    g_autoptr(GArray) listed = members_list(scene->members, APP);
    assert_int_equal(listed->len, ROSTER_APP_LIMIT);
    g_autoptr(Executor) theirs = executor_of(OTHER_APP, "http://a/", NULL);
    beat(scene, theirs, 0, 0);
}

static void every_other_poll_is_turned_away(void **state) {
    Scene *scene = *state;
    g_autoptr(Executor) executor = executor_of(APP, "a", "1");
    beat(scene, executor, 1, 0);
    for (int i = 0; i < 4; i++)
        assert_int_equal(members_turn_away(scene->members, executor), i % 2 == 0);
}

static void share(Scene *scene) {
    members_collect(scene->members);
    members_note_written(scene->members, scene->now, scene->now);
}

/* An executor of the first release with a run that must stop, whose second poll comes after a gap.
 */
static Renewal renew_after_gap(Scene *scene, const char *incarnation, int64_t gap_ms,
                               bool is_sharing) {
    g_autoptr(Executor) executor = executor_of(APP, "a", incarnation);
    beat(scene, executor, 1, 0);
    share(scene);
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(StoppableRun));
    g_array_append_vals(runs, &(StoppableRun){ 7, APP, executor->incarnation }, 1);
    members_note_stoppable(scene->members, runs, scene->now);
    pass(scene, gap_ms);
    if (is_sharing)
        share(scene);
    beat(scene, executor, 2, 0);
    return members_renew(scene->members, APP, incarnation, LOST_AFTER_MS, scene->now);
}

static void a_gap_in_polls_cancels_runs_only_at_a_node_that_fails_to_share(void **state) {
    g_auto(Renewal) sharing = renew_after_gap(*state, "1", LOST_AFTER_MS * 6 / 10, true);
    assert_null(sharing.cancels);
    assert_in_range(sharing.unshared_ms + sharing.lease_ms * 2 / 3, 0, LOST_AFTER_MS * 3 / 4);
    g_auto(Renewal) failing = renew_after_gap(*state, "2", LOST_AFTER_MS * 6 / 10, false);
    assert_non_null(failing.cancels);
    g_auto(Renewal) lapsed = renew_after_gap(*state, "3", LOST_AFTER_MS, true);
    assert_non_null(lapsed.cancels);
}

static void apps_that_a_whole_list_lacks_are_named(void **state) {
    Scene *scene = *state;
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func((GDestroyNotify)app_unref);
    g_ptr_array_add(kept, app_new(APP, NULL));
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(int32_t));
    apps_list_others(members_apps(scene->members), kept, ids);
    assert_int_equal(ids->len, 1);
    assert_int_equal(g_array_index(ids, int32_t, 0), OTHER_APP);
}

#define roster_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        roster_test(a_stock_executor_stays_while_it_beats),
        roster_test(expiry_starts_again_after_deafness),
        roster_test(a_fixed_address_is_one_with_its_registration),
        roster_test(one_that_stops_polling_gets_no_runs),
        roster_test(an_overtaken_poll_changes_nothing),
        roster_test(a_dead_incarnation_stays_dead),
        roster_test(a_death_is_told_even_after_an_expiry),
        roster_test(an_incarnation_keeps_its_name),
        roster_test(the_latest_heartbeat_of_any_node_stands),
        roster_test(one_app_cannot_end_anothers_executor),
        roster_test(a_drain_outlasts_the_incarnation),
        roster_test(a_stale_registry_keeps_its_executors),
        roster_test(a_heartbeat_that_is_dated_ahead_brings_nobody_back),
        roster_test(an_app_has_a_limit),
        roster_test(every_other_poll_is_turned_away),
        roster_test(a_gap_in_polls_cancels_runs_only_at_a_node_that_fails_to_share),
        roster_test(apps_that_a_whole_list_lacks_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
