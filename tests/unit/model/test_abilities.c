#include "model/executor/executor.h"
#include "model/written.h"

#define DIGEST "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"

static const char *lack(ExecutorKind kind, const char *words, const char *fields) {
    g_autofree char *all = g_strconcat("command: [x], ", fields, NULL);
    g_autoptr(Job) job = revised(NULL, all, NOW_MS);
    g_autoptr(Executor) executor = executor_new();
    executor->kind = kind;
    executor_read_abilities(executor, words);
    return executor_lack(executor, job);
}

static void a_job_needs_the_abilities_of_its_fields(void **state) {
    static const struct {
        const char *fields, *enough, *too_little;
        bool suits_stock;
    } cases[] = {
        { "when_cut_off: continue", "when-cut-off", "inputs", true },
        { "inputs: {day: today}", "inputs", "body", true },
        { "hook: {secret: a-secret-of-some-length, verify: bearer}", "body", "inputs", true },
        { "artifact: {url: 'https://h/a', sha256: " DIGEST "}", "artifact", "sandbox", false },
        { "sandbox: {}", "sandbox later-word", "image", false },
        { "image: debian", "sandbox image", "sandbox", false },
        { "image: debian", "sandbox image sandbox-only", "image", false },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_null(lack(EXECUTOR_LINKED, cases[i].enough, cases[i].fields));
        assert_non_null(lack(EXECUTOR_LINKED, cases[i].too_little, cases[i].fields));
        assert_int_equal(!lack(EXECUTOR_STOCK, "", cases[i].fields), cases[i].suits_stock);
    }
}

static void an_executor_may_take_only_sandboxed_runs(void **state) {
    assert_null(lack(EXECUTOR_LINKED, "sandbox", "retries: 1"));
    assert_contains(lack(EXECUTOR_LINKED, "sandbox sandbox-only", "retries: 1"), "only jobs with");
}

static void what_no_agent_could_follow_is_refused(void **state) {
    static const char *const cases[][2] = {
        { "command: [x], sandbox: null", "write {} to turn it on" },
        { "command: [x], sandbox: true", "write {} to turn it on" },
        { "command: [x], sandbox: {write: [reports]}", "must be an absolute path" },
        { "image: 'Team/App:1'", "in lower case" },
        { "image: 'https://example.com/app'", "must be a name such as" },
        { "image: 'app@sha256:abc'", "must be a name such as" },
        { "image: app, handler: close", "a handler job" },
    };
    ReviseContext context = context_at(NOW_MS);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        bool changed;
        assert_null(try_job(NULL, cases[i][0], &context, &changed, &error));
        assert_contains(error->message, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_needs_the_abilities_of_its_fields),
        cmocka_unit_test(an_executor_may_take_only_sandboxed_runs),
        cmocka_unit_test(what_no_agent_could_follow_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
