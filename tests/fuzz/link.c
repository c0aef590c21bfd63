/* Each link message that is read is JSON, and comes back the same from being written and read. */
#include "protocol/link.h"
#include "fuzz.h"
#include "json/json_text.h"

#define DEFINE_CHECK(Type, kind)                                                                   \
    static void check_##kind(const char *body, size_t size) {                                      \
        GError *error = NULL;                                                                      \
        g_auto(Type) read = { 0 };                                                                 \
        if (!fuzz_verdict(link_##kind##_decode(body, size, &read, &error), &error))                \
            return;                                                                                \
        json_auto_t *json = json_text_parse(body, size, &error);                                   \
        g_assert_no_error(error);                                                                  \
        g_autofree char *written = link_##kind##_encode(&read);                                    \
        g_auto(Type) again = { 0 };                                                                \
        link_##kind##_decode(written, strlen(written), &again, &error);                            \
        g_assert_no_error(error);                                                                  \
        g_autofree char *rewritten = link_##kind##_encode(&again);                                 \
        g_assert_cmpstr(rewritten, ==, written);                                                   \
    }
DEFINE_CHECK(LinkPoll, poll)
DEFINE_CHECK(LinkReply, reply)
DEFINE_CHECK(LinkReport, report)
DEFINE_CHECK(LinkDeclaration, declaration)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *body = (const char *)data;
    check_poll(body, size);
    check_reply(body, size);
    check_report(body, size);
    check_declaration(body, size);
    return 0;
}
