/* Whatever Nacos, Consul or Kubernetes answers, each executor's address is a URL of just a host and
 * a port. */
#include "discovery/endpoint_slices.h"
#include "fuzz.h"
#include "json/json_text.h"

static void check_addresses(const Listing *listing) {
    for (guint i = 0; i < listing->executors->len; i++) {
        const Executor *executor = listing->executors->pdata[i];
        g_assert_true(g_regex_match_simple("^https?://([\\w.-]+|\\[[\\w:.]+\\]):\\d{1,5}/$",
                                           executor->name, G_REGEX_DOLLAR_ENDONLY, 0));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    json_auto_t *answer = json_text_parse((const char *)data, size, NULL);
    if (!answer)
        return 0;
    App app = { 0 };
    HttpReply reply = { .status = 200, .headers = "" };
    GError *error = NULL;
    g_auto(Listing) listing = listing_new(&app);
    fuzz_verdict(endpoint_slices_read(answer, &listing, &error), &error);
    fuzz_verdict(nacos_source.read(&reply, answer, &listing, &error), &error);
    fuzz_verdict(consul_source.read(&reply, answer, &listing, &error), &error);
    check_addresses(&listing);
    return 0;
}
