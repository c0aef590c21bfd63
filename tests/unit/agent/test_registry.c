/* What an agent makes of a registry's answers. The clock, the run and skopeo are stand-ins. */
#include "agent/files/registry.h"
#include "agent/files/tree.h"
#include "check.h"

#include <string.h>
#include <time.h>

#define ANSWERS "echo manifest"
#define HANGS "exec sleep 600"
#define AWAY "pinging container registry 127.0.0.1:1: dial tcp 127.0.0.1:1: connection refused"

static char *folder, *asked_path;
static int64_t skipped_us;
static bool is_cancelled_once_asked;

gint64 g_get_monotonic_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * G_USEC_PER_SEC + now.tv_nsec / 1000 + skipped_us;
}

static bool was_asked(void) {
    return g_file_test(asked_path, G_FILE_TEST_EXISTS);
}

bool belfry_run_cancelled(BelfryRun *run) {
    return is_cancelled_once_asked && was_asked();
}

void belfry_run_log(BelfryRun *run, const char *format, ...) {
}

static bool may_go_on(void *run, GError **error) {
    return cache_may_go_on(run, error);
}

/* Whether a run would go on, if skopeo did as that shell command. */
static bool resolves(const char *command) {
    g_autofree char *path = g_build_filename(folder, "skopeo", NULL);
    g_autofree char *script =
        g_strdup_printf("#!/bin/sh\necho \"$*\" >'%s'\n%s\n", asked_path, command);
    assert_true(
        g_file_set_contents_full(path, script, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0700, NULL));
    tree_remove(asked_path);
    g_autoptr(Guard) guard = guard_new((const char *[]){ "127.0.0.1", NULL }, NULL, NULL);
    Fetcher fetcher = { .guard = guard, .insecure_registries = (const char *[]){ NULL } };
    g_auto(ImageName) name = { 0 };
    assert_true(image_name_parse("127.0.0.1:1/denied:unauthorized", &name, NULL));
    return registry_resolve(&fetcher, &name, NULL, (Tool){ .may_go_on = may_go_on }, NULL);
}

static bool resolves_later(const char *command) {
    skipped_us += 2 * G_TIME_SPAN_MINUTE;
    return resolves(command);
}

static bool outlasts(const char *complaint) {
    g_autofree char *command = g_strdup_printf(
        "echo 'Error parsing image name docker://127.0.0.1:1/denied:unauthorized: %s' >&2; exit 1",
        complaint);
    return resolves_later(command);
}

static void a_known_digest_outlasts_an_outage(void **state) {
    assert_true(resolves_later(ANSWERS));
    assert_true(outlasts(AWAY));
    assert_true(outlasts("received unexpected HTTP status: 503 Service Unavailable"));
    assert_true(outlasts("toomanyrequests: You have reached your pull rate limit"));
    assert_true(outlasts("dial tcp 127.0.0.1:1: connect: permission denied"));
}

static void a_refusal_fails_the_run_and_ends_the_digest(void **state) {
    static const char *const refusals[] = {
        "manifest unknown: manifest unknown",
        "name unknown: repository name not known to registry",
        "unauthorized: authentication required",
        "denied: Your authorization token has expired",
        "requested access to the resource is denied",
        "unable to retrieve auth token: invalid username/password: wrong",
        "Requesting bearer token: invalid status code from registry 403 (Forbidden)",
        "unknown: artifact team/app:1 not found",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        assert_true(resolves_later(ANSWERS));
        assert_false(outlasts(refusals[i]));
        assert_false(outlasts(AWAY));
        assert_true(resolves(ANSWERS));
    }
}

static void a_known_digest_shortens_the_wait(void **state) {
    assert_true(resolves_later(ANSWERS));
    assert_true(resolves_later(ANSWERS));
    g_autofree char *words = NULL;
    assert_true(g_file_get_contents(asked_path, &words, NULL, NULL));
    assert_contains(words, "--command-timeout 4s");
}

static void a_try_that_outlasts_its_run_is_remembered(void **state) {
    assert_true(resolves_later(ANSWERS));
    is_cancelled_once_asked = true;
    assert_false(resolves_later(HANGS));
    is_cancelled_once_asked = false;
    assert_true(resolves(ANSWERS));
    assert_false(was_asked());
}

static int set_up(void **state) {
    folder = g_dir_make_tmp("belfry-registry-XXXXXX", NULL);
    asked_path = g_build_filename(folder, "asked", NULL);
    g_autofree char *search = g_strconcat(folder, ":", g_getenv("PATH"), NULL);
    return !g_setenv("PATH", search, true);
}

static int tear_down(void **state) {
    tree_remove(folder);
    g_free(folder);
    g_free(asked_path);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_known_digest_outlasts_an_outage),
        cmocka_unit_test(a_refusal_fails_the_run_and_ends_the_digest),
        cmocka_unit_test(a_known_digest_shortens_the_wait),
        cmocka_unit_test(a_try_that_outlasts_its_run_is_remembered),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
