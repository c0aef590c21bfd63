#include "api/auth/proxies.h"

#include <arpa/inet.h>
#include <event2/util.h>

Guard *proxies_new(const char *const *ranges, GError **error) {
    Guard *proxies = guard_new(ranges, (const char *const[]){ "::/0", NULL }, error);
    if (!proxies)
        g_prefix_error(error, "--trusted-proxy: ");
    return proxies;
}

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

/* Some proxies add the client's port. */
static bool address_parse(const char *text, Address *out) {
    int size = sizeof *out;
    return evutil_parse_sockaddr_port(text, &out->any, &size) == 0;
}

char *proxies_find_client(const Guard *proxies, const char *peer, const char *forwarded_for) {
    Address client = { 0 };
    if (!forwarded_for || !address_parse(peer, &client) || !guard_allows(proxies, &client.any))
        return g_strdup(peer);
    g_auto(GStrv) hops = g_strsplit(forwarded_for, ",", -1);
    for (guint i = g_strv_length(hops); i > 0 && guard_allows(proxies, &client.any); i--) {
        Address earlier = { 0 };
        if (!address_parse(g_strstrip(hops[i - 1]), &earlier))
            break;
        client = earlier;
    }
    char text[INET6_ADDRSTRLEN];
    const void *bytes = client.any.sa_family == AF_INET ? (const void *)&client.v4.sin_addr
                                                        : (const void *)&client.v6.sin6_addr;
    return g_strdup(inet_ntop(client.any.sa_family, bytes, text, sizeof text));
}
