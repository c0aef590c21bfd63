/* The ranges, as a pure function: nothing here opens a socket. */
#include "check.h"
#include "net/client/guard.h"

#include <arpa/inet.h>

#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void expect(const Guard *guard, bool allowed, const char *const *addresses) {
    for (; *addresses; addresses++) {
        struct sockaddr_in ipv4 = { .sin_family = AF_INET };
        struct sockaddr_in6 ipv6 = { .sin6_family = AF_INET6 };
        bool is_ipv4 = inet_pton(AF_INET, *addresses, &ipv4.sin_addr);
        assert_true(is_ipv4 || inet_pton(AF_INET6, *addresses, &ipv6.sin6_addr));
        if (guard_allows(guard, is_ipv4 ? (void *)&ipv4 : (void *)&ipv6) != allowed)
            fail_msg("%s should be %s", *addresses, allowed ? "allowed" : "denied");
    }
}

static void by_default_only_this_host_and_its_link_are_denied(void **state) {
    g_autoptr(Guard) guard = guard_new(NULL, NULL, NULL);
    expect(guard, false,
           LIST("127.0.0.1", "127.255.255.255", "0.0.0.0", "169.254.0.0", "169.254.169.254",
                "100.100.100.200", "224.0.0.1", "::", "::1", "fe80::1", "febf::1", "ff02::1",
                "fd00:ec2::254", "::ffff:127.0.0.1", "::ffff:169.254.1.1", "64:ff9b::7f00:1"));
    expect(guard, true,
           LIST("126.255.255.255", "128.0.0.0", "169.253.255.255", "169.255.0.0", "10.0.0.5",
                "192.168.1.1", "100.100.100.201", "fec0::1", "fd00::1", "2001:db8::1",
                "::ffff:10.0.0.5", "64:ff9b::a00:5"));
}

static void allowed_ranges_lift_denied_ones(void **state) {
    g_autoptr(Guard) guard =
        guard_new(LIST("127.0.0.2", " 10.1.2.3/23 ", "::1/128"), LIST("10.0.0.0/8"), NULL);
    expect(guard, true, LIST("127.0.0.2", "10.1.2.0", "10.1.3.255", "::1", "11.0.0.0"));
    expect(guard, false, LIST("127.0.0.1", "127.0.0.3", "10.1.1.255", "10.1.4.0"));
}

static void all_of_ipv4_is_not_all_of_ipv6(void **state) {
    g_autoptr(Guard) guard = guard_new(LIST("0.0.0.0/0"), NULL, NULL);
    expect(guard, true, LIST("127.0.0.1"));
    expect(guard, false, LIST("::1"));
}

static void a_bad_range_is_named(void **state) {
    for (const char *const *text = LIST("", "host", "10.0.0/8", "10.0.0.0/33", "::/129", "::/");
         *text; text++) {
        g_autoptr(GError) error = NULL;
        assert_null(guard_new(LIST(*text), NULL, &error));
        assert_contains(error->message, *text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(by_default_only_this_host_and_its_link_are_denied),
        cmocka_unit_test(allowed_ranges_lift_denied_ones),
        cmocka_unit_test(all_of_ipv4_is_not_all_of_ipv6),
        cmocka_unit_test(a_bad_range_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
