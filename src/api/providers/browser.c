#include "api/providers/browser.h"

char *browser_url(const Settings *settings, const char *path) {
    const char *url = settings_text(settings, "url");
    return g_strdup_printf("%.*s%s", (int)strlen(url) - g_str_has_suffix(url, "/"), url, path);
}

char *browser_value(const char *secret, const char *purpose) {
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)secret, strlen(secret),
                                     purpose, -1);
}
