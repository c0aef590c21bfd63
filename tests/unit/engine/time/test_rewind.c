/* A clock that is wrong for a while, and then right. */
#include "engine/scene.h"

#define FROM_START "'starts': '2027-01-01T00:00:00Z'"
#define WRONG_MS (40 * DAY_MS)

static void set_clock_off(World *world, int64_t by_ms, int64_t for_ms) {
    world_step_clock(world, by_ms);
    world_run(world, for_ms);
    world_step_clock(world, -by_ms);
    world_run(world, 100);
}

static void assert_no_record_lies_ahead(const World *world) {
    g_autoptr(GPtrArray) runs = stored_runs(world, 0);
    for (guint i = 0; i < runs->len; i++)
        assert_true(((const Run *)runs->pdata[i])->due_until_ms <= world_clock(world));
}

static void jobs_go_on_and_what_ran_early_is_not_repeated(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t daily = put_job(world, "daily", "{'cron': '0 0 2 * * ?'}");
    int32_t none = put_job(world, "none", "{'cron': '0 0 2 * * ?', 'misfire': 'none'}");
    world_run(world, 3 * HOUR_MS);
    set_clock_off(world, WRONG_MS, 4 * SECOND_MS);

    assert_no_record_lies_ahead(world);
    assert_described(runs, world, daily, "succeeded succeeded");
    assert_int_equal(stored_state(world, daily)->next_ms, WORLD_START_MS + 26 * HOUR_MS);
    assert_true(stored_state(world, daily)->last_success_ms <= world_clock(world));
    world_run(world, 20 * DAY_MS);
    restart_node(world, MINUTE_MS);
    world_run(world, 22 * DAY_MS);
    assert_int_equal(start_count(world, daily), 43);
    assert_int_equal(start_count(world, none), 43);
}

static void a_record_keeps_the_instants_that_have_passed(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{'every': '2s', " FROM_START "}");
    world_run(world, 500);
    set_clock_off(world, HOUR_MS, 4 * SECOND_MS);
    assert_no_record_lies_ahead(world);
    assert_int_equal(instants_in(world, job, RUN_MISSED), 2);
    world_run(world, 2 * HOUR_MS);
    assert_int_equal(instants_in(world, job, RUN_MISSED), 2);
}

static void a_node_that_starts_under_the_right_clock_goes_on(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t rate = put_job(world, "rate", "{'every': '1m', " FROM_START "}");
    int32_t delay = put_job(world, "delay", "{'fixed_delay': '1m'}");
    world_run(world, SECOND_MS);
    world_step_clock(world, WRONG_MS);
    world_run(world, 4 * SECOND_MS);
    node_crash(&world->nodes[0]);
    world_step_clock(world, -WRONG_MS);
    node_start(&world->nodes[0]);
    guint rate_starts = start_count(world, rate), delay_starts = start_count(world, delay);

    world_run(world, 150 * SECOND_MS);
    assert_no_record_lies_ahead(world);
    assert_int_equal(start_count(world, rate), rate_starts + 2);
    assert_int_equal(start_count(world, delay), delay_starts + 2);
}

static void pauses_and_waiting_firings_are_withdrawn_too(void **state) {
    World *world = *state;
    int32_t waits = put_job(world, "waits", "{'every': '1h', 'starts': '2027-01-01T06:00:00Z'}");
    int32_t paused = put_job(world, "paused", "{'every': '1h', " FROM_START "}");
    int32_t resumes = put_job(world, "resumes", "{'every': '1h', " FROM_START "}");
    fake_kill(fake_add(world, FAKE_GO, "gone"));
    pause_job(world, paused, 0);
    pause_job(world, resumes, 0);
    resume_job(world, resumes, WORLD_START_MS + DAY_MS);
    world_run(world, 150 * MINUTE_MS);
    set_clock_off(world, WRONG_MS, 4 * SECOND_MS);
    assert_no_record_lies_ahead(world);

    fake_add(world, FAKE_JAVA, "a");
    resume_job(world, paused, 0);
    world_run(world, 4 * HOUR_MS);
    assert_described(dues, world, paused, "10800 14400 18000 21600");
    assert_int_equal(instants_in(world, resumes, RUN_SKIPPED), 6);
    assert_int_equal(run_at(world, waits, -1)->due_ms, WORLD_START_MS + 6 * HOUR_MS);
}

static void a_firing_that_has_not_started_waits_for_its_time_again(void **state) {
    World *world = *state;
    int32_t job = put_job(world, "j", "{'at': '2027-01-02T00:00:00Z'}");
    set_clock_off(world, WRONG_MS, 4 * SECOND_MS);
    assert_described(runs, world, job, "");
    fake_add(world, FAKE_JAVA, "a");
    world_run(world, 2 * DAY_MS);
    assert_described(times, world, job, "86400");
}

/* The instant that ran under the first wrong clock ends the pause's record under the second. */
static void a_resume_under_the_wrong_clock_frees_a_closed_record(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{'every': '1h', " FROM_START "}");
    world_run(world, 30 * MINUTE_MS);
    set_clock_off(world, WRONG_MS, 4 * SECOND_MS);
    pause_job(world, job, 0);
    world_run(world, HOUR_MS);
    world_step_clock(world, WRONG_MS);
    world_run(world, 4 * SECOND_MS);
    resume_job(world, job, world_clock(world) - WRONG_MS);
    world_run(world, 50);
    world_step_clock(world, -WRONG_MS);
    world_run(world, SECOND_MS);
    guint starts = start_count(world, job);
    world_run(world, 3 * HOUR_MS);
    assert_int_equal(start_count(world, job), starts + 3);
}

static void a_clock_that_is_behind_does_not_undo_an_old_pause(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{'every': '1h', 'misfire': 'all', " FROM_START "}");
    for (int i = 0; i < 2; i++) {
        world_run(world, 90 * MINUTE_MS);
        pause_job(world, job, 0);
        world_run(world, 2 * HOUR_MS + 10);
        resume_job(world, job, 0);
    }
    world_run(world, 30 * MINUTE_MS);
    guint starts = start_count(world, job);
    set_clock_off(world, -6 * HOUR_MS, MINUTE_MS);
    world_run(world, MINUTE_MS);
    assert_int_equal(start_count(world, job), starts);
    promises_check_instants(world, job);
}

static void a_new_schedule_frees_a_job_that_was_made_under_the_wrong_clock(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    world_step_clock(world, WRONG_MS);
    int32_t job = put_job(world, "j", "{'cron': '0 0 2 * * ?'}");
    world_run(world, SECOND_MS);
    world_step_clock(world, -WRONG_MS);
    world_run(world, SECOND_MS);
    assert_int_equal(stored_state(world, job)->next_ms, WORLD_START_MS + WRONG_MS + 2 * HOUR_MS);
    put_job(world, "j", "{'cron': '0 0 3 * * ?'}");
    world_run(world, 4 * HOUR_MS);
    assert_described(dues, world, job, "10800");
}

static void so_does_one_whose_schedule_was_changed_under_it(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t often = put_job(world, "often", "{'every': '1s'}");
    int32_t idle = put_job(world, "idle", "{}");
    world_run(world, 500);
    world_step_clock(world, WRONG_MS);
    world_run(world, 2 * SECOND_MS);
    put_job(world, "often", "{'every': '2s'}");
    put_job(world, "idle", "{'every': '2s'}");
    world_run(world, 2 * SECOND_MS);
    world_step_clock(world, -WRONG_MS);
    world_run(world, 10 * SECOND_MS);
    assert_no_record_lies_ahead(world);
    assert_int_equal(instants_in(world, often, RUN_MISSED), 4);

    guint starts = start_count(world, often) + start_count(world, idle);
    put_job(world, "often", "{'every': '10s'}");
    put_job(world, "idle", "{'every': '10s'}");
    world_run(world, 55 * SECOND_MS);
    assert_int_equal(start_count(world, often) + start_count(world, idle), starts + 2 * 6);
}

static void an_instant_that_was_backfilled_early_does_not_fire_again(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{'cron': '0 0 2 * * ?', 'misfire': 'none'}");
    behaviour_of(world, job)->takes_ms = 10 * SECOND_MS;
    world_step_clock(world, WRONG_MS);
    int64_t instants[] = { WORLD_START_MS + 26 * HOUR_MS, WORLD_START_MS + 50 * HOUR_MS,
                           WORLD_START_MS + 74 * HOUR_MS };
    nodes_command(world,
                  (Command){ COMMAND_BACKFILL, job, .instants = instants, .instant_count = 3 });
    world_run(world, 15 * SECOND_MS);
    world_step_clock(world, -WRONG_MS);
    world_run(world, 4 * DAY_MS);
    assert_described(dues, world, job, "93600 180000 7200 266400");
    remove_job(world, job); /* The check of instants knows no backfill that stands for one. */
}

/* The result bears the executor's own time, which was right. */
static void a_retry_planned_under_the_wrong_clock_waits_only_its_delay(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{'retries': 1, 'retry_delay': '1m'}");
    behaviour_of(world, job)->takes_ms = HOUR_MS;
    nodes_command(world, (Command){ COMMAND_TRIGGER, .job_id = job });
    world_run(world, 2 * SECOND_MS);
    Event result = { EVENT_RESULT, run_at(world, job, 0)->id, .state = RUN_FAILED,
                     .started_ms = WORLD_START_MS + 500, .ended_ms = world_clock(world) };
    world_step_clock(world, WRONG_MS);
    nodes_deliver(world, NULL, &result, NULL);
    world_run(world, SECOND_MS);
    world_step_clock(world, -WRONG_MS);
    restart_node(world, SECOND_MS);
    world_run(world, 2 * MINUTE_MS);
    assert_int_equal(start_count(world, job), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene(jobs_go_on_and_what_ran_early_is_not_repeated),
        scene(a_record_keeps_the_instants_that_have_passed),
        scene(a_node_that_starts_under_the_right_clock_goes_on),
        scene(pauses_and_waiting_firings_are_withdrawn_too),
        scene(a_firing_that_has_not_started_waits_for_its_time_again),
        scene(a_resume_under_the_wrong_clock_frees_a_closed_record),
        scene(a_clock_that_is_behind_does_not_undo_an_old_pause),
        scene(a_new_schedule_frees_a_job_that_was_made_under_the_wrong_clock),
        scene(a_retry_planned_under_the_wrong_clock_waits_only_its_delay),
        scene(so_does_one_whose_schedule_was_changed_under_it),
        scene(an_instant_that_was_backfilled_early_does_not_fire_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
