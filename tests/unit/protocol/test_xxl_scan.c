#include "check.h"
#include "protocol/xxl_scan.h"

static const char *const usual[] = {
    "[{\"logId\":7,\"logDateTim\":1767225600000,\"handleCode\":200,\"handleMsg\":null}]",
    "[{\"logId\":7,\"logDateTim\":1,\"executeResult\":{\"code\":500,\"msg\":\"失败\"},"
    "\"handleCode\":0,\"handleMsg\":\"\"},{\"logId\":8,\"handleCode\":502}]",
    "[{\"logId\": 7, \"logDateTim\": 1, \"handleCode\": 200, \"handleMsg\": \"done\"}]",
    "{\"callbackList\":[{\"logId\":123456789012345678,\"logDateTime\":0,\"handleCode\":200}]}",
};

/* Returns whether it was scanned. A leading newline sends the same body to Jansson. */
static bool check_against_jansson(const GString *body) {
    g_auto(XxlCallback) scanned = { 0 };
    if (!xxl_scan_callback(body->str, body->len, &scanned))
        return false;
    g_autofree char *other = g_strconcat("\n", body->str, NULL);
    g_auto(XxlCallback) parsed = { 0 };
    assert_true(xxl_callback_read(other, body->len + 1, &parsed, NULL));
    assert_non_null(parsed.document);
    assert_null(parsed.complaint);
    assert_int_equal(scanned.count, parsed.count);
    for (size_t i = 0; i < parsed.count; i++) {
        assert_int_equal(scanned.results[i].run_id, parsed.results[i].run_id);
        assert_int_equal(scanned.results[i].code, parsed.results[i].code);
        assert_string_equal(scanned.results[i].message, parsed.results[i].message);
    }
    return true;
}

static void the_usual_callbacks_are_scanned(void **state) {
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++) {
        g_autoptr(GString) body = g_string_new(usual[i]);
        assert_true(check_against_jansson(body));
    }
}

static void damage(GString *body, GRand *random) {
    static const char bytes[] = "0019-.e \"\\,:{}[]\n\x80";
    int at = g_rand_int_range(random, 0, (int)body->len);
    int length = g_rand_int_range(random, 0, (int)body->len - at);
    g_autofree char *part = g_strndup(body->str + at, (size_t)length);
    switch (g_rand_int_range(random, 0, 3)) {
    case 0:
        g_string_insert_c(body, at, bytes[g_rand_int_range(random, 0, sizeof bytes)]);
        break;
    case 1:
        g_string_insert(body, at, part);
        break;
    default:
        g_string_erase(body, at, length);
    }
}

static void whatever_is_scanned_reads_as_jansson_reads_it(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int scanned = 0;
    for (size_t i = 0; i < 40000; i++) {
        g_autoptr(GString) body = g_string_new(usual[i % G_N_ELEMENTS(usual)]);
        for (int times = g_rand_int_range(random, 1, 3); times > 0; times--)
            damage(body, random);
        scanned += check_against_jansson(body);
    }
    assert_in_range(scanned, 1000, 39000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_usual_callbacks_are_scanned),
        cmocka_unit_test(whatever_is_scanned_reads_as_jansson_reads_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
