#include "model/job/http_origin.h"

char *http_origin_of(const Job *job) {
    const char *url = job->spec->http->url;
    g_autofree char *scheme = NULL;
    g_autofree char *host = NULL;
    int port;
    if (!g_uri_split_network(url, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, &scheme, &host,
                             &port, NULL))
        return g_strdup("");
    if (port < 0)
        port = g_str_equal(scheme, "https") ? 443 : 80;
    g_autofree char *folded = g_ascii_strdown(host, -1);
    return g_uri_join(G_URI_FLAGS_ENCODED, scheme, NULL, folded, port, "", NULL, NULL);
}
