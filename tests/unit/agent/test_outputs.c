#include "agent/outputs.h"
#include "check.h"

#include <string.h>

static void lines_are_read_as_people_write_them(void **state) {
    static const char *const cases[][2] = {
        { "", "{}" },
        { "a=1\nb=x=y", "{\"a\":\"1\",\"b\":\"x=y\"}" },
        { "\xef\xbb\xbf"
          "a=1\r\n\r\n  # note\r\nb=\r\n",
          "{\"a\":\"1\",\"b\":\"\"}" },
        { "a=1\na=2\n", "{\"a\":\"2\"}" },
        { "  a = 1\nb= 2 \n", "{\"a\":\"1\",\"b\":\" 2 \"}" },
        { "export a=\"1\"\nexport=2", "{\"a\":\"\\\"1\\\"\",\"export\":\"2\"}" },
        { "a=1<<2", "{\"a\":\"1<<2\"}" },
        { "a<<END\n\n[\n# b=1\n]\n  END\nc << x=\nx=", "{\"a\":\"\\n[\\n# b=1\\n]\",\"c\":\"\"}" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_auto_t *outputs = outputs_file_parse(cases[i][0], strlen(cases[i][0]), NULL);
        g_autofree char *text = json_dumps(outputs, JSON_COMPACT);
        assert_string_equal(text, cases[i][1]);
    }
}

static void a_mistake_is_named_by_its_line(void **state) {
    static const char *const cases[][2] = {
        { "a=[\n 1\n]", "line 2: must be NAME=VALUE" },
        { "\na<<END\n1\n", "line 2: no later line is 'END'" },
        { "a=1\n\nb=\xff", "line 3: must be UTF-8" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(outputs_file_parse(cases[i][0], strlen(cases[i][0]), &error));
        assert_contains(error->message, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_read_as_people_write_them),
        cmocka_unit_test(a_mistake_is_named_by_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
