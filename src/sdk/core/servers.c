#include "sdk/core/servers.h"

enum {
    FIRST_BACKOFF_MS = 100,
    LAST_BACKOFF_MS = 2000,
};

Servers servers_make(const SdkHost *host, const char *const *urls, uint32_t seed) {
    return (Servers){
        .host = host,
        .urls = urls,
        .troubles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .jitter = g_rand_new_with_seed(seed),
    };
}

void servers_clear(Servers *servers) {
    g_hash_table_unref(servers->troubles);
    g_rand_free(servers->jitter);
}

/* The status tells the kinds apart: a cause may hold a time or a port that differs each time. */
void servers_warn_once(Servers *servers, unsigned server, int status, const char *cause) {
    if (g_hash_table_add(servers->troubles, g_strdup_printf("%u %d", server, status)))
        sdk_host_log(servers->host, true, "%s: %s; trying again", servers->urls[server], cause);
}

void servers_note_failure(Servers *servers, unsigned server, int status, const char *cause) {
    servers_warn_once(servers, server, status, cause);
    servers->is_failing = true;
    if (server == servers->current)
        servers->current = servers->urls[server + 1] ? server + 1 : 0;
}

void servers_note_success(Servers *servers) {
    if (!servers->is_failing)
        return;
    sdk_host_log(servers->host, false, "%s answers", servers->urls[servers->current]);
    servers->is_failing = false;
    g_hash_table_remove_all(servers->troubles);
}

int64_t servers_backoff_ms(Servers *servers, unsigned failures) {
    int32_t limit_ms = MIN(FIRST_BACKOFF_MS << MIN(failures, 8), LAST_BACKOFF_MS);
    return g_rand_int_range(servers->jitter, limit_ms / 2, limit_ms);
}
