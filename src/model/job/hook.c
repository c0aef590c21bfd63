#include "model/job/hook.h"

#include "model/error.h"

GBytes *hook_decode_base64(const char *text) {
    size_t length = strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/");
    if (length < 2 || length % 4 == 1 || text[length + strspn(text + length, "=")])
        return NULL;
    g_autofree char *padded =
        g_strdup_printf("%.*s%.*s", (int)length, text, (int)(-length % 4), "==");
    gsize size = 0;
    guchar *bytes = g_base64_decode(padded, &size);
    return g_bytes_new_take(bytes, size);
}

GBytes *hook_standard_key(const Hook *hook) {
    if (g_str_has_prefix(hook->secret, HOOK_SHARED_PREFIX) ||
        g_str_has_prefix(hook->secret, HOOK_PUBLIC_PREFIX))
        return hook_decode_base64(strchr(hook->secret, '_') + 1);
    GBytes *decoded = hook_decode_base64(hook->secret);
    return decoded ? decoded : g_bytes_new(hook->secret, strlen(hook->secret));
}

bool hook_check(const Hook *hook, GError **error) {
    if (strstr(hook->secret, "{{"))
        return error_set_at(error, "hook.secret",
                            "is not expanded, so anybody could guess it; give it as ${env.NAME}");
    g_autoptr(GBytes) key = hook->verify == HOOK_STANDARD ? hook_standard_key(hook) : NULL;
    return key || hook->verify != HOOK_STANDARD ||
           error_set_at(error, "hook.secret",
                        "must be Base64 after its prefix, as the sender shows it");
}
