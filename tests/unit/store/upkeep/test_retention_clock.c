#include "check.h"
#include "schedule/duration.h"
#include "store/upkeep/retention_clock.h"

#define START_MS INT64_C(1800000000000)

typedef struct {
    RetentionClock clock;
    int64_t true_ms;
} World;

static World world_new(void) {
    return (World){ { .now_ms = START_MS }, START_MS };
}

/* A node runs for this long, with its wall clock off by `error_ms`. */
static void live(World *world, int64_t span_ms, int64_t error_ms) {
    for (int64_t end_ms = world->true_ms + span_ms; world->true_ms < end_ms;) {
        world->true_ms += MINUTE_MS;
        world->clock = retention_clock_advance(world->clock, MINUTE_MS, world->true_ms + error_ms);
    }
}

static void a_clock_that_is_wrong_for_days_is_not_followed(void **state) {
    static const int64_t errors_ms[] = { 40 * DAY_MS, 10 * MINUTE_MS, 3650 * DAY_MS };
    World world = world_new();
    for (size_t i = 0; i < G_N_ELEMENTS(errors_ms); i++) {
        live(&world, 6 * DAY_MS, errors_ms[i]);
        assert_int_equal(world.clock.now_ms, world.true_ms);
        live(&world, MINUTE_MS, 0);
    }
}

static void downtime_is_caught_up_with_after_a_week(void **state) {
    World world = world_new();
    world.true_ms += 40 * DAY_MS;
    live(&world, 7 * DAY_MS, 0);
    assert_int_equal(world.clock.now_ms, world.true_ms - 40 * DAY_MS);
    live(&world, MINUTE_MS, 0);
    assert_int_equal(world.clock.now_ms, world.true_ms);
}

static void a_wrong_clock_gains_nothing_from_the_week_of_an_honest_downtime(void **state) {
    World world = world_new();
    world.true_ms += DAY_MS;
    live(&world, 6 * DAY_MS, 0);
    live(&world, 2 * DAY_MS, 40 * DAY_MS);
    assert_int_equal(world.clock.now_ms, world.true_ms);
}

static void a_machine_that_is_off_every_night_stays_within_weeks(void **state) {
    World world = world_new();
    for (int day = 0; day < 365; day++) {
        world.true_ms += 12 * HOUR_MS;
        live(&world, 12 * HOUR_MS, 0);
        assert_in_range(world.true_ms - world.clock.now_ms, 0, 16 * DAY_MS);
    }
}

static void a_step_back_is_followed_only_if_it_lasts(void **state) {
    World world = world_new();
    live(&world, 10 * MINUTE_MS, -START_MS);
    assert_int_equal(world.clock.now_ms, world.true_ms);

    world.clock = (RetentionClock){ .now_ms = world.true_ms + 40 * DAY_MS }; /* It began wrong. */
    live(&world, 2 * HOUR_MS, 0);
    assert_int_equal(world.clock.now_ms, world.true_ms);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clock_that_is_wrong_for_days_is_not_followed),
        cmocka_unit_test(downtime_is_caught_up_with_after_a_week),
        cmocka_unit_test(a_wrong_clock_gains_nothing_from_the_week_of_an_honest_downtime),
        cmocka_unit_test(a_machine_that_is_off_every_night_stays_within_weeks),
        cmocka_unit_test(a_step_back_is_followed_only_if_it_lasts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
