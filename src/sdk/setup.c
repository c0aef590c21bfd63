/* The settings of an executor: their checks and defaults. */
#include "sdk/declared.h"
#include "sdk/executor.h"

static void replace(char **place, const char *text) {
    g_free(*place);
    *place = g_strdup(text);
}

/* Only the first mistake is kept. */
static GError **mistake(BelfryExecutor *executor) {
    return executor->error ? NULL : &executor->error;
}

void belfry_executor_set_server(BelfryExecutor *executor, const char *urls) {
    g_strfreev(executor->servers);
    executor->servers = access_parse_servers(urls, mistake(executor));
}

void belfry_executor_set_token(BelfryExecutor *executor, const char *token) {
    g_free(executor->token);
    executor->token = token ? access_parse_token(token, mistake(executor)) : NULL;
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
    access_check_ca_file(path, mistake(executor));
    replace(&executor->ca_file, path);
}

void belfry_executor_serve_xxl_job(BelfryExecutor *executor, const char *listen,
                                   const char *address) {
    executor_check_name(executor, "the address to listen on", listen);
    if (address)
        access_check_url("the address to register", address, mistake(executor));
    replace(&executor->listen, listen);
    replace(&executor->address, address);
}

void belfry_executor_set_logger(BelfryExecutor *executor, BelfryLogger logger, void *data) {
    executor->logger = logger;
    executor->logger_data = data;
}

void executor_complete_setup(BelfryExecutor *executor) {
    if (!executor->servers)
        executor->servers = access_default_servers(mistake(executor));
    if (!executor->name)
        executor->name = g_strdup(variable_or("BELFRY_NAME", g_get_host_name()));
    if (!executor->token)
        executor->token = access_default_token("BELFRY_APP_TOKEN", mistake(executor));
    if (executor->threads == 0)
        executor->threads = MIN(executor->capacity, EXECUTOR_MAX_THREADS);

    executor_check_name(executor, "the app's name", executor->app);
    executor_check_name(executor, "the executor's name", executor->name);
    if (executor->listen && !executor->data)
        executor_refuse(executor, "serving XXL-JOB needs a data folder, for the runs' logs");
    if (executor->listen && executor->declared->len > 0)
        executor_refuse(executor, "jobs cannot be declared to an XXL-JOB centre");
    declared_check(executor);

    executor->incarnation =
        g_strdup_printf("%08x%08x%08x", arc4random(), arc4random(), arc4random());
    executor->sender = (LinkSender){ executor->app, executor->name, executor->incarnation };
}
