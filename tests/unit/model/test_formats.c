/* The marks that say which format of the store a field needs. With --list, it prints them for
 * `./dev record`. */
#include <stdio.h>

#include "check.h"
#include "model/app/channel.h"
#include "model/fields/field.h"
#include "model/job/job.h"
#include "model/job/named_calendar.h"

/* Each line is a format and a path, such as "2 job.when_cut_off=stop". */
static void list_shape(const Shape *shape, const char *at, int outer_format, GStrvBuilder *lines) {
    for (const Field *field = shape->fields; field->name; field++) {
        if (field->flags & (FIELD_ONE_TIME | FIELD_UNSTORED | FIELD_STAND_IN))
            continue;
        int format = MAX(field->since, outer_format);
        g_autofree char *path = g_strconcat(at, ".", field->name, NULL);
        g_autofree char *line = g_strdup_printf("%d %s", format, path);
        g_strv_builder_add(lines, line);
        for (int i = 0; field->choices && field->choices[i]; i++) {
            int own = field->choice_since ? field->choice_since[i] : 0;
            g_autofree char *choice =
                g_strdup_printf("%d %s=%s", MAX(format, own), path, field->choices[i]);
            g_strv_builder_add(lines, choice);
        }
        if (field->shape)
            list_shape(field->shape, path, format, lines);
    }
}

static GStrv list_marks(void) {
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    list_shape(&app_shape, "app", 1, lines);
    list_shape(&job_shape, "job", 1, lines);
    list_shape(&channel_shape, "channel", 1, lines);
    list_shape(&named_calendar_shape, "calendar", 1, lines);
    return g_strv_builder_end(lines);
}

static int64_t format_of(const char *line) {
    return g_ascii_strtoll(line, NULL, 10);
}

static void what_no_release_has_is_marked_with_a_later_format(void **state) {
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(TEST_DATA "/released/fields.txt", &text, NULL, NULL));
    g_auto(GStrv) released = g_strsplit(g_strchomp(text), "\n", 0);
    g_auto(GStrv) present = list_marks();
    int64_t released_format = 0;
    for (GStrv line = released; *line; line++) {
        released_format = MAX(released_format, format_of(*line));
        if (!g_strv_contains((const char *const *)present, *line))
            fail_msg("'%s' was released, and has gone or changed", *line);
    }
    for (GStrv line = present; *line; line++)
        if (format_of(*line) <= released_format &&
            !g_strv_contains((const char *const *)released, *line))
            fail_msg("'%s' is new, and needs a later format for its `since`", *line);
}

static int later_if_marked(const char *text) {
    return strchr(text, '!') ? 3 : 1;
}

static const Field inner[] = { { .name = "old" }, { .name = "new", .since = 2 }, { 0 } };
static const Field outer[] = {
    { .name = "parts", .shape = &(const Shape){ .fields = inner } },
    { .name = "word",
      .choices = (const char *const[]){ "old", "new", NULL },
      CHOICES_SINCE([1] = 2) },
    { .name = "text", .text_since = later_if_marked },
    { 0 },
};

static void a_definition_needs_the_latest_format_of_what_it_uses(void **state) {
    static const struct {
        const char *stored;
        int format;
        const char *path;
    } cases[] = {
        { "{'parts':[{'old':1}],'word':'old','text':'plain'}", 1, "" },
        { "{'parts':[{'old':1},{'new':1}]}", 2, "parts[1].new" },
        { "{'parts':{'new':1}}", 2, "parts.new" },
        { "{'word':'new'}", 2, "word" },
        { "{'word':['old','new']}", 2, "word[1]" },
        { "{'word':'new','text':{'key':'!'}}", 3, "text.key" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdelimit(g_strdup(cases[i].stored), "'", '"');
        json_auto_t *stored = json_loads(text, 0, NULL);
        g_autofree char *path = NULL;
        assert_int_equal(shape_format(&(Shape){ .fields = outer }, stored, &path), cases[i].format);
        assert_string_equal(path ? path : "", cases[i].path);
    }
}

int main(int count, char **arguments) {
    if (count == 2 && g_str_equal(arguments[1], "--list")) {
        g_auto(GStrv) lines = list_marks();
        for (GStrv line = lines; *line; line++)
            puts(*line);
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_no_release_has_is_marked_with_a_later_format),
        cmocka_unit_test(a_definition_needs_the_latest_format_of_what_it_uses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
