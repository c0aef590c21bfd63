/* What a firing does when the last has not ended. */
#include "engine/scene.h"

#define EVERY_5S "'cron': '0/5 * * * * ?'"

static int32_t put_slow_job(World *world, const char *fields) {
    int32_t job = put_job(world, "j", "{" EVERY_5S ", %s}", fields);
    behaviour_of(world, job)->takes_ms = 12 * SECOND_MS;
    return job;
}

static void skip_holds_across_executors(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    fake_add(world, FAKE_GO, "b");
    int32_t job = put_slow_job(world, "'overlap': 'skip'");
    world_run(world, 44 * SECOND_MS);
    assert_described(times, world, job, "0 15 30");
    assert_described(runs, world, job,
                     "succeeded skipped:overlap*2 succeeded skipped:overlap*2 "
                     "succeeded skipped:overlap*2");
    assert_string_not_equal(run_at(world, job, 0)->executor, run_at(world, job, 2)->executor);
}

static void a_queue_of_one_catches_up_once_and_survives_a_restart(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_slow_job(world, "'queue_limit': 1");
    world_run(world, 11 * SECOND_MS);
    assert_described(runs, world, job, "running pending skipped:queue-full");
    restart_node(world, 100);
    world_run(world, 14 * SECOND_MS);
    assert_described(times, world, job, "0 12 24");
    assert_described(dues, world, job, "0 5 15");
}

static void replace_starts_only_after_the_kill_is_answered(void **state) {
    World *world = *state;
    Fake *go = fake_add(world, FAKE_GO, "a");
    int32_t job = put_slow_job(world, "'overlap': 'replace'");
    world_run(world, 11 * SECOND_MS);
    assert_described(runs, world, job, "killed:replaced killed:replaced running");
    fake_hang(go);
    world_run(world, 10 * SECOND_MS);
    fake_recover(go);
    world_run(world, 4 * SECOND_MS + 500);
    assert_described(runs, world, job,
                     "killed:replaced killed:replaced killed:replaced skipped:replaced "
                     "skipped:replaced running");
}

static void allow_overlaps_but_a_stock_executor_gets_one_at_a_time(void **state) {
    World *world = *state;
    fake_add(world, FAKE_GO, "a");
    fake_add(world, FAKE_GO, "b");
    int32_t job = put_slow_job(world, "'overlap': 'allow'");
    world_run(world, 19 * SECOND_MS);
    assert_described(times, world, job, "0 5 12 17");
    assert_int_equal(instants_in(world, job, RUN_FAILED), 0);
}

static void allow_overlaps_on_one_linked_executor(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_slow_job(world, "'overlap': 'allow'");
    world_run(world, 16 * SECOND_MS);
    assert_described(times, world, job, "0 5 10 15");
}

static void allow_has_a_bounded_queue_too(void **state) {
    World *world = *state;
    int32_t job = put_slow_job(world, "'overlap': 'allow', 'queue_limit': 2");
    world_run(world, 29 * SECOND_MS);
    assert_described(runs, world, job, "pending pending pending skipped:queue-full*3");
}

static void the_executor_scope_judges_each_executor_alone(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    fake_add(world, FAKE_LINKED, "b");
    int32_t job = put_slow_job(world, "'overlap': 'skip', 'overlap_scope': 'executor'");
    world_run(world, 29 * SECOND_MS);
    assert_described(times, world, job, "0 5 20 25");
    assert_int_equal(instants_in(world, job, RUN_SKIPPED), 2);
}

static void a_slow_executor_does_not_hold_up_a_broadcast(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    Fake *slow = fake_new(world, FAKE_LINKED, "b");
    slow->executor->capacity = 1;
    fake_announce(slow);
    int32_t hog = put_job(world, "hog", "{'executor': 'b'}");
    behaviour_of(world, hog)->takes_ms = HOUR_MS;
    trigger(world, hog);
    int32_t job = put_job(world, "j", "{" EVERY_5S ", 'route': 'broadcast', 'queue_limit': 2}");
    world_run(world, 51 * SECOND_MS);
    assert_int_equal(instants_in(world, job, RUN_SUCCEEDED), 10);
    assert_int_equal(instants_in(world, job, RUN_PENDING), 3);
    assert_int_equal(instants_in(world, job, RUN_SKIPPED), 7);
}

static void exclusive_handlers_take_turns_on_a_stock_executor(void **state) {
    World *world = *state;
    put_app(world, "app", "{'exclusive': 'handler'}");
    fake_add(world, FAKE_GO, "a");
    int32_t jobs[] = { put_job(world, "one", "{}"), put_job(world, "two", "{}"),
                       put_job(world, "other", "{'handler': 'other'}") };
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        behaviour_of(world, jobs[i])->takes_ms = 3 * SECOND_MS;
        trigger(world, jobs[i]);
    }
    world_run(world, 10 * SECOND_MS);
    assert_described(times, world, jobs[1], "3");
    assert_described(times, world, jobs[2], "0");
}

static void triggers_wait_whatever_the_policy_up_to_their_own_limit(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{'overlap': 'skip', 'queue_limit': 0}");
    behaviour_of(world, job)->takes_ms = MINUTE_MS;
    for (int i = 0; i <= MANUAL_QUEUE_MAX; i++)
        trigger(world, job);
    const Effect *reply = nodes_command(world, (Command){ .kind = COMMAND_TRIGGER, .job_id = job });
    assert_int_equal(reply->error->code, BELFRY_ERROR_LIMIT);
    behaviour_of(world, job)->takes_ms = 1;
    world_run(world, 3 * MINUTE_MS);
    assert_int_equal(instants_in(world, job, RUN_SUCCEEDED), MANUAL_QUEUE_MAX + 1);
}

static void a_removed_job_finishes_what_runs_and_drops_what_waits(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_slow_job(world, "'retries': 3");
    behaviour_of(world, job)->failures = 1;
    world_run(world, 6 * SECOND_MS);
    remove_job(world, job);
    restart_node(world, SECOND_MS);
    world_run(world, MINUTE_MS);
    assert_described(runs, world, job, "failed skipped:job-removed");
    assert_int_equal(engine_gauges(world->nodes[0].engine, world_clock(world)).jobs, 0);
}

static void retries_take_turns_oldest_first_however_they_are_asked_for(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{}");
    *behaviour_of(world, job) = (Behaviour){ 5 * SECOND_MS, .failures = 5 };
    int64_t failed[5];
    for (size_t i = 0; i < G_N_ELEMENTS(failed); i++) {
        failed[i] = trigger(world, job);
        world_run(world, 10 * SECOND_MS);
    }
    trigger(world, job);
    world_run(world, SECOND_MS);
    trigger(world, job);
    static const int order[] = { 1, 3, 0, 4, 2 };
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        assert_null(command_run(world, COMMAND_RETRY, failed[order[i]]));
    world_run(world, MINUTE_MS);
    assert_described(dues, world, job, "0 10 20 30 40 50 0 10 20 30 40 51");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene(skip_holds_across_executors),
        scene(a_queue_of_one_catches_up_once_and_survives_a_restart),
        scene(replace_starts_only_after_the_kill_is_answered),
        scene(allow_overlaps_but_a_stock_executor_gets_one_at_a_time),
        scene(allow_overlaps_on_one_linked_executor),
        scene(allow_has_a_bounded_queue_too),
        scene(the_executor_scope_judges_each_executor_alone),
        scene(a_slow_executor_does_not_hold_up_a_broadcast),
        scene(exclusive_handlers_take_turns_on_a_stock_executor),
        scene(triggers_wait_whatever_the_policy_up_to_their_own_limit),
        scene(a_removed_job_finishes_what_runs_and_drops_what_waits),
        scene(retries_take_turns_oldest_first_however_they_are_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
