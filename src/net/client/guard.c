#include "net/client/guard.h"

#include "net/error.h"

#include <arpa/inet.h>
#include <stdint.h>

enum {
    ADDRESS_BITS = 128,
    IPV4_OFFSET = 12
};

/* IPv4 is kept in its mapped form, ::ffff:a.b.c.d, so that spelling it as IPv6 changes nothing. */
typedef struct {
    struct in6_addr base;
    unsigned bits;
} Range;

struct Guard {
    GArray *allowed, *denied; /* Of Range. */
};

static const char *const denied_by_default[] = {
    "0.0.0.0/8",
    "::", /* Unspecified, which Linux takes as this host. */
    "127.0.0.0/8",
    "::1", /* Loopback. */
    "169.254.0.0/16",
    "fe80::/10", /* Link-local, with most clouds' metadata service. */
    "224.0.0.0/4",
    "ff00::/8",        /* Multicast. */
    "100.100.100.200", /* Alibaba Cloud's metadata service. */
    "fd00:ec2::254",   /* Amazon's. */
    NULL,
};

static struct in6_addr map_ipv4(const void *ipv4) {
    struct in6_addr mapped = { .s6_addr = { [10] = 0xff, [11] = 0xff } };
    memcpy(&mapped.s6_addr[IPV4_OFFSET], ipv4, sizeof(struct in_addr));
    return mapped;
}

static bool parse_range(const char *text, Range *out) {
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    g_auto(GStrv) parts = g_strsplit(trimmed, "/", 2);
    if (!parts[0])
        return false;
    struct in_addr ipv4;
    guint64 width = ADDRESS_BITS;
    if (inet_pton(AF_INET, parts[0], &ipv4) == 1) {
        out->base = map_ipv4(&ipv4);
        width = 32;
    } else if (inet_pton(AF_INET6, parts[0], &out->base) != 1) {
        return false;
    }
    guint64 bits = width;
    if (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 0, width, &bits, NULL))
        return false;
    out->bits = (unsigned)(ADDRESS_BITS - width + bits);
    return true;
}

static bool add_ranges(GArray *ranges, const char *const *texts, GError **error) {
    for (; texts && *texts; texts++) {
        Range range;
        if (!parse_range(*texts, &range)) {
            g_set_error(error, NET_ERROR, NET_ERROR_INVALID,
                        "'%s' is not an address or a range such as 10.0.0.0/8", *texts);
            return false;
        }
        g_array_append_val(ranges, range);
    }
    return true;
}

static bool range_holds(const Range *range, const struct in6_addr *address) {
    unsigned whole = range->bits / 8;
    unsigned rest = range->bits % 8;
    if (memcmp(range->base.s6_addr, address->s6_addr, whole) != 0)
        return false;
    return rest == 0 || (range->base.s6_addr[whole] ^ address->s6_addr[whole]) >> (8 - rest) == 0;
}

static bool any_holds(const GArray *ranges, const struct in6_addr *address) {
    for (guint i = 0; i < ranges->len; i++)
        if (range_holds(&g_array_index(ranges, Range, i), address))
            return true;
    return false;
}

Guard *guard_new(const char *const *allowed, const char *const *denied, GError **error) {
    g_autoptr(Guard) guard = g_new(Guard, 1);
    guard->allowed = g_array_new(false, false, sizeof(Range));
    guard->denied = g_array_new(false, false, sizeof(Range));
    if (!add_ranges(guard->allowed, allowed, error) || !add_ranges(guard->denied, denied, error) ||
        !add_ranges(guard->denied, denied_by_default, error))
        return NULL;
    return g_steal_pointer(&guard);
}

void guard_free(Guard *guard) {
    if (!guard)
        return;
    g_array_unref(guard->allowed);
    g_array_unref(guard->denied);
    g_free(guard);
}

bool guard_allows(const Guard *guard, const struct sockaddr *address) {
    static const uint8_t nat64_prefix[IPV4_OFFSET] = { 0x00, 0x64, 0xff, 0x9b };
    struct in6_addr ipv6;
    if (address->sa_family == AF_INET)
        ipv6 = map_ipv4(&((const struct sockaddr_in *)address)->sin_addr);
    else if (address->sa_family == AF_INET6)
        ipv6 = ((const struct sockaddr_in6 *)address)->sin6_addr;
    else
        return false;
    if (memcmp(ipv6.s6_addr, nat64_prefix, sizeof nat64_prefix) == 0)
        ipv6 = map_ipv4(&ipv6.s6_addr[IPV4_OFFSET]);
    return any_holds(guard->allowed, &ipv6) || !any_holds(guard->denied, &ipv6);
}
