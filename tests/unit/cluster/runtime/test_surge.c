#include "check.h"
#include "cluster/runtime/surge.h"

/* Each digit is a second with that many times 20,000 rows. Marks those after which one passed. */
static void assert_passes(const char *seconds, const char *expected) {
    Surge surge = { 0 };
    g_autoptr(GString) marks = g_string_new(NULL);
    for (int64_t i = 0; seconds[i]; i++) {
        surge_add(&surge, (seconds[i] - '0') * INT64_C(20000));
        g_string_append_c(marks, surge_has_passed(&surge, i * G_USEC_PER_SEC) ? '^' : ' ');
        assert_false(surge_has_passed(&surge, i * G_USEC_PER_SEC + 1000));
    }
    assert_string_equal(marks->str, expected);
}

static void each_surge_passes_once(void **state) {
    assert_passes("0953100900", "     ^  ^ ");
}

static void steady_load_and_small_bursts_are_no_surge(void **state) {
    assert_passes("9999", "    ");
    assert_passes("2020", "    ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_surge_passes_once),
        cmocka_unit_test(steady_load_and_small_bursts_are_no_surge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
