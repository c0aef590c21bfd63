/* Resident jobs: each shard is kept running, once. */
#include "engine/scene.h"

#define FOUR_SHARDS "{'resident': true, 'shards': {'count': 4}%s}"

static int32_t put_resident(World *world, const char *more) {
    int32_t job = put_job(world, "j", FOUR_SHARDS, more);
    behaviour_of(world, job)->takes_ms = 100 * DAY_MS;
    return job;
}

/* The executor of each shard that is at work, as one letter; `-` for none. */
static char *describe_places(const World *world, int32_t job) {
    char *places = g_strdup("----");
    g_autoptr(GPtrArray) starts = starts_of(world, job);
    for (guint i = 0; i < starts->len; i++) {
        const Start *start = starts->pdata[i];
        for (guint k = 0; k < i; k++) {
            const Start *earlier = starts->pdata[k];
            if (earlier->run.shard == start->run.shard)
                assert_in_range(earlier->ended_ms, 1, start->started_ms);
        }
        if (!start->ended_ms)
            places[start->run.shard] = start->fake->executor->name[0];
    }
    return places;
}

static void shards_follow_executors_that_join_drain_and_die(void **state) {
    World *world = *state;
    Fake *a = fake_add(world, FAKE_LINKED, "a");
    fake_add(world, FAKE_JAVA, "stock");
    int32_t job = put_resident(world, "");
    world_run(world, 10 * SECOND_MS);
    assert_described(places, world, job, "aaaa");
    Fake *b = fake_add(world, FAKE_LINKED, "b");
    world_run(world, 3 * SECOND_MS);
    assert_described(places, world, job, "aabb");
    assert_int_equal(start_count(world, job), 6);
    fake_drain(a);
    world_run(world, 3 * SECOND_MS);
    assert_described(places, world, job, "bbbb");
    fake_add(world, FAKE_LINKED, "c");
    fake_kill(b);
    world_run(world, 3 * MINUTE_MS);
    assert_described(places, world, job, "cccc");
}

static void a_restart_of_the_node_moves_nothing(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    fake_add(world, FAKE_LINKED, "b");
    int32_t job =
        put_job(world, "j", "{'resident': true, 'shards': {'count': 4, 'strategy': 'shuffle'}}");
    behaviour_of(world, job)->takes_ms = 100 * DAY_MS;
    for (int i = 0; i < 5; i++) {
        world_run(world, MINUTE_MS);
        restart_node(world, SECOND_MS);
    }
    assert_int_equal(start_count(world, job), 4);
}

static void a_shard_that_keeps_failing_waits_ever_longer(void **state) {
    World *world = *state;
    put_app(world, "app", "{'alert': ['ops']}");
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{'resident': true}");
    *behaviour_of(world, job) = (Behaviour){ .takes_ms = 1, .failures = 100 };
    world_run(world, 1000 * SECOND_MS);
    assert_described(times, world, job, "0 10 30 70 150 310 610 910");
    assert_int_equal(run_at(world, job, -1)->attempt, 9);

    g_array_set_size(world->notices, 0);
    put_job(world, "j", "{'resident': true, 'params': 'mended'}");
    *behaviour_of(world, job) = (Behaviour){ .takes_ms = 100 * DAY_MS };
    world_run(world, 50 * SECOND_MS);
    assert_int_equal(run_at(world, job, -1)->state, RUN_RUNNING);
    assert_described(notices, world, job, "");
    world_run(world, 20 * SECOND_MS);
    assert_described(notices, world, job, "recovered");
}

static void quick_successes_are_told_of_too(void **state) {
    World *world = *state;
    put_app(world, "app", "{'alert': ['ops']}");
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{'resident': true}");
    world_run(world, 20 * SECOND_MS);
    assert_described(notices, world, job, "");
    world_run(world, 20 * SECOND_MS);
    assert_described(notices, world, job, "failed");
}

static void a_run_that_lasted_is_followed_at_once(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{'resident': true}");
    *behaviour_of(world, job) = (Behaviour){ .takes_ms = 100 * SECOND_MS, .failures = 2 };
    world_run(world, 250 * SECOND_MS);
    assert_described(times, world, job, "0 100 200");
}

static void an_edit_replaces_one_shard_at_a_time(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_resident(world, "");
    world_run(world, 10 * SECOND_MS);
    put_resident(world, ", 'params': 'new'");
    world_run(world, MINUTE_MS);
    assert_described(places, world, job, "aaaa");
    g_autoptr(GPtrArray) starts = starts_of(world, job);
    assert_int_equal(starts->len, 8);
    for (guint i = 1; i < 4; i++)
        assert_true(((const Start *)starts->pdata[i])->ended_ms >=
                    ((const Start *)starts->pdata[3 + i])->started_ms + 2900);
}

static void a_bad_edit_stops_at_the_first_shard(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_resident(world, "");
    world_run(world, 10 * SECOND_MS);
    put_resident(world, ", 'params': 'bad'");
    *behaviour_of(world, job) = (Behaviour){ .takes_ms = SECOND_MS, .failures = 100 };
    world_run(world, 5 * MINUTE_MS);
    assert_described(places, world, job, "-aaa");
}

static void a_new_count_never_runs_beside_the_old(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_resident(world, "");
    world_run(world, 10 * SECOND_MS);
    put_job(world, "j", "{'resident': true, 'shards': {'count': 3, 'disabled': [1]}}");
    world_run(world, 10 * SECOND_MS);
    assert_described(places, world, job, "a-a-");
    g_autoptr(GPtrArray) starts = starts_of(world, job);
    for (guint i = 0; i < 4; i++)
        assert_in_range(((const Start *)starts->pdata[i])->ended_ms, 1,
                        ((const Start *)starts->pdata[4])->started_ms);
}

static void a_pause_a_removal_and_an_end_of_residence_stop_all(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_resident(world, "");
    pause_job(world, job, world_clock(world) + 10 * SECOND_MS);
    world_run(world, 9 * SECOND_MS);
    assert_described(places, world, job, "aaaa");
    world_run(world, 3 * SECOND_MS);
    assert_described(places, world, job, "----");
    resume_job(world, job, 0);
    world_run(world, 3 * SECOND_MS);
    assert_described(places, world, job, "aaaa");
    put_job(world, "j", "{}");
    world_run(world, 3 * SECOND_MS);
    assert_described(places, world, job, "----");
    put_resident(world, "");
    world_run(world, 3 * SECOND_MS);
    assert_described(places, world, job, "aaaa");
    remove_job(world, job);
    world_run(world, 3 * SECOND_MS);
    assert_described(places, world, job, "----");
}

static void shards_go_where_there_is_room_and_else_are_told_of(void **state) {
    World *world = *state;
    put_app(world, "app", "{'alert': ['ops']}");
    Fake *small = fake_new(world, FAKE_LINKED, "a");
    small->executor->capacity = 1;
    fake_announce(small);
    int32_t job = put_resident(world, "");
    world_run(world, 70 * SECOND_MS);
    assert_described(places, world, job, "a---");
    assert_described(notices, world, job, "stalled:busy");
    fake_add(world, FAKE_LINKED, "b");
    world_run(world, 10 * SECOND_MS);
    assert_described(places, world, job, "abbb");
}

static void a_kill_restarts_and_nothing_else_starts_it(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_resident(world, "");
    world_run(world, SECOND_MS);
    int64_t first = run_at(world, job, 0)->id;
    assert_null(command_run(world, COMMAND_KILL, first));
    world_run(world, SECOND_MS);
    assert_non_null(strstr(command_run(world, COMMAND_RETRY, first), "by themselves"));
    Command command = { COMMAND_TRIGGER, .job_id = job,
                        .partition = job_by_id(world, job)->partition };
    assert_non_null(strstr(nodes_command(world, command)->error->message, "is resident"));
    assert_described(places, world, job, "aaaa");
    assert_int_equal(start_count(world, job), 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene(shards_follow_executors_that_join_drain_and_die),
        scene(a_restart_of_the_node_moves_nothing),
        scene(a_shard_that_keeps_failing_waits_ever_longer),
        scene(quick_successes_are_told_of_too),
        scene(a_run_that_lasted_is_followed_at_once),
        scene(an_edit_replaces_one_shard_at_a_time),
        scene(a_bad_edit_stops_at_the_first_shard),
        scene(a_new_count_never_runs_beside_the_old),
        scene(a_pause_a_removal_and_an_end_of_residence_stop_all),
        scene(shards_go_where_there_is_room_and_else_are_told_of),
        scene(a_kill_restarts_and_nothing_else_starts_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
