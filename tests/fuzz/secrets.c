/* Any text can be sealed and opened, no other text opens, and masking leaves no value. */
#include "fuzz.h"
#include "model/app/mask.h"
#include "model/text/seal.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = fuzz_text(data, size);
    SealKey key = seal_key_of("a key"), named = { .id = sealed_by(text) };
    g_assert_null(unseal(&named, text));
    g_autofree char *sealed = seal(&key, text);
    g_autofree char *opened = unseal(&key, sealed);
    g_assert_cmpstr(opened, ==, text);

    g_autofree char *value = g_strndup(text, strcspn(text, "|*"));
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    mask_add_forms(builder, value);
    g_auto(GStrv) forms = g_strv_builder_end(builder);
    g_autofree char *masked = mask_text(forms, text);
    g_assert_true(mask_open_end(forms, text, strlen(text)) <= strlen(text));
    mask_bytes(forms, text, strlen(text), strlen(text) / 2);
    for (char **form = forms; *form; form++)
        g_assert_true(!strstr(masked, *form) && !strstr(text, *form));
    return 0;
}
