/* Instances as Curator's service discovery registers them: ROOT/SERVICE/ID, in JSON. Spring Cloud
 * Zookeeper uses Curator, and puts its metadata in the payload. */
#include "discovery/registry.h"

static bool is_up(const json_t *record, const json_t *metadata) {
    const char *status = json_string_value(json_object_get(metadata, "instance_status"));
    return !json_is_false(json_object_get(record, "enabled")) &&
           (!status || !*status || g_ascii_strcasecmp(status, "UP") == 0);
}

static void add_record(Listing *listing, const char *name, json_t *record) {
    json_t *metadata = json_object_get(json_object_get(record, "payload"), "metadata");
    json_int_t secure_port = json_integer_value(json_object_get(record, "sslPort"));
    Instance instance = {
        .host = json_string_value(json_object_get(record, "address")),
        .port = secure_port > 0 ? secure_port : json_integer_value(json_object_get(record, "port")),
        .is_secure = secure_port > 0,
        .weight = 1,
        .metadata = metadata,
    };
    if (!instance.host && !listing->remark)
        listing->remark =
            g_strdup_printf("the node %s is left out, since it is not JSON with an address", name);
    if (is_up(record, metadata))
        listing_add(listing, &instance);
}

static void on_children(json_t *children, const char *failure, void *data) {
    const Following *following = data;
    g_auto(Listing) listing = listing_new(following->app);
    const char *name;
    json_t *record;
    json_object_foreach(children, name, record)
        add_record(&listing, name, record);
    following->news(children ? &listing : NULL, failure, following->data);
}

static void *follow(Following *following) {
    const DiscoverySpec *spec = &following->app->discovery;
    g_autofree char *path = g_build_path("/", spec->root, spec->service, NULL);
    return ensembles_subscribe(following->ensembles, spec, path, on_children, following);
}

static void unfollow(void *subscription) {
    subscription_end(subscription);
}

const Source zookeeper_source = { .name = "ZooKeeper", .follow = follow, .unfollow = unfollow };
