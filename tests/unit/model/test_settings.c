#include <glib/gstdio.h>
#include <sys/stat.h>

#include "check.h"
#include "model/settings/local_token.h"
#include "model/settings/settings.h"

static const Setting table[] = {
    { .name = "keep-runs", .type = SETTING_DURATION, .fallback = "1s" },
    { .name = "agent", .type = SETTING_SWITCH },
    { .name = "label", .type = SETTING_LIST },
    { .name = "quota", .type = SETTING_SIZE },
    { .name = "pin", .type = SETTING_SECRET },
    { .name = "commands", .type = SETTING_TREE },
    { 0 },
};

static Settings *parse(const char *line, const char *config, GError **error) {
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    assert_true(g_file_set_contents("config.yaml", config, -1, NULL));
    g_setenv("BELFRY_CONFIG", "config.yaml", true);
    return settings_parse(&(Program){ .name = "serve", .settings = table },
                          (int)g_strv_length(words), words, error);
}

static int64_t keep_runs(const char *line, const char *config) {
    g_autoptr(Settings) settings = parse(line, config, NULL);
    return settings_number(settings, "keep-runs");
}

static void a_flag_beats_a_variable_which_beats_the_file(void **state) {
    assert_int_equal(keep_runs("serve", ""), 1000);
    assert_int_equal(keep_runs("serve", "keep_runs: 2s"), 2000);
    g_setenv("BELFRY_KEEP_RUNS", "3s", true);
    assert_int_equal(keep_runs("serve", "keep_runs: 2s"), 3000);
    assert_int_equal(keep_runs("serve --keep-runs=4s", "keep_runs: 2s"), 4000);
    g_unsetenv("BELFRY_KEEP_RUNS");
}

static void each_type_is_read(void **state) {
    assert_true(g_file_set_contents("pin",
                                    "\xEF\xBB\xBF"
                                    "1234\r\n",
                                    -1, NULL));
    g_autoptr(Settings) settings =
        parse("serve --label a=1,2 --label 区=东",
              "{agent: Yes, quota: 1.5kb, pin_file: pin, commands: {a: b}}", NULL);
    assert_true(settings_switch(settings, "agent"));
    assert_string_equal(settings_list(settings, "label")[0], "a=1,2");
    assert_string_equal(settings_list(settings, "label")[1], "区=东");
    assert_int_equal(settings_number(settings, "quota"), 1536);
    assert_string_equal(settings_text(settings, "pin"), "1234");
    assert_int_equal(json_object_size(settings_tree(settings, "commands")), 1);
    g_unlink("pin");
}

static void a_refusal_names_the_source(void **state) {
    static const char *const cases[][3] = {
        { "serve --keep-run 1s", "", "did you mean --keep-runs?" },
        { "serve --pin=1234", "", "--pin is not a flag" },
        { "serve --quota 1X", "", "--quota: '1X' is not a size" },
        { "serve --quota", "", "--quota" },
        { "serve now", "", "unexpected argument 'now'" },
        { "serve", "agent: true\nkeep-runs: 1s",
          "config.yaml: line 2: unknown setting 'keep-runs'; did you mean 'keep_runs'?" },
        { "serve", "agent: [a]", "config.yaml: agent: must be one value" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(parse(cases[i][0], cases[i][1], &error));
        assert_contains(error->message, cases[i][2]);
    }
}

static void the_local_token_goes_only_to_its_living_node(void **state) {
    assert_true(local_token_write("127.0.0.1", 7001, "secret", NULL));
    struct stat status;
    assert_int_equal(stat("belfry/token-7001", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    g_autofree char *token = local_token_read("http://localhost:7001/prefix");
    assert_string_equal(token, "secret");
    assert_null(local_token_read("http://127.0.0.1:7002"));
    assert_null(local_token_read("http://127.0.0.2:7001"));
    assert_null(local_token_read("http://127.0.0.1.example.com:7001"));
    assert_null(local_token_read("http://127.0.0.1:7001@example.com:7001"));

    /* As a crash leaves it: there, but not locked. */
    assert_true(g_file_set_contents("belfry/token-7001", "127.0.0.1\nsecret\n", -1, NULL));
    assert_null(local_token_read("http://127.0.0.1:7001"));
    local_token_remove(7001);
    assert_int_equal(g_rmdir("belfry"), 0);
}

static int enter_folder(void **state) {
    *state = g_dir_make_tmp("belfry-XXXXXX", NULL);
    g_setenv("XDG_STATE_HOME", *state, true);
    return g_chdir(*state);
}

static int remove_folder(void **state) {
    g_autofree char *folder = *state;
    g_unlink("config.yaml");
    return g_rmdir(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flag_beats_a_variable_which_beats_the_file),
        cmocka_unit_test(each_type_is_read),
        cmocka_unit_test(a_refusal_names_the_source),
        cmocka_unit_test(the_local_token_goes_only_to_its_living_node),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
