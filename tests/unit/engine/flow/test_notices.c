/* The notices of which alerts are made. */
#include "engine/scene.h"

#define ALERTS "'alert': ['ops']"

static void a_failing_job_gives_one_a_minute_and_one_recovery(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    put_app(world, "app", "{" ALERTS "}");
    int32_t job = put_job(world, "j", "{'every': '1s'}");
    int32_t mute = put_job(world, "mute", "{'every': '1s', 'alert': []}");
    int32_t choosy = put_job(world, "choosy", "{'every': '1s', 'alert_on': ['lost']}");
    for (int32_t id = job; id <= choosy; id++)
        behaviour_of(world, id)->failures = 150;
    world_run(world, 149 * SECOND_MS + 500);
    assert_contains(stored_state(world, job)->detail, "\"trouble\":\"failed\"");
    restart_node(world, 3 * SECOND_MS);
    world_run(world, MINUTE_MS);
    assert_described(notices, world, job, "failed failed failed recovered");
    assert_described(notices, world, mute, "");
    assert_described(notices, world, choosy, "");
    assert_null(stored_state(world, job)->detail);
}

static void only_the_last_attempt_counts(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{" ALERTS ", 'retries': 1}");
    behaviour_of(world, job)->failures = 1;
    trigger(world, job);
    world_run(world, MINUTE_MS);
    assert_described(notices, world, job, "");
    behaviour_of(world, job)->failures = 2;
    trigger(world, job);
    world_run(world, MINUTE_MS);
    assert_described(notices, world, job, "failed");
    assert_int_equal(g_array_index(world->notices, Notice, 0).run_id, run_at(world, job, -1)->id);
}

static void a_slow_run_is_not_killed_and_recovers_by_its_success(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{" ALERTS ", 'warn_after': '10s', 'timeout': '5m'}");
    for (const int64_t *takes_ms = (int64_t[]){ MINUTE_MS, HOUR_MS, 1, 0 }; *takes_ms; takes_ms++) {
        behaviour_of(world, job)->takes_ms = *takes_ms;
        trigger(world, job);
        world_run(world, 10 * MINUTE_MS);
    }
    assert_described(runs, world, job, "succeeded timed-out:timeout succeeded");
    assert_described(notices, world, job, "slow recovered slow timed-out:timeout recovered");
}

static void a_quick_run_beside_a_slow_one_is_no_recovery(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{" ALERTS ", 'warn_after': '10s', 'overlap': 'allow'}");
    for (const int64_t *takes_ms = (int64_t[]){ HOUR_MS, 1, 0 }; *takes_ms; takes_ms++) {
        behaviour_of(world, job)->takes_ms = *takes_ms;
        trigger(world, job);
        world_run(world, MINUTE_MS);
    }
    assert_described(notices, world, job, "slow");
    world_run(world, HOUR_MS);
    assert_described(notices, world, job, "slow recovered");
}

static void a_warning_is_moot_once_its_cause_has_gone_without_a_success(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t slow = put_job(world, "slow", "{" ALERTS ", 'warn_after': '10s'}");
    int32_t silent = put_job(world, "silent", "{" ALERTS ", 'expect_success_within': '50s'}");
    behaviour_of(world, slow)->takes_ms = HOUR_MS;
    int64_t run = trigger(world, slow);
    world_run(world, MINUTE_MS);
    assert_null(command_run(world, COMMAND_KILL, run));
    put_job(world, "silent", "{" ALERTS "}");
    world_run(world, MINUTE_MS);
    behaviour_of(world, slow)->takes_ms = 1;
    trigger(world, slow);
    world_run(world, MINUTE_MS);
    assert_described(notices, world, slow, "slow moot recovered");
    assert_described(notices, world, silent, "silent moot");
}

static void a_want_of_executors_is_named_as_the_cause(void **state) {
    World *world = *state;
    int32_t job = put_job(world, "j", "{" ALERTS ", 'cron': '0/25 * * * * ?'}");
    world_run(world, 70 * SECOND_MS);
    fake_add(world, FAKE_JAVA, "a");
    world_run(world, SECOND_MS);
    assert_described(notices, world, job, "stalled:no-executor failed:no-executor recovered");
}

static void downtime_is_missed_but_not_stalled(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{" ALERTS ", 'every': '1s'}");
    world_run(world, 1500);
    restart_node(world, HOUR_MS);
    world_run(world, MINUTE_MS);
    assert_described(notices, world, job, "missed:late recovered");
}

static void silence_is_noticed_unless_the_job_is_paused(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{" ALERTS ", 'expect_success_within': '2h'}");
    world_run(world, HOUR_MS);
    trigger(world, job);
    world_run(world, 119 * MINUTE_MS);
    pause_job(world, job, 0);
    world_run(world, DAY_MS);
    resume_job(world, job, 0);
    restart_node(world, 119 * MINUTE_MS);
    assert_described(notices, world, job, "");
    world_run(world, 62 * MINUTE_MS);
    trigger(world, job);
    world_run(world, SECOND_MS);
    assert_described(notices, world, job, "silent silent recovered");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene(a_failing_job_gives_one_a_minute_and_one_recovery),
        scene(only_the_last_attempt_counts),
        scene(a_slow_run_is_not_killed_and_recovers_by_its_success),
        scene(a_quick_run_beside_a_slow_one_is_no_recovery),
        scene(a_warning_is_moot_once_its_cause_has_gone_without_a_success),
        scene(a_want_of_executors_is_named_as_the_cause),
        scene(downtime_is_missed_but_not_stalled),
        scene(silence_is_noticed_unless_the_job_is_paused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
