/* A client refuses what is wrong in itself, and sends nothing. sdk/conformance has the rest. */
#include "check.h"

#include <belfry.h>

#define assert_refused(job, step, cause)                                                           \
    do {                                                                                           \
        BelfryClient *client = belfry_client_new();                                                \
        BelfryTrigger *trigger = belfry_trigger_new(job);                                          \
        bool existing = true;                                                                      \
        step;                                                                                      \
        assert_int_equal(belfry_client_trigger(client, trigger, &existing), 0);                    \
        assert_contains(belfry_client_error(client), cause);                                       \
        assert_false(existing || belfry_client_in_doubt(client));                                  \
        assert_string_equal(belfry_client_reply(client), "");                                      \
        belfry_trigger_free(trigger);                                                              \
        belfry_client_free(client);                                                                \
    } while (0)

static void settings_are_checked(void **state) {
    assert_refused("a/b", belfry_client_set_server(client, "node:8080"), "is not a URL");
    assert_refused("a/b", belfry_client_set_token(client, "a\nb"), "one line");
    assert_refused("a/b", belfry_client_set_ca_file(client, "/dev/null/ca.pem"), "CA file");
    assert_refused("a/b", belfry_client_set_timeout_ms(client, 0), "timeout");
    assert_refused("a/b", belfry_client_set_repeat_ms(client, -1), "repeat");
}

static void a_trigger_is_checked(void **state) {
    assert_refused(NULL, (void)0, "APP/NAME");
    assert_refused("shop/", (void)0, "APP/NAME");
    assert_refused("a/b", belfry_trigger_set(trigger, "key", "\xff"), "'key' must be UTF-8");
    assert_refused("a/b", belfry_trigger_set(trigger, "key", NULL), "'key' must be UTF-8");
    assert_refused("a/b", belfry_trigger_set_input(trigger, NULL, "1"), "must be UTF-8");
}

static void a_cancel_needs_a_key(void **state) {
    BelfryClient *client = belfry_client_new();
    assert_false(belfry_client_cancel(client, "a/b", NULL));
    assert_contains(belfry_client_error(client), "'key'");
    belfry_client_free(client);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settings_are_checked),
        cmocka_unit_test(a_trigger_is_checked),
        cmocka_unit_test(a_cancel_needs_a_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
