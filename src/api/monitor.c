#include "api/monitor.h"

#include "api/auth/secret.h"
#include "api/http/defer.h"
#include "api/http/reply.h"
#include "api/http/rest.h"
#include "metrics/job_series.h"

enum {
    SCRAPE_DEADLINE_MS = 2000
};

void monitor_health(Api *api G_GNUC_UNUSED, HttpExchange *exchange) {
    http_exchange_reply(exchange, 200, "text/plain", "ok\n", -1);
}

void monitor_readiness(Api *api, HttpExchange *exchange) {
    g_autoptr(GError) error = NULL;
    if (owner_is_ready(api->host.owner, &error))
        http_exchange_reply(exchange, 200, "text/plain", "ok\n", -1);
    else
        reply_problem(exchange, 503, error->message);
}

/* Metrics matter most while the store is away, so then a token's last answer stands. */
static bool may_scrape(Api *api, Store *store, HttpExchange *exchange, GError **error) {
    const char *token = rest_bearer_token(exchange);
    g_autofree char *hash = secret_hash_token(token ? token : "");
    store_set_deadline(store, SCRAPE_DEADLINE_MS);
    g_autoptr(Caller) caller = rest_authenticate(api, store, exchange, error);
    store_set_deadline(store, STORE_DEADLINE_MS);
    if (g_error_matches(*error, BELFRY_ERROR, BELFRY_ERROR_UNAVAILABLE))
        return g_hash_table_contains(api->scrapers, hash);
    bool allowed = caller && caller_require(caller, ALL_APPS, ROLE_VIEWER, error);
    if (allowed && token)
        g_hash_table_add(api->scrapers, g_steal_pointer(&hash));
    else
        g_hash_table_remove(api->scrapers, hash);
    return allowed;
}

static void serve_metrics(Api *api, Store *store, HttpExchange *exchange) {
    g_autoptr(GError) error = NULL;
    if (!may_scrape(api, store, exchange, &error)) {
        reply_error(exchange, error, NULL);
        return;
    }
    GString *text = g_string_new(NULL);
    metrics_write(api->host.metrics, api->host.roster, text);
    alerter_write_metrics(api->host.alerter, text);
    bool of_all_jobs = g_strcmp0(http_exchange_query(exchange, "jobs"), "true") == 0;
    /* A slow store must not cost the scrape the node's own series. */
    store_set_deadline(store, of_all_jobs ? STORE_DEADLINE_MS : SCRAPE_DEADLINE_MS);
    if (!error && !job_series_write(store, of_all_jobs, text, &error))
        g_warning("/metrics lacks its jobs: %s", error->message);
    store_set_deadline(store, STORE_DEADLINE_MS);
    http_exchange_reply_bytes(exchange, 200, METRICS_CONTENT_TYPE, g_string_free_to_bytes(text));
}

void monitor_metrics(Api *api, HttpExchange *exchange) {
    api_defer(api, LANE_METRICS, exchange, serve_metrics);
}
