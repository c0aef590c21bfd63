#include "discovery/endpoint_slices.h"

#include "json/json_text.h"

static bool is_wanted(const DiscoverySpec *spec, const json_t *port, size_t port_count) {
    if (spec->port)
        return json_integer_value(json_object_get(port, "port")) == spec->port;
    return spec->port_name ? g_strcmp0(json_text_at(port, "name"), spec->port_name) == 0
                           : port_count == 1;
}

static const json_t *find_port(const DiscoverySpec *spec, const json_t *slice) {
    const json_t *ports = json_object_get(slice, "ports");
    for (size_t i = 0; i < json_array_size(ports); i++)
        if (is_wanted(spec, json_array_get(ports, i), json_array_size(ports)))
            return json_array_get(ports, i);
    return NULL;
}

/* A service that publishes unready addresses calls even a terminating pod ready. */
static bool takes_work(const json_t *endpoint) {
    const json_t *conditions = json_object_get(endpoint, "conditions");
    return !json_is_false(json_object_get(conditions, "ready")) &&
           !json_is_true(json_object_get(conditions, "terminating"));
}

static void add_endpoint(Listing *listing, const json_t *endpoint, const json_t *port) {
    const char *protocol = json_text_at(port, "appProtocol");
    json_auto_t *labels = json_pack(
        "{s:s*, s:s*, s:s*}", "pod", json_text_at(json_object_get(endpoint, "targetRef"), "name"),
        "node", json_text_at(endpoint, "nodeName"), "zone", json_text_at(endpoint, "zone"));
    Instance instance = {
        /* Further addresses lead to the same endpoint. */
        .host = json_string_value(json_array_get(json_object_get(endpoint, "addresses"), 0)),
        .port = json_integer_value(json_object_get(port, "port")),
        .is_secure = g_strcmp0(protocol ? protocol : json_text_at(port, "name"), "https") == 0,
        .weight = 1,
        .metadata = labels,
    };
    listing_add(listing, &instance);
}

/* Adds the endpoints of the slices that are IPv6, or of the others. Returns how many lack the port.
 */
static size_t add_family(json_t *slices, bool ipv6, Listing *listing) {
    const DiscoverySpec *spec = &listing->app->discovery;
    size_t portless = 0;
    const char *name;
    json_t *slice;
    json_object_foreach(slices, name, slice) {
        if ((g_strcmp0(json_text_at(slice, "addressType"), "IPv6") == 0) != ipv6)
            continue;
        const json_t *port = find_port(spec, slice);
        size_t i;
        json_t *endpoint;
        json_array_foreach(json_object_get(slice, "endpoints"), i, endpoint) {
            if (!takes_work(endpoint))
                continue;
            if (port || spec->port)
                add_endpoint(listing, endpoint, port);
            else
                portless++;
        }
    }
    return portless;
}

bool endpoint_slices_read(json_t *slices, Listing *listing, GError **error) {
    size_t portless = add_family(slices, false, listing);
    /* A dual-stack service lists each pod twice, and a broadcast must reach it once. */
    if (listing->executors->len == 0)
        portless += add_family(slices, true, listing);
    if (portless == 0)
        return true;
    listing->gap = listing->app->discovery.port_name
                       ? "endpoints have no port with the name in `port_name`"
                       : "endpoints have several ports, or none: set `port_name` or `port`";
    return listing->executors->len > 0 || error_set(error, BELFRY_ERROR_FAILED, "%s", listing->gap);
}
