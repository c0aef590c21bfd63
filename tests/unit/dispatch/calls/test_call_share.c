#include "check.h"
#include "dispatch/calls/call_share.h"

enum {
    SIZE = 768, /* Of a node that may have 4,096 descriptors. */
    SILENT_APP = 1,
    HEALTHY_APP = 2,
    LATER_MS = 1000,
};

static CallShare *share;

static int set_up(void **state) {
    share = call_share_new(SIZE);
    return 0;
}

static int tear_down(void **state) {
    call_share_free(share);
    return 0;
}

static unsigned take_all(int32_t app_id, const char *host, int64_t now_ms) {
    unsigned count = 0;
    while (call_share_take(share, app_id, host, now_ms))
        count++;
    return count;
}

static void call_once(int32_t app_id, const char *host, bool is_answered, int64_t now_ms) {
    Callee *callee = call_share_take(share, app_id, host, now_ms);
    assert_non_null(callee);
    call_share_give_back(share, callee, is_answered, now_ms);
}

static void call_many_once(int count, bool are_answered) {
    for (int i = 0; i < count; i++) {
        g_autofree char *host = g_strdup_printf("host-%d", i);
        call_once(SILENT_APP, host, are_answered, 0);
    }
}

static unsigned fall_silent(int count) {
    unsigned taken = 0;
    for (int i = 0; i < count; i++) {
        g_autofree char *host = g_strdup_printf("host-%d", i);
        taken += take_all(SILENT_APP, host, LATER_MS);
    }
    return taken;
}

static void a_host_that_answers_gets_a_full_lane_beside_any_number_that_never_did(void **state) {
    assert_in_range(fall_silent(10000), SIZE / 2, SIZE * 7 / 8);
    call_once(HEALTHY_APP, "healthy", true, LATER_MS);
    assert_in_range(take_all(HEALTHY_APP, "healthy", LATER_MS), 32, SIZE);
}

static void so_it_does_when_all_of_another_app_fall_silent_at_once(void **state) {
    call_once(HEALTHY_APP, "healthy", true, 0);
    call_many_once(10000, true);
    assert_in_range(fall_silent(10000), SIZE / 2, SIZE - 1);
    call_once(HEALTHY_APP, "healthy", true, LATER_MS);
    assert_in_range(take_all(HEALTHY_APP, "healthy", LATER_MS), 32, SIZE);
}

static void a_new_host_gets_in_beside_those_of_its_app_that_have_failed(void **state) {
    call_many_once(10000, false);
    fall_silent(10000);
    assert_null(call_share_take(share, SILENT_APP, "host-9999", LATER_MS));
    call_once(SILENT_APP, "new", true, LATER_MS);
}

static void a_slow_host_leaves_room_for_another(void **state) {
    assert_in_range(take_all(SILENT_APP, "slow", 0), SIZE / 5, SIZE / 4);
    assert_in_range(take_all(SILENT_APP, "another", 0), SIZE / 12, SIZE / 8);
}

static void a_failure_is_forgotten_in_time(void **state) {
    call_many_once(10000, false);
    fall_silent(5000);
    assert_null(call_share_take(share, SILENT_APP, "host-9999", LATER_MS));
    call_once(SILENT_APP, "host-9999", true, INT64_C(3600) * 1000);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_host_that_answers_gets_a_full_lane_beside_any_number_that_never_did),
        TEST(so_it_does_when_all_of_another_app_fall_silent_at_once),
        TEST(a_new_host_gets_in_beside_those_of_its_app_that_have_failed),
        TEST(a_slow_host_leaves_room_for_another),
        TEST(a_failure_is_forgotten_in_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
