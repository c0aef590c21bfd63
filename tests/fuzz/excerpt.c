/* Whatever a run says, an alert's excerpt of it is short, valid and free of control characters. */
#include "alert/excerpt.h"
#include "fuzz.h"

static void assert_plain(const char *text, size_t size_limit, const char *allowed) {
    g_assert_true(strlen(text) <= size_limit && g_utf8_validate(text, -1, NULL));
    for (const char *byte = text; *byte; byte++)
        g_assert_true(!g_ascii_iscntrl(*byte) || strchr(allowed, *byte));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = fuzz_text(data, size);
    g_autofree char *message = excerpt_message(text, text);
    assert_plain(message, 300, "\t");
    g_autofree char *tidy = excerpt_tidy_stock_log(text);
    g_assert_null(strstr(tidy, "<br>"));
    g_autofree char *tail = excerpt_tail((const char *)data, size);
    assert_plain(tail, 803, "\t\n"); /* It begins at a whole character. */
    return 0;
}
