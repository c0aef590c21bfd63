/* Timeouts, kills, retries, lost runs and late results. */
#include "engine/scene.h"

static int32_t put_lasting(World *world, int64_t takes_ms, const char *fields) {
    int32_t job = put_job(world, "j", "{%s}", fields);
    behaviour_of(world, job)->takes_ms = takes_ms;
    return job;
}

static void retries_back_off_and_survive_a_restart(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_lasting(world, 10, "'retries': 3");
    behaviour_of(world, job)->failures = 9;
    trigger(world, job);
    world_run(world, 15 * SECOND_MS);
    restart_node(world, 5 * SECOND_MS);
    world_run(world, 10 * MINUTE_MS);
    assert_described(times, world, job, "0 10 30 70");
    assert_int_equal(run_at(world, job, 3)->attempt, 4);
    assert_int_equal(run_at(world, job, 3)->firing, run_at(world, job, 0)->id);
    assert_int_equal(stored_state(world, job)->recent, RUN_FAILED);
}

static void a_timeout_stands_although_go_reports_success(void **state) {
    World *world = *state;
    Fake *go = fake_add(world, FAKE_GO, "a");
    int32_t job = put_lasting(world, HOUR_MS, "'timeout': '20s', 'retries': 1");
    trigger(world, job);
    world_run(world, 2 * MINUTE_MS);
    assert_described(runs, world, job, "timed-out:timeout timed-out:timeout");
    assert_described(times, world, job, "0 30");
    assert_int_equal(go->kills, 2);
}

static void a_killed_run_is_not_retried(void **state) {
    World *world = *state;
    Fake *linked = fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_lasting(world, HOUR_MS, "'retries': 3");
    int64_t run = trigger(world, job);
    int64_t waiting = trigger(world, job);
    assert_null(command_run(world, COMMAND_KILL, waiting));
    assert_null(command_run(world, COMMAND_KILL, run));
    world_run(world, MINUTE_MS);
    assert_described(runs, world, job, "killed:requested killed:requested");
    assert_int_equal(linked->working->len, 0);
    assert_contains(command_run(world, COMMAND_KILL, run), "has already ended: killed");
    assert_contains(command_run(world, COMMAND_KILL, run + 6400), "there is no run");
}

static void a_kill_survives_a_restart(void **state) {
    World *world = *state;
    Fake *java = fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_lasting(world, HOUR_MS, "");
    int64_t run = trigger(world, job);
    world_run(world, SECOND_MS);
    fake_hang(java);
    assert_null(command_run(world, COMMAND_KILL, run));
    trigger(world, job);
    restart_node(world, SECOND_MS);
    world_run(world, 10 * SECOND_MS);
    assert_described(runs, world, job, "killed:requested pending");
    fake_recover(java);
    world_run(world, 10 * SECOND_MS);
    assert_int_equal(java->kills, 1);
    assert_described(runs, world, job, "killed:requested running");
}

static void an_executor_restarted_at_its_address_gives_lost_then_a_retry(void **state) {
    World *world = *state;
    Fake *java = fake_add(world, FAKE_JAVA, "http://a:9999/");
    int32_t job = put_lasting(world, MINUTE_MS, "'retries': 1");
    trigger(world, job);
    world_run(world, 7 * SECOND_MS);
    fake_kill(java);
    world_run(world, SECOND_MS);
    fake_recover(java);
    world_run(world, 90 * SECOND_MS);
    assert_described(runs, world, job, "running");
    world_run(world, 2 * MINUTE_MS);
    assert_described(runs, world, job, "lost:no-result succeeded");
}

static void assert_a_long_run_succeeds(World *world, const char *fixed_address) {
    Fake *java = fake_new(world, FAKE_JAVA, fixed_address);
    java->executor->source = SOURCE_FIXED;
    fake_announce(java);
    int32_t job = put_lasting(world, 15 * MINUTE_MS, "");
    trigger(world, job);
    world_run(world, 5 * MINUTE_MS);
    restart_node(world, 2 * MINUTE_MS);
    world_run(world, 9 * MINUTE_MS);
    assert_described(runs, world, job, "succeeded");
    assert_in_range(java->probes, 20, 40);
}

static void a_long_run_on_a_fixed_address_is_never_lost(void **state) {
    assert_a_long_run_succeeds(*state, "http://a:9999");
}

static void nor_is_it_if_the_address_has_a_trailing_slash(void **state) {
    assert_a_long_run_succeeds(*state, "http://a:9999/");
}

static void a_trailing_slash_makes_no_other_executor(void **state) {
    World *world = *state;
    fake_add(world, FAKE_GO, "http://a:9999");
    int32_t job = put_lasting(world, MINUTE_MS, "'overlap': 'allow', 'executor': 'http://a:9999/'");
    trigger(world, job);
    fake_add(world, FAKE_GO, "http://a:9999/");
    trigger(world, job);
    world_run(world, SECOND_MS);
    assert_described(runs, world, job, "running pending");
}

static void a_busy_executor_keeps_its_run_when_its_heartbeats_stop(void **state) {
    World *world = *state;
    Fake *python = fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_lasting(world, 10 * MINUTE_MS, "");
    trigger(world, job);
    fake_depart(python, DEPARTURE_EXPIRED);
    world_run(world, 11 * MINUTE_MS);
    assert_described(runs, world, job, "succeeded");
}

static void a_run_of_an_executor_that_never_returns_is_lost(void **state) {
    World *world = *state;
    Fake *java = fake_add(world, FAKE_JAVA, "a");
    Fake *linked = fake_add(world, FAKE_LINKED, "b");
    int32_t job = put_lasting(world, HOUR_MS, "'route': 'broadcast'");
    trigger(world, job);
    world_run(world, SECOND_MS);
    fake_kill(java);
    fake_kill(linked);
    restart_node(world, 5 * MINUTE_MS);
    world_run(world, 80 * SECOND_MS);
    assert_described(runs, world, job, "running running");
    world_run(world, 20 * SECOND_MS);
    assert_described(runs, world, job, "lost:executor-gone lost:executor-gone");
}

static void a_run_of_a_dead_incarnation_is_lost_at_once(void **state) {
    World *world = *state;
    Fake *linked = fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_lasting(world, HOUR_MS, "");
    trigger(world, job);
    world_run(world, SECOND_MS);
    fake_kill(linked);
    fake_recover(linked);
    world_run(world, 10);
    assert_described(runs, world, job, "lost:executor-gone");
}

static void a_withheld_repeat_of_an_offer_proves_nothing(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{'route': 'last'}");
    behaviour_of(world, job)->takes_ms = MINUTE_MS;
    int64_t run = trigger(world, job);
    world_run(world, SECOND_MS);
    fake_add(world, FAKE_LINKED, "b");
    restart_node(world, SECOND_MS);
    nodes_deliver(world, NULL, &(Event){ EVENT_WITHHELD, run, .serial = 1 }, NULL);
    world_run(world, 2 * MINUTE_MS);
    assert_described(executors, world, job, "a");
    assert_described(runs, world, job, "succeeded");
}

static void an_offer_that_died_with_its_node_is_soon_repeated(void **state) {
    World *world = *state;
    Fake *linked = fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_lasting(world, 10, "");
    fake_hang(linked);
    trigger(world, job);
    world_run(world, 100);
    node_crash(&world->nodes[0]);
    fake_recover(linked);
    assert_int_equal(start_count(world, job), 0);
    node_start(&world->nodes[0]);
    world_run(world, SECOND_MS);
    assert_described(runs, world, job, "succeeded");
}

/* Leaves its first run lost, with the result still to come. */
static Fake *lose_run(World *world, int32_t job) {
    Fake *java = fake_add(world, FAKE_JAVA, "a");
    trigger(world, job);
    world_run(world, 100);
    fake_hang(java);
    world_run(world, 2 * MINUTE_MS);
    assert_int_equal(run_at(world, job, 0)->state, RUN_LOST);
    return java;
}

static void a_late_result_cancels_the_retry(void **state) {
    World *world = *state;
    int32_t next = put_job(world, "next", "{}");
    int32_t job =
        put_lasting(world, SECOND_MS, "'retries': 1, 'retry_delay': '1h', 'then': ['app/next']");
    fake_recover(lose_run(world, job));
    world_run(world, 2 * HOUR_MS);
    assert_described(runs, world, job, "succeeded skipped:late-result");
    assert_described(runs, world, next, "succeeded");
}

static void a_late_result_reaches_a_run_in_history(void **state) {
    World *world = *state;
    int32_t next = put_job(world, "next", "{}");
    int32_t job = put_lasting(world, SECOND_MS, "'then': ['app/next']");
    Fake *java = lose_run(world, job);
    restart_node(world, SECOND_MS);
    fake_recover(java);
    world_run(world, MINUTE_MS);
    assert_described(runs, world, job, "succeeded");
    assert_string_equal(run_at(world, job, 0)->message, "12 files");
    assert_int_equal(stored_state(world, job)->recent, RUN_SUCCEEDED);
    assert_described(runs, world, next, "succeeded");
}

static void a_late_result_after_a_successful_retry_fires_nothing_again(void **state) {
    World *world = *state;
    int32_t next = put_job(world, "next", "{}");
    int32_t job = put_lasting(world, SECOND_MS, "'retries': 1, 'then': ['app/next']");
    Fake *java = lose_run(world, job);
    fake_add(world, FAKE_JAVA, "b");
    world_run(world, MINUTE_MS);
    fake_recover(java);
    world_run(world, MINUTE_MS);
    assert_described(runs, world, job, "succeeded succeeded");
    assert_described(runs, world, next, "succeeded");
}

static void a_result_needs_the_key_of_its_app(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_lasting(world, HOUR_MS, "");
    Event event = { .kind = EVENT_RESULT,
                    .run_id = trigger(world, job),
                    .state = RUN_SUCCEEDED,
                    .from_outside = true,
                    .key = app_key_of("another", NULL) };
    nodes_deliver(world, NULL, &event, NULL);
    world_run(world, SECOND_MS);
    assert_described(runs, world, job, "running");
}

static void a_long_message_is_cut_between_characters(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_lasting(world, HOUR_MS, "");
    g_autoptr(GString) message = g_string_new("x");
    while (message->len < 2 * RUN_MESSAGE_MAX)
        g_string_append(message, "单");
    Event event = { EVENT_RESULT, trigger(world, job), .state = RUN_FAILED,
                    .message = message->str };
    nodes_deliver(world, NULL, &event, NULL);
    world_run(world, SECOND_MS);
    assert_int_equal(strlen(run_at(world, job, 0)->message), RUN_MESSAGE_MAX - 2);
}

static void a_retry_by_hand_joins_the_old_firing(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_lasting(world, SECOND_MS, "");
    behaviour_of(world, job)->failures = 1;
    int64_t first = trigger(world, job);
    assert_contains(command_run(world, COMMAND_RETRY, first), "is still running");
    world_run(world, MINUTE_MS);
    assert_null(command_run(world, COMMAND_RETRY, first));
    world_run(world, MINUTE_MS);
    assert_described(runs, world, job, "failed succeeded");
    assert_int_equal(run_at(world, job, 1)->firing, first);
    assert_int_equal(run_at(world, job, 1)->due_ms, run_at(world, job, 0)->due_ms);
    assert_contains(command_run(world, COMMAND_RETRY, first), "has already been retried");
    assert_contains(command_run(world, COMMAND_RETRY, run_at(world, job, 1)->id), "succeeded");
}

static void a_call_that_its_node_did_not_outlive_is_lost(void **state) {
    World *world = *state;
    int32_t job = put_lasting(world, MINUTE_MS, "'http': {'url': 'http://service/tick'}");
    trigger(world, job);
    world_run(world, SECOND_MS);
    assert_null(run_at(world, job, 0)->executor);
    restart_node(world, SECOND_MS);
    world_run(world, 10 * SECOND_MS);
    assert_described(runs, world, job, "lost:node-gone");
}

static void a_call_of_an_earlier_node_can_be_killed(void **state) {
    World *world = *state;
    int32_t job = put_lasting(world, MINUTE_MS, "'http': {'url': 'http://service/tick'}");
    int64_t run = trigger(world, job);
    restart_node(world, SECOND_MS);
    assert_null(command_run(world, COMMAND_KILL, run));
    assert_described(runs, world, job, "killed:requested");
}

static void a_url_that_cannot_be_reached_fails_after_start_within(void **state) {
    World *world = *state;
    int32_t job = put_lasting(world, 1, "'http': {'url': 'http://a/down'}, 'start_within': '9s'");
    trigger(world, job);
    world_run(world, 8 * SECOND_MS + 500);
    assert_described(runs, world, job, "pending");
    world_run(world, SECOND_MS);
    assert_described(runs, world, job, "failed:unreachable");
    assert_string_equal(run_at(world, job, 0)->message, "connection refused");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene(retries_back_off_and_survive_a_restart),
        scene(a_timeout_stands_although_go_reports_success),
        scene(a_killed_run_is_not_retried),
        scene(a_kill_survives_a_restart),
        scene(an_executor_restarted_at_its_address_gives_lost_then_a_retry),
        scene(a_long_run_on_a_fixed_address_is_never_lost),
        scene(nor_is_it_if_the_address_has_a_trailing_slash),
        scene(a_trailing_slash_makes_no_other_executor),
        scene(a_busy_executor_keeps_its_run_when_its_heartbeats_stop),
        scene(a_run_of_an_executor_that_never_returns_is_lost),
        scene(a_run_of_a_dead_incarnation_is_lost_at_once),
        scene(a_withheld_repeat_of_an_offer_proves_nothing),
        scene(an_offer_that_died_with_its_node_is_soon_repeated),
        scene(a_late_result_cancels_the_retry),
        scene(a_late_result_reaches_a_run_in_history),
        scene(a_late_result_after_a_successful_retry_fires_nothing_again),
        scene(a_result_needs_the_key_of_its_app),
        scene(a_long_message_is_cut_between_characters),
        scene(a_retry_by_hand_joins_the_old_firing),
        scene(a_call_that_its_node_did_not_outlive_is_lost),
        scene(a_call_of_an_earlier_node_can_be_killed),
        scene(a_url_that_cannot_be_reached_fails_after_start_within),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
