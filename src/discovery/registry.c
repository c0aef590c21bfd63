#include "discovery/registry.h"

#include "model/executor/discovered.h"

void registry_cancel(Registry *registry) {
    if (registry->call)
        http_call_cancel(g_steal_pointer(&registry->call));
}

void registry_clear(Registry *registry) {
    registry_cancel(registry);
    g_free(registry->authorization);
    for (int i = 0; i < NACOS_VERSION_COUNT; i++)
        g_free(registry->operation.targets[i]);
}

void target_add(GString *target, const char *name, const char *value) {
    if (!value)
        return;
    g_string_append_printf(target, "%c%s=", strchr(target->str, '?') ? '&' : '?', name);
    g_string_append_uri_escaped(target, value, NULL, false);
}

Listing listing_new(const App *app) {
    return (Listing){ .app = app,
                      .executors = g_ptr_array_new_with_free_func((GDestroyNotify)executor_unref) };
}

void listing_clear(Listing *listing) {
    g_ptr_array_unref(listing->executors);
    g_free(listing->remark);
}

static bool is_host(const char *text) {
    static const char name_bytes[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.";
    return text && *text && (g_hostname_is_ip_address(text) || !text[strspn(text, name_bytes)]);
}

/* Labels are sorted by name, so that equal metadata gives equal labels. */
static Pairs labels_of(json_t *metadata) {
    g_autoptr(GList) names = NULL;
    const char *name;
    json_t *value;
    json_object_foreach(metadata, name, value)
        if (json_is_string(value))
            names = g_list_prepend(names, (char *)name);
    if (!names)
        return NULL;
    names = g_list_sort(names, (GCompareFunc)g_strcmp0);
    g_autoptr(GStrvBuilder) labels = g_strv_builder_new();
    for (GList *item = names; item; item = item->next)
        g_strv_builder_add_many(labels, item->data,
                                json_string_value(json_object_get(metadata, item->data)), NULL);
    return g_strv_builder_end(labels);
}

static const char *metadata_of(const Instance *instance, const char *key) {
    return json_string_value(json_object_get(instance->metadata, key));
}

static void remark(Listing *listing, const Instance *instance, const char *text) {
    if (text && !listing->remark)
        listing->remark = g_strdup_printf("the instance at %s: %s", instance->host, text);
}

/* NULL if the instance's metadata says neither true nor false about HTTPS. */
static const char *scheme_of(const Instance *instance, int64_t port) {
    const char *own = metadata_of(instance, METADATA_SECURE);
    if (!own && instance->is_secure && port == instance->port)
        return "https";
    if (!own)
        return g_strcmp0(metadata_of(instance, METADATA_WEB_SECURE), "true") == 0 ? "https"
                                                                                  : "http";
    if (g_ascii_strcasecmp(own, "true") == 0)
        return "https";
    return g_ascii_strcasecmp(own, "false") == 0 ? "http" : NULL;
}

void listing_add(Listing *listing, const Instance *instance) {
    if (!is_host(instance->host) || instance->weight <= 0)
        return;
    const char *own_port = metadata_of(instance, METADATA_PORT);
    gint64 port = listing->app->discovery.port ? listing->app->discovery.port : instance->port;
    if (own_port && !g_ascii_string_to_signed(own_port, 10, 1, UINT16_MAX, &port, NULL)) {
        remark(listing, instance, "it is left out, since its " METADATA_PORT " is not a port");
        return;
    }
    const char *scheme = scheme_of(instance, port);
    if (!scheme) {
        remark(listing, instance,
               "it is left out, since its " METADATA_SECURE " is not true or false");
        return;
    }
    if (port < 1 || port > UINT16_MAX) {
        remark(listing, instance, "it is left out, since it has no port");
        return;
    }
    /* Spelled as a Java executor registers, so that one found both ways is one executor. */
    g_autofree char *address =
        g_uri_join(G_URI_FLAGS_NONE, scheme, NULL, instance->host, (int)port, "/", NULL, NULL);
    Executor *executor = executor_new();
    executor->app_id = listing->app->id;
    executor->kind = EXECUTOR_STOCK;
    executor->source = SOURCE_DISCOVERED;
    executor->name = g_ref_string_new(address);
    executor->weight = instance->weight;
    executor->labels = labels_of(instance->metadata);
    g_ptr_array_add(listing->executors, executor);
    if (port != instance->port)
        remark(listing, instance, discovered_https_doubt(listing->app, executor));
}
