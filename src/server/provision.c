/* What a node sets up so that its own account, and its own agent, can use it. */
#include <errno.h>
#include <string.h>

#include "model/settings/local_token.h"
#include "server/node.h"

static bool make_admin(Node *node, Store *store, GError **error) {
    if (g_mkdir_with_parents(node->data_dir, 0700) != 0)
        return error_set(error, BELFRY_ERROR_FAILED, "the data folder %s cannot be made: %s",
                         node->data_dir, g_strerror(errno));
    g_autofree char *password = NULL;
    if (!api_provision(node->api, store, &password, error))
        return false;
    if (!password)
        return true;
    g_autofree char *path = g_build_filename(node->data_dir, "admin-password", NULL);
    g_autofree char *line = g_strconcat(password, "\n", NULL);
    if (!g_file_set_contents_full(path, line, -1, G_FILE_SET_CONTENTS_DURABLE, 0600, error))
        return false;
    g_message("sign in as admin, with the password in %s", path);
    return true;
}

static bool write_token_file(Node *node, GError **error) {
    g_autoptr(GUri) uri = g_uri_parse(node->own_url, G_URI_FLAGS_NONE, error);
    if (!uri)
        return false;
    /* A service's account may have no home, and needs none. */
    g_autoptr(GError) cause = NULL;
    node->has_token_file =
        local_token_write(g_uri_get_host(uri), node->port, api_local_token(node->api), &cause);
    if (cause)
        g_message("the command line will need BELFRY_TOKEN: %s", cause->message);
    return true;
}

static void on_agent_request(HttpExchange *exchange, void *data) {
    Node *node = data;
    if (!wire_handle(&node->wire, exchange))
        http_exchange_reply(exchange, 404, NULL, NULL, 0);
}

static bool start_agent(Node *node, Store *store, GError **error) {
    g_autoptr(App) app = api_ensure_app(node->api, store, APP_LOCAL, APP_AUTH_TOKEN, error);
    if (!app)
        return false;
    g_autofree char *data_dir = g_build_filename(node->data_dir, "agent", NULL);
    /* A certificate seldom names loopback, and may be replaced or expire under the agent. */
    bool has_tls = settings_text(node->settings, "tls-cert");
    LocalAgentSpec spec = { .server = has_tls ? NULL : node->own_url,
                            .handler = on_agent_request,
                            .data = node,
                            .data_dir = data_dir,
                            .token = app->token,
                            .hidden = node->known_settings,
                            .settings = node->settings };
    node->agent = local_agent_start(node->loop, &spec, error);
    return node->agent;
}

bool node_provision(Node *node, GError **error) {
    g_autoptr(Store) store = store_take(node->stores);
    return make_admin(node, store, error) && write_token_file(node, error) &&
           (!settings_switch(node->settings, "agent") || start_agent(node, store, error));
}
