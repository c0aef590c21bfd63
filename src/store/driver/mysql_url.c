#include "store/driver/mysql_url.h"

static const char *const tls_modes[] = { "disable", "prefer", "require", "verify-full" };

static const struct {
    const char *name;
    size_t offset;
} paths[] = {
    { "socket", offsetof(MysqlUrl, socket) },
    { "sslrootcert", offsetof(MysqlUrl, root_certificate) },
    { "sslcert", offsetof(MysqlUrl, certificate) },
    { "sslkey", offsetof(MysqlUrl, key) },
};

static bool set_tls_mode(MysqlUrl *url, const char *mode, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(tls_modes); i++)
        if (g_ascii_strcasecmp(mode, tls_modes[i]) == 0) {
            url->tls = (TlsMode)i;
            return true;
        }
    return error_set(error, BELFRY_ERROR_INVALID,
                     "the store's sslmode must be disable, prefer, require or verify-full");
}

static bool set_semi_sync(MysqlUrl *url, const char *mode, GError **error) {
    url->needs_replica = g_ascii_strcasecmp(mode, "require") == 0;
    return url->needs_replica || g_ascii_strcasecmp(mode, "prefer") == 0 ||
           error_set(error, BELFRY_ERROR_INVALID, "the store's semisync must be require or prefer");
}

static bool set_option(MysqlUrl *url, const char *name, const char *value, GError **error) {
    if (g_str_equal(name, "sslmode"))
        return set_tls_mode(url, value, error);
    if (g_str_equal(name, "semisync"))
        return set_semi_sync(url, value, error);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (g_str_equal(name, paths[i].name)) {
            G_STRUCT_MEMBER(char *, url, paths[i].offset) = g_strdup(value);
            return true;
        }
    return error_set(error, BELFRY_ERROR_INVALID,
                     "the store's URL has the unknown option '%s'; MySQL takes sslmode, "
                     "sslrootcert, sslcert, sslkey, socket and semisync",
                     name);
}

MysqlUrl *mysql_url_parse(const char *text, GError **error) {
    g_autoptr(GUri) uri =
        g_uri_parse(text, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED_QUERY, NULL);
    const char *query = uri && g_uri_get_query(uri) ? g_uri_get_query(uri) : "";
    g_autoptr(GHashTable) options = g_uri_parse_params(query, -1, "&", G_URI_PARAMS_NONE, NULL);
    if (!uri || !options || strlen(g_uri_get_path(uri)) < 2) {
        error_set(error, BELFRY_ERROR_INVALID,
                  "the store's URL is malformed; write mysql://USER:PASSWORD@HOST:PORT/DATABASE");
        return NULL;
    }
    g_autoptr(MysqlUrl) url = g_new(MysqlUrl, 1);
    *url = (MysqlUrl){ .user = g_strdup(g_uri_get_user(uri)),
                       .password = g_strdup(g_uri_get_password(uri)),
                       .host = g_strdup(g_uri_get_host(uri)),
                       .port = MAX(g_uri_get_port(uri), 0),
                       .database = g_strdup(g_uri_get_path(uri) + 1),
                       .tls = TLS_PREFER,
                       .needs_replica = true };
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, options);
    for (void *name = NULL, *value = NULL; g_hash_table_iter_next(&iterator, &name, &value);)
        if (!set_option(url, name, value, error))
            return NULL;
    return g_steal_pointer(&url);
}

void mysql_url_free(MysqlUrl *url) {
    if (!url)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        g_free(G_STRUCT_MEMBER(char *, url, paths[i].offset));
    g_free(url->user);
    g_free(url->password);
    g_free(url->host);
    g_free(url->database);
    g_free(url);
}
