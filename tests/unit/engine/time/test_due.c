/* When jobs fire: rates, delays, misfires, pauses, calendars, backfills and clock steps. */
#include "engine/scene.h"

#define AT(seconds) (WORLD_START_MS + (seconds)*SECOND_MS)
#define FROM_START "'starts': '2027-01-01T00:00:00Z'"

static void every_has_no_drift(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{'every': '700ms', " FROM_START "}");
    behaviour_of(world, job)->takes_ms = 333;
    world_run(world, 1000 * 700 - 1);
    g_autoptr(GPtrArray) starts = starts_of(world, job);
    assert_int_equal(starts->len, 1000);
    const Start *last = starts->pdata[999];
    assert_int_equal(last->run.due_ms, WORLD_START_MS + 999 * 700);
    assert_in_range(last->started_ms, 999 * 700, 999 * 700 + 3);
    assert_int_equal(world->run_writes, 2 * 1000);
}

static void fixed_delay_counts_from_the_end_and_outlives_a_lost_result(void **state) {
    World *world = *state;
    fake_add(world, FAKE_GO, "a");
    int32_t job = put_job(world, "j", "{'fixed_delay': '10s'}");
    behaviour_of(world, job)->takes_ms = 3000;
    world_run(world, 35 * SECOND_MS);
    behaviour_of(world, job)->lost_results = 1;
    world_run(world, 40 * SECOND_MS);
    assert_described(times, world, job, "0 13 26 39 54 67");
    world_run(world, 61 * SECOND_MS);
    assert_int_equal(run_at(world, job, 3)->reason, REASON_NO_RESULT);
}

static void fixed_delay_keeps_its_place_through_a_restart_and_a_clock_step(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{'fixed_delay': '1m', 'initial_delay': '5s'}");
    world_run(world, 20 * SECOND_MS);
    restart_node(world, 10 * SECOND_MS);
    world_run(world, 50 * SECOND_MS);
    world_step_clock(world, -HOUR_MS);
    world_run(world, 50 * SECOND_MS);
    assert_described(times, world, job, "5 65 125");
}

static void fixed_delay_drops_a_pause_record_that_a_wrong_clock_dated(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{'fixed_delay': '3s'}");
    world_run(world, 2 * SECOND_MS);
    pause_job(world, job, 0);
    world_step_clock(world, 40 * DAY_MS);
    world_run(world, 4 * SECOND_MS);
    world_step_clock(world, -40 * DAY_MS);
    world_run(world, 10 * SECOND_MS);
    resume_job(world, job, 0);
    world_run(world, 10 * SECOND_MS);
    assert_described(times, world, job, "0 18 21 24");
    g_autoptr(GPtrArray) runs = stored_runs(world, job);
    const Run *record = runs->pdata[1];
    assert_int_equal(record->reason, REASON_PAUSED);
    assert_true(record->due_ms < record->due_until_ms && record->due_until_ms < world_clock(world));
}

static void at_fires_once_and_ends_stops_a_schedule(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t once = put_job(world, "once", "{'at': '2027-01-01T00:00:30Z'}");
    int32_t bounded = put_job(world, "bounded",
                              "{'every': '10s', 'starts': '2027-01-01T00:00:15Z', "
                              "'ends': '2027-01-01T00:00:40Z'}");
    world_run(world, MINUTE_MS);
    restart_node(world, MINUTE_MS);
    world_run(world, MINUTE_MS);
    assert_described(times, world, once, "30");
    assert_described(times, world, bounded, "15 25 35");
    assert_int_equal(stored_state(world, once)->next_ms, 0);
}

static void jitter_delays_the_start_but_not_the_due_time(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{'cron': '0 0 * * * ?', 'jitter': '30m'}");
    int64_t jitter_ms = schedule_jitter_ms(job, 30 * MINUTE_MS);
    assert_true(jitter_ms > 10 * SECOND_MS); /* Or it would not show that this is no misfire. */
    world_run(world, 2 * HOUR_MS - 1);
    assert_described(dues, world, job, "0 3600");
    assert_int_equal(run_at(world, job, 1)->started_ms, AT(3600) + jitter_ms);
}

static void misfire_runs_none_one_or_all_of_180(void **state) {
    World *world = *state;
    fake_add(world, FAKE_GO, "a");
    int32_t none = put_job(world, "none", "{'cron': '0 * * * * ?', 'misfire': 'none'}");
    int32_t once = put_job(world, "once", "{'cron': '0 * * * * ?'}");
    int32_t all =
        put_job(world, "all", "{'cron': '0 * * * * ?', 'misfire': 'all', 'overlap': 'skip'}");
    world_run(world, 30 * SECOND_MS);
    restart_node(world, 180 * MINUTE_MS);
    world_run(world, 20 * SECOND_MS);

    assert_described(runs, world, none, "succeeded missed:late*180");
    assert_described(runs, world, once, "succeeded missed:late*179 succeeded");
    assert_described(dues, world, once, "0 10800");
    g_autoptr(GPtrArray) starts = starts_of(world, all);
    assert_int_equal(starts->len, 181);
    for (guint i = 0; i < starts->len; i++)
        assert_int_equal(((const Start *)starts->pdata[i])->run.due_ms, AT(60 * i));
    promises_check_instants(world, all);
}

static void a_short_delay_is_no_misfire(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{'every': '2s', 'misfire': 'none', " FROM_START "}");
    world_run(world, SECOND_MS);
    restart_node(world, 8 * SECOND_MS);
    world_run(world, 500);
    assert_described(dues, world, job, "0 2 4 6 8");
}

static void a_pause_is_one_record_that_is_seldom_written(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{'every': '1s', " FROM_START "}");
    pause_job(world, job, AT(2));
    world_run(world, 30 * MINUTE_MS);
    restart_node(world, 10 * MINUTE_MS);
    world_run(world, 20 * MINUTE_MS + 500);
    resume_job(world, job, 0);
    world_run(world, SECOND_MS);
    assert_described(runs, world, job, "succeeded succeeded skipped:paused*3599 succeeded");
    assert_string_equal(run_at(world, job, 2)->message, "cut-over");
    assert_in_range(world->run_writes, 1, 70);
    assert_in_range(world->state_writes, 1, 70);
}

static void a_resume_takes_effect_at_its_instant(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{'every': '10s', " FROM_START "}");
    pause_job(world, job, AT(10));
    resume_job(world, job, AT(40));
    world_run(world, 55 * SECOND_MS);
    assert_described(times, world, job, "0 40 50");
}

static void a_past_resume_takes_instants_back_as_late(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t some = put_job(world, "some", "{'cron': '0 * * * * ?', 'misfire': 'all'}");
    int32_t every = put_job(world, "every", "{'cron': '0 * * * * ?'}");
    pause_job(world, some, AT(30));
    pause_job(world, every, AT(30));
    world_run(world, 330 * SECOND_MS);
    resume_job(world, every, AT(0));
    node_crash(&world->nodes[0]);
    resume_job(world, some, AT(180));
    restart_node(world, 0);
    world_run(world, SECOND_MS);
    assert_described(runs, world, some, "succeeded skipped:paused*2 succeeded succeeded succeeded");
    assert_described(dues, world, some, "0 180 240 300");
    assert_described(runs, world, every, "succeeded missed:late*4 succeeded");
}

static void a_paused_job_makes_up_for_nothing(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{'cron': '0 * * * * ?'}");
    world_run(world, SECOND_MS);
    node_crash(&world->nodes[0]);
    world_run(world, 200 * SECOND_MS);
    pause_job(world, job, 0);
    restart_node(world, MINUTE_MS);
    world_run(world, SECOND_MS);
    assert_described(runs, world, job, "succeeded missed:late*3 skipped:paused");
}

static void a_calendar_skips_closed_days_and_may_change(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    const char *weekdays[] = { "mon", "tue", "wed", "thu", "fri", NULL };
    const char *holidays[] = { "2027-01-04", "2027-01-05", NULL };
    put_calendar(world, "work", &(CalendarSpec){ weekdays, holidays, NULL });
    int32_t job = put_job(world, "j", "{'cron': '0 0 9 * * ?', 'calendar': 'work'}");
    world_run(world, 4 * DAY_MS);
    put_calendar(world, "work", &(CalendarSpec){ weekdays, NULL, NULL });
    world_run(world, DAY_MS);
    assert_described(runs, world, job, "succeeded skipped:calendar*3 succeeded");
}

static void misfire_once_runs_the_latest_open_instant(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    put_calendar(world, "fridays", &(CalendarSpec){ .weekdays = (const char *[]){ "fri", NULL } });
    int32_t job = put_job(world, "j", "{'cron': '0 0 * * * ?', 'calendar': 'fridays'}");
    world_run(world, MINUTE_MS);
    restart_node(world, 2 * DAY_MS);
    world_run(world, 2 * MINUTE_MS);
    assert_described(runs, world, job, "succeeded missed:late*22 succeeded skipped:calendar*25");
    assert_described(dues, world, job, "0 82800");
}

static void a_new_schedule_starts_when_it_is_saved(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{'cron': '0/10 * * * * ?'}");
    world_run(world, 25 * SECOND_MS);
    put_job(world, "j", "{'cron': '1/7 * * * * ?'}");
    world_run(world, 12 * SECOND_MS);
    assert_described(dues, world, job, "0 10 20 29 36");
    assert_int_equal(stored_state(world, job)->next_ms, AT(43));
}

static void a_clock_step_repeats_no_instant_and_moves_no_timeout(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    int32_t job = put_job(world, "j", "{'cron': '0/10 * * * * ?'}");
    int32_t slow = put_job(world, "slow", "{'timeout': '5m'}");
    behaviour_of(world, slow)->takes_ms = 100 * SECOND_MS;
    trigger(world, slow);
    world_run(world, 25 * SECOND_MS);
    world_step_clock(world, -20 * SECOND_MS);
    world_run(world, 30 * SECOND_MS);
    assert_described(times, world, job, "0 10 20 50");
    world_step_clock(world, HOUR_MS);
    world_run(world, MINUTE_MS);
    assert_int_equal(instants_in(world, job, RUN_MISSED), 358);
    assert_described(runs, world, slow, "succeeded");
}

static void a_store_outage_starts_nothing_and_loses_nothing(void **state) {
    World *world = *state;
    fake_add(world, FAKE_GO, "a");
    int32_t job = put_job(world, "j", "{'cron': '0/10 * * * * ?', 'timeout': '5s'}");
    behaviour_of(world, job)->takes_ms = 2000;
    world_run(world, SECOND_MS);
    world->store_is_down = true;
    world_run(world, 134 * SECOND_MS);
    assert_described(times, world, job, "0");
    world->store_is_down = false;
    world_run(world, 4900);
    assert_described(runs, world, job, "succeeded missed:late*11 succeeded succeeded");
}

static const Effect *backfill(World *world, int32_t job, const int64_t *instants, size_t count) {
    return nodes_command(world, (Command){ .kind = COMMAND_BACKFILL,
                                           .job_id = job,
                                           .by = "ops",
                                           .instants = instants,
                                           .instant_count = count });
}

static void a_backfill_goes_in_order_and_survives_a_restart(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{'overlap': 'allow', 'queue_limit': 0}");
    behaviour_of(world, job)->takes_ms = 10 * SECOND_MS;
    int64_t instants[] = { AT(-90), AT(-80), AT(-70), AT(-30), AT(-1) };
    assert_null(backfill(world, job, instants, G_N_ELEMENTS(instants))->error);
    world_run(world, 15 * SECOND_MS);
    assert_described(runs, world, job, "succeeded running");
    restart_node(world, SECOND_MS);
    world_run(world, MINUTE_MS);
    assert_described(dues, world, job, "-90 -80 -70 -30 -1");
    assert_described(times, world, job, "0 10 20 30 40");
    assert_int_equal(run_at(world, job, -1)->cause, CAUSE_BACKFILL);
    assert_string_equal(run_at(world, job, -1)->by, "ops");
    world_run(world, MINUTE_MS);
    assert_null(stored_state(world, job)->detail);
}

static void a_backfill_has_a_limit_and_a_kill_ends_it(void **state) {
    World *world = *state;
    fake_add(world, FAKE_LINKED, "a");
    int32_t job = put_job(world, "j", "{}");
    behaviour_of(world, job)->takes_ms = HOUR_MS;
    g_autofree int64_t *instants = g_new(int64_t, BACKFILL_INSTANTS_MAX);
    for (int i = 0; i < BACKFILL_INSTANTS_MAX; i++)
        instants[i] = AT(i - BACKFILL_INSTANTS_MAX);
    assert_null(backfill(world, job, instants, BACKFILL_INSTANTS_MAX)->error);
    int64_t earlier[] = { AT(-20000), AT(-19999) };
    assert_int_equal(backfill(world, job, earlier, 2)->error->code, BELFRY_ERROR_LIMIT);
    assert_null(command_run(world, COMMAND_KILL, run_at(world, job, 0)->id));
    world_run(world, MINUTE_MS);
    assert_described(runs, world, job, "killed:requested");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene(every_has_no_drift),
        scene(fixed_delay_counts_from_the_end_and_outlives_a_lost_result),
        scene(fixed_delay_keeps_its_place_through_a_restart_and_a_clock_step),
        scene(fixed_delay_drops_a_pause_record_that_a_wrong_clock_dated),
        scene(at_fires_once_and_ends_stops_a_schedule),
        scene(jitter_delays_the_start_but_not_the_due_time),
        scene(misfire_runs_none_one_or_all_of_180),
        scene(a_short_delay_is_no_misfire),
        scene(a_pause_is_one_record_that_is_seldom_written),
        scene(a_resume_takes_effect_at_its_instant),
        scene(a_past_resume_takes_instants_back_as_late),
        scene(a_paused_job_makes_up_for_nothing),
        scene(a_calendar_skips_closed_days_and_may_change),
        scene(misfire_once_runs_the_latest_open_instant),
        scene(a_new_schedule_starts_when_it_is_saved),
        scene(a_clock_step_repeats_no_instant_and_moves_no_timeout),
        scene(a_store_outage_starts_nothing_and_loses_nothing),
        scene(a_backfill_goes_in_order_and_survives_a_restart),
        scene(a_backfill_has_a_limit_and_a_kill_ends_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
