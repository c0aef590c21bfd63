#include "discovery/registry.h"

#include "json/json_text.h"

enum {
    STATUS_FORBIDDEN = 403,
    DEFAULT_TOKEN_SECONDS = 1800
};

static const char *const login_paths[] = {
    [NACOS_V1] = "/v1/auth/login",
    [NACOS_V3] = "/v3/auth/user/login",
};

static void proceed(Registry *registry);

static void send_request(Registry *registry, const char *target, HttpRequest request,
                         HttpDone done) {
    const char *base = registry->spec->url;
    g_autofree char *path = NULL;
    g_uri_split(base, G_URI_FLAGS_ENCODED, NULL, NULL, NULL, NULL, &path, NULL, NULL, NULL);
    bool has_prefix = path && strlen(path) > 1;
    g_autofree char *url = g_build_path("/", base, has_prefix ? "" : "nacos", target, NULL);
    request.url = url;
    request.timeout_ms = REGISTRY_TIMEOUT_MS;
    request.reply_limit = REGISTRY_REPLY_LIMIT;
    registry->call = http_client_send(registry->client, &request, done, registry);
}

/* 501 is from Nacos's own filter, for a naming route that has no controller. */
static bool is_unknown_route(const HttpReply *reply) {
    return reply->status == 404 || reply->status == 410 || reply->status == 501;
}

/* Moves to the other version, once, if the server does not serve this one. */
static bool switch_version(const HttpReply *reply, NacosVersion *version, bool *switched) {
    if (!is_unknown_route(reply) || *switched)
        return false;
    *version = *version == NACOS_V1 ? NACOS_V3 : NACOS_V1;
    *switched = true;
    return true;
}

static bool keep_token(Registry *registry, const HttpReply *reply) {
    json_auto_t *answer = json_text_parse(reply->body, reply->body_size, NULL);
    const char *token = json_string_value(json_object_get(answer, "accessToken"));
    if (reply->status != 200 || !token)
        return false;
    json_int_t seconds = json_integer_value(json_object_get(answer, "tokenTtl"));
    seconds = seconds > 0 ? MIN(seconds, INT32_MAX) : DEFAULT_TOKEN_SECONDS;
    registry->authorization = g_strconcat("Authorization: Bearer ", token, NULL);
    registry->renew_ms = loop_monotonic_ms() + seconds * 1000 * 4 / 5;
    registry->operation.signed_in = true;
    return true;
}

static void on_login(const HttpReply *reply, void *data) {
    Registry *registry = data;
    registry->call = NULL;
    if (switch_version(reply, &registry->login_version, &registry->operation.switched_login) ||
        keep_token(registry, reply)) {
        proceed(registry);
        return;
    }
    /* The body of a success that we cannot read may hold a token. */
    g_autofree char *cause =
        reply->status == 200 ? g_strdup("no token came") : http_reply_describe(reply);
    g_autofree char *error = g_strdup_printf("cannot sign in: %s", cause);
    HttpReply failure = { .outcome = HTTP_NOT_SENT, .error = error, .body = "", .headers = "" };
    registry->done(&failure, registry->data);
}

static void sign_in(Registry *registry) {
    g_clear_pointer(&registry->authorization, g_free);
    g_autoptr(GString) form = g_string_new(NULL);
    target_add(form, "username", registry->spec->username);
    target_add(form, "password", registry->spec->password);
    send_request(registry, login_paths[registry->login_version],
                 (HttpRequest){ .body = form->str + strlen("?") }, on_login);
}

static void on_answer(const HttpReply *reply, void *data) {
    Registry *registry = data;
    registry->call = NULL;
    if (reply->status == STATUS_FORBIDDEN && registry->spec->username &&
        !registry->operation.signed_in)
        sign_in(registry);
    else if (switch_version(reply, &registry->version, &registry->operation.switched))
        proceed(registry);
    else
        registry->done(reply, registry->data);
}

static void proceed(Registry *registry) {
    bool has_token = registry->authorization &&
                     (registry->operation.signed_in || loop_monotonic_ms() < registry->renew_ms);
    if (registry->spec->username && !has_token) {
        sign_in(registry);
        return;
    }
    HttpRequest request = {
        .method = registry->operation.methods[registry->version],
        .headers = (const char *const[]){ registry->authorization, NULL },
    };
    send_request(registry, registry->operation.targets[registry->version], request, on_answer);
}

void nacos_call(Registry *registry, const NacosRoute routes[static NACOS_VERSION_COUNT]) {
    for (int i = 0; i < NACOS_VERSION_COUNT; i++) {
        registry->operation.methods[i] = routes[i].method;
        g_free(registry->operation.targets[i]);
        registry->operation.targets[i] = g_strdup(routes[i].target);
    }
    registry->operation.signed_in = false;
    registry->operation.switched = registry->operation.switched_login = false;
    proceed(registry);
}

GString *nacos_target(const DiscoverySpec *spec, const char *path) {
    GString *target = g_string_new(path);
    /* Only v1 reads GROUP@@SERVICE. To v3 it is an unknown service, which has no instances. */
    g_auto(GStrv) names = g_strsplit(spec->service, "@@", 2);
    bool names_group = g_strv_length(names) == 2;
    target_add(target, "serviceName", names_group ? names[1] : spec->service);
    target_add(target, "groupName", names_group ? names[0] : spec->group);
    target_add(target, "namespaceId", spec->namespace);
    return target;
}

static bool names_clusters(const DiscoverySpec *spec) {
    return spec->clusters && *spec->clusters;
}

static void ask(Registry *registry) {
    const DiscoverySpec *spec = registry->spec;
    g_autofree char *clusters = names_clusters(spec) ? g_strjoinv(",", spec->clusters) : NULL;
    g_autoptr(GString) v1 = nacos_target(spec, "/v1/ns/instance/list");
    target_add(v1, "clusters", clusters);
    /* Without this, Nacos 2 lists all instances as healthy when all are down. */
    target_add(v1, "healthyOnly", "true");
    g_autoptr(GString) v3 = nacos_target(spec, "/v3/client/ns/instance/list");
    target_add(v3, "clusterName", clusters);
    nacos_call(registry, (NacosRoute[]){ { "GET", v1->str }, { "GET", v3->str } });
}

/* Some servers ignore the filters that they are sent. */
static bool is_wanted(const DiscoverySpec *spec, json_t *host) {
    const char *cluster = json_string_value(json_object_get(host, "clusterName"));
    if (names_clusters(spec) &&
        !g_strv_contains((const char *const *)spec->clusters, cluster ? cluster : "DEFAULT"))
        return false;
    return !json_is_false(json_object_get(host, "healthy")) &&
           !json_is_false(json_object_get(host, "enabled"));
}

static bool read_hosts(const HttpReply *reply G_GNUC_UNUSED, json_t *answer, Listing *listing,
                       GError **error) {
    json_int_t code = json_integer_value(json_object_get(answer, "code"));
    const char *message = json_string_value(json_object_get(answer, "message"));
    json_t *hosts = json_object_get(answer, "hosts");
    if (!hosts && code != 0)
        return error_set(error, BELFRY_ERROR_FAILED, "code %lld: %s", code, message ? message : "");
    if (!hosts)
        hosts = json_object_get(answer, "data");
    if (!json_is_array(hosts))
        return error_set(error, BELFRY_ERROR_FAILED, "the answer is not a list of instances");
    size_t i;
    json_t *host;
    json_array_foreach(hosts, i, host) {
        json_t *weight = json_object_get(host, "weight");
        Instance instance = {
            .host = json_string_value(json_object_get(host, "ip")),
            .port = json_integer_value(json_object_get(host, "port")),
            .weight = weight ? json_number_value(weight) : 1,
            .metadata = json_object_get(host, "metadata"),
        };
        if (is_wanted(&listing->app->discovery, host))
            listing_add(listing, &instance);
    }
    return true;
}

const Source nacos_source = { .name = "Nacos", .ask = ask, .read = read_hosts };
