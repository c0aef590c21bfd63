#include "model/app/registry_checks.h"

#include <string.h>

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static bool is_server(const char *server) {
    if (!matches("^([A-Za-z0-9_.-]+|\\[[0-9A-Fa-f:.]+\\])(:[1-9][0-9]*)?$", server))
        return false;
    g_autofree char *url = g_strconcat("zk://", server, NULL);
    return g_uri_is_valid(url, G_URI_FLAGS_NONE, NULL);
}

bool zookeeper_hosts_check(const char *hosts, GError **error) {
    g_auto(GStrv) servers = g_strsplit(hosts, ",", -1);
    bool is_good = *servers;
    for (char **server = servers; is_good && *server; server++)
        is_good = is_server(g_strstrip(*server));
    return is_good || error_set(error, BELFRY_ERROR_INVALID,
                                "must be like zk1:2181,zk2:2181, with no scheme, user or path");
}

static bool is_node_name(const char *name) {
    return *name && !strchr(name, '/') && !g_str_equal(name, ".") && !g_str_equal(name, "..");
}

bool zookeeper_name_check(const char *name, GError **error) {
    return is_node_name(name) ||
           error_set(error, BELFRY_ERROR_INVALID, "must be one part of a path, with no '/'");
}

bool zookeeper_path_check(const char *path, GError **error) {
    bool is_good = *path == '/';
    g_auto(GStrv) names = g_strsplit(is_good ? path + 1 : "", "/", -1);
    for (char **name = names; is_good && *name; name++)
        is_good = is_node_name(*name);
    return is_good || error_set(error, BELFRY_ERROR_INVALID,
                                "must be a path like /services, with no '/' at its end");
}

bool zookeeper_digest_check(const char *digest, GError **error) {
    return matches("^[^:]+:", digest) ||
           error_set(error, BELFRY_ERROR_INVALID, "must be USER:PASSWORD");
}

bool kubernetes_name_check(const char *name, GError **error) {
    return matches("^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$", name) ||
           error_set(error, BELFRY_ERROR_INVALID,
                     "must be a name in Kubernetes: up to 63 of a-z, 0-9 and inner '-'");
}

bool certificates_check(const char *pem, GError **error) {
    if (strstr(pem, "PRIVATE KEY-----"))
        return error_set(error, BELFRY_ERROR_INVALID,
                         "holds a private key, which viewers would see");
    return matches("(?m)^-----BEGIN CERTIFICATE-----\\r?\\n", pem) ||
           error_set(error, BELFRY_ERROR_INVALID,
                     "must be PEM text, with a line -----BEGIN CERTIFICATE-----, and not a "
                     "file's name or base64");
}

bool kubernetes_spec_check(const DiscoverySpec *spec, GError **error) {
    if (spec->port && spec->port_name)
        return error_set_at(error, "port_name", "cannot be given with port");
    if (!spec->url && (spec->token || spec->ca))
        return error_set_at(error, spec->token ? "token" : "ca",
                            "needs url; without that, the node uses its pod's service account");
    return true;
}
