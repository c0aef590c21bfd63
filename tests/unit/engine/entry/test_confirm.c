/* What happens between the decision to start a run and its commit. */
#include "engine/scene.h"

#define AT_10S "'at': '2027-01-01T00:00:10Z'"

static void stall(World *world, int64_t from_ms, int64_t until_ms) {
    world_run(world, from_ms - world->elapsed_ms);
    world->stalled_until_ms = until_ms;
}

static void limits_count_from_the_real_start(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{" AT_10S ", 'timeout': '12s'}");
    behaviour_of(world, job)->takes_ms = 8 * SECOND_MS;
    stall(world, 9 * SECOND_MS, 27 * SECOND_MS);
    world_run(world, MINUTE_MS);
    assert_described(runs, world, job, "succeeded");
    assert_int_equal(run_at(world, job, 0)->started_ms, WORLD_START_MS + 27 * SECOND_MS);
}

static void misfire_decides_about_a_start_that_was_held_up(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t none =
        put_job(world, "none", "{" AT_10S ", 'misfire': 'none', 'shards': {'count': 2}}");
    int32_t once = put_job(world, "once", "{" AT_10S "}");
    stall(world, 9 * SECOND_MS, 40 * SECOND_MS);
    world_run(world, MINUTE_MS);
    assert_described(runs, world, none, "missed:late missed:late");
    assert_int_equal(start_count(world, none), 0);
    assert_described(times, world, once, "40");
}

static void a_start_goes_elsewhere_if_its_executor_has_left_meanwhile(void **state) {
    World *world = *state;
    Fake *leaving = fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{" AT_10S "}");
    stall(world, 9 * SECOND_MS, 12 * SECOND_MS);
    world_run(world, 2 * SECOND_MS);
    fake_drain(leaving);
    fake_depart(leaving, DEPARTURE_DEAD);
    world_run(world, 2 * SECOND_MS);
    restart_node(world, SECOND_MS);
    fake_add(world, FAKE_LINKED, "b");
    world_run(world, 2 * SECOND_MS);
    assert_described(runs, world, job, "succeeded");
    assert_described(executors, world, job, "b");
}

static void the_next_owner_knows_that_an_executor_has_died(void **state) {
    World *world = *state;
    Fake *executor = fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{}");
    behaviour_of(world, job)->takes_ms = HOUR_MS;
    trigger(world, job);
    restart_node(world, SECOND_MS);
    fake_kill(executor);
    fake_depart(executor, DEPARTURE_DEAD);
    world_run(world, SECOND_MS);
    restart_node(world, SECOND_MS);
    world_run(world, 6 * SECOND_MS);
    assert_described(runs, world, job, "lost:executor-gone");
}

static void a_run_that_is_killed_before_its_commit_is_never_sent(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{'cron': '10,11 0 0 * * ?', 'overlap': 'replace'}");
    stall(world, 9 * SECOND_MS, 12 * SECOND_MS);
    world_run(world, 10 * SECOND_MS);
    assert_described(dues, world, job, "11");
}

static void a_workflows_timeout_counts_from_its_commit(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    behaviour_of(world, put_job(world, "step", "{}"))->takes_ms = 8 * SECOND_MS;
    int32_t flow =
        put_job(world, "flow", "{" AT_10S ", 'timeout': '12s', 'steps': [{'job': 'app/step'}]}");
    stall(world, 9 * SECOND_MS, 27 * SECOND_MS);
    world_run(world, MINUTE_MS);
    assert_described(runs, world, flow, "succeeded");
    assert_int_equal(run_at(world, flow, 0)->started_ms, WORLD_START_MS + 27 * SECOND_MS);
}

static void misfire_decides_about_those_that_waited_for_room_too(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    for (int i = 0; i < 100; i++) {
        g_autofree char *name = g_strdup_printf("j%d", i);
        put_job(world, name, "{" AT_10S ", 'misfire': 'none'}");
    }
    stall(world, 9 * SECOND_MS, 40 * SECOND_MS);
    world_run(world, MINUTE_MS);
    assert_int_equal(instants_in(world, 0, RUN_MISSED), 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene(limits_count_from_the_real_start),
        scene(misfire_decides_about_a_start_that_was_held_up),
        scene(a_start_goes_elsewhere_if_its_executor_has_left_meanwhile),
        scene(the_next_owner_knows_that_an_executor_has_died),
        scene(a_run_that_is_killed_before_its_commit_is_never_sent),
        scene(a_workflows_timeout_counts_from_its_commit),
        scene(misfire_decides_about_those_that_waited_for_room_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
