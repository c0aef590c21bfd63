#include <sodium.h>

#include "api/auth/proxies.h"
#include "api/auth/secret.h"
#include "api/console.h"
#include "api/declare.h"
#include "api/http/browser_sign_in.h"
#include "api/http/hooks.h"
#include "api/http/reply.h"
#include "api/http/rest.h"
#include "api/monitor.h"
#include "api/people/rechecks.h"
#include "api/routes/route.h"
#include "api/xxl/management.h"
#include "protocol/link.h"

static const struct {
    unsigned threads, queue_limit;
} lane_sizes[LANE_COUNT] = {
    [LANE_DIRECTORY] = { 4, 32 }, [LANE_BROWSER] = { 4, 32 },   [LANE_READ] = { 4, 1024 },
    [LANE_WRITE] = { 4, 1024 },   [LANE_PASSWORD] = { 1, 128 }, [LANE_SLOW] = { 8, 64 },
    [LANE_METRICS] = { 1, 16 },   [LANE_WIRE] = { 2, 4096 },    [LANE_BULK] = { 1, 64 },
    [LANE_TRIGGERS] = { 1, 2 },   [LANE_HOOKS] = { 2, 1024 },
};

/* The routes outside API_PREFIX, apart from the console's and XXL-JOB's. */
static const struct {
    const char *method, *path;
    void (*handle)(Api *api, HttpExchange *exchange);
} fixed_routes[] = {
    { "GET", "/healthz", monitor_health },
    { "GET", "/readyz", monitor_readiness },
    { "GET", "/metrics", monitor_metrics },
    { "POST", LINK_DECLARE_PATH, declare_handle },
};

Api *api_new(const ApiHost *host, GError **error) {
    if (sodium_init() < 0) {
        error_set(error, BELFRY_ERROR_FAILED, "libsodium cannot start");
        return NULL;
    }
    Guard *proxies = sign_in_check_settings(host->settings, error)
                         ? proxies_new(settings_list(host->settings, "trusted-proxy"), error)
                         : NULL;
    if (!proxies)
        return NULL;
    Api *api = g_new0(Api, 1);
    api->host = *host;
    api->throttle = throttle_new();
    api->directory_throttle = throttle_new();
    api->auth = (Auth){ .admin_token = host->admin_token,
                        .shared_token = host->shared_token,
                        .local_token = secret_new_token(TOKEN_PREFIX),
                        .owner = host->owner,
                        .proxies = proxies };
    g_mutex_init(&api->triggers_lock);
    g_mutex_init(&api->log_lock);
    api->log_readers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    api->scrapers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int lane = LANE_READ; lane < LANE_COUNT; lane++)
        api->lanes[lane] = lane_new(lane_sizes[lane].threads, lane_sizes[lane].queue_limit);
    api->rechecks = rechecks_start(api);
    return api;
}

const char *api_local_token(const Api *api) {
    return api->auth.local_token;
}

void api_stop(Api *api) {
    for (int lane = LANE_READ; lane < LANE_COUNT; lane++)
        lane_stop(api->lanes[lane]);
    g_clear_pointer(&api->rechecks, rechecks_stop);
}

void api_free(Api *api) {
    if (!api)
        return;
    api_stop(api);
    for (int lane = LANE_READ; lane < LANE_COUNT; lane++)
        lane_free(api->lanes[lane]);
    throttle_free(api->throttle);
    throttle_free(api->directory_throttle);
    g_free(api->auth.local_token);
    guard_free(api->auth.proxies);
    g_mutex_clear(&api->triggers_lock);
    g_mutex_clear(&api->log_lock);
    g_hash_table_unref(api->log_readers);
    g_hash_table_unref(api->scrapers);
    g_free(api);
}

typedef struct {
    StorePool *stores;
    ApiWork work;
    void *data;
} Chore;

static void do_chore(void *data, bool abandoned G_GNUC_UNUSED) {
    g_autofree Chore *chore = data;
    g_autoptr(Store) store = store_take(chore->stores);
    chore->work(store, chore->data);
}

bool api_run(Api *api, ApiWork work, void *data) {
    Chore *chore = g_new(Chore, 1);
    *chore = (Chore){ api->host.stores, work, data };
    if (lane_push(api->lanes[LANE_WIRE], do_chore, chore))
        return true;
    g_free(chore);
    return false;
}

void api_handle(Api *api, HttpExchange *exchange) {
    const char *path = http_exchange_path(exchange);
    if (hooks_handle(api, exchange) || browser_sign_in_handle(api, exchange))
        return;
    if (g_str_has_prefix(path, API_PREFIX "/")) {
        rest_handle(api, exchange);
        return;
    }
    const char *method = http_exchange_method(exchange);
    if (g_str_equal(method, "HEAD"))
        method = "GET";
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_routes); i++) {
        if (g_str_equal(path, fixed_routes[i].path) &&
            g_str_equal(method, fixed_routes[i].method)) {
            fixed_routes[i].handle(api, exchange);
            return;
        }
    }
    if (g_str_equal(method, "GET") && console_handle(exchange))
        return;
    if (!xxl_management_handle(api, exchange))
        reply_problem(exchange, 404, "there is no such route");
}

json_t *api_openapi(void) {
    return openapi_describe(api_routes);
}
