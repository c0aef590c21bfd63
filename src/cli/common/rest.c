#include "cli/common/rest.h"

#include <inttypes.h>

#include "cli/common/logins.h"
#include "model/settings/local_token.h"
#include "model/text/text_file.h"
#include "schedule/duration.h"
#include "schedule/instant.h"

enum {
    PAGE_ITEMS = 1000,
    REPLY_BYTES_MAX = 1 << 30,
    PATIENCE_S = 60, /* With a node that is away, while waiting for something. */
};

static const char *setting_of(const Cli *cli, const char *flag, const char *variable) {
    const char *value = flag && cli_flag(cli, flag) ? cli_flag(cli, flag) : g_getenv(variable);
    return value && *value ? value : NULL;
}

static bool find_token(Cli *cli, GError **error) {
    const char *token = setting_of(cli, NULL, "BELFRY_TOKEN");
    const char *path = setting_of(cli, NULL, "BELFRY_TOKEN_FILE");
    if (token && path)
        return cli_misuse(cli, error, "BELFRY_TOKEN and BELFRY_TOKEN_FILE are both set; keep one");
    if (token)
        cli->token = g_strstrip(g_strdup(token));
    if (path)
        cli->token = secret_file_read(path, error);
    return !path || cli->token;
}

bool rest_connect(Cli *cli, GError **error) {
    if (cli->session)
        return true;
    const char *servers = setting_of(cli, "server", "BELFRY_SERVER");
    cli->servers = g_strsplit(servers ? servers : "http://127.0.0.1:8080", ",", -1);
    for (char **server = cli->servers; *server; server++) {
        if (!url_check(g_strstrip(*server), error))
            return cli_misuse_of(cli, "server", error);
        while (g_str_has_suffix(*server, "/"))
            (*server)[strlen(*server) - 1] = '\0';
    }
    if (!find_token(cli, error))
        return false;
    cli->session = http_session_new(
        &(HttpClientOptions){ .ca_file = setting_of(cli, "ca-file", "BELFRY_CA_FILE") });
    return true;
}

static char *url_of(const char *server, const RestCall *call) {
    GString *url = g_string_new(NULL);
    g_string_printf(url, "%s/api/v1%s", server, call->path);
    char separator = '?';
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)call->query, key, value) {
        g_string_append_printf(url, "%c%s=", separator, key);
        g_string_append_uri_escaped(url, json_string_value(value), NULL, false);
        separator = '&';
    }
    return g_string_free(url, false);
}

static char *token_for(const Cli *cli, const char *server) {
    char *token = cli->token ? g_strdup(cli->token) : login_read(server);
    return token ? token : local_token_read(server);
}

static const HttpReply *send_to(Cli *cli, const char *server, const RestCall *call) {
    g_autofree char *token = token_for(cli, server);
    g_autofree char *authorization = g_strconcat("Authorization: Bearer ", token, NULL);
    const char *headers[4] = { "Content-Type: application/json" };
    size_t count = 1;
    if (token)
        headers[count++] = authorization;
    headers[count] = call->header;

    g_autofree char *url = url_of(server, call);
    g_autofree char *body = json_dumps(call->body, JSON_COMPACT);
    HttpRequest request = { .method = call->method,
                            .url = url,
                            .headers = headers,
                            .body = body,
                            .sink = call->sink,
                            .timeout_ms = call->sink ? DAY_MS : 10 * MINUTE_MS,
                            .reply_limit = REPLY_BYTES_MAX };
    return http_session_send(cli->session, &request);
}

static BelfryError code_of(int status) {
    if (status == 401)
        return BELFRY_ERROR_UNAUTHORIZED;
    if (status == 404)
        return BELFRY_ERROR_NOT_FOUND;
    if (status == 412)
        return BELFRY_ERROR_STALE;
    return status >= 502 && status <= 504 ? BELFRY_ERROR_UNAVAILABLE : BELFRY_ERROR_FAILED;
}

static json_t *reply_read(const Cli *cli, const char *server, const HttpReply *reply,
                          const RestCall *call, GError **error) {
    bool success = reply->status >= 200 && reply->status < 300;
    g_autofree char *warning = success ? http_reply_header(reply, "Belfry-Warning") : NULL;
    if (warning)
        print_error("warning: %s", warning);
    if (success && (call->sink || !reply->body_size))
        return json_object();
    json_auto_t *json = json_loadb(reply->body, reply->body_size, JSON_ALLOW_NUL, NULL);
    if (success && json_is_object(json))
        return json_incref(json);
    if (call->problems)
        *call->problems = json_incref(json_object_get(json, "errors"));
    const char *detail = json_string_value(json_object_get(json, "detail"));
    bool lacks_token = reply->status == 401 && !cli->token && !g_str_equal(call->path, "/login");
    g_autofree char *login = lacks_token ? login_read(server) : NULL;
    if (login && detail)
        error_set(error, BELFRY_ERROR_UNAUTHORIZED, "%s\nRun `belfry login`, or `belfry logout`.",
                  detail);
    else if (lacks_token)
        error_set(error, BELFRY_ERROR_UNAUTHORIZED,
                  "%s wants a token: set BELFRY_TOKEN, run `belfry login`, or run as the node's "
                  "account on its machine",
                  server);
    else if (detail)
        error_set(error, code_of(reply->status), "%s", detail);
    else
        error_set(error, code_of(reply->status), "%s answered HTTP %d, and not as a node does",
                  server, reply->status);
    return NULL;
}

json_t *rest_call(Cli *cli, const RestCall *call, GError **error) {
    if (!rest_connect(cli, error))
        return NULL;
    char **server = cli->servers;
    const HttpReply *reply = send_to(cli, *server, call);
    while (reply->outcome == HTTP_NOT_SENT && server[1])
        reply = send_to(cli, *++server, call);
    if (reply->outcome == HTTP_ANSWERED)
        return reply_read(cli, *server, reply, call, error);
    if (reply->outcome == HTTP_NOT_SENT)
        error_set(error, BELFRY_ERROR_UNAVAILABLE,
                  "cannot reach %s: %s\nStart a node with `belfry serve`, or set BELFRY_SERVER.",
                  *server, reply->error);
    else
        error_set(error, BELFRY_ERROR_UNAVAILABLE, "no whole reply from %s: %s%s", *server,
                  reply->error, call->method ? "\nThe request may have taken effect." : "");
    return NULL;
}

json_t *rest_get(Cli *cli, const char *path, GError **error) {
    return rest_call(cli, &(RestCall){ .path = path }, error);
}

json_t *rest_post(Cli *cli, const char *path, const json_t *body, GError **error) {
    json_auto_t *empty = json_object();
    return rest_call(
        cli, &(RestCall){ .method = "POST", .path = path, .body = body ? body : empty }, error);
}

void rest_sleep(int *round) {
    *round = MIN(*round + 1, 25);
    g_usleep((gulong)*round * 20 * G_TIME_SPAN_MILLISECOND);
}

json_t *rest_poll(Cli *cli, const char *path, GError **error) {
    int64_t deadline_us = g_get_monotonic_time() + PATIENCE_S * G_TIME_SPAN_SECOND;
    for (int round = 0; g_get_monotonic_time() < deadline_us; rest_sleep(&round)) {
        json_t *reply = rest_get(cli, path, error);
        if (reply || !g_error_matches(*error, BELFRY_ERROR, BELFRY_ERROR_UNAVAILABLE))
            return reply;
        g_clear_error(error);
    }
    return rest_get(cli, path, error);
}

static void warn_of_unreadable(const json_t *items) {
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        if (value_at(item, "unreadable"))
            print_error("warning: %s%s%s is unreadable: %s", string_at(item, "app"),
                        value_at(item, "app") ? "/" : "", string_at(item, "name"),
                        string_at(item, "unreadable"));
    }
}

bool rest_print_list(Cli *cli, const RestCall *call, int64_t limit, const Column *columns,
                     GError **error) {
    if (!cli_flag_number(cli, "limit", INT32_MAX, &limit, error))
        return false;
    json_auto_t *query = call->query ? json_deep_copy(call->query) : json_object();
    Table table = { .columns = columns, .json = cli->json };
    for (int64_t left = limit ? limit : INT64_MAX; left > 0;) {
        json_object_set_new(query, "limit", json_sprintf("%" PRId64, MIN(left, PAGE_ITEMS)));
        json_auto_t *page =
            rest_call(cli, &(RestCall){ .path = call->path, .query = query }, error);
        if (!page)
            return false;
        table_add(&table, json_object_get(page, "items"));
        warn_of_unreadable(json_object_get(page, "items"));
        left -= (int64_t)json_array_size(json_object_get(page, "items"));
        if (!json_is_string(json_object_get(page, "next")))
            break;
        json_object_set(query, "cursor", json_object_get(page, "next"));
    }
    table_end(&table);
    return true;
}

json_t *rest_create(Cli *cli, const char *path, const json_t *body, const char *name,
                    GError **error) {
    RestCall call = { .method = "PUT", .path = path, .body = body, .header = "If-None-Match: *" };
    json_t *created = rest_call(cli, &call, error);
    if (!created && g_error_matches(*error, BELFRY_ERROR, BELFRY_ERROR_STALE)) {
        g_clear_error(error);
        error_set(error, BELFRY_ERROR_CONFLICT, "%s exists already", name);
    }
    return created;
}

bool rest_remove(Cli *cli, const char *path, const char *name, GError **error) {
    json_auto_t *reply = rest_call(cli, &(RestCall){ .method = "DELETE", .path = path }, error);
    return reply && print_result(cli, reply, "removed %s", name);
}

char *rest_path(const char *prefix, const char *name, const char *suffix) {
    /* A path loses its dot segments on the way, and would then name something else. */
    bool dots = !name[strspn(name, ".")];
    g_autofree char *escaped = dots ? g_strdup("%20") : g_uri_escape_string(name, NULL, false);
    return g_strconcat(prefix, "/", escaped, suffix, NULL);
}

char *rest_job_path(Cli *cli, const char *job, const char *suffix, GError **error) {
    g_auto(GStrv) names = g_strsplit(job, "/", -1);
    if (g_strv_length(names) != 2) {
        cli_misuse(cli, error, "'%s' is not APP/NAME", job);
        return NULL;
    }
    if (!name_check(names[0], error) || !name_check(names[1], error)) {
        cli_misuse_of(cli, NULL, error);
        return NULL;
    }
    g_autofree char *jobs = rest_path("/apps", names[0], "/jobs");
    return rest_path(jobs, names[1], suffix);
}

void rest_put_time(const Cli *cli, json_t *object, const char *name, const char *direction) {
    const char *time = cli_flag(cli, name);
    int64_t duration_ms;
    if (time)
        json_object_set_new(
            object, name,
            json_sprintf("%s%s", duration_parse(time, &duration_ms, NULL) ? direction : "", time));
}

void rest_query_times(const Cli *cli, json_t *query) {
    rest_put_time(cli, query, "since", "now-");
    rest_put_time(cli, query, "until", "now-");
    const char *until = cli_flag(cli, "until");
    int64_t start_ms;
    if (until && !strchr(until, ':') && instant_parse(until, zone_utc(), &start_ms, NULL))
        print_error("warning: --until is the start of %s, so that day is left out", until);
}
