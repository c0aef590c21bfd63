/* Runs that wait: for how long, for what, and what they are never offered to. */
#include "engine/scene.h"

#define FROM_START "'starts': '2027-01-01T00:00:00Z'"
#define CALLS "{'every': '1s', 'start_within': '5s', 'http': {'url': 'http://x/%s'}}"
#define SCRIPT "'script': {'language': 'shell', 'source': 'true'}"

static Fake *add_agent(World *world, const char *name, bool runs_commands) {
    Fake *agent = fake_new(world, FAKE_LINKED, name);
    agent->executor->runs_scripts = true;
    agent->executor->runs_commands = runs_commands;
    agent->executor->capacity = 1;
    fake_announce(agent);
    return agent;
}

static void assert_none_later_than(const World *world, int32_t job, int64_t lateness_ms) {
    g_autoptr(GPtrArray) starts = starts_of(world, job);
    assert_true(starts->len > 0);
    for (guint i = 0; i < starts->len; i++) {
        const Start *start = starts->pdata[i];
        assert_in_range(WORLD_START_MS + start->started_ms - start->run.due_ms, 0, lateness_ms);
    }
}

static void time_with_no_executor_counts_for_every_firing_that_waits(void **state) {
    World *world = *state;
    int32_t job = put_job(world, "j", "{'every': '1s', 'start_within': '5s', " FROM_START "}");
    behaviour_of(world, job)->takes_ms = 10;
    world_run(world, 25 * SECOND_MS);
    fake_add(world, FAKE_JAVA, "a");
    world_run(world, 5 * SECOND_MS);
    assert_none_later_than(world, job, 5 * SECOND_MS);
    assert_int_equal(instants_in(world, job, RUN_FAILED), 21);
}

static void so_does_time_in_which_a_url_cannot_be_reached(void **state) {
    World *world = *state;
    int32_t job = put_job(world, "j", CALLS, "down");
    behaviour_of(world, job)->takes_ms = 10;
    world_run(world, 25 * SECOND_MS);
    put_job(world, "j", CALLS, "up");
    world_run(world, 5 * SECOND_MS);
    assert_none_later_than(world, job, 6 * SECOND_MS);
}

static void a_host_that_never_answers_holds_up_no_other(void **state) {
    World *world = *state;
    int32_t silent = put_job(
        world, "silent",
        "{'every': '10ms', 'overlap': 'allow', 'timeout': '1h', 'http': {'url': 'http://x/'}}");
    behaviour_of(world, silent)->takes_ms = HOUR_MS;
    world_run(world, 5 * SECOND_MS);
    int32_t healthy = put_job(world, "healthy", "{'http': {'url': 'http://y/'}}");
    trigger(world, healthy);
    world_run(world, 2 * SECOND_MS);
    assert_int_equal(instants_in(world, silent, RUN_RUNNING), 256);
    assert_described(runs, world, healthy, "succeeded");
}

static void assert_waits_for(const Run *run, const char *expected) {
    json_auto_t *record = run_to_json(run, "app/j");
    assert_string_equal(json_string_value(json_object_get(record, "waits_for")), expected);
    assert_null(json_object_get(record, "reason"));
}

static void a_pending_run_says_what_it_waits_for(void **state) {
    World *world = *state;
    int32_t job = put_job(world, "j", "{'retries': 1, 'retry_delay': '1h'}");
    int32_t other = put_job(world, "other", "{}");
    *behaviour_of(world, job) = (Behaviour){ .takes_ms = MINUTE_MS, .failures = 1 };
    int64_t first = trigger(world, job);
    assert_waits_for(stored_run(world, first), "executor");
    int64_t second = trigger(world, job);
    world_run(world, 10);
    assert_waits_for(stored_run(world, second), "executor");
    add_agent(world, "a", true);
    int64_t crowded = trigger(world, other);
    world_run(world, 10);
    assert_waits_for(stored_run(world, second), "turn");
    assert_waits_for(stored_run(world, crowded), "room");
    world_run(world, 70 * SECOND_MS);
    assert_waits_for(run_at(world, job, -1), "retry-delay");
}

static void an_executor_that_runs_no_commands_is_offered_none(void **state) {
    World *world = *state;
    add_agent(world, "a", false);
    int32_t job = put_job(world, "j", "{'command': ['true']}");
    trigger(world, job);
    world_run(world, 2 * MINUTE_MS);
    assert_described(runs, world, job, "failed:no-executor");
}

static void a_script_that_is_refused_goes_elsewhere_until_that_executor_restarts(void **state) {
    World *world = *state;
    Fake *go = fake_add(world, FAKE_GO, "a");
    go->refuses_scripts = true;
    int32_t job = put_job(world, "j", "{'route': 'first', " SCRIPT "}");
    trigger(world, job);
    world_run(world, 2 * SECOND_MS);
    assert_described(runs, world, job, "failed:refused");

    add_agent(world, "b", true);
    trigger(world, job);
    world_run(world, 2 * SECOND_MS);
    go->refuses_scripts = false;
    trigger(world, job);
    world_run(world, 2 * SECOND_MS);
    fake_depart(go, DEPARTURE_LEFT);
    fake_announce(go);
    trigger(world, job);
    world_run(world, 2 * SECOND_MS);
    assert_described(runs, world, job, "failed:refused succeeded succeeded succeeded");
    assert_described(executors, world, job, "b b a");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene(time_with_no_executor_counts_for_every_firing_that_waits),
        scene(so_does_time_in_which_a_url_cannot_be_reached),
        scene(a_host_that_never_answers_holds_up_no_other),
        scene(a_pending_run_says_what_it_waits_for),
        scene(an_executor_that_runs_no_commands_is_offered_none),
        scene(a_script_that_is_refused_goes_elsewhere_until_that_executor_restarts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
