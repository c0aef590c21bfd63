#include "check.h"
#include "model/app/mask.h"

static GStrv forms_of(const char *first, const char *second) {
    g_autoptr(GStrvBuilder) forms = g_strv_builder_new();
    mask_add_forms(forms, first);
    mask_add_forms(forms, second);
    return g_strv_builder_end(forms);
}

static void each_form_of_a_value_is_masked(void **state G_GNUC_UNUSED) {
    static const struct {
        const char *first, *second, *text, *masked;
    } cases[] = {
        { "abcd", "", "abcd abc xabcdx", "******** abc x********x" },
        { "abc", "", "abc", "abc" },
        { " abcd\n", "", "(abcd)", "(********)" },
        { "a b&\"c", "", "a%20b%26%22c \"a b&\\\"c\"", "******** \"********\"" },
        { "{\n  first line\r\n}", "", "> {\n> first line\n> }", "> {\n> ********\n> }" },
        { "abcd", "cdef", "-abcdef-", "-********-" },
        { "abab", "", "ababab-", "********-" },
        { "密码口令", "", "是密码口令吗", "是********吗" },
        { "a&b/c", "", "\"a\\u0026b\\/c\\n\"", "\"********\\n\"" },
        { "密码😀", "", "\\u662f\\u5BC6\\u7801\\ud83d\\ude00!", "\\u662f********!" },
        { "a&b/c", "", "[\\\"a\\\\u0026b/c\\\"]", "[\\\"********\\\"]" },
        { "a/b+c d", "", "a/b%2Bc%20d a%2fb%2bc+d %2 %zz%", "******** ******** %2 %zz%" },
        { "a/b+c", "", "\"?k=a\\/b%2Bc\"", "\"?k=********\"" },
        { "abcd", "", "\\ud83d \\u0000 \\x \\u00 \\", "\\ud83d \\u0000 \\x \\u00 \\" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) forms = forms_of(cases[i].first, cases[i].second);
        g_autofree char *masked = mask_text(forms, cases[i].text);
        assert_string_equal(masked, cases[i].masked);
    }
}

static void a_value_is_found_around_one_that_was_masked_earlier(void **state G_GNUC_UNUSED) {
    g_auto(GStrv) forms = forms_of("db://u:pass@host/db", "pass");
    char bytes[] = "-db://u:****@host/db-";
    assert_int_equal(mask_open_end(forms, bytes, strlen("-db://u:****@h")), 13);
    mask_bytes(forms, bytes, strlen(bytes), strlen("-db://u:****@h"));
    assert_string_equal(bytes, "-*******************-");
}

static void a_row_of_stars_is_no_value(void **state G_GNUC_UNUSED) {
    g_auto(GStrv) forms = forms_of("password", "");
    char bytes[] = "************done";
    assert_int_equal(mask_open_end(forms, bytes, 12), 0);
    mask_bytes(forms, bytes, strlen(bytes), 12);
    assert_string_equal(bytes, "************done");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_of_a_value_is_masked),
        cmocka_unit_test(a_value_is_found_around_one_that_was_masked_earlier),
        cmocka_unit_test(a_row_of_stars_is_no_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
