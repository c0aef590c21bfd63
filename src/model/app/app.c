#include "model/app/app.h"

#include <sodium.h>

#include "model/app/registry_checks.h"
#include "model/fields/field.h"
#include "schedule/duration.h"

#define AT(key, kind, member) FIELD_OF(App, key, kind, member)
#define LINE(key, member) AT(key, FIELD_TEXT, member), .max = LINE_BYTES_MAX
#define REGISTRY_URL LINE("url", discovery.url), .check = shown_url_check
#define REGISTRY_SERVICE                                                                           \
    LINE("service", discovery.service), .flags = FIELD_REQUIRED, .help = "The service's name"
#define REGISTRY_PORT                                                                              \
    AT("port", FIELD_INT32, discovery.port),                                                       \
        .min = 1, .max = UINT16_MAX, .help = "The executors' port, in place of the registered one"

static bool token_check(const char *token, GError **error) {
    return (!g_ascii_isspace(token[0]) && !g_ascii_isspace(token[strlen(token) - 1])) ||
           error_set(error, BELFRY_ERROR_INVALID, "starts or ends with a space");
}

static const Field nacos_fields[] = {
    { REGISTRY_URL, .flags = FIELD_REQUIRED, .help = "The registry's address" },
    { REGISTRY_SERVICE },
    { REGISTRY_PORT },
    { LINE("namespace", discovery.namespace), .help = "The namespace's id" },
    { LINE("group", discovery.group), .help = "The service's group" },
    { AT("clusters", FIELD_LIST, discovery.clusters), .max = NAME_BYTES_MAX, .max_items = 64,
      .help = "Only these clusters" },
    { LINE("username", discovery.username), .help = "For signing in" },
    { LINE("password", discovery.password), .flags = FIELD_SECRET, .help = "For signing in" },
    { 0 },
};

static const Field consul_fields[] = {
    { REGISTRY_URL, .flags = FIELD_REQUIRED, .help = "The registry's address" },
    { REGISTRY_SERVICE },
    { REGISTRY_PORT },
    { LINE("datacenter", discovery.datacenter), .help = "In place of the Consul agent's own" },
    { AT("tags", FIELD_LIST, discovery.tags), .max = NAME_BYTES_MAX, .max_items = 64,
      .help = "Only instances with all of these" },
    { LINE("token", discovery.token), .flags = FIELD_SECRET, .help = "An ACL token" },
    { 0 },
};

static const Field zookeeper_fields[] = {
    { LINE("hosts", discovery.hosts), .flags = FIELD_REQUIRED, .check = zookeeper_hosts_check,
      .help = "The ensemble's servers, such as zk1:2181,zk2:2181" },
    { REGISTRY_SERVICE, .check = zookeeper_name_check },
    { REGISTRY_PORT },
    { LINE("root", discovery.root), .fallback_text = "/services", .check = zookeeper_path_check,
      .help = "The path below which services register" },
    { LINE("digest", discovery.digest), .flags = FIELD_SECRET, .check = zookeeper_digest_check,
      .help = "USER:PASSWORD, for digest authentication" },
    { 0 },
};

static const Field kubernetes_fields[] = {
    { REGISTRY_SERVICE, .check = kubernetes_name_check },
    { LINE("namespace", discovery.namespace), .check = kubernetes_name_check,
      .help = "The service's namespace; by default that of the node's pod" },
    { REGISTRY_PORT },
    { LINE("port_name", discovery.port_name), .check = kubernetes_name_check,
      .help = "Which of the service's ports to call, if it has several" },
    { REGISTRY_URL, .help = "The API server, for a node outside the cluster" },
    { AT("token", FIELD_TEXT, discovery.token), .flags = FIELD_SECRET, .max = URL_BYTES_MAX,
      .check = token_check, .help = "With url: a bearer token" },
    { AT("ca", FIELD_TEXT, discovery.ca), .flags = FIELD_LINES, .max = TEXT_BYTES_MAX,
      .check = certificates_check, .help = "With url: the certificates to trust, as PEM text" },
    { 0 },
};

/* In the order of DiscoveryKind. */
static const Field discovery_fields[] = {
    { .name = "nacos",
      .type = FIELD_GROUP,
      .variants = VARIANT(DISCOVERY_NACOS),
      .shape = &(const Shape){ .fields = nacos_fields },
      .help = "A service in Nacos" },
    { .name = "consul",
      .type = FIELD_GROUP,
      .variants = VARIANT(DISCOVERY_CONSUL),
      .shape = &(const Shape){ .fields = consul_fields },
      .help = "A service in Consul" },
    { .name = "zookeeper",
      .type = FIELD_GROUP,
      .variants = VARIANT(DISCOVERY_ZOOKEEPER),
      .shape = &(const Shape){ .fields = zookeeper_fields },
      .since = 2,
      .help = "A service that Curator or Spring Cloud registers in ZooKeeper" },
    { .name = "kubernetes",
      .type = FIELD_GROUP,
      .variants = VARIANT(DISCOVERY_KUBERNETES),
      .shape = &(const Shape){ .fields = kubernetes_fields },
      .since = 2,
      .help = "The ready endpoints of a service in Kubernetes" },
    { 0 },
};

static const char *const auths[] = { "token", "shared", "none", NULL };
static const char *const exclusives[] = { "job", "handler", NULL };

static const Field fields[] = {
    { AT("name", FIELD_TEXT, name), .flags = FIELD_REQUIRED, .max = APP_NAME_BYTES_MAX,
      .check = name_check, .help = "What its executors register as" },
    { AT("id", FIELD_INT32, id), .min = 1, .max = INT32_MAX,
      .help = "Assigned, unless it is given at creation" },
    { LINE("title", title), .help = "A name for people" },
    { AT("auth", FIELD_CHOICE, auth), .flags = FIELD_ALWAYS, .choices = auths,
      .help = "What its executors show: its own token, the shared one, or nothing" },
    { LINE("token", token), .flags = FIELD_SECRET, .check = token_check,
      .help = "Its own token; generated if omitted" },
    { AT("alert", FIELD_LIST, alert), .max = NAME_BYTES_MAX, .max_items = 32, .check = name_check,
      .help = "Channels for those of its jobs that name none" },
    { AT("addresses", FIELD_LIST, addresses), .max = LINE_BYTES_MAX, .max_items = 10000,
      .check = shown_url_check, .help = "URLs of executors, beside those that register" },
    { .name = "discovery",
      .type = FIELD_GROUP,
      .shape = &(const Shape){ .fields = discovery_fields },
      .help = "A registry that lists its executors" },
    { AT("expect_executors", FIELD_LIST, expect_executors), .max = LINE_BYTES_MAX,
      .max_items = 10000,
      .help = "A broadcast gets a failed run for each of these that is absent" },
    { AT("exclusive", FIELD_CHOICE, exclusive), .choices = exclusives,
      .help = "A stock executor gets one run at a time of each job, or of each handler" },
    { AT("lost_after", FIELD_DURATION, lost_after_ms), .min = SECOND_MS, .max = DAY_MS,
      .fallback = 90 * SECOND_MS,
      .help = "How long a run of an idle or silent executor waits for its result" },
    { AT("old_token", FIELD_TEXT, old_token), .flags = FIELD_KEPT | FIELD_SECRET },
    { AT("old_token_until_ms", FIELD_INT64, old_token_until_ms), .flags = FIELD_KEPT },
    { AT("secrets", FIELD_PARTS, secrets.all), .flags = FIELD_KEPT | FIELD_SEQUENCE,
      .max_items = SECRETS_MAX, .shape = &secret_shape, .since = 2 },
    FIELDS_KEPT_BY_STORE(App),
    { 0 },
};

const Shape app_shape = { .fields = fields, .size = sizeof(App) };

App *app_ref(App *app) {
    return g_atomic_rc_box_acquire(app);
}

static void app_clear(void *app) {
    secrets_clear_derived(&((App *)app)->secrets);
    shape_clear(&app_shape, app);
}

void app_unref(App *app) {
    if (app)
        g_atomic_rc_box_release_full(app, app_clear);
}

static void digest_of(const char *token, uint64_t digest[static 2]) {
    crypto_generichash((unsigned char *)digest, 2 * sizeof *digest, (const unsigned char *)token,
                       strlen(token), NULL, 0);
}

static bool same_digest(const AppKey *a, const AppKey *b) {
    return sodium_memcmp(a->digest, b->digest, sizeof a->digest) == 0;
}

AppKey app_key_of(const char *token, const char *shared_token) {
    AppKey key = { 0 }, shared = { 0 };
    if (!token || !*token)
        return key;
    digest_of(token, key.digest);
    if (shared_token) {
        digest_of(shared_token, shared.digest);
        key.shared = same_digest(&key, &shared);
    }
    return key;
}

bool app_accepts(const App *app, const AppKey *key, int64_t now_ms) {
    if (app->auth != APP_AUTH_TOKEN)
        return app->auth == APP_AUTH_NONE || key->shared;
    return (app->token && same_digest(&app->key, key)) ||
           (app->old_token && now_ms < app->old_token_until_ms && same_digest(&app->old_key, key));
}

int32_t app_key_mark(const AppKey *key) {
    return (int32_t)(key->digest[0] & INT32_MAX) | 1;
}

bool app_has_replaced(const App *app, int32_t token_mark) {
    return app->auth == APP_AUTH_TOKEN && token_mark && token_mark != app_key_mark(&app->key);
}

static void derive_keys(App *app) {
    app->key = app_key_of(app->token, NULL);
    app->old_key = app_key_of(app->old_token, NULL);
}

static bool read_discovery_kind(const json_t *discovery, DiscoveryKind *kind, GError **error) {
    for (const Field *field = discovery_fields; field->name; field++) {
        if (!written_value(discovery, field->name))
            continue;
        if (*kind != DISCOVERY_NONE)
            return error_set_at(error, "discovery", "takes %s or %s, not both",
                                discovery_fields[*kind - 1].name, field->name);
        *kind = (DiscoveryKind)(field - discovery_fields + 1);
    }
    return true;
}

static App *app_read(const json_t *json, bool stored, GError **error) {
    g_autoptr(App) app = g_atomic_rc_box_new0(App);
    if (!read_discovery_kind(json_object_get(json, "discovery"), &app->discovery.kind, error) ||
        !shape_read(&app_shape, json, &(Reading){ .stored = stored }, app, error))
        return NULL;
    if (app->discovery.kind == DISCOVERY_KUBERNETES &&
        !kubernetes_spec_check(&app->discovery, error)) {
        error_at(error, "discovery.kubernetes");
        return NULL;
    }
    derive_keys(app);
    secrets_derive(&app->secrets);
    return g_steal_pointer(&app);
}

App *app_from_json(const json_t *stored, GError **error) {
    return app_read(stored, true, error);
}

static json_t *write_app(const void *definition, View view) {
    const App *app = definition;
    return shape_write(&app_shape, app,
                       &(Writing){ .view = view, .variant = VARIANT(app->discovery.kind) });
}

json_t *app_to_json(const App *app, View view) {
    return write_app(app, view);
}

json_t *app_diff(const App *before, const App *after) {
    return fields_diff(write_app, before, after);
}

/* Setting the shared token later must not lock out the executors of an app that has its own. */
static AppAuth default_auth(const App *app, const App *stored, const ReviseContext *context) {
    if (app->token)
        return APP_AUTH_TOKEN;
    if (stored && stored->auth != APP_AUTH_NONE)
        return stored->auth;
    return context->has_shared_token ? APP_AUTH_SHARED : APP_AUTH_TOKEN;
}

static void settle_token(App *app, const App *stored) {
    if (app->auth != APP_AUTH_TOKEN)
        return;
    if (!app->token)
        app->token = stored && stored->token ? g_strdup(stored->token) : secret_generate();
    if (stored && g_strcmp0(app->token, stored->token) == 0) {
        app->old_token = g_strdup(stored->old_token);
        app->old_token_until_ms = stored->old_token_until_ms;
    }
    derive_keys(app);
}

App *app_revise(const App *stored, const json_t *written, const ReviseContext *context,
                bool *changed, GError **error) {
    json_auto_t *old = stored ? app_to_json(stored, VIEW_SECRETS) : NULL;
    json_auto_t *json = shape_unmask(&app_shape, written, old, error);
    g_autoptr(App) app = json ? app_read(json, false, error) : NULL;
    if (!app)
        return NULL;
    if (stored && app->id && app->id != stored->id) {
        error_set_at(error, "id", "is %d, and cannot change", stored->id);
        return NULL;
    }
    if (!written_value(json, "auth"))
        app->auth = default_auth(app, stored, context);
    if (app->token && app->auth != APP_AUTH_TOKEN) {
        error_set_at(error, "token", "would not be used with auth: %s", auths[app->auth]);
        return NULL;
    }
    settle_token(app, stored);
    const App *base = stored ? stored : &(App){ .id = app->id };
    app->id = base->id;
    app->secrets = secrets_copy(&base->secrets);
    app->set = g_strdup(context->set ? context->set : base->set);
    *changed = fields_differ(write_app, stored, app);
    app->version = base->version + *changed;
    app->revision = base->revision;
    return g_steal_pointer(&app);
}

App *app_rotate_token(const App *stored, int64_t old_until_ms, GError **error) {
    if (stored->auth != APP_AUTH_TOKEN) {
        error_set(error, BELFRY_ERROR_CONFLICT, "app '%s' has no token of its own: its auth is %s",
                  stored->name, auths[stored->auth]);
        return NULL;
    }
    json_auto_t *json = app_to_json(stored, VIEW_STORED);
    App *app = app_from_json(json, error);
    if (!app)
        return NULL;
    g_free(app->old_token);
    app->old_token = app->token;
    app->old_token_until_ms = old_until_ms;
    app->token = secret_generate();
    app->version = stored->version + 1;
    app->revision = stored->revision;
    derive_keys(app);
    return app;
}
