#include "check.h"
#include "json/json_text.h"

static void expect_parsed(const char *text, size_t size, const char *expected) {
    g_autoptr(GError) error = NULL;
    json_auto_t *value = json_text_parse(text, size, &error);
    assert_no_error(error);
    g_autofree char *written = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    assert_string_equal(written, expected);
}

#define EXPECT(text, expected) expect_parsed(text, sizeof(text) - 1, expected)

static void what_jansson_refuses_is_repaired(void **state) {
    EXPECT("[\"a\\u0000b\"]", "[\"a\uFFFDb\"]");
    EXPECT("{\"k\\u0000\":\"a\0b\xff\"}", "{\"k\uFFFD\":\"a\uFFFDb\uFFFD\"}");
    EXPECT("\"\\ud83d \\ude00 \\ud83d\\ude00\\ud83d\"", "\"\uFFFD \uFFFD 😀\uFFFD\"");
    EXPECT("[NaN,Infinity,-Infinity,1e999]", "[\"NaN\",\"Infinity\",\"-Infinity\",\"1e999\"]");
    EXPECT("[9223372036854775807,9223372036854775808]",
           "[9223372036854775807,\"9223372036854775808\"]");
    EXPECT("\xef\xbb\xbf[\"a\tb\n\"]", "[\"a\\tb\\n\"]");
}

static void a_repair_leaves_the_rest_alone(void **state) {
    EXPECT("[NaN,\"NaN \\\\u0000 \\\" NaN\",true,null,-1.5]",
           "[\"NaN\",\"NaN \\\\u0000 \\\" NaN\",true,null,-1.5]");
}

static void what_is_not_json_is_placed(void **state) {
    const char *texts[] = { "", "[1,", "{\"a\":nope}", "\"\\", "\"\\u12", "[1] x", "\xff" };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(json_text_parse(texts[i], strlen(texts[i]), &error));
        assert_contains(error->message, "line 1, column");
        assert_true(g_utf8_validate(error->message, -1, NULL));
    }
}

static void any_bytes_are_written_as_valid_json(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    static const char alphabet[] = "a\"\\\n\x01\0\xff\xe4\xb8\xad";
    for (int i = 0; i < 2000; i++) {
        char bytes[8];
        for (size_t j = 0; j < sizeof bytes; j++)
            bytes[j] = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
        g_autoptr(GString) out = g_string_new(NULL);
        json_text_append_bytes(out, bytes, sizeof bytes);
        json_auto_t *value = json_loads(out->str, JSON_DECODE_ANY, NULL);
        g_autofree char *expected = g_utf8_make_valid(bytes, sizeof bytes);
        assert_non_null(value);
        assert_string_equal(json_string_value(value), expected);
    }
}

static void integers_are_written_to_their_extremes(void **state) {
    g_autoptr(GString) out = g_string_new(NULL);
    json_text_append_integer(out, 0);
    json_text_append_integer(out, INT64_MIN);
    json_text_append_integer(g_string_append_c(out, ' '), INT64_MAX);
    assert_string_equal(out->str, "0-9223372036854775808 9223372036854775807");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_jansson_refuses_is_repaired),
        cmocka_unit_test(a_repair_leaves_the_rest_alone),
        cmocka_unit_test(what_is_not_json_is_placed),
        cmocka_unit_test(any_bytes_are_written_as_valid_json),
        cmocka_unit_test(integers_are_written_to_their_extremes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
