#include "sdk/access.h"

#include "json/json_text.h"

#include <string.h>

G_DEFINE_QUARK(belfry_sdk_error, sdk_error)

const char *variable_or(const char *name, const char *fallback) {
    const char *value = g_getenv(name);
    return value && *value ? value : fallback;
}

bool access_check_url(const char *what, const char *url, GError **error) {
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : "";
    bool is_http = g_str_equal(scheme, "http") || g_str_equal(scheme, "https");
    if (uri && g_uri_get_userinfo(uri))
        g_set_error(error, SDK_ERROR, 0, "%s must not hold a user or password", what);
    else if (!is_http || !g_uri_get_host(uri) || !*g_uri_get_host(uri))
        g_set_error(error, SDK_ERROR, 0, "%s '%s' is not a URL such as http://host:8080", what,
                    url);
    else
        return true;
    return false;
}

bool url_is_local(const char *url) {
    g_autofree char *host = NULL;
    g_uri_split(url, G_URI_FLAGS_ENCODED, NULL, NULL, &host, NULL, NULL, NULL, NULL, NULL);
    return host && (g_str_has_prefix(host, "127.") || g_str_equal(host, "::1") ||
                    g_ascii_strcasecmp(host, "localhost") == 0);
}

char **access_parse_servers(const char *urls, GError **error) {
    g_auto(GStrv) parts = g_strsplit(urls ? urls : "", ",", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **part = parts; *part; part++) {
        char *url = g_strstrip(*part);
        if (!*url)
            continue;
        if (!access_check_url("the server", url, error))
            return NULL;
        for (char *end = url + strlen(url); end > url && end[-1] == '/'; end--)
            end[-1] = '\0';
        g_strv_builder_add(builder, url);
    }
    g_auto(GStrv) servers = g_strv_builder_end(builder);
    if (servers[0])
        return g_steal_pointer(&servers);
    g_set_error(error, SDK_ERROR, 0, "the list of servers is empty");
    return NULL;
}

char **access_default_servers(GError **error) {
    return access_parse_servers(variable_or("BELFRY_SERVER", "http://127.0.0.1:8080"), error);
}

char *access_parse_token(const char *token, GError **error) {
    g_autofree char *copy = g_strdup(token);
    if (!strpbrk(g_strstrip(copy), "\r\n"))
        return g_steal_pointer(&copy);
    g_set_error(error, SDK_ERROR, 0, "the token must be one line");
    return NULL;
}

char *access_default_token(const char *variable, GError **error) {
    g_autofree char *file_variable = g_strconcat(variable, "_FILE", NULL);
    const char *token = variable_or(variable, ""), *path = variable_or(file_variable, NULL);
    if (*token || !path)
        return access_parse_token(token, error);
    g_autofree char *content = NULL;
    if (g_file_get_contents(path, &content, NULL, error))
        return access_parse_token(content + byte_order_mark_size(content), error);
    g_prefix_error(error, "%s: ", file_variable);
    return NULL;
}

bool access_check_ca_file(const char *path, GError **error) {
    if (!path || g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_set_error(error, SDK_ERROR, 0, "the CA file '%s' does not exist", path);
    return false;
}
