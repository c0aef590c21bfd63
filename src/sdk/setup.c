/* The settings of an executor: their checks and defaults. */
#include "protocol/json_text.h"
#include "sdk/declared.h"
#include "sdk/executor.h"

#include <string.h>

static void replace(char **place, const char *text) {
    g_free(*place);
    *place = g_strdup(text);
}

static void check_url(BelfryExecutor *executor, const char *what, const char *url) {
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : "";
    bool is_http = g_str_equal(scheme, "http") || g_str_equal(scheme, "https");
    if (uri && g_uri_get_userinfo(uri))
        executor_refuse(executor, "%s must not hold a user or password", what);
    else if (!is_http || !g_uri_get_host(uri) || !*g_uri_get_host(uri))
        executor_refuse(executor, "%s '%s' is not a URL such as http://host:8080", what, url);
}

bool url_is_local(const char *url) {
    g_autofree char *host = NULL;
    g_uri_split(url, G_URI_FLAGS_ENCODED, NULL, NULL, &host, NULL, NULL, NULL, NULL, NULL);
    return host && (g_str_has_prefix(host, "127.") || g_str_equal(host, "::1") ||
                    g_ascii_strcasecmp(host, "localhost") == 0);
}

void belfry_executor_set_server(BelfryExecutor *executor, const char *urls) {
    g_auto(GStrv) parts = g_strsplit(urls ? urls : "", ",", -1);
    g_autoptr(GStrvBuilder) servers = g_strv_builder_new();
    for (char **part = parts; *part; part++) {
        char *url = g_strstrip(*part);
        if (!*url)
            continue;
        check_url(executor, "the server", url);
        for (char *end = url + strlen(url); end > url && end[-1] == '/'; end--)
            end[-1] = '\0';
        g_strv_builder_add(servers, url);
    }
    g_strfreev(executor->servers);
    executor->servers = g_strv_builder_end(servers);
}

void belfry_executor_set_token(BelfryExecutor *executor, const char *token) {
    replace(&executor->token, token);
    if (token && strpbrk(g_strstrip(executor->token), "\r\n"))
        executor_refuse(executor, "the app's token must be one line");
}

void belfry_executor_set_name(BelfryExecutor *executor, const char *name) {
    replace(&executor->name, name);
}

void belfry_executor_set_label(BelfryExecutor *executor, const char *key, const char *value) {
    if (!executor_check_name(executor, "a label's key", key))
        return;
    if (json_object_set_new(executor->labels, key, json_string(value)) != 0)
        executor_refuse(executor, "the value of label '%s' must be UTF-8", key);
    if (json_object_size(executor->labels) > LINK_MAX_LABELS)
        executor_refuse(executor, "an executor has at most %d labels", LINK_MAX_LABELS);
}

void belfry_executor_set_capacity(BelfryExecutor *executor, int runs) {
    if (runs < 1 || runs > LINK_MAX_CAPACITY)
        executor_refuse(executor, "the capacity must be from 1 to %d", LINK_MAX_CAPACITY);
    executor->capacity = runs;
}

void belfry_executor_set_threads(BelfryExecutor *executor, int threads) {
    if (threads < 1 || threads > EXECUTOR_MAX_THREADS)
        executor_refuse(executor, "the threads must number from 1 to %d", EXECUTOR_MAX_THREADS);
    executor->threads = threads;
}

void belfry_executor_set_resources(BelfryExecutor *executor, double cores, int64_t memory_bytes) {
    if (!(cores >= 0 && cores <= LINK_MAX_CAPACITY))
        executor_refuse(executor, "the cores must number from 0 to %d", LINK_MAX_CAPACITY);
    if (memory_bytes < 0 || memory_bytes > INT64_C(1) << 50)
        executor_refuse(executor, "the memory must be from 0 to 1 PiB");
    executor->cpu = cores;
    executor->memory = memory_bytes;
}

void belfry_executor_set_grace_ms(BelfryExecutor *executor, int64_t grace_ms) {
    if (grace_ms < 0)
        executor_refuse(executor, "the grace period must not be negative");
    executor->grace_ms = grace_ms;
}

void belfry_executor_set_data(BelfryExecutor *executor, const char *folder) {
    replace(&executor->data, folder);
}

void belfry_executor_set_ca_file(BelfryExecutor *executor, const char *path) {
    if (path && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        executor_refuse(executor, "the CA file '%s' does not exist", path);
    replace(&executor->ca_file, path);
}

void belfry_executor_serve_xxl_job(BelfryExecutor *executor, const char *listen,
                                   const char *address) {
    executor_check_name(executor, "the address to listen on", listen);
    if (address)
        check_url(executor, "the address to register", address);
    replace(&executor->listen, listen);
    replace(&executor->address, address);
}

void belfry_executor_set_logger(BelfryExecutor *executor, BelfryLogger logger, void *data) {
    executor->logger = logger;
    executor->logger_data = data;
}

static const char *variable_or(const char *name, const char *fallback) {
    const char *value = g_getenv(name);
    return value && *value ? value : fallback;
}

static void take_token_from_environment(BelfryExecutor *executor) {
    const char *token = variable_or("BELFRY_APP_TOKEN", NULL);
    const char *path = variable_or("BELFRY_APP_TOKEN_FILE", NULL);
    g_autofree char *content = NULL;
    g_autoptr(GError) error = NULL;
    if (!token && path && !g_file_get_contents(path, &content, NULL, &error))
        executor_refuse(executor, "BELFRY_APP_TOKEN_FILE: %s", error->message);
    if (content)
        token = content + byte_order_mark_size(content);
    belfry_executor_set_token(executor, token ? token : "");
}

void executor_complete_setup(BelfryExecutor *executor) {
    if (!executor->servers)
        belfry_executor_set_server(executor, variable_or("BELFRY_SERVER", "http://127.0.0.1:8080"));
    if (!executor->name)
        executor->name = g_strdup(variable_or("BELFRY_NAME", g_get_host_name()));
    if (!executor->token)
        take_token_from_environment(executor);
    if (executor->threads == 0)
        executor->threads = MIN(executor->capacity, EXECUTOR_MAX_THREADS);

    executor_check_name(executor, "the app's name", executor->app);
    executor_check_name(executor, "the executor's name", executor->name);
    if (!executor->servers[0])
        executor_refuse(executor, "the list of servers is empty");
    if (executor->listen && !executor->data)
        executor_refuse(executor, "serving XXL-JOB needs a data folder, for the runs' logs");
    if (executor->listen && executor->declared->len > 0)
        executor_refuse(executor, "jobs cannot be declared to an XXL-JOB centre");
    declared_check(executor);

    executor->incarnation =
        g_strdup_printf("%08x%08x%08x", arc4random(), arc4random(), arc4random());
    executor->sender = (LinkSender){ executor->app, executor->name, executor->incarnation };
}
