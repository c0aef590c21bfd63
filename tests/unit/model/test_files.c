#include "model/file/job_file.h"
#include "model/text/yaml.h"
#include "written.h"

static void assert_refused(const char *text, const char *message) {
    g_autoptr(GError) error = NULL;
    assert_null(yaml_read(text, strlen(text), &error));
    assert_contains(error->message, message);
}

static void scalars_mean_what_was_typed(void **state) {
    assert_json(yaml("[010, 1.10, no, 1e3, 12:30, 2027-10-01, 99999999999999999999, 7, true, ~]"),
                "[\"010\", \"1.10\", \"no\", \"1e3\", \"12:30\", \"2027-10-01\", "
                "\"99999999999999999999\", 7, true, null]");
    assert_json(yaml("\xEF\xBB\xBF---\r\na: |\r\n  x\r\n  y\r\n\r\n---\r\n"),
                "{\"a\": \"x\\ny\\n\"}");
    assert_json(yaml("{\n\t\"a\": \"\\ud83d\\ude00\"}"), "a: 😀");
    assert_json(yaml("# nothing"), "{}");
    assert_json(yaml("a: &d {x: 1, y: 2}\nb: {y: 3, <<: *d}"),
                "{a: {x: 1, y: 2}, b: {x: 1, y: 3}}");
}

static void bad_yaml_is_refused_by_line(void **state) {
    assert_refused("a: 1\nb: 2\na: 3", "line 3: this key is given twice: a");
    assert_refused("a:\n\tb: 1", "not tabs");
    assert_refused("a: 1\ncron: */5 * * * *", "needs quotes");
    assert_refused("a: 1\nparams: {{due}}", "line 2: a key must be text");
    assert_refused("a: 1\nb: caf\xe9\n", "line 2: ");
    assert_refused("a: 1\n---\nb: 2", "line 3: a second document");
    assert_refused("a:\n- name:\u00A0x\n  b: 1", "line 2: has a no-break");
    assert_refused("a:\n  b: 1\n\u3000c\n  d: 2", "line 3: has a no-break or full-width space");
    assert_refused("a: 1\nb：2\nc: 3", "line 2: has a full-width colon");
    assert_refused("```yaml\na: 1", "line 1: is Markdown's fence");
    assert_refused("{\n // why\n \"a\": {\"b\": 1}\n\"c\": 1}", "line 2: JSON has no comments");
    assert_refused("a:\n  b: 1\n// why\nc: 1", "line 3: starts with //");
    assert_refused("a: 1\nb: note: x",
                   "line 2: mapping values are not allowed in this context; check");
    assert_refused("a: &x [*x]", "no anchor");
    assert_refused("a: \"\\0\"", "NUL");
}

static void nesting_and_aliases_are_bounded(void **state) {
    g_autofree char *deep = g_strnfill(100000, '[');
    assert_refused(deep, "too deeply");
    g_autoptr(GString) wide = g_string_new("- &a0 x\n");
    g_autoptr(GString) tall = g_string_new("- &a0 x\n");
    for (int i = 0; i < 40; i++) {
        g_string_append_printf(wide, "- &a%d [*a%d, *a%d, *a%d]\n", i + 1, i, i, i);
        g_string_append_printf(tall, "- &a%d [*a%d]\n", i + 1, i);
    }
    assert_refused(wide->str, "aliases add more");
    assert_refused(tall->str, "too deeply");
}

static void any_text_survives_writing_and_expansion(void **state) {
    static const char *const pieces[] = {
        "a", " ",      "\n",       "\r\n", "\t", "#",    ": ",       "-",
        "1", "0",      "null",     "true", "~",  "'",    "\"",       "\\",
        "*", "{",      "}",        "中",   "😀",  "\x1b", "\xc2\x85", "\xe2\x80\xa8",
        "$", "${var.", "${env.X}", "---",  "<<"
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 3000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = g_rand_int_range(random, 0, 6); i > 0; i--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        json_auto_t *file = json_pack("{s[{s[s] s{ss} ss}]}", "jobs", "command", text->str,
                                      "script", "source", text->str, "params", text->str);
        json_auto_t *escaped = job_file_escape(file);
        g_autofree char *written = yaml_write(escaped);
        json_auto_t *read = yaml(written);
        json_auto_t *expanded = job_file_expand(read, NULL, NULL, NULL);
        if (!json_equal(file, expanded))
            fail_msg("changed:\n%s", written);
    }
}

static void a_path_leads_to_its_line(void **state) {
    const char *text =
        "jobs:\n- name: a\n- name: b\n  retry: 1\n  shards:\n    count: 0\n  retry_delay: 1\n";
    assert_int_equal(yaml_line_of(text, strlen(text), "jobs[1].shards.count"), 6);
    assert_int_equal(yaml_line_of(text, strlen(text), "jobs[1].retry_delay"), 7);
    assert_int_equal(yaml_line_of(text, strlen(text), "jobs[1].handler"), 3);
}

static json_t *expand(const char *text, GError **error) {
    json_auto_t *file = yaml(text);
    return job_file_expand(file, (char *[]){ "v", "${env.E}", NULL },
                           (char *[]){ "E=e", "EMPTY=", NULL }, error);
}

static void the_environment_reaches_only_secrets(void **state) {
    assert_json(
        expand(
            "{x-a: '${var.no}', apps: [{name: 2027, token: '${env.E}', title: '${var.v} ${HOME}'}],"
            " jobs: [{script: {source: '${var.v}'}, env: {API_KEY: 'k${env.E}'}}]}",
            NULL),
        "{apps: [{name: '2027', token: e, title: '${env.E} ${HOME}'}], jobs: [{script: {source: "
        "'${var.v}'}, env: {API_KEY: ke}}]}");
    static const char *const cases[][2] = {
        { "jobs: [{params: '${env.E}'}]", "jobs[0].params: is not a secret" },
        { "jobs: [{labels: {key: '${env.E}'}}]", "jobs[0].labels.key: is not a secret" },
        { "apps: [{token: '${env.EMPTY}'}]", "apps[0].token: the variable EMPTY" },
        { "jobs: [{tags: [a, '${var.w}']}]", "jobs[0].tags[1]: ${var.w} has no value" },
        { "jobs: [{params: '${var.v'}]", "no closing" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(expand(cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
    }
}

static void a_files_outline_is_checked(void **state) {
    static const char *const cases[][2] = {
        { "[a]", "a job file is a map" },
        { "job: []", "did you mean 'jobs'" },
        { "jobs: {name: a}", "jobs: must be a list" },
        { "jobs: [{name: a}]", "jobs[0].app: is required" },
        { "{jobs: [{app: a, name: b}], workflows: [{app: a, name: b, steps: []}]}",
          "workflows[0].name: 'a/b' is defined twice" },
        { "workflows: [{app: a, name: b}]", "workflows[0].steps: is required" },
        { "users: [{name: u, role: admin, password_digest: abc}]", "users[0].password_digest" },
        { "run_ids_above: -1", "run_ids_above" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_auto_t *file = yaml(cases[i][0]);
        g_autoptr(GError) error = NULL;
        assert_false(job_file_check(file, &error));
        assert_contains(error->message, cases[i][1]);
    }
}

static void assert_described(json_t *schema) {
    const char *name;
    json_t *property;
    json_object_foreach(json_object_get(schema, "properties"), name, property) {
        if (!json_object_get(property, "description"))
            fail_msg("%s has no description", name);
        assert_described(property);
        assert_described(json_object_get(property, "items"));
    }
}

static void the_schema_describes_each_field(void **state) {
    ReviseContext context = context_at(NOW_MS);
    json_auto_t *file = job_file_schema(&context);
    assert_described(file);
    json_auto_t *job = shape_schema(&job_shape, &context);
    json_t *properties = json_object_get(job, "properties");
    assert_json(json_incref(json_object_get(json_object_get(properties, "route"), "enum")),
                "[round-robin, first, broadcast]");
    assert_null(json_object_get(properties, "steps"));
    assert_null(json_object_get(properties, "scheduled_ms"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_mean_what_was_typed),
        cmocka_unit_test(bad_yaml_is_refused_by_line),
        cmocka_unit_test(nesting_and_aliases_are_bounded),
        cmocka_unit_test(any_text_survives_writing_and_expansion),
        cmocka_unit_test(a_path_leads_to_its_line),
        cmocka_unit_test(the_environment_reaches_only_secrets),
        cmocka_unit_test(a_files_outline_is_checked),
        cmocka_unit_test(the_schema_describes_each_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
