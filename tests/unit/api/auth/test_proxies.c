#include "api/auth/proxies.h"
#include "check.h"

static void the_client_is_the_last_address_that_is_not_trusted(void **state G_GNUC_UNUSED) {
    static const struct {
        const char *peer, *forwarded_for, *client;
    } cases[] = {
        { "10.0.0.1", NULL, "10.0.0.1" },
        { "10.0.0.1", "", "10.0.0.1" },
        { "192.0.2.9", "192.0.2.1", "192.0.2.9" },
        { "2001:db8::9", "192.0.2.1", "2001:db8::9" },
        { "10.0.0.1", "192.0.2.1", "192.0.2.1" },
        { "::ffff:10.0.0.1", "192.0.2.1:4711", "192.0.2.1" },
        { "fd00::1", "[2001:DB8::1]:4711", "2001:db8::1" },
        { "10.0.0.1", "10.0.0.7, 192.0.2.1 ,10.0.0.2", "192.0.2.1" },
        { "10.0.0.1", "10.0.0.3,10.0.0.2", "10.0.0.3" },
        { "10.0.0.1", "192.0.2.1, unknown, 10.0.0.2", "10.0.0.2" },
    };
    g_autoptr(Guard) proxies =
        proxies_new((const char *const[]){ "10.0.0.0/24", "fd00::1", NULL }, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *client =
            proxies_find_client(proxies, cases[i].peer, cases[i].forwarded_for);
        assert_string_equal(client, cases[i].client);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_client_is_the_last_address_that_is_not_trusted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
