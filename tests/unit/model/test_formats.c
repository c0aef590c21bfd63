/* The marks that say which format of the store a field needs. */
#include "check.h"
#include "model/channel.h"
#include "model/field.h"
#include "model/job.h"
#include "model/named_calendar.h"

static void list_unmarked(const Shape *shape, const char *at, GPtrArray *paths) {
    for (const Field *field = shape->fields; field->name; field++) {
        if (field->since > 1 || (field->flags & (FIELD_ONE_TIME | FIELD_UNSTORED | FIELD_STAND_IN)))
            continue;
        char *path = g_strconcat(at, ".", field->name, NULL);
        g_ptr_array_add(paths, path);
        for (int i = 0; field->choices && field->choices[i]; i++)
            if (!field->choice_since || field->choice_since[i] <= 1)
                g_ptr_array_add(paths, g_strconcat(path, "=", field->choices[i], NULL));
        if (field->shape)
            list_unmarked(field->shape, path, paths);
    }
}

static void all_that_the_first_release_lacks_is_marked(void **state) {
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(TEST_DATA "/released/fields-1.txt", &text, NULL, NULL));
    g_auto(GStrv) released = g_strsplit(g_strchomp(text), "\n", 0);
    g_autoptr(GPtrArray) unmarked = g_ptr_array_new_with_free_func(g_free);
    list_unmarked(&app_shape, "app", unmarked);
    list_unmarked(&job_shape, "job", unmarked);
    list_unmarked(&channel_shape, "channel", unmarked);
    list_unmarked(&named_calendar_shape, "calendar", unmarked);
    for (guint i = 0; i < unmarked->len; i++)
        if (!g_strv_contains((const char *const *)released, unmarked->pdata[i]))
            fail_msg("%s is new, and needs `since`", (const char *)unmarked->pdata[i]);
    assert_int_equal(unmarked->len, g_strv_length(released));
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_that_the_first_release_lacks_is_marked),
        cmocka_unit_test(a_definition_needs_the_latest_format_of_what_it_uses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
