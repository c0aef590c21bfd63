/* Base64 that a hook accepts, in a secret or a signature, is all of the text. */
#include "fuzz.h"
#include "model/job/hook.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GBytes) bytes = text ? hook_decode_base64(text) : NULL;
    if (!bytes)
        return 0;
    g_assert_cmpuint(g_bytes_get_size(bytes), >, 0);
    g_assert_cmpuint(g_bytes_get_size(bytes), ==, strcspn(text, "=") * 6 / 8);
    return 0;
}
