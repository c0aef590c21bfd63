#include "check.h"
#include "net/clock.h"

static void a_slow_answer_does_not_move_it(void **state) {
    Clock clock = { .offset_us = 1000000 };
    assert_int_equal(clock_follow(&clock, 1100000, 0, 4000000), 0);
    assert_int_equal(clock.offset_us, 1000000);
}

static void drift_is_followed_without_a_step(void **state) {
    Clock clock = { .offset_us = 1000000 };
    assert_int_equal(clock_follow(&clock, 1005100, 0, 100), 0);
    assert_int_equal(clock.offset_us, 1005000);
}

static void a_step_is_reported_either_way(void **state) {
    Clock clock = { .offset_us = 100000000 };
    assert_int_equal(clock_follow(&clock, 145000000, 0, 0), 45000);
    assert_int_equal(clock_follow(&clock, 100000000, 0, 0), -45000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_answer_does_not_move_it),
        cmocka_unit_test(drift_is_followed_without_a_step),
        cmocka_unit_test(a_step_is_reported_either_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
