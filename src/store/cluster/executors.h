/* executors.h: the heartbeats that nodes have heard, registries' lists, and the executors that are
 * drained. Each node writes heartbeats of its own, so nodes never wait for one another. */
#pragma once
#include "model/executor/executor.h"
#include "store/store.h"

/* The store keeps these as numbers: add at the end only. */
typedef enum {
    PRESENCE_NONE,
    PRESENCE_LIVE,
    PRESENCE_LEFT,
    PRESENCE_EXPIRED,
    PRESENCE_DEAD
} Presence;

typedef struct {
    Executor *executor;
    char *key; /* Tells it from the app's other executors. Needed only to write. */
    Presence presence;
    int64_t order; /* Of one executor's heartbeats, the highest stands. */
    int64_t seen_ms;
    int64_t fresh_until_ms; /* By when a linked executor should poll again; else 0. */
} Heartbeat;

void heartbeat_clear(Heartbeat *beat);
GArray *heartbeat_array_new(void); /* Of Heartbeat; it clears them. */

bool store_write_heartbeats(Store *store, const char *node, const GArray *beats, int64_t now_ms,
                            GError **error);
/* The heartbeats that other nodes wrote since then, highest `order` first. The caller owns them. */
GArray *store_read_heartbeats(Store *store, const char *node, int64_t since_ms, GError **error);
bool store_forget_heartbeats(Store *store, int64_t written_before_ms, GError **error);

/* An app's last good list from its registry, of Executor. `service` tells one `discovery` of the
 * app from another. BELFRY_ERROR_NOT_FOUND if none is stored for it. The caller owns the array. */
GPtrArray *store_read_discovered(Store *store, int32_t app_id, const char *service, GError **error);
bool store_write_discovered(Store *store, int32_t app_id, const char *service,
                            const GPtrArray *executors, GError **error);
bool store_forget_discovered(Store *store, int32_t app_id, const char *service, GError **error);

bool store_set_drain(Store *store, const char *key, bool drained, GError **error);
/* The set of the drained executors' keys. The caller owns it. */
GHashTable *store_read_drains(Store *store, GError **error);
