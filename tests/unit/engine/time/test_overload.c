/* More instants come due than can start: who waits, who is shed, and who stays on time. */
#include "engine/scene.h"

#define EACH_SECOND "'cron': '* * * * * ?'"
#define SURGE_JOBS 16000
#define SURGE "{" EACH_SECOND ", 'starts': '2027-01-01T00:00:01Z', 'ends': '2027-01-01T00:00:12Z'}"

/* Each run takes 100 ms, so a linked executor with its 100 places does about 1,000 a second. */
static int32_t put_crowd(World *world, int count, const char *fields) {
    int32_t first = put_jobs(world, count, fields);
    for (int32_t job = first; job < first + count; job++)
        behaviour_of(world, job)->takes_ms = 100;
    return first;
}

static int64_t worst_lateness_ms(const World *world, int32_t job_id, int64_t from_ms) {
    g_autoptr(GPtrArray) starts = starts_of(world, job_id);
    int64_t worst_ms = -1;
    for (guint i = 0; i < starts->len; i++) {
        const Start *start = starts->pdata[i];
        int64_t due_ms = start->run.due_ms - WORLD_START_MS;
        if (due_ms >= from_ms)
            worst_ms = MAX(worst_ms, start->started_ms - due_ms);
    }
    return worst_ms;
}

static void a_surge_is_shed_and_spares_the_rest(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    Fake *other = fake_new(world, FAKE_LINKED, "b");
    other->executor->app_id = put_app(world, "other", "{}");
    fake_announce(other);
    int32_t bystander = put_job(world, "bystander", "{'app': 'other', " EACH_SECOND "}");
    int32_t steady = put_job(world, "steady", "{" EACH_SECOND "}");
    int32_t every_one = put_job(world, "every-one", "{" EACH_SECOND ", 'misfire': 'all'}");
    int32_t daily = put_job(world, "daily", "{'cron': '11 0 0 * * ?'}");
    int32_t rarer = put_job(world, "rarer", "{'cron': '11/30 * * * * ?'}");
    int32_t asked = put_job(world, "asked", "{}");
    int32_t crowd = put_crowd(world, 4 * SURGE_JOBS, SURGE);

    world_run(world, 10 * SECOND_MS);
    EngineGauges gauges = engine_gauges(world->nodes[0].engine, world_clock(world));
    assert_in_range(gauges.pending, 1, 100);
    assert_in_range(gauges.behind_ms, 8 * SECOND_MS, 10 * SECOND_MS);
    trigger(world, asked);
    world_run(world, 10 * SECOND_MS);

    assert_in_range(worst_lateness_ms(world, bystander, 0), 0, 50);
    assert_in_range(worst_lateness_ms(world, daily, 0), 0, 250);
    assert_in_range(worst_lateness_ms(world, rarer, 0), 0, 250);
    assert_in_range(worst_lateness_ms(world, asked, 0), 0, 250);
    assert_in_range(worst_lateness_ms(world, steady, 15 * SECOND_MS), 0, 50);
    assert_int_equal(instants_in(world, every_one, RUN_SUCCEEDED), 20);
    assert_int_equal(instants_in(world, 0, RUN_MISSED), 0);
    int32_t last = crowd + 4 * SURGE_JOBS - 1;
    assert_described(runs, world, last, "skipped:queue-full*12");
    assert_string_equal(run_at(world, last, 0)->message, "the node was overloaded");
}

static void a_milder_surge_is_shed_once_it_passes_the_budget(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    put_crowd(world, SURGE_JOBS, SURGE);
    world_run(world, 3 * SECOND_MS);
    assert_int_equal(instants_in(world, 0, RUN_SKIPPED), 0);
    world_run(world, 9 * SECOND_MS);
    assert_in_range(instants_in(world, 0, RUN_PENDING), 1, 50000);
    world_run(world, MINUTE_MS);
    assert_int_equal(instants_in(world, 0, RUN_SKIPPED) + instants_in(world, 0, RUN_SUCCEEDED),
                     12 * SURGE_JOBS);
    assert_true(instants_in(world, 0, RUN_SKIPPED) > 0);
}

/* Their wait for room is far longer than `misfire_after`, and must not count as a misfire. */
static void a_burst_that_is_over_in_time_loses_nothing(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    put_crowd(world, 3000, "{'cron': '1 * * * * ?', 'misfire': 'none', 'misfire_after': '200ms'}");
    world_run(world, 1500);
    assert_in_range(instants_in(world, 0, RUN_PENDING), 1, 100);
    world_run(world, SECOND_MS);
    assert_true(instants_in(world, 0, RUN_PENDING) > 1000);
    world_run(world, 3 * SECOND_MS);
    assert_int_equal(instants_in(world, 0, RUN_SUCCEEDED), 3000);
}

static void a_deferred_job_outlasts_every_change(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t last = put_crowd(world, 1000, "{'cron': '1/5 * * * * ?'}") + 999;
    world_run(world, 1100);
    remove_job(world, last);
    pause_job(world, last - 1, 0);
    put_job(world, "crowd-997", "{'cron': '1/5 * * * * ?', 'executor': 'b'}");
    world_step_clock(world, 300);
    fake_add(world, FAKE_LINKED, "b");
    world_run(world, 50);
    node_hand_over(&world->nodes[0], PARTITIONS_ALL);
    world_run(world, 4 * SECOND_MS);
    assert_int_equal(instants_in(world, 0, RUN_SUCCEEDED), 999);
    assert_described(executors, world, last - 2, "b");
}

static void a_crowd_costs_few_writes(void **state) {
    World *world = *state;
    Fake *executor = fake_new(world, FAKE_LINKED, "a");
    executor->executor->capacity = 500;
    fake_announce(executor);
    int32_t last = put_crowd(world, 3000, "{" EACH_SECOND "}") + 2999;
    world_run(world, 2999);
    int64_t run_writes = world->run_writes, state_writes = world->state_writes;
    world_run(world, SECOND_MS);
    /* Each run is stored as running and as ended, and its job's cursor with the first. */
    assert_in_range(world->run_writes - run_writes, 2 * 3000, 2.3 * 3000);
    assert_in_range(world->state_writes - state_writes, 3000, 1.3 * 3000);
    pause_job(world, last, 0);
    world_run(world, SECOND_MS);
    assert_int_equal(stored_state(world, last)->last_firing, run_at(world, last, -2)->id);
}

static void a_flood_of_new_jobs_holds_up_nothing(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{'cron': '1 * * * * ?'}");
    world_run(world, 999);
    int32_t last = put_jobs(world, 40000, "{'cron': '0 0 3 * * ?'}") + 39999;
    world_run(world, 100);
    assert_in_range(worst_lateness_ms(world, job, 0), 0, 4);
    assert_int_equal(stored_state(world, last)->next_ms, WORLD_START_MS + 3 * HOUR_MS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene(a_surge_is_shed_and_spares_the_rest),
        scene(a_milder_surge_is_shed_once_it_passes_the_budget),
        scene(a_burst_that_is_over_in_time_loses_nothing),
        scene(a_deferred_job_outlasts_every_change),
        scene(a_crowd_costs_few_writes),
        scene(a_flood_of_new_jobs_holds_up_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
