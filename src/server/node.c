#include "server/node.h"

#include <signal.h>
#include <string.h>

#include "engine/plugins.h"
#include "model/file/job_file.h"
#include "model/settings/local_token.h"
#include "schedule/duration.h"
#include "server/store_settings.h"

enum {
    LINGER_MS = 200, /* After the port closes, for requests that are already on their way. */
    LAST_REPLIES_TURNS = 5,
    LAST_REPLIES_TURN_MS = 10,
};

static const char *text(const Node *node, const char *setting) {
    return settings_text(node->settings, setting);
}

static void on_request(HttpExchange *exchange, void *data) {
    Node *node = data;
    if (!wire_handle(&node->wire, exchange))
        api_handle(node->api, exchange);
}

static void on_discovered(int32_t app_id, const GPtrArray *executors, const char *staleness,
                          void *data) {
    roster_discovered(((Node *)data)->roster, app_id, executors, staleness);
}

static void on_defined(void *data, const Definitions *definitions) {
    Node *node = data;
    for (unsigned i = 0; i < definitions->removed_apps->len; i++)
        discovery_forget(node->discovery, g_array_index(definitions->removed_apps, int32_t, i));
    for (unsigned i = 0; i < definitions->apps->len; i++)
        discovery_watch(node->discovery, definitions->apps->pdata[i]);
}

static void on_chores(void *data, bool ours) {
    Node *node = data;
    alerter_enable(node->alerter, ours);
    upkeep_enable(node->upkeep, ours);
}

static void take_gauges(void *data) {
    Node *node = data;
    NodeGauges gauges = owner_gauges(node->owner);
    gauges.connections = http_server_connection_count(node->server);
    metrics_set_gauges(node->metrics, &gauges);
}

char *node_url(const Settings *settings, const char *host_for_any, int port) {
    const char *listen = settings_text(settings, "listen");
    g_autofree char *host = g_strndup(listen, strrchr(listen, ':') - listen);
    bool is_any = !*host || g_str_equal(host, "0.0.0.0") || g_str_equal(host, "[::]");
    return g_strdup_printf("%s://%s:%d", settings_text(settings, "tls-cert") ? "https" : "http",
                           is_any ? host_for_any : host, port);
}

static bool open_port(Node *node, GError **error) {
    HttpServerOptions options = {
        .listen = text(node, "listen"),
        .body_limit = JOB_FILE_BYTES_MAX,
        .tls_certificate = text(node, "tls-cert"),
        .tls_key = text(node, "tls-key"),
    };
    node->server = http_server_new(node->loop, &options, on_request, node, error);
    if (!node->server)
        return false;
    node->port = http_server_port(node->server);
    node->own_url = node_url(node->settings, "127.0.0.1", node->port);
    node->peer_url = node_url(node->settings, g_get_host_name(), node->port);
    if (!http_server_is_loopback(node->server) && !options.tls_certificate)
        g_warning("listening beyond loopback without TLS: tokens and passwords travel in the clear "
                  "unless a proxy adds it");
    return true;
}

static bool start_chores(Node *node, GError **error) {
    const Settings *settings = node->settings;
    node->guard =
        guard_new(settings_list(settings, "allow-net"), settings_list(settings, "deny-net"), error);
    if (!node->guard)
        return false;
    node->alerter = alerter_new(&(AlerterHost){
        .stores = node->stores,
        .guard = node->guard,
        .ca_file = text(node, "ca-file"),
        .shared_token = text(node, "shared-token"),
        .console_url = text(node, "url") ? text(node, "url") : node->peer_url,
    });
    node->upkeep =
        upkeep_start(node->stores, &(Retention){
                                       .keep_ms = settings_number(settings, "keep-runs"),
                                       .keep_runs = settings_number(settings, "keep-runs-max"),
                                       .output_bytes = settings_number(settings, "keep-output"),
                                       .audit_ms = settings_number(settings, "keep-audit"),
                                   });
    return true;
}

static bool make_owner(Node *node, GError **error) {
    int64_t lease_ms = settings_number(node->settings, "node-lease");
    if (lease_ms < SECOND_MS || lease_ms > MINUTE_MS)
        return error_set(error, BELFRY_ERROR_INVALID, "--node-lease: must be from 1s to 1m");
    node->metrics = metrics_new();
    node->roster =
        roster_new(node->loop, &node->clock, node->id, store_pool_is_shared(node->stores),
                   settings_number(node->settings, "executor-expiry"));
    node->discovery = discovery_new(node->loop, node->settings, text(node, "ca-file"),
                                    on_discovered, node, error);
    if (!node->discovery)
        return false;
    discovery_keep_lists(node->discovery, node->stores);
    node->owner = owner_new(
        &(OwnerHost){
            .loop = node->loop,
            .stores = node->stores,
            .clock = &node->clock,
            .roster = node->roster,
            .metrics = node->metrics,
            .guard = node->guard,
            .ca_file = text(node, "ca-file"),
            .shared_token = text(node, "shared-token"),
            .id = node->id,
            .name = text(node, "node-name") ? text(node, "node-name") : g_get_host_name(),
            .lease_ms = lease_ms,
            .defined = on_defined,
            .chores = on_chores,
            .data = node,
        },
        error);
    return node->owner;
}

static bool make_routes(Node *node, GError **error) {
    node->routes = plugins_route_names();
    node->strategies = plugins_strategy_names();
    node->api = api_new(
        &(ApiHost){
            .stores = node->stores,
            .owner = node->owner,
            .roster = node->roster,
            .metrics = node->metrics,
            .alerter = node->alerter,
            .settings = node->settings,
            .ca_file = text(node, "ca-file"),
            .zone = node->zone,
            .routes = (const char *const *)node->routes,
            .strategies = (const char *const *)node->strategies,
            .shared_token = text(node, "shared-token"),
            .admin_token = text(node, "admin-token"),
            .admin_password = text(node, "admin-password"),
        },
        error);
    if (!node->api)
        return false;
    node->wire = (Wire){
        .loop = node->loop,
        .api = node->api,
        .owner = node->owner,
        .roster = node->roster,
        .shared_token = text(node, "shared-token"),
    };
    const char *upstream = text(node, "xxl-job-upstream");
    return !upstream || (node->wire.upstream = upstream_new(node->loop, upstream, error));
}

Node *node_new(const Settings *settings, const Setting *known_settings, GError **error) {
    g_autoptr(Node) node = g_new0(Node, 1);
    node->settings = settings;
    node->known_settings = known_settings;
    node->id = g_uuid_string_random();
    node->data_dir = store_settings_data_dir(settings);
    node->loop = loop_new();
    clock_init(&node->clock);
    node->zone = text(node, "zone") ? zone_find(text(node, "zone"), error) : zone_of_machine(error);
    if (!node->zone) {
        if (text(node, "zone"))
            g_prefix_error(error, "--zone: ");
        return NULL;
    }
    node->stores = store_settings_open(settings, node->id, error);
    if (!node->stores || !open_port(node, error) || !start_chores(node, error) ||
        !make_owner(node, error) || !make_routes(node, error) || !node_provision(node, error))
        return NULL;
    return g_steal_pointer(&node);
}

static void end_loop(void *data) {
    loop_stop(((Node *)data)->loop);
}

static void settle_last_results(void *data) {
    Node *node = data;
    owner_stop(node->owner, end_loop, node);
}

static void close_port(void *data) {
    Node *node = data;
    http_server_stop_accepting(node->server);
    loop_timer_start(node->lingering, LINGER_MS);
}

static void hand_over(void *data) {
    Node *node = data;
    if (!node->is_handing_over)
        owner_stop(node->owner, close_port, node);
    node->is_handing_over = true;
}

/* The agent goes first, since its last results need the node. */
static void on_stop_signal(void *data) {
    Node *node = data;
    g_message("stopping");
    notifier_stopping(node->notifier);
    if (node->agent)
        local_agent_stop(node->agent, hand_over, node);
    else
        hand_over(node);
}

static void on_hang_up(void *data) {
    Node *node = data;
    g_autoptr(GError) error = NULL;
    if (!text(node, "tls-cert"))
        return;
    if (http_server_reload_tls(node->server, &error))
        g_message("the certificate was read again");
    else
        g_warning("the old certificate stays in use: %s", error->message);
}

void node_run(Node *node) {
    loop_on_signal(node->loop, SIGTERM, on_stop_signal, node);
    loop_on_signal(node->loop, SIGINT, on_stop_signal, node);
    loop_on_signal(node->loop, SIGHUP, on_hang_up, node);
    g_autoptr(LoopTimer) lingering = node->lingering =
        loop_timer_new(node->loop, settle_last_results, node);
    node->notifier = notifier_new(node->loop, node->owner);
    g_autoptr(LoopTimer) gauges = loop_timer_new(node->loop, take_gauges, node);
    loop_timer_repeat(gauges, SECOND_MS);
    owner_start(node->owner, node->peer_url);
    discovery_announce(node->discovery, node->peer_url);
    g_log_structured(G_LOG_DOMAIN, G_LOG_LEVEL_MESSAGE, "URL", node->own_url, "MESSAGE",
                     "listening");
    loop_run(node->loop);
}

void node_free(Node *node) {
    if (!node)
        return;
    /* The pools' threads cannot be joined. They stay parked, so none is ending as the process
     * exits, where LeakSanitizer would take GLib's memory for that thread to be lost. */
    g_thread_pool_set_max_unused_threads(-1);
    node->wire.is_closed = true;
    owner_close(node->owner);
    if (node->api) {
        api_stop(node->api);
        upstream_free(node->wire.upstream);
        for (int i = 0; i < LAST_REPLIES_TURNS; i++)
            loop_turn(node->loop, LAST_REPLIES_TURN_MS);
    }
    if (node->has_token_file)
        local_token_remove(node->port);
    http_server_free(node->server);
    local_agent_free(node->agent);
    api_free(node->api);
    notifier_free(node->notifier);
    discovery_free(node->discovery);
    roster_free(node->roster);
    loop_free(node->loop);
    owner_free(node->owner);
    upkeep_stop(node->upkeep);
    alerter_free(node->alerter);
    metrics_free(node->metrics);
    store_pool_close(node->stores);
    guard_free(node->guard);
    g_strfreev(node->routes);
    g_strfreev(node->strategies);
    g_free(node->own_url);
    g_free(node->peer_url);
    g_free(node->data_dir);
    g_free(node->id);
    g_free(node);
}
