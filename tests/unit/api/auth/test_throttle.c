#include "api/auth/throttle.h"
#include "check.h"
#include "schedule/duration.h"

static void use_free_attempts(Throttle *throttle, const char *peer) {
    for (int i = 0; i < 5; i++)
        assert_int_equal(throttle_attempt(throttle, "ann", peer, 0), 0);
}

static void waits_double_up_to_a_minute(void **state G_GNUC_UNUSED) {
    g_autoptr(Throttle) throttle = throttle_new();
    use_free_attempts(throttle, "a");
    static const int64_t waits_s[] = { 1, 2, 4, 8, 16, 32, 60, 60 };
    int64_t now_ms = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(waits_s); i++) {
        assert_int_equal(throttle_attempt(throttle, "ann", "a", now_ms), waits_s[i] * SECOND_MS);
        now_ms += waits_s[i] * SECOND_MS;
        assert_int_equal(throttle_attempt(throttle, "ann", "a", now_ms), 0);
    }
}

static void one_address_cannot_lock_a_user_out_of_another(void **state G_GNUC_UNUSED) {
    g_autoptr(Throttle) throttle = throttle_new();
    for (int64_t now_ms = 0; now_ms < 3 * HOUR_MS; now_ms += SECOND_MS) {
        throttle_attempt(throttle, "ann", "guesser", now_ms);
        assert_int_equal(throttle_attempt(throttle, "ann", "home", now_ms), 0);
        throttle_succeed(throttle, "ann", "home");
    }
}

static void many_addresses_are_slowed_together(void **state G_GNUC_UNUSED) {
    g_autoptr(Throttle) throttle = throttle_new();
    int admitted = 0;
    for (int i = 0; i < 1000; i++) {
        g_autofree char *peer = g_strdup_printf("peer-%d", i);
        admitted += throttle_attempt(throttle, "ann", peer, 0) == 0;
    }
    assert_int_equal(admitted, 100);
    assert_int_equal(throttle_attempt(throttle, "bob", "peer-0", 0), 0);
}

static void success_and_time_both_forgive(void **state G_GNUC_UNUSED) {
    g_autoptr(Throttle) throttle = throttle_new();
    use_free_attempts(throttle, "a");
    throttle_succeed(throttle, "ann", "a");
    use_free_attempts(throttle, "a");
    for (int i = 0; i < 5; i++)
        assert_int_equal(throttle_attempt(throttle, "ann", "a", HOUR_MS), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waits_double_up_to_a_minute),
        cmocka_unit_test(one_address_cannot_lock_a_user_out_of_another),
        cmocka_unit_test(many_addresses_are_slowed_together),
        cmocka_unit_test(success_and_time_both_forgive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
