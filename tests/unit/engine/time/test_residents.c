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

static void executors_that_go_quiet_and_return_in_turn_keep_their_shards(void **state) {
    World *world = *state;
    Fake *fakes[] = { fake_add(world, FAKE_LINKED, "a"), fake_add(world, FAKE_LINKED, "b") };
    int32_t job = put_resident(world, "");
    world_run(world, 10 * SECOND_MS);
    for (int step = 0; step < 4; step++) {
        fake_set_quiet(fakes[step % 2], step < 2);
        if (step == 1)
            restart_node(world, 8 * SECOND_MS);
        world_run(world, 10 * SECOND_MS);
        assert_described(places, world, job, "aabb");
    }
    assert_int_equal(start_count(world, job), 4);
}

static void a_quiet_executor_gets_no_shard_and_holds_up_a_deal_and_an_edit(void **state) {
    World *world = *state;
    Fake *a = fake_add(world, FAKE_LINKED, "a");
    fake_set_quiet(a, true);
    int32_t job = put_resident(world, "");
    world_run(world, 10 * SECOND_MS);
    assert_described(places, world, job, "----");
    fake_set_quiet(a, false);
    world_run(world, 10 * SECOND_MS);
    fake_set_quiet(a, true);
    fake_add(world, FAKE_LINKED, "b");
    put_resident(world, ", 'params': 'new'");
    world_run(world, 10 * SECOND_MS);
    assert_int_equal(start_count(world, job), 4);
    fake_set_quiet(a, false);
    world_run(world, 30 * SECOND_MS);
    assert_described(places, world, job, "aabb");
    assert_int_equal(start_count(world, job), 8);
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

static void a_delay_of_nothing_grows_too(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{'resident': true, 'retry_delay': '0s'}");
    *behaviour_of(world, job) = (Behaviour){ .takes_ms = 1, .failures = 10000 };
    world_run(world, MINUTE_MS);
    assert_in_range(start_count(world, job), 8, 12);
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

static void a_minute_of_health_counts_as_a_success(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{'resident': true}");
    *behaviour_of(world, job) = (Behaviour){ .takes_ms = SECOND_MS, .failures = 1 };
    world_run(world, 5 * SECOND_MS);
    behaviour_of(world, job)->takes_ms = 100 * DAY_MS;
    world_run(world, 55 * SECOND_MS);
    assert_int_equal(stored_state(world, job)->recent, RUN_FAILED);
    world_run(world, 20 * SECOND_MS);
    assert_int_equal(stored_state(world, job)->recent, RUN_FAILED << 4 | RUN_SUCCEEDED);
    assert_true(stored_state(world, job)->last_success_ms > WORLD_START_MS + MINUTE_MS);

    int64_t writes = world->state_writes;
    world_run(world, 5 * MINUTE_MS);
    assert_in_range(world_clock(world) - stored_state(world, job)->last_success_ms, 0, MINUTE_MS);
    assert_int_equal(stored_state(world, job)->recent, RUN_FAILED << 4 | RUN_SUCCEEDED);
    assert_in_range(world->state_writes - writes, 4, 5);
}

static void a_run_from_before_is_waited_for_and_told_of(void **state) {
    World *world = *state;
    put_app(world, "app", "{'alert': ['ops']}");
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{}");
    behaviour_of(world, job)->takes_ms = 100 * DAY_MS;
    int64_t earlier = trigger(world, job);
    trigger(world, job);
    world_run(world, 5 * MINUTE_MS);
    put_resident(world, "");
    world_run(world, 50 * SECOND_MS);
    assert_described(notices, world, job, "");
    world_run(world, 20 * SECOND_MS);
    assert_described(runs, world, job, "running skipped:replaced");
    assert_described(notices, world, job, "stalled");
    assert_null(command_run(world, COMMAND_KILL, earlier));
    world_run(world, 70 * SECOND_MS);
    assert_described(places, world, job, "aaaa");
    assert_described(notices, world, job, "stalled recovered");
}

static void a_backfill_that_waits_ends_when_the_job_becomes_resident(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{'every': '1h'}");
    behaviour_of(world, job)->takes_ms = 10 * SECOND_MS;
    int64_t instants[] = { WORLD_START_MS - 2 * HOUR_MS, WORLD_START_MS - HOUR_MS };
    Command command = { COMMAND_BACKFILL, .job_id = job, .instants = instants, .instant_count = 2 };
    assert_no_error(nodes_command(world, command)->error);
    world_run(world, 2 * SECOND_MS);
    put_resident(world, "");
    world_run(world, MINUTE_MS);
    assert_described(places, world, job, "aaaa");
    pause_job(world, job, 0);
    world_run(world, 10 * SECOND_MS);
    assert_described(places, world, job, "----");
}

static void an_offer_that_is_never_taken_is_told_of(void **state) {
    World *world = *state;
    put_app(world, "app", "{'alert': ['ops']}");
    fake_add(world, FAKE_LINKED, "a")->health = HEALTH_HANGING; /* Only its polls get through. */
    int32_t job = put_job(world, "j", "{'resident': true}");
    world_run(world, 70 * SECOND_MS);
    assert_described(notices, world, job, "stalled");
}

#define FETCHING ", 'script': {'source': 'serve'}, 'start_within': '30s', 'image': "

static void add_agent(World *world, const char *name) {
    Fake *agent = fake_new(world, FAKE_LINKED, name);
    executor_read_abilities(agent->executor, "scripts sandbox image");
    fake_announce(agent);
}

static void a_fetch_that_fails_late_stops_only_the_first_shard(void **state) {
    World *world = *state;
    add_agent(world, "a");
    int32_t job = put_resident(world, FETCHING "'r.example/app:1'");
    world_run(world, MINUTE_MS);
    put_resident(world, FETCHING "'r.example/app:2'");
    *behaviour_of(world, job) = (Behaviour){ .takes_ms = 30 * SECOND_MS, .failures = 100 };
    world_run(world, 35 * SECOND_MS);
    assert_described(places, world, job, "-aaa");
}

static void only_something_new_to_fetch_slows_an_edit_and_once_for_each_agent(void **state) {
    World *world = *state;
    add_agent(world, "a");
    add_agent(world, "b");
    int32_t job = put_resident(world, FETCHING "'r.example/app:1'");
    world_run(world, MINUTE_MS);
    put_resident(world, FETCHING "'r.example/app:1', 'params': 'new'");
    world_run(world, 20 * SECOND_MS);
    assert_int_equal(start_count(world, job), 8);
    put_resident(world, FETCHING "'r.example/app:2'");
    world_run(world, 30 * SECOND_MS);
    assert_int_equal(start_count(world, job), 9);
    world_run(world, 30 * SECOND_MS);
    assert_int_equal(start_count(world, job), 11);
    world_run(world, 30 * SECOND_MS);
    assert_int_equal(start_count(world, job), 12);
    assert_described(places, world, job, "aabb");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene(shards_follow_executors_that_join_drain_and_die),
        scene(executors_that_go_quiet_and_return_in_turn_keep_their_shards),
        scene(a_quiet_executor_gets_no_shard_and_holds_up_a_deal_and_an_edit),
        scene(a_restart_of_the_node_moves_nothing),
        scene(a_shard_that_keeps_failing_waits_ever_longer),
        scene(a_delay_of_nothing_grows_too),
        scene(quick_successes_are_told_of_too),
        scene(a_run_that_lasted_is_followed_at_once),
        scene(an_edit_replaces_one_shard_at_a_time),
        scene(a_bad_edit_stops_at_the_first_shard),
        scene(a_new_count_never_runs_beside_the_old),
        scene(a_pause_a_removal_and_an_end_of_residence_stop_all),
        scene(shards_go_where_there_is_room_and_else_are_told_of),
        scene(a_kill_restarts_and_nothing_else_starts_it),
        scene(a_minute_of_health_counts_as_a_success),
        scene(a_run_from_before_is_waited_for_and_told_of),
        scene(a_backfill_that_waits_ends_when_the_job_becomes_resident),
        scene(an_offer_that_is_never_taken_is_told_of),
        scene(a_fetch_that_fails_late_stops_only_the_first_shard),
        scene(only_something_new_to_fetch_slows_an_edit_and_once_for_each_agent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
