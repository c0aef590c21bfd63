#include "dispatch/link/letters.h"

/* An address begins with the app's id. */
static const SealKey *key_for(const Apps *apps, const char *to) {
    const App *app = apps_find_id(apps, (int32_t)g_ascii_strtoll(to, NULL, 10));
    return app && app->secrets.all ? &app->secrets.mail_key : NULL;
}

char *letter_seal(const Apps *apps, const char *to, char *taken) {
    g_autofree char *text = taken;
    const SealKey *key = key_for(apps, to);
    return key ? seal(key, text) : g_steal_pointer(&text);
}

char *letter_open(const Apps *apps, const char *to, const char *letter) {
    if (!sealed_by(letter))
        return g_strdup(letter);
    const SealKey *key = key_for(apps, to);
    char *text = key ? unseal(key, letter) : NULL;
    return text ? text : g_strdup("{}");
}
