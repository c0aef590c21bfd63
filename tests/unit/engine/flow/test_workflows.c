/* `then` and workflows. */
#include "engine/scene.h"

enum {
    EXTRACT = 1,
    LEFT,
    RIGHT,
    JOIN,
    RESCUE,
    TIDY,
    FLOW,
    AFTER,
};

static void put_diamond(World *world, const char *fields) {
    fake_add(world, FAKE_LINKED, "a");
    Fake *other = fake_new(world, FAKE_JAVA, "b");
    other->executor->app_id = put_app(world, "other", "{}");
    fake_announce(other);
    static const char *const names[] = { "extract", "left", "right", "join", "rescue", "tidy" };
    for (int32_t id = EXTRACT; id <= TIDY; id++) {
        put_job(world, names[id - 1], "{'app': '%s'}", id == RIGHT ? "other" : "app");
        behaviour_of(world, id)->takes_ms = (id == RIGHT ? 5 : 2) * SECOND_MS;
    }
    put_job(world, "flow",
            "{%s 'then': ['app/after'], 'steps': [{'job': 'app/extract', 'params': 'all'},"
            "{'job': 'app/left', 'needs': ['extract']},"
            "{'job': 'other/right', 'needs': ['extract']},"
            "{'job': 'app/join', 'needs': ['left', 'right']},"
            "{'job': 'app/rescue', 'needs': ['join'], 'when': 'failure'},"
            "{'job': 'app/tidy', 'needs': ['join'], 'when': 'always'}]}",
            fields);
    put_job(world, "after", "{}");
}

static void then_fires_with_the_same_due_and_only_on_success(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t next = put_job(world, "next", "{}");
    int32_t job = put_job(world, "j", "{'cron': '0/10 * * * * ?', 'then': ['app/next']}");
    *behaviour_of(world, job) = (Behaviour){ 3 * SECOND_MS, .failures = 1 };
    world_run(world, 15 * SECOND_MS);
    assert_described(times, world, next, "13");
    assert_described(dues, world, next, "10");
    assert_int_equal(run_at(world, next, 0)->cause, CAUSE_THEN);
    assert_int_equal(run_at(world, next, 0)->parent, run_at(world, job, 1)->id);
    pause_job(world, next, 0);
    world_run(world, 10 * SECOND_MS);
    assert_described(runs, world, next, "succeeded skipped:paused");
}

static void steps_follow_their_needs_across_apps(void **state) {
    World *world = *state;
    put_diamond(world, "'cron': '1 0 0 * * ?',");
    world_run(world, 4 * SECOND_MS);
    assert_described(steps, world, FLOW, "succeeded running running pending pending pending");
    world_run(world, MINUTE_MS);
    assert_described(steps, world, FLOW,
                     "succeeded succeeded succeeded succeeded skipped succeeded");
    assert_described(runs, world, FLOW, "succeeded");
    assert_described(times, world, JOIN, "8");
    assert_described(dues, world, JOIN, "1");
    assert_described(times, world, AFTER, "12");

    const Run *join = run_at(world, JOIN, 0);
    assert_int_equal(join->parent, run_at(world, FLOW, 0)->id);
    assert_string_equal(join->step, "join");
    assert_string_equal(join->detail, "{\"needs\":{\"left\":\"12 files\",\"right\":\"12 files\"}}");
    assert_string_equal(run_at(world, EXTRACT, 0)->params, "all");
}

static void a_triggers_params_stay_within_the_workflows_app(void **state) {
    World *world = *state;
    put_diamond(world, "'params': 'saved',");
    nodes_command(world, (Command){ .kind = COMMAND_TRIGGER, .job_id = FLOW, .params = "given" });
    world_run(world, MINUTE_MS);
    assert_string_equal(run_at(world, EXTRACT, 0)->params, "all");
    assert_string_equal(run_at(world, LEFT, 0)->params, "given");
    assert_string_equal(run_at(world, RIGHT, 0)->params, "saved");
}

static void a_failure_skips_what_follows_and_a_retry_goes_on_from_it(void **state) {
    World *world = *state;
    put_diamond(world, "");
    behaviour_of(world, LEFT)->failures = 1;
    int64_t first = trigger(world, FLOW);
    world_run(world, MINUTE_MS);
    assert_described(steps, world, FLOW, "succeeded failed succeeded skipped succeeded succeeded");
    assert_described(runs, world, FLOW, "failed:step-failed");
    assert_string_equal(run_at(world, FLOW, 0)->message, "step 'left' failed: disk full");
    assert_int_equal(start_count(world, AFTER), 0);

    restart_node(world, SECOND_MS);
    assert_null(command_run(world, COMMAND_RETRY, first));
    world_run(world, MINUTE_MS);
    assert_described(runs, world, FLOW, "failed:step-failed succeeded");
    static const guint starts[] = {
        [EXTRACT] = 1, [LEFT] = 2, [RIGHT] = 1, [JOIN] = 1, [RESCUE] = 1, [TIDY] = 2, [AFTER] = 1
    };
    for (int32_t id = EXTRACT; id <= AFTER; id++)
        assert_int_equal(start_count(world, id), starts[id]);
}

static void a_retry_from_a_step_repeats_it_but_not_then(void **state) {
    World *world = *state;
    put_diamond(world, "");
    Command retry = { .kind = COMMAND_RETRY, .run_id = trigger(world, FLOW), .step = "nope" };
    world_run(world, MINUTE_MS);
    assert_contains(nodes_command(world, retry)->error->message, "has no step 'nope'");
    retry.step = "right";
    assert_null(nodes_command(world, retry)->error);
    restart_node(world, SECOND_MS);
    world_run(world, MINUTE_MS);
    assert_described(runs, world, FLOW, "succeeded succeeded");
    assert_int_equal(start_count(world, LEFT), 1);
    assert_int_equal(start_count(world, JOIN), 2);
    assert_int_equal(start_count(world, AFTER), 1);
}

static void retrying_a_step_by_hand_lets_an_open_workflow_go_on(void **state) {
    World *world = *state;
    put_diamond(world, "");
    behaviour_of(world, LEFT)->failures = 1;
    behaviour_of(world, RIGHT)->takes_ms = MINUTE_MS;
    trigger(world, FLOW);
    world_run(world, 10 * SECOND_MS);
    assert_null(command_run(world, COMMAND_RETRY, run_at(world, LEFT, 0)->id));
    world_run(world, 2 * MINUTE_MS);
    assert_described(runs, world, FLOW, "succeeded");
}

static void a_kill_or_a_timeout_stops_the_steps(void **state) {
    World *world = *state;
    put_diamond(world, "'timeout': '3s',");
    trigger(world, FLOW);
    world_run(world, MINUTE_MS);
    assert_described(steps, world, FLOW, "succeeded killed killed skipped skipped skipped");
    assert_described(runs, world, RIGHT, "killed:requested");

    /* Before it has heard which firing its first step is. */
    assert_null(command_run(world, COMMAND_KILL, trigger(world, FLOW)));
    world_run(world, MINUTE_MS);
    assert_described(runs, world, FLOW, "timed-out:timeout killed:requested");
    assert_described(runs, world, EXTRACT, "succeeded killed:requested");
}

static void a_step_whose_job_is_paused_or_gone_fails_the_workflow(void **state) {
    World *world = *state;
    put_diamond(world, "");
    pause_job(world, JOIN, 0);
    trigger(world, FLOW);
    world_run(world, MINUTE_MS);
    assert_string_equal(run_at(world, FLOW, 0)->message, "step 'join' was skipped: paused");
    remove_job(world, LEFT);
    trigger(world, FLOW);
    world_run(world, MINUTE_MS);
    assert_string_equal(run_at(world, FLOW, 1)->message, "step 'left' failed: job-removed");
}

static void a_join_fires_once_wherever_the_node_crashes(void **state) {
    static const int64_t moments_ms[] = { 0, 2000, 4000, 7000, 9000 };
    for (size_t i = 0; i < G_N_ELEMENTS(moments_ms); i++) {
        for (int64_t offset_ms = 0; offset_ms < 30; offset_ms++) {
            g_autoptr(World) world = world_new(1, 1);
            put_diamond(world, "");
            trigger(world, FLOW);
            world_run(world, moments_ms[i] + offset_ms);
            restart_node(world, 100);
            world_run(world, 5 * MINUTE_MS);
            promises_check_at_rest(world);
            assert_int_equal(world->violations->len, 0);
            /* The stock executor's run is lost if the crash came between its commit and send. */
            assert_int_equal(start_count(world, JOIN), start_count(world, RIGHT));
            assert_int_equal(start_count(world, TIDY), 1);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene(then_fires_with_the_same_due_and_only_on_success),
        scene(steps_follow_their_needs_across_apps),
        scene(a_triggers_params_stay_within_the_workflows_app),
        scene(a_failure_skips_what_follows_and_a_retry_goes_on_from_it),
        scene(a_retry_from_a_step_repeats_it_but_not_then),
        scene(retrying_a_step_by_hand_lets_an_open_workflow_go_on),
        scene(a_kill_or_a_timeout_stops_the_steps),
        scene(a_step_whose_job_is_paused_or_gone_fails_the_workflow),
        cmocka_unit_test(a_join_fires_once_wherever_the_node_crashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
