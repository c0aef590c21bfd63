/* Whatever X-Forwarded-For says, the client is an address, and only a trusted peer is believed. */
#include "api/auth/proxies.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(Guard) proxies = proxies_new((const char *const[]){ "10.0.0.0/8", NULL }, NULL);
    g_autofree char *client = proxies_find_client(proxies, "10.0.0.1", text);
    g_assert_true(g_hostname_is_ip_address(client));
    g_autofree char *direct = proxies_find_client(proxies, "192.0.2.1", text);
    g_assert_cmpstr(direct, ==, "192.0.2.1");
    return 0;
}
