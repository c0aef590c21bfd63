#include "model/job/http_origin.h"
#include "model/written.h"

static void a_host_has_one_name_however_it_is_spelled(void **state) {
    static const struct {
        const char *url, *origin;
    } cases[] = {
        { "http://Pay.Example.com/a?b", "http://pay.example.com:80" },
        { "http://pay.example.com:80", "http://pay.example.com:80" },
        { "https://pay.example.com/100%/账单", "https://pay.example.com:443" },
        { "http://[::1]:8080/", "http://[::1]:8080" },
        { "http://pay/{{shard}}?day={{due:%F %H}}", "http://pay:80" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *fields = g_strdup_printf("http: {url: '%s'}", cases[i].url);
        g_autoptr(Job) job = revised(NULL, fields, NOW_MS);
        g_autofree char *origin = http_origin_of(job);
        assert_string_equal(origin, cases[i].origin);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_has_one_name_however_it_is_spelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
