/* Outputs, `for_each`, `max_parallel`, and skipping a step. */
#include "engine/scene.h"
#include "model/job/placeholder.h"

enum {
    SPLIT = 1,
    MAP,
    REDUCE,
    FLOW,
};

#define ITEMS(list) "{\"items\": [" list "]}"
#define A_TO_E ITEMS("\"a\", \"b\", \"c\", \"d\", \"e\"")
#define ALL_DOUBLED "[\"aa\",\"bb\",\"cc\",\"dd\",\"ee\"]"

static void put_flow(World *world, const char *map_step) {
    put_job(world, "flow",
            "{'names_values': true, 'steps': [{'job': 'app/split'},"
            "{%s 'job': 'app/map', 'needs': ['split']},"
            "{'job': 'app/reduce', 'needs': ['map'], 'params': '{{outputs.map.twice}}'}]}",
            map_step);
}

/* The split takes a second, and each item two. */
static void put_jobs_of_steps(World *world, const char *split_outputs, const char *map_job) {
    put_job(world, "split", "{}");
    put_job(world, "map", "%s", map_job);
    put_job(world, "reduce", "{}");
    *behaviour_of(world, SPLIT) = (Behaviour){ SECOND_MS, .outputs = split_outputs };
    *behaviour_of(world, MAP) =
        (Behaviour){ 2 * SECOND_MS, .outputs = "{\"twice\": \"{{shard_param}}{{shard_param}}\"}" };
}

static Fake *put_fan_out(World *world, const char *split_outputs, const char *map_job) {
    Fake *fake = fake_add(world, FAKE_LINKED, "a");
    put_jobs_of_steps(world, split_outputs, map_job);
    put_flow(world, "'for_each': 'split.items', 'max_parallel': 2,");
    return fake;
}

static void fail_shard(World *world, int shard, int times) {
    behaviour_of(world, MAP)->failing_shard = shard + 1;
    behaviour_of(world, MAP)->failures = times;
}

static char *describe_items(const World *world, int32_t job_id) {
    g_autoptr(GPtrArray) starts = starts_of(world, job_id);
    GString *items = g_string_new(NULL);
    for (guint i = 0; i < starts->len; i++) {
        const Start *start = starts->pdata[i];
        g_autofree char *item = placeholders_shard_param(job_by_id(world, job_id), &start->run);
        g_string_append(items, item);
    }
    return g_string_free(items, false);
}

static char *describe_params(const World *world, int32_t job_id) {
    return placeholders_expand_params(job_by_id(world, job_id), run_at(world, job_id, -1), NULL);
}

static int64_t run_flow(World *world) {
    int64_t run_id = trigger(world, FLOW);
    world_run(world, MINUTE_MS);
    return run_id;
}

static const char *command_step(World *world, CommandKind kind, int64_t run_id, const char *step) {
    const Effect *reply =
        nodes_command(world, (Command){ kind, .run_id = run_id, .by = "ops", .step = step });
    const char *refusal = reply->error ? reply->error->message : NULL;
    world_run(world, MINUTE_MS);
    return refusal;
}

static void items_take_turns_and_a_retry_gives_up_its_seat(void **state) {
    World *world = *state;
    put_fan_out(world, A_TO_E, "{'retries': 1, 'retry_delay': '1s'}");
    fail_shard(world, 0, 1);
    run_flow(world);
    assert_described(items, world, MAP, "abcdea");
    assert_described(times, world, MAP, "1 1 3 3 5 5");
    assert_described(params, world, REDUCE, ALL_DOUBLED);
}

static void items_replace_the_shards_of_their_job(void **state) {
    World *world = *state;
    put_fan_out(world, ITEMS("\"a\""), "{'shards': {'count': 2, 'params': ['x', 'y']}}");
    run_flow(world);
    assert_described(params, world, REDUCE, "[\"aa\"]");
}

static void an_empty_list_starts_nothing_and_succeeds(void **state) {
    World *world = *state;
    put_fan_out(world, ITEMS(""), "{}");
    run_flow(world);
    assert_described(steps, world, FLOW, "succeeded succeeded succeeded");
    assert_described(runs, world, MAP, "");
    assert_described(params, world, REDUCE, "[]");
}

static void a_step_that_lacks_its_list_says_why(void **state) {
    static const char *const cases[][2] = {
        { "{\"other\": 1}", "step 'split' has no output 'items'" },
        { "{\"items\": {}}", "split.items is not a JSON array: it is an object" },
        { "{\"items\": \"[1,\"}", "split.items is not a JSON array: " },
    };
    World *world = *state;
    put_fan_out(world, NULL, "{}");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        behaviour_of(world, SPLIT)->outputs = cases[i][0];
        run_flow(world);
        assert_described(steps, world, FLOW, "succeeded failed skipped");
        assert_contains(run_at(world, FLOW, -1)->message, cases[i][1]);
    }
}

static void items_with_no_executor_give_up_together(void **state) {
    World *world = *state;
    put_fan_out(world, A_TO_E, "{'handler': 'absent', 'start_within': '50s'}");
    run_flow(world);
    assert_int_equal(instants_in(world, MAP, RUN_FAILED), 5);
}

static void a_retry_keeps_the_items_that_succeeded_unless_their_list_is_made_anew(void **state) {
    World *world = *state;
    put_fan_out(world, A_TO_E, "{}");
    fail_shard(world, 2, 2);
    run_flow(world);
    restart_node(world, SECOND_MS);
    assert_null(command_step(world, COMMAND_RETRY, run_at(world, FLOW, -1)->id, NULL));
    assert_described(items, world, MAP, "abcdec");
    assert_null(command_step(world, COMMAND_RETRY, run_at(world, FLOW, -1)->id, "split"));
    assert_described(items, world, MAP, "abcdecabcde");
    assert_described(params, world, REDUCE, ALL_DOUBLED);
}

static void a_retry_after_a_kill_goes_on_with_the_rest(void **state) {
    World *world = *state;
    put_fan_out(world, A_TO_E, "{}");
    int64_t first = trigger(world, FLOW);
    world_run(world, 4 * SECOND_MS);
    assert_null(command_step(world, COMMAND_KILL, first, NULL));
    assert_null(command_step(world, COMMAND_RETRY, first, NULL));
    assert_described(items, world, MAP, "abcdcde");
    assert_described(params, world, REDUCE, ALL_DOUBLED);
}

static void a_skip_goes_on_with_the_items_that_succeeded(void **state) {
    World *world = *state;
    put_fan_out(world, A_TO_E, "{}");
    fail_shard(world, 1, 1);
    int64_t first = run_flow(world);
    assert_contains(command_step(world, COMMAND_SKIP, first, "split"), "'split' is succeeded");
    assert_contains(command_step(world, COMMAND_SKIP, first, "reduce"), "never started");
    assert_null(command_step(world, COMMAND_SKIP, first, "map"));
    assert_described(runs, world, FLOW, "failed:step-failed succeeded");
    assert_described(steps, world, FLOW, "succeeded skipped succeeded");
    assert_described(params, world, REDUCE, "[\"aa\",\"cc\",\"dd\",\"ee\"]");
    assert_contains(command_step(world, COMMAND_SKIP, first, "map"), "already been retried");
}

static void a_skip_keeps_a_shard_that_was_retried_by_hand(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    put_jobs_of_steps(world, NULL, "{'shards': {'count': 2, 'params': ['x', 'y']}}");
    put_flow(world, "");
    behaviour_of(world, MAP)->failures = 2;
    int64_t first = run_flow(world);
    assert_null(command_step(world, COMMAND_RETRY, run_at(world, MAP, 1)->id, NULL));
    assert_null(command_step(world, COMMAND_SKIP, first, "map"));
    assert_described(params, world, REDUCE, "[\"yy\"]");
}

/* The caller owns the outputs: `count` items, and a text of `size` bytes. */
static char *large_outputs(int count, size_t size) {
    GString *outputs = g_string_new("{\"items\": [");
    for (int i = 0; i < count; i++)
        g_string_append_printf(outputs, "%s%d", i ? "," : "", i);
    g_autofree char *text = g_strnfill(size, 'x');
    g_string_append_printf(outputs, "], \"twice\": \"%s\"}", text);
    return g_string_free(outputs, false);
}

static void what_a_step_is_given_has_limits(void **state) {
    static const char *const cases[][2] = {
        { "'params': '{{outputs.split.twice}}', 'for_each': 'split.items',", "each of 400 shards" },
        { "'params': '{{outputs.split.twice}}',", "each of 500 shards" },
        { "'params': '{{outputs.split.twice}}{{outputs.split.twice}}{{outputs.split.twice}}"
          "{{outputs.split.twice}}{{outputs.split.twice}}',",
          "the step is given more than 1 MiB" },
    };
    World *world = *state;
    g_autofree char *outputs = large_outputs(400, 250000);
    put_fan_out(world, outputs, "{'shards': {'count': 500}, 'retries': 1}");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_flow(world, cases[i][0]);
        run_flow(world);
        assert_described(steps, world, FLOW, "succeeded failed skipped");
        assert_contains(run_at(world, FLOW, -1)->message, cases[i][1]);
    }
    assert_int_equal(start_count(world, MAP), 0);
}

static void outputs_past_the_workflows_limit_fail_only_the_step_that_reads_them(void **state) {
    World *world = *state;
    g_autofree char *outputs = large_outputs(17, 250000);
    put_fan_out(world, outputs, "{}");
    behaviour_of(world, MAP)->outputs = outputs;
    run_flow(world);
    assert_described(steps, world, FLOW, "succeeded succeeded failed");
    assert_contains(run_at(world, FLOW, 0)->message, "keeps 4 MiB of outputs at most");
}

static void an_item_costs_a_few_writes_however_many_there_are(void **state) {
    enum {
        COUNT = 2000,
    };
    World *world = *state;
    g_autofree char *outputs = large_outputs(COUNT, 0);
    put_fan_out(world, outputs, "{}");
    behaviour_of(world, MAP)->takes_ms = 1;
    run_flow(world);
    assert_described(runs, world, FLOW, "succeeded");
    assert_int_equal(start_count(world, MAP), COUNT);
    assert_in_range(world->run_writes, COUNT, 5 * COUNT);
}

static void assert_at_most_two_at_a_time(const World *world) {
    g_autoptr(GPtrArray) starts = starts_of(world, MAP);
    for (guint i = 2; i < starts->len; i++)
        assert_true(((Start *)starts->pdata[i])->started_ms >=
                    ((Start *)starts->pdata[i - 2])->ended_ms);
}

static void each_item_runs_once_wherever_the_node_crashes(void **state) {
    static const int64_t moments_ms[] = { 1000, 3000, 5000, 7000 };
    for (size_t i = 0; i < G_N_ELEMENTS(moments_ms); i++) {
        for (int64_t offset_ms = 0; offset_ms < 40; offset_ms++) {
            g_autoptr(World) world = world_new(1, 1);
            put_fan_out(world, A_TO_E, "{}");
            trigger(world, FLOW);
            world_run(world, moments_ms[i] + offset_ms);
            restart_node(world, 100);
            world_run(world, MINUTE_MS);
            promises_check_at_rest(world);
            assert_int_equal(world->violations->len, 0);
            assert_int_equal(start_count(world, MAP), 5);
            assert_at_most_two_at_a_time(world);
            assert_int_equal(start_count(world, REDUCE), 1);
            assert_described(params, world, REDUCE, ALL_DOUBLED);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene(items_take_turns_and_a_retry_gives_up_its_seat),
        scene(items_replace_the_shards_of_their_job),
        scene(an_empty_list_starts_nothing_and_succeeds),
        scene(a_step_that_lacks_its_list_says_why),
        scene(items_with_no_executor_give_up_together),
        scene(a_retry_keeps_the_items_that_succeeded_unless_their_list_is_made_anew),
        scene(a_retry_after_a_kill_goes_on_with_the_rest),
        scene(a_skip_goes_on_with_the_items_that_succeeded),
        scene(a_skip_keeps_a_shard_that_was_retried_by_hand),
        scene(what_a_step_is_given_has_limits),
        scene(outputs_past_the_workflows_limit_fail_only_the_step_that_reads_them),
        scene(an_item_costs_a_few_writes_however_many_there_are),
        cmocka_unit_test(each_item_runs_once_wherever_the_node_crashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
