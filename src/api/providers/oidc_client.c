#include "api/providers/oidc_client.h"

void form_append(GString *form, const char *const *pairs) {
    for (; *pairs; pairs += 2) {
        bool is_first = form->len == 0 || form->str[form->len - 1] == '?';
        g_string_append_printf(form, "%s%s=", is_first ? "" : "&", pairs[0]);
        g_string_append_uri_escaped(form, pairs[1], NULL, false);
    }
}

static bool is_on_this_machine(const char *url) {
    g_autofree char *host = NULL;
    return g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL) &&
           g_strv_contains(FORM("localhost", "127.0.0.1", "::1"), host);
}

bool oidc_check_url(const char *url, const char *what, GError **error) {
    if (url && (g_str_has_prefix(url, "https://") ||
                (g_str_has_prefix(url, "http://") && is_on_this_machine(url))))
        return true;
    return error_set(error, BELFRY_ERROR_UNAVAILABLE, "%s must be an https:// URL", what);
}

static const HttpReply *send_to(const OidcClient *client, const char *url,
                                const char *authorization, const char *form) {
    const char *headers[4] = { "Accept: application/json" };
    size_t count = 1;
    if (form)
        headers[count++] = "Content-Type: application/x-www-form-urlencoded";
    headers[count] = authorization;
    HttpRequest request = {
        .url = url, .headers = headers, .body = form, .timeout_ms = PROVIDER_TIMEOUT_MS
    };
    return http_session_send(client->session, &request);
}

/* The error quotes no body, which may hold a token. */
static json_t *read_reply(const HttpReply *reply, const char *what, GError **error) {
    json_auto_t *body = json_loadb(reply->body, reply->body_size, 0, NULL);
    if (reply->status == 200 && json_is_object(body))
        return json_incref(body);
    const char *code = json_string_value(json_object_get(body, "error"));
    if (reply->outcome != HTTP_ANSWERED)
        error_set(error, BELFRY_ERROR_UNAVAILABLE, "the provider's %s gives no answer: %s", what,
                  reply->error);
    else
        error_set(error, BELFRY_ERROR_UNAVAILABLE, "the provider's %s answered HTTP %d (%.64s)",
                  what, reply->status, code ? code : "not what was asked for");
    return NULL;
}

bool oidc_client_open(OidcClient *client, const Settings *settings, GError **error) {
    const char *issuer = settings_text(settings, "oidc-issuer");
    client->settings = settings;
    client->session = http_session_new(&(HttpClientOptions){
        .ca_file = settings_text(settings, "ca-file"),
        .proxy_from_environment = !is_on_this_machine(issuer),
    });
    g_autofree char *url = g_strconcat(issuer, g_str_has_suffix(issuer, "/") ? "" : "/",
                                       ".well-known/openid-configuration", NULL);
    client->metadata = read_reply(send_to(client, url, NULL, NULL), "configuration", error);
    if (!client->metadata)
        return false;
    const char *own_name = json_string_value(json_object_get(client->metadata, "issuer"));
    return g_strcmp0(own_name, issuer) == 0 ||
           error_set(error, BELFRY_ERROR_UNAVAILABLE,
                     "--oidc-issuer is '%s', but the provider calls itself '%.200s'", issuer,
                     own_name ? own_name : "");
}

void oidc_client_clear(OidcClient *client) {
    http_session_free(client->session);
    json_decref(client->metadata);
}

const char *oidc_endpoint(const OidcClient *client, const char *endpoint, GError **error) {
    const char *url = json_string_value(json_object_get(client->metadata, endpoint));
    g_autofree char *what = g_strconcat("the provider's ", endpoint, NULL);
    return oidc_check_url(url, what, error) ? url : NULL;
}

bool oidc_offers(const OidcClient *client, const char *list, const char *item) {
    const json_t *items = json_object_get(client->metadata, list);
    for (size_t i = 0; i < json_array_size(items); i++)
        if (g_strcmp0(json_string_value(json_array_get(items, i)), item) == 0)
            return true;
    return false;
}

json_t *oidc_get(const OidcClient *client, const char *endpoint, const char *access_token,
                 GError **error) {
    const char *url = oidc_endpoint(client, endpoint, error);
    g_autofree char *authorization =
        access_token ? g_strconcat("Authorization: Bearer ", access_token, NULL) : NULL;
    return url ? read_reply(send_to(client, url, authorization, NULL), endpoint, error) : NULL;
}

/* RFC 6749 has both parts form-encoded before they are joined. */
static char *basic_authorization(const char *id, const char *secret) {
    g_autofree char *escaped_id = g_uri_escape_string(id, NULL, false);
    g_autofree char *escaped_secret = g_uri_escape_string(secret, NULL, false);
    g_autofree char *pair = g_strconcat(escaped_id, ":", escaped_secret, NULL);
    g_autofree char *encoded = g_base64_encode((const guchar *)pair, strlen(pair));
    return g_strconcat("Authorization: Basic ", encoded, NULL);
}

/* Some providers give no reason. A fault of the client's own, such as its secret, has a name. */
static bool refuses_grant(const HttpReply *reply) {
    json_auto_t *body = json_loadb(reply->body, reply->body_size, 0, NULL);
    const char *code = json_string_value(json_object_get(body, "error"));
    return g_strcmp0(code, "invalid_grant") == 0 || (reply->status == 400 && !reply->body_size);
}

json_t *oidc_trade(const OidcClient *client, const char *const *grant, GError **error) {
    const char *url = oidc_endpoint(client, "token_endpoint", error);
    if (!url)
        return NULL;
    const char *id = settings_text(client->settings, "oidc-client-id");
    const char *secret = settings_text(client->settings, "oidc-client-secret");
    g_autoptr(GString) form = g_string_new(NULL);
    form_append(form, grant);
    const char *ways = "token_endpoint_auth_methods_supported";
    bool in_form = oidc_offers(client, ways, "client_secret_post") &&
                   !oidc_offers(client, ways, "client_secret_basic");
    if (in_form)
        form_append(form, FORM("client_id", id, "client_secret", secret));
    g_autofree char *authorization = in_form ? NULL : basic_authorization(id, secret);
    const HttpReply *reply = send_to(client, url, authorization, form->str);
    if (!refuses_grant(reply))
        return read_reply(reply, "token_endpoint", error);
    error_set(error, BELFRY_ERROR_UNAUTHORIZED, "the provider no longer accepts this sign-in");
    return NULL;
}
