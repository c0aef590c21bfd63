/* Runs whose linked executor is not heard from. */
#include "engine/scene.h"

#define CONTINUES "'when_cut_off': 'continue', 'retries': 1, 'retry_delay': '1s'"

/* Starts a run of 10 minutes on "a", and cuts that off. Another executor stands by. */
static int32_t start_and_cut_off(World *world, const char *fields, Fake **out_executor) {
    put_app(world, "app", "{'alert': ['ops']}");
    *out_executor = fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{%s}", fields);
    behaviour_of(world, job)->takes_ms = 10 * MINUTE_MS;
    trigger(world, job);
    world_run(world, SECOND_MS);
    fake_add(world, FAKE_LINKED, "b");
    fake_hang(*out_executor);
    return job;
}

static void a_run_that_continues_stays_open_and_its_result_counts(void **state) {
    World *world = *state;
    Fake *executor;
    int32_t job = start_and_cut_off(world, CONTINUES, &executor);
    world_run(world, 3 * MINUTE_MS);
    restart_node(world, MINUTE_MS);
    world_run(world, 20 * MINUTE_MS);
    assert_described(runs, world, job, "running");
    fake_recover(executor);
    world_run(world, 2 * SECOND_MS);
    assert_described(runs, world, job, "succeeded");
    g_autofree char *notices = describe_notices(world, job);
    assert_true(g_str_has_prefix(notices, "unheard") && g_str_has_suffix(notices, "recovered"));
}

static void the_restart_of_its_executor_ends_it(void **state) {
    World *world = *state;
    Fake *executor;
    int32_t job = start_and_cut_off(world, CONTINUES, &executor);
    fake_kill(executor);
    world_run(world, 3 * MINUTE_MS);
    assert_described(runs, world, job, "running");
    fake_recover(executor);
    world_run(world, 2 * SECOND_MS);
    assert_described(runs, world, job, "lost:executor-gone running");
}

static void a_timeout_ends_it_with_no_retry_while_it_is_unheard(void **state) {
    World *world = *state;
    Fake *executor;
    int32_t job = start_and_cut_off(world, CONTINUES ", 'timeout': '2m'", &executor);
    world_run(world, 8 * MINUTE_MS);
    assert_described(runs, world, job, "timed-out:timeout");
}

static void a_retry_that_was_planned_waits_for_its_executor(void **state) {
    World *world = *state;
    Fake *executor;
    int32_t job = start_and_cut_off(world, CONTINUES ", 'timeout': '5s'", &executor);
    world_run(world, 8 * MINUTE_MS);
    assert_described(runs, world, job, "timed-out:timeout pending");
    fake_recover(executor);
    world_run(world, 2 * SECOND_MS);
    assert_int_equal(executor->kills, 1);
    assert_int_equal(start_count(world, job), 2);
}

static void retries_that_were_added_since_the_offer_do_not_repeat_it(void **state) {
    World *world = *state;
    Fake *executor;
    int32_t job = start_and_cut_off(world, "'retries': 0", &executor);
    put_job(world, "j", "{'retries': 1}");
    world_run(world, 2 * MINUTE_MS);
    assert_described(runs, world, job, "lost:executor-gone");
}

static void an_executor_that_does_not_know_the_rule_is_offered_no_such_run(void **state) {
    World *world = *state;
    Fake *old = fake_new(world, FAKE_LINKED, "a");
    old->executor->heeds_cut_off = false;
    fake_announce(old);
    int32_t job = put_job(world, "j", "{'when_cut_off': 'continue'}");
    trigger(world, job);
    world_run(world, 2 * MINUTE_MS);
    assert_contains(run_at(world, job, 0)->message, "a is too old for when_cut_off");
}

static void killing_that_retry_frees_the_job(void **state) {
    World *world = *state;
    Fake *executor;
    int32_t job = start_and_cut_off(world, CONTINUES ", 'timeout': '5s'", &executor);
    world_run(world, 8 * MINUTE_MS);
    assert_null(command_run(world, COMMAND_KILL, run_at(world, job, 1)->id));
    behaviour_of(world, job)->takes_ms = 10;
    fake_kill(executor);
    trigger(world, job);
    world_run(world, 2 * MINUTE_MS);
    assert_described(runs, world, job, "timed-out:timeout killed:requested succeeded");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene(a_run_that_continues_stays_open_and_its_result_counts),
        scene(the_restart_of_its_executor_ends_it),
        scene(a_timeout_ends_it_with_no_retry_while_it_is_unheard),
        scene(a_retry_that_was_planned_waits_for_its_executor),
        scene(retries_that_were_added_since_the_offer_do_not_repeat_it),
        scene(an_executor_that_does_not_know_the_rule_is_offered_no_such_run),
        scene(killing_that_retry_frees_the_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
