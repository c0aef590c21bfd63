#include "dispatch/link/letters.h"

/* Tells a letter from mail that the store has sealed, and would try to open. */
#define PREFIX "app-"

/* An address begins with the app's id. */
static const SealKey *key_for(const Apps *apps, const char *to) {
    const App *app = apps_find_id(apps, (int32_t)g_ascii_strtoll(to, NULL, 10));
    return app && app->secrets.all ? &app->secrets.mail_key : NULL;
}

char *letter_seal(const Apps *apps, const char *to, char *taken) {
    g_autofree char *text = taken;
    const SealKey *key = key_for(apps, to);
    g_autofree char *sealed = key ? seal(key, text) : NULL;
    return sealed ? g_strconcat(PREFIX, sealed, NULL) : g_steal_pointer(&text);
}

char *letter_open(const Apps *apps, const char *to, const char *letter) {
    if (!g_str_has_prefix(letter, PREFIX))
        return g_strdup(letter);
    const SealKey *key = key_for(apps, to);
    char *text = key ? unseal(key, letter + strlen(PREFIX)) : NULL;
    return text ? text : g_strdup("{}");
}
