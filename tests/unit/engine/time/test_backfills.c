/* A backfill runs no instant that has run, is open or waits, unless it is forced. */
#include "engine/scene.h"

#define AT(minutes) (WORLD_START_MS + (minutes)*MINUTE_MS)

/* Its instants of minutes 1 to 5 are skipped, and each run takes 10 s. */
static int32_t put_paused_job(World *world, const char *misfire) {
    fake_add(world, FAKE_JAVA, "a");
    world_run(world, SECOND_MS);
    int32_t job = put_job(world, "j", "{'cron': '0 * * * * ?', 'misfire': '%s'}", misfire);
    behaviour_of(world, job)->takes_ms = 10 * SECOND_MS;
    pause_job(world, job, 0);
    world_run(world, 5 * MINUTE_MS);
    return job;
}

/* Returns how many it left out. */
static int64_t backfill(World *world, int32_t job, int first_minute, int count, bool force) {
    int64_t instants[8];
    for (int i = 0; i < count; i++)
        instants[i] = AT(first_minute + i);
    const Effect *reply = nodes_command(world, (Command){ .kind = COMMAND_BACKFILL,
                                                          .job_id = job,
                                                          .instants = instants,
                                                          .instant_count = (size_t)count,
                                                          .force = force });
    assert_no_error(reply->error);
    return reply->count;
}

static void ranges_that_overlap_run_each_instant_once(void **state) {
    World *world = *state;
    int32_t job = put_paused_job(world, "once");
    assert_int_equal(backfill(world, job, 1, 3, false), 0);
    world_run(world, 15 * SECOND_MS);
    restart_node(world, 0);
    assert_int_equal(backfill(world, job, 1, 3, false), 3);
    assert_int_equal(backfill(world, job, 2, 4, false), 2);
    assert_int_equal(backfill(world, job, 2, 1, true), 0);
    world_run(world, 2 * MINUTE_MS);
    assert_described(dues, world, job, "60 120 180 240 300 120");
}

static void an_instant_whose_backfill_failed_can_be_backfilled_again(void **state) {
    World *world = *state;
    int32_t job = put_paused_job(world, "once");
    behaviour_of(world, job)->failures = 1;
    backfill(world, job, 1, 2, false);
    world_run(world, 25 * SECOND_MS);
    assert_int_equal(backfill(world, job, 1, 2, false), 1);
    world_run(world, 25 * SECOND_MS);
    assert_described(dues, world, job, "60 120 60");
}

static void a_resume_in_the_past_leaves_out_what_was_backfilled(void **state) {
    World *world = *state;
    int32_t job = put_paused_job(world, "all");
    backfill(world, job, 2, 1, false);
    world_run(world, 2 * MINUTE_MS);
    backfill(world, job, 4, 2, false);
    resume_job(world, job, AT(0) + 2 * SECOND_MS);
    world_run(world, 85 * SECOND_MS);
    assert_described(dues, world, job, "120 240 60 180 360 420 300 480");
    promises_check_instants(world, job);
}

static void a_backfill_leaves_out_what_a_resume_is_catching_up_on(void **state) {
    World *world = *state;
    int32_t job = put_paused_job(world, "all");
    resume_job(world, job, AT(0) + 2 * SECOND_MS);
    world_run(world, SECOND_MS);
    assert_int_equal(backfill(world, job, 1, 5, false), 5);
    world_run(world, 55 * SECOND_MS);
    assert_described(dues, world, job, "60 120 180 240 300");
}

static void instants_that_wait_can_be_cancelled(void **state) {
    World *world = *state;
    int32_t job = put_paused_job(world, "once");
    backfill(world, job, 1, 5, false);
    Command cancel = { COMMAND_CANCEL_BACKFILL, job, .from_ms = AT(3), .until_ms = AT(4) };
    assert_int_equal(nodes_command(world, cancel)->count, 2);
    world_run(world, 2 * MINUTE_MS);
    assert_described(dues, world, job, "60 120 300");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene(ranges_that_overlap_run_each_instant_once),
        scene(an_instant_whose_backfill_failed_can_be_backfilled_again),
        scene(a_resume_in_the_past_leaves_out_what_was_backfilled),
        scene(a_backfill_leaves_out_what_a_resume_is_catching_up_on),
        scene(instants_that_wait_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
