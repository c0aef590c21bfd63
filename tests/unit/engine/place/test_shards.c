/* Shards, their strategies, and plugins. The worked examples are Elastic-Job's. */
#include "engine/place/strategies.h"
#include "engine/plugins.h"
#include "engine/scene.h"

static void add_executors(World *world, FakeKind kind, const char *letters) {
    for (; *letters; letters++)
        fake_add(world, kind, (char[]){ *letters, '\0' });
}

static void fire(World *world, int32_t job) {
    trigger(world, job);
    world_run(world, SECOND_MS);
}

/* One letter for each shard, from A for the first executor. */
static char *dealt(const char *strategy, const char *job, int32_t shards, size_t executors) {
    Deal deal = { { .job = job, .executor_count = executors }, .shard_count = shards };
    size_t indexes[16];
    assert_true(strategies_assign(strategy, &deal, indexes, NULL));
    char *letters = g_new0(char, shards + 1);
    for (int32_t shard = 0; shard < shards; shard++)
        letters[shard] = (char)('A' + indexes[shard]);
    return letters;
}

static void assert_dealt(const char *strategy, const char *job, const char *expected) {
    g_autofree char *letters = dealt(strategy, job, (int32_t)strlen(expected), 3);
    assert_string_equal(letters, expected);
}

static void average_gives_the_worked_examples(void **state) {
    assert_dealt("average", "j", "AAABBBCCC");
    assert_dealt("average", "j", "AABBCCAB");
    assert_dealt("average", "j", "AAABBBCCCA");
    assert_dealt("average", "j", "AB");
}

static void the_name_strategies_give_the_worked_examples(void **state) {
    static const struct {
        const char *job;
        int32_t hash;
        const char *odevity, *name_hash;
    } examples[] = {
        { "a", 97, "ABCA", "BCAB" },
        { "cleanup", 856774308, "CBAC", "ABCA" },
        { "billing", -109829509, "ABCA", "BCAB" },
        { "inventory-sync", -79324052, "CBAC", "CABC" },
        { "订单同步", 1086104588, "CBAC", "CABC" },
        { "job😀", 103067104, "CBAC", "BCAB" },
        { "polygenelubricants", INT32_MIN, "CBAC", "CABC" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        assert_int_equal(strategies_hash(examples[i].job), examples[i].hash);
        assert_dealt("odevity", examples[i].job, examples[i].odevity);
        assert_dealt("name-hash", examples[i].job, examples[i].name_hash);
    }
}

static void joins_take_effect_at_the_next_firing(void **state) {
    World *world = *state;
    add_executors(world, FAKE_LINKED, "ca");
    int32_t job = put_job(world, "j", "{'shards': {'count': 8}}");
    behaviour_of(world, job)->takes_ms = 5 * SECOND_MS;
    fire(world, job);
    add_executors(world, FAKE_LINKED, "b");
    world_run(world, 10 * SECOND_MS);
    assert_described(holders, world, job, "a a a a c c c c");
    assert_int_equal(((const Fake *)world->fakes->pdata[0])->reshards, 4);
    fire(world, job);
    assert_described(holders, world, job, "a a b b c c a b");
    assert_contains(stored_state(world, job)->detail,
                    "\"shards\":[\"a\",\"a\",\"b\",\"b\",\"c\",\"c\",\"a\",\"b\"]");
}

static void no_shard_is_asked_to_end_while_an_executor_is_only_quiet(void **state) {
    World *world = *state;
    Fake *a = fake_add(world, FAKE_LINKED, "a"), *b = fake_add(world, FAKE_LINKED, "b");
    int32_t job = put_job(world, "j", "{'shards': {'count': 4}}");
    behaviour_of(world, job)->takes_ms = HOUR_MS;
    fire(world, job);
    for (int step = 0; step < 3; step++) {
        fake_set_quiet(b, step != 1);
        world_run(world, 10 * SECOND_MS);
    }
    assert_int_equal(a->reshards + b->reshards, 0);
    fake_kill(b);
    world_run(world, 2 * MINUTE_MS);
    assert_int_equal(a->reshards, 2);
}

static int moves_between(const char *before, const char *after) {
    int moves = 0;
    for (; *before; before++, after++)
        moves += *before != *after;
    return moves;
}

static void sticky_moves_the_fewest_even_after_a_restart(void **state) {
    World *world = *state;
    add_executors(world, FAKE_LINKED, "bcd");
    int32_t job = put_job(world, "j", "{'shards': {'count': 14, 'strategy': 'sticky'}}");
    fire(world, job);
    g_autofree char *on_three = describe_holders(world, job);
    restart_node(world, SECOND_MS);
    add_executors(world, FAKE_LINKED, "a");
    fire(world, job);
    g_autofree char *on_four = describe_holders(world, job);
    assert_int_equal(moves_between(on_three, on_four), 3);
    fake_depart(world->fakes->pdata[3], DEPARTURE_LEFT);
    fire(world, job);
    g_autofree char *on_three_again = describe_holders(world, job);
    assert_int_equal(moves_between(on_four, on_three_again), 3);
}

static void shuffle_is_even_and_differs_between_firings(void **state) {
    World *world = *state;
    add_executors(world, FAKE_LINKED, "abc");
    int32_t job = put_job(world, "j", "{'shards': {'count': 12, 'strategy': 'shuffle'}}");
    fire(world, job);
    g_autofree char *first = describe_holders(world, job);
    fire(world, job);
    g_autofree char *second = describe_holders(world, job);
    assert_true(moves_between(first, second) > 0);
    assert_int_equal(moves_between("a a a a a a a a a a a a", second), 8);
}

static void shards_take_turns_on_a_stock_executor(void **state) {
    World *world = *state;
    add_executors(world, FAKE_GO, "ab");
    int32_t job = put_job(world, "j", "{'shards': {'count': 5}}");
    behaviour_of(world, job)->takes_ms = 2 * SECOND_MS;
    fire(world, job);
    restart_node(world, 100);
    world_run(world, 10 * SECOND_MS);
    assert_described(times, world, job, "0 0 2 2 4");
    assert_described(holders, world, job, "a a b b a");
    assert_int_equal(instants_in(world, job, RUN_SUCCEEDED), 5);
}

static void unstarted_shards_of_a_departed_executor_move(void **state) {
    World *world = *state;
    add_executors(world, FAKE_JAVA, "ab");
    int32_t job = put_job(world, "j", "{'shards': {'count': 6}}");
    behaviour_of(world, job)->takes_ms = 2 * SECOND_MS;
    fire(world, job);
    fake_depart(world->fakes->pdata[0], DEPARTURE_LEFT);
    world_run(world, 20 * SECOND_MS);
    assert_described(holders, world, job, "a b b b b b");
    assert_int_equal(instants_in(world, job, RUN_SUCCEEDED), 6);
}

static void reassign_reruns_only_the_unfinished_shards_once(void **state) {
    World *world = *state;
    add_executors(world, FAKE_LINKED, "ab");
    Fake *doomed = fake_new(world, FAKE_LINKED, "c");
    doomed->executor->capacity = 1;
    fake_announce(doomed);
    int32_t next = put_job(world, "next", "{}");
    int32_t job =
        put_job(world, "j", "{'shards': {'count': 9, 'reassign': true}, 'then': ['app/next']}");
    behaviour_of(world, job)->takes_ms = 10 * SECOND_MS;
    trigger(world, job);
    world_run(world, 15 * SECOND_MS);
    fake_kill(doomed);
    world_run(world, 5 * MINUTE_MS);
    assert_described(holders, world, job, "a a a b b b c b a");
    assert_int_equal(start_count(world, job), 10);
    assert_int_equal(instants_in(world, job, RUN_SUCCEEDED), 9);
    assert_int_equal(instants_in(world, job, RUN_LOST), 1);
    assert_described(times, world, next, "55");
}

static void an_executor_that_is_cut_off_stops_before_its_shard_moves(void **state) {
    World *world = *state;
    add_executors(world, FAKE_LINKED, "ab");
    int32_t job = put_job(world, "j", "{'shards': {'count': 1, 'reassign': true}}");
    behaviour_of(world, job)->takes_ms = HOUR_MS;
    fire(world, job);
    fake_hang(world->fakes->pdata[0]);
    world_run(world, MINUTE_MS);
    assert_described(executors, world, job, "a b");
    const Start *first = world->starts->pdata[0];
    assert_in_range(first->ended_ms, 1, ((const Start *)world->starts->pdata[1])->started_ms);
}

static void a_shard_is_never_in_two_places_even_with_allow(void **state) {
    World *world = *state;
    add_executors(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{'shards': {'count': 2}, 'overlap': 'allow'}");
    behaviour_of(world, job)->takes_ms = 10 * SECOND_MS;
    fire(world, job);
    add_executors(world, FAKE_LINKED, "b");
    fire(world, job);
    world_run(world, MINUTE_MS);
    assert_described(executors, world, job, "a a a b");
    assert_described(times, world, job, "0 0 1 10");
}

static void retries_are_per_shard_and_disabled_ones_are_skipped(void **state) {
    World *world = *state;
    add_executors(world, FAKE_LINKED, "ab");
    int32_t next = put_job(world, "next", "{}");
    int32_t job = put_job(world, "j",
                          "{'shards': {'count': 3, 'disabled': [0]}, 'retries': 1, "
                          "'then': ['app/next']}");
    *behaviour_of(world, job) = (Behaviour){ 10, .failures = 1, .failing_shard = 2 };
    trigger(world, job);
    world_run(world, MINUTE_MS);
    assert_described(runs, world, job, "skipped:shard-disabled failed succeeded succeeded");
    assert_int_equal(run_at(world, job, 3)->shard, 1);
    assert_described(times, world, next, "10");
}

static void the_retry_of_a_firing_that_found_no_executor_has_all_shards(void **state) {
    World *world = *state;
    int32_t job = put_job(world, "j", "{'shards': {'count': 3}}");
    int64_t first = trigger(world, job);
    world_run(world, 2 * MINUTE_MS);
    add_executors(world, FAKE_LINKED, "a");
    assert_null(command_run(world, COMMAND_RETRY, first));
    world_run(world, SECOND_MS);
    assert_described(runs, world, job, "failed:no-executor succeeded succeeded succeeded");
    assert_int_equal(stored_state(world, job)->recent, RUN_SUCCEEDED);
}

static void a_full_url_is_called_once_for_each_shard(void **state) {
    World *world = *state;
    int32_t job =
        put_job(world, "j",
                "{'http': {'url': 'http://service/'}, 'shards': {'count': 3, 'disabled': [1]}}");
    fire(world, job);
    assert_described(runs, world, job, "succeeded skipped:shard-disabled succeeded");
}

static void a_thousand_shards_settle_on_150_executors_in_one_firing(void **state) {
    World *world = *state;
    for (int i = 0; i < 150; i++) {
        g_autofree char *name = g_strdup_printf("worker-%03d", i);
        fake_add(world, FAKE_LINKED, name);
    }
    int32_t job = put_job(world, "j", "{'shards': {'count': 1000, 'strategy': 'sticky'}}");
    behaviour_of(world, job)->takes_ms = 2 * SECOND_MS;
    fire(world, job);
    for (guint i = 0; i < world->fakes->len; i++)
        assert_in_range(((const Fake *)world->fakes->pdata[i])->working->len, 6, 7);
    g_autofree char *first = describe_holders(world, job);
    world_run(world, 2 * SECOND_MS);
    assert_int_equal(instants_in(world, job, RUN_SUCCEEDED), 1000);
    fire(world, job);
    assert_described(holders, world, job, first);
}

static size_t pick_by_job(const BelfryPlacement *placement) {
    return g_str_equal(placement->job, "wild") ? placement->executor_count : 1;
}

/* The job's name says what to get wrong. */
static size_t assign_backwards(const BelfryPlacement *placement, int32_t shard_count,
                               BelfryAssignment *out) {
    for (int32_t i = 0; i < shard_count; i++)
        out[i] = (BelfryAssignment){ shard_count - 1 - i, (size_t)i % placement->executor_count };
    if (g_str_equal(placement->job, "repeats"))
        out[0].shard = 0;
    return (size_t)shard_count - g_str_equal(placement->job, "misses");
}

static void plugins_add_routes_and_strategies_whose_answers_are_checked(void **state) {
    World *world = *state;
    static const BelfryRoute added_routes[] = { { "second", "", pick_by_job } };
    static const BelfryStrategy added_strategies[] = { { "backwards", "", assign_backwards } };
    static const BelfryPlugin plugin = { BELFRY_PLUGIN_VERSION, added_routes, 1, added_strategies,
                                         1 };
    g_autoptr(GError) error = NULL;
    assert_false(plugins_add(&(BelfryPlugin){ .version = BELFRY_PLUGIN_VERSION + 1 }, NULL));
    assert_true(plugins_add(&plugin, NULL));
    assert_false(plugins_add(&plugin, &error));
    assert_string_equal(error->message, "there is already a route named 'second'");
    g_auto(GStrv) names = plugins_strategy_names();
    assert_string_equal(names[5], "backwards");

    add_executors(world, FAKE_LINKED, "abc");
    static const char *const backwards = "'shards': {'count': 3, 'strategy': 'backwards'}";
    int32_t routed = put_job(world, "routed", "{'route': 'second'}");
    int32_t sharded = put_job(world, "sharded", "{%s}", backwards);
    fire(world, routed);
    fire(world, sharded);
    assert_described(executors, world, routed, "b");
    assert_described(holders, world, sharded, "c b a");

    const char *const refusals[][3] = {
        { "repeats", backwards, "it repeated shard 0" },
        { "misses", backwards, "it missed shard 0" },
        { "wild", "'route': 'second'", "picked executor 3, but there are only 3" },
        { "unknown", "'route': 'third'", "no plugin of this node has the route 'third'" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        int32_t job = put_job(world, refusals[i][0], "{%s}", refusals[i][1]);
        fire(world, job);
        assert_described(runs, world, job, "failed:strategy");
        assert_contains(run_at(world, job, 0)->message, refusals[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(average_gives_the_worked_examples),
        cmocka_unit_test(the_name_strategies_give_the_worked_examples),
        scene(joins_take_effect_at_the_next_firing),
        scene(no_shard_is_asked_to_end_while_an_executor_is_only_quiet),
        scene(sticky_moves_the_fewest_even_after_a_restart),
        scene(shuffle_is_even_and_differs_between_firings),
        scene(shards_take_turns_on_a_stock_executor),
        scene(unstarted_shards_of_a_departed_executor_move),
        scene(reassign_reruns_only_the_unfinished_shards_once),
        scene(an_executor_that_is_cut_off_stops_before_its_shard_moves),
        scene(a_shard_is_never_in_two_places_even_with_allow),
        scene(retries_are_per_shard_and_disabled_ones_are_skipped),
        scene(the_retry_of_a_firing_that_found_no_executor_has_all_shards),
        scene(a_full_url_is_called_once_for_each_shard),
        scene(a_thousand_shards_settle_on_150_executors_in_one_firing),
        scene(plugins_add_routes_and_strategies_whose_answers_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
