#include "discovery/registry.h"

static void on_answer(const HttpReply *reply, void *data) {
    Registry *registry = data;
    registry->call = NULL;
    registry->done(reply, registry->data);
}

static void ask(Registry *registry) {
    const DiscoverySpec *spec = registry->spec;
    g_autoptr(GString) target = g_string_new("/v1/health/service/");
    g_string_append_uri_escaped(target, spec->service, NULL, false);
    target_add(target, "passing", "true");
    target_add(target, "dc", spec->datacenter);
    for (char **tag = spec->tags; tag && *tag; tag++)
        target_add(target, "tag", *tag);
    g_autofree char *url = g_build_path("/", spec->url, target->str, NULL);
    g_autofree char *token =
        spec->token ? g_strconcat("X-Consul-Token: ", spec->token, NULL) : NULL;
    HttpRequest request = {
        .url = url,
        .headers = (const char *const[]){ token, NULL },
        .timeout_ms = REGISTRY_TIMEOUT_MS,
        .reply_limit = REGISTRY_REPLY_LIMIT,
    };
    registry->call = http_client_send(registry->client, &request, on_answer, registry);
}

static bool has_header(const HttpReply *reply, const char *name, const char *value) {
    g_autofree char *found = http_reply_header(reply, name);
    return found && g_ascii_strcasecmp(found, value) == 0;
}

static bool note_hidden(const HttpReply *reply, bool is_empty, Listing *listing, GError **error) {
    if (has_header(reply, "X-Consul-Results-Filtered-By-ACLs", "true")) {
        listing->gap = "ACLs hide instances from the token: give it service:read and node:read";
        return !is_empty || error_set(error, BELFRY_ERROR_FAILED, "%s", listing->gap);
    }
    /* Consul does not tell a caller with no token whether it has hidden anything. */
    if (is_empty && !listing->app->discovery.token &&
        has_header(reply, "X-Consul-Default-ACL-Policy", "deny"))
        listing->gap = "the list is empty, and ACLs may hide instances, since `token` is not set";
    return true;
}

static bool read_entries(const HttpReply *reply, json_t *answer, Listing *listing, GError **error) {
    if (!json_is_array(answer))
        return error_set(error, BELFRY_ERROR_FAILED, "the answer is not a list of instances");
    size_t i;
    json_t *entry;
    json_array_foreach(answer, i, entry) {
        json_t *service = json_object_get(entry, "Service");
        json_t *weight = json_object_get(json_object_get(service, "Weights"), "Passing");
        Instance instance = {
            .host = json_string_value(json_object_get(service, "Address")),
            .port = json_integer_value(json_object_get(service, "Port")),
            .weight = weight ? json_number_value(weight) : 1,
            .metadata = json_object_get(service, "Meta"),
        };
        if (!instance.host || !*instance.host)
            instance.host =
                json_string_value(json_object_get(json_object_get(entry, "Node"), "Address"));
        listing_add(listing, &instance);
    }
    return note_hidden(reply, json_array_size(answer) == 0, listing, error);
}

const Source consul_source = { .name = "Consul", .ask = ask, .read = read_entries };
