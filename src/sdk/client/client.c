#include "sdk/client/client.h"

#include "sdk/access.h"

enum {
    DEFAULT_TIMEOUT_MS = 30 * 1000,
    DEFAULT_REPEAT_MS = 15 * 1000,
    DAY_MS = 24 * 3600 * 1000,
    FIRST_PAUSE_MS = 100,
    LAST_PAUSE_MS = 2000,
    REPLY_LIMIT = 64 << 20,
};

BelfryClient *belfry_client_new(void) {
    BelfryClient *client = g_new(BelfryClient, 1);
    *client = (BelfryClient){ .timeout_ms = DEFAULT_TIMEOUT_MS, .repeat_ms = DEFAULT_REPEAT_MS };
    return client;
}

void client_end_call(BelfryClient *client, char *error) {
    json_decref(client->last.reply);
    g_free(client->last.text);
    g_free(client->last.error);
    client->last = (ClientCallEnd){ .error = error };
}

void belfry_client_free(BelfryClient *client) {
    if (!client)
        return;
    client_end_call(client, NULL);
    http_session_free(client->session);
    g_strfreev(client->servers);
    g_free(client->token);
    g_free(client->ca_file);
    g_clear_error(&client->mistake);
    g_free(client);
}

/* Only the first mistake is kept. */
static GError **mistake(BelfryClient *client) {
    return client->mistake ? NULL : &client->mistake;
}

void belfry_client_set_server(BelfryClient *client, const char *urls) {
    g_strfreev(client->servers);
    client->servers = access_parse_servers(urls, mistake(client));
}

void belfry_client_set_token(BelfryClient *client, const char *token) {
    g_free(client->token);
    client->token = token ? access_parse_token(token, mistake(client)) : NULL;
}

void belfry_client_set_ca_file(BelfryClient *client, const char *path) {
    access_check_ca_file(path, mistake(client));
    g_free(client->ca_file);
    client->ca_file = g_strdup(path);
}

void belfry_client_set_timeout_ms(BelfryClient *client, int64_t timeout_ms) {
    if (timeout_ms < 1 || timeout_ms > DAY_MS)
        g_set_error(mistake(client), SDK_ERROR, 0, "the timeout must be from 1 ms to a day");
    client->timeout_ms = timeout_ms;
}

void belfry_client_set_repeat_ms(BelfryClient *client, int64_t repeat_ms) {
    if (repeat_ms < 0 || repeat_ms > DAY_MS)
        g_set_error(mistake(client), SDK_ERROR, 0, "the time to repeat must be from 0 to a day");
    client->repeat_ms = repeat_ms;
}

static bool complete_setup(BelfryClient *client) {
    if (!client->servers)
        client->servers = access_default_servers(mistake(client));
    if (!client->token)
        client->token = access_default_token("BELFRY_TOKEN", mistake(client));
    if (client->mistake)
        return false;
    if (!client->session)
        client->session = http_session_new(
            &(HttpClientOptions){ .ca_file = client->ca_file,
                                  .proxy_from_environment = !url_is_local(client->servers[0]) });
    return true;
}

/* Of a body it quotes only a node's `detail`, since a proxy's page may repeat the request. */
static char *describe_failure(const char *server, const HttpReply *http, const json_t *body) {
    if (http->outcome != HTTP_ANSWERED)
        return g_strdup_printf("%s: %s", server, http->error);
    if (http->status / 100 == 2)
        return g_strdup_printf("%s: the reply is not a node's", server);
    const char *detail = json_string_value(json_object_get(body, "detail"));
    return g_strdup_printf("%s: status %d%s%s%s", server, http->status, detail ? ": " : "",
                           detail ? detail : "",
                           http->status == 401 ? " (check BELFRY_TOKEN)" : "");
}

/* Sets `last`, where `in_doubt` is about this try alone, as if it were a write. */
static void try_server(BelfryClient *client, const char *server, const char *path,
                       const char *body) {
    g_autofree char *url = g_strconcat(server, "/api/v1", path, NULL);
    g_autofree char *authorization = g_strconcat("Authorization: Bearer ", client->token, NULL);
    const char *headers[] = { authorization, "Content-Type: application/json", NULL };
    const HttpReply *http =
        http_session_send(client->session, &(HttpRequest){ .url = url,
                                                           .headers = headers,
                                                           .body = body,
                                                           .timeout_ms = client->timeout_ms,
                                                           .reply_limit = REPLY_LIMIT });
    json_auto_t *reply = json_loadb(http->body, http->body_size, 0, NULL);
    bool is_done = http->status / 100 == 2 && json_is_object(reply);
    bool is_refused = http->status >= 300 && http->status < 500;
    client_end_call(client, is_done ? NULL : describe_failure(server, http, reply));
    client->last.status = http->status;
    client->last.in_doubt = !is_done && !is_refused && http->outcome != HTTP_NOT_SENT;
    if (is_done) {
        client->last.reply = g_steal_pointer(&reply);
        client->last.text = g_strdup(http->body);
    }
}

/* Each node has one turn, and then more until the deadline, with a pause before each round. */
static bool await_turn(unsigned turn, unsigned count, int64_t deadline_ms) {
    int64_t left_ms = deadline_ms - loop_monotonic_ms();
    if (turn >= count && left_ms <= 0)
        return false;
    if (turn % count == 0) {
        int32_t most_ms = MIN(FIRST_PAUSE_MS << MIN(turn / count - 1, 8), LAST_PAUSE_MS);
        int64_t pause_ms = g_random_int_range(most_ms / 2, most_ms);
        g_usleep((gulong)MIN(pause_ms, left_ms) * 1000);
    }
    return true;
}

bool client_call(BelfryClient *client, ClientCallKind kind, const char *path, const json_t *body) {
    if (!complete_setup(client)) {
        client_end_call(client, g_strdup(client->mistake->message));
        return false;
    }
    g_autofree char *text = body ? json_dumps(body, JSON_COMPACT) : NULL;
    unsigned count = g_strv_length(client->servers), turn = 0;
    int64_t deadline_ms = 0;
    bool in_doubt = false;
    do {
        try_server(client, client->servers[client->current % count], path, text);
        if (client->last.reply)
            return true;
        if (client->last.status != 0 && !client->last.in_doubt)
            break; /* It is refused. */
        client->current++;
        in_doubt |= client->last.in_doubt && kind != CALL_READ;
        if (turn == 0)
            deadline_ms = loop_monotonic_ms() + (kind == CALL_KEYED ? client->repeat_ms : 0);
    } while (!(in_doubt && kind == CALL_WRITE) && await_turn(++turn, count, deadline_ms));
    client->last.in_doubt = in_doubt;
    return false;
}

const char *belfry_client_reply(const BelfryClient *client) {
    return client->last.text ? client->last.text : "";
}

const char *belfry_client_error(const BelfryClient *client) {
    return client->last.error ? client->last.error : "";
}

int belfry_client_status(const BelfryClient *client) {
    return client->last.status;
}

bool belfry_client_in_doubt(const BelfryClient *client) {
    return client->last.in_doubt;
}
