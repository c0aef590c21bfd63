#include "api/wire/routes.h"

#include <string.h>

#include "protocol/link.h"

#define XXL_PREFIX "/xxl-job-admin"

static const struct {
    const char *path;
    WireRoute handle;
    WireRefusal refuse;
} routes[] = {
    { "/api/callback", wire_callback, wire_refuse_xxl },
    { "/api/registry", wire_registry, wire_refuse_xxl },
    { "/api/registryRemove", wire_registry_remove, wire_refuse_xxl },
    { LINK_POLL_PATH, wire_poll, wire_refuse_link },
    { LINK_REPORT_PATH, wire_report, wire_refuse_link },
};

bool wire_handle(Wire *wire, HttpExchange *exchange) {
    const char *path = http_exchange_path(exchange);
    if (g_str_has_prefix(path, XXL_PREFIX "/"))
        path += strlen(XXL_PREFIX);
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        if (!g_str_equal(path, routes[i].path))
            continue;
        size_t size;
        http_exchange_body(exchange, &size);
        if (wire->is_closed)
            wire_refuse(exchange, routes[i].refuse, BELFRY_ERROR_UNAVAILABLE,
                        "the node is stopping");
        else if (!g_str_equal(http_exchange_method(exchange), "POST"))
            wire_refuse(exchange, routes[i].refuse, BELFRY_ERROR_INVALID,
                        "the method must be POST");
        else if (size > LINK_MAX_BODY)
            wire_refuse(exchange, routes[i].refuse, BELFRY_ERROR_INVALID,
                        "the body is over 16 MiB");
        else
            routes[i].handle(wire, exchange);
        return true;
    }
    return false;
}
