#include "check.h"
#include "model/error.h"
#include "roster/lease.h"
#include "roster/member.h"
#include "schedule/duration.h"

enum {
    APP = 1,
    OTHER_APP = 2,
    EXPIRY_MS = 90000,
    LOST_AFTER_MS = 30000
};

typedef struct {
    Loop *loop;
    Clock clock;
    Roster *roster;
    GString *news; /* "+name" for up, "~name" for up and draining, "-name:why" for down. */
    bool is_deaf;
} Scene;

static void on_up(void *data, Executor *executor) {
    g_string_append_printf(((Scene *)data)->news, "%c%s ", executor->draining ? '~' : '+',
                           executor->name);
}

static void on_down(void *data, const Executor *executor, Departure why) {
    static const char *const words[] = { "left", "expired", "dead" };
    g_string_append_printf(((Scene *)data)->news, "-%s:%s ", executor->name, words[why]);
}

static void on_unshared(void *data) {
}

static bool can_hear(void *data) {
    return !((Scene *)data)->is_deaf;
}

#define assert_news(scene, expected)                                                               \
    (assert_string_equal(g_strchomp((scene)->news->str), expected),                                \
     g_string_truncate((scene)->news, 0))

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
    roster_define_app(scene->roster, app);
}

static int set_up(void **state) {
    Scene *scene = *state = g_new0(Scene, 1);
    scene->loop = loop_new();
    clock_init(&scene->clock);
    scene->news = g_string_new(NULL);
    scene->roster = roster_new(scene->loop, &scene->clock, "node", true, EXPIRY_MS);
    roster_listen(scene->roster, &(RosterListener){ on_up, on_down, on_unshared, can_hear, scene });
    define(scene, APP, NULL);
    define(scene, OTHER_APP, NULL);
    return 0;
}

static int tear_down(void **state) {
    g_autofree Scene *scene = *state;
    roster_free(scene->roster);
    loop_free(scene->loop);
    g_string_free(scene->news, true);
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
    scene->clock.offset_us += span_ms * 1000;
    roster_sweep(scene->roster);
}

static void beat(Scene *scene, Executor *executor, int64_t sequence, int64_t next_within_ms) {
    assert_true(roster_heartbeat(scene->roster, executor, sequence, next_within_ms, NULL));
}

static void merge(Scene *scene, Executor *executor, Presence presence, int64_t ago_ms) {
    int64_t at_ms = clock_now_ms(&scene->clock) - ago_ms;
    roster_merge(scene->roster, &(Heartbeat){ executor, NULL, presence, at_ms, at_ms, 0 });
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
    roster_depart(scene->roster, executor, DEPARTURE_LEFT);
    pass(scene, INT64_C(10) * EXPIRY_MS);
    assert_news(scene, "+http://a");
    define(scene, APP, NULL);
    assert_news(scene, "-http://a:left");
}

static void one_that_stops_polling_gets_no_runs(void **state) {
    Scene *scene = *state;
    g_autoptr(Executor) executor = executor_of(APP, "a", "1");
    beat(scene, executor, 1, 20000);
    roster_expect(scene->roster, APP, "1", 1000);
    pass(scene, 2000);
    beat(scene, executor, 2, 20000);
    assert_news(scene, "+a ~a +a");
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
    assert_false(roster_heartbeat(scene->roster, executor, 2, 0, &error));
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
    assert_false(roster_heartbeat(scene->roster, renamed, 2, 0, NULL));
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
    roster_depart(scene->roster, theirs, DEPARTURE_DEAD);
    g_autoptr(GArray) listed = roster_list(scene->roster, APP);
    assert_int_equal(listed->len, 1);
}

static void a_drain_outlasts_the_incarnation(void **state) {
    Scene *scene = *state;
    g_autoptr(Executor) first = executor_of(APP, "a", "1");
    g_autoptr(Executor) second = executor_of(APP, "a", "2");
    GHashTable *drains = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(drains, drain_key(APP, "a"));
    beat(scene, first, 1, 0);
    roster_set_drains(scene->roster, drains);
    roster_depart(scene->roster, first, DEPARTURE_DEAD);
    beat(scene, second, 1, 0);
    assert_news(scene, "+a ~a -a:dead ~a");
}

static void a_stale_registry_keeps_its_executors(void **state) {
    Scene *scene = *state;
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)executor_unref);
    g_ptr_array_add(found, executor_of(APP, "http://a/", NULL));
    roster_discovered(scene->roster, APP, found, NULL);
    roster_discovered(scene->roster, APP, NULL, "it is away");
    assert_news(scene, "+http://a/");
    roster_remove_app(scene->roster, APP);
    assert_news(scene, "-http://a/:left");
}

static void an_app_has_a_limit(void **state) {
    Scene *scene = *state;
    for (int i = 0; i <= ROSTER_APP_LIMIT; i++) {
        g_autofree char *name = g_strdup_printf("http://%d/", i);
        g_autoptr(Executor) executor = executor_of(APP, name, NULL);
        merge(scene, executor, PRESENCE_LIVE, 0);
    }
    g_autoptr(GArray) listed = roster_list(scene->roster, APP);
    assert_int_equal(listed->len, ROSTER_APP_LIMIT);
    g_autoptr(Executor) theirs = executor_of(OTHER_APP, "http://a/", NULL);
    beat(scene, theirs, 0, 0);
}

static void every_other_poll_is_turned_away(void **state) {
    Scene *scene = *state;
    g_autoptr(Executor) executor = executor_of(APP, "a", "1");
    beat(scene, executor, 1, 0);
    for (int i = 0; i < 4; i++)
        assert_int_equal(roster_turn_away(scene->roster, executor), i % 2 == 0);
}

static void a_gap_in_polls_cancels_runs_only_at_a_node_that_fails_to_share(void **state) {
    Scene *scene = *state;
    g_autoptr(Executor) executor = executor_of(APP, "a", "1");
    beat(scene, executor, 1, 0);
    Lease *lease = &roster_member(scene->roster, executor)->lease;
    lease->stoppable = g_hash_table_new(NULL, NULL);
    g_hash_table_add(lease->stoppable, GSIZE_TO_POINTER(7));
    lease->shared_ms = lease->heard_ms - LOST_AFTER_MS * 6 / 10;

    g_auto(Renewal) sharing = roster_renew(scene->roster, APP, "1", LOST_AFTER_MS);
    assert_null(sharing.cancels);
    assert_in_range(sharing.unshared_ms + sharing.lease_ms * 2 / 3, 0, LOST_AFTER_MS * 3 / 4);

    scene->roster->shared_ms = lease->shared_ms;
    g_auto(Renewal) failing = roster_renew(scene->roster, APP, "1", LOST_AFTER_MS);
    assert_non_null(failing.cancels);

    scene->roster->shared_ms = lease->heard_ms;
    lease->shared_ms = lease->heard_ms - LOST_AFTER_MS;
    g_auto(Renewal) lapsed = roster_renew(scene->roster, APP, "1", LOST_AFTER_MS);
    assert_non_null(lapsed.cancels);
}

static void apps_that_a_whole_list_lacks_are_named(void **state) {
    Scene *scene = *state;
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func((GDestroyNotify)app_unref);
    g_ptr_array_add(kept, app_new(APP, NULL));
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(int32_t));
    apps_list_others(roster_apps(scene->roster), kept, ids);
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
        roster_test(an_app_has_a_limit),
        roster_test(every_other_poll_is_turned_away),
        roster_test(a_gap_in_polls_cancels_runs_only_at_a_node_that_fails_to_share),
        roster_test(apps_that_a_whole_list_lacks_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
