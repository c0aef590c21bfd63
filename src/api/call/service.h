/* service.h: the inside of the Api: its workers, and what they share. */
#pragma once
#include "api/auth/authenticate.h"
#include "api/auth/throttle.h"
#include "api/call/host.h"
#include "api/call/lane.h"

typedef enum {
    LANE_OF_METHOD,
    LANE_READ,
    LANE_WRITE,
    LANE_PASSWORD, /* Hashing is slow on purpose, and anybody may ask for it. */
    LANE_SLOW,     /* What waits for an executor or a channel, or reads the whole store. */
    LANE_BULK,     /* What builds a reply of any size in memory: one at a time. */
    LANE_METRICS,
    LANE_WIRE,
    LANE_TRIGGERS,  /* Records the triggers that have been stored, and replies to them. */
    LANE_HOOKS,     /* Anybody may call a hook, so a flood of that must not delay other writes. */
    LANE_DIRECTORY, /* Sign-ins that wait for a directory, which may hang. */
    LANE_BROWSER,   /* Those that wait for an OpenID provider. */
    LANE_COUNT,
} LaneKind;

struct Api {
    ApiHost host;
    Lane *lanes[LANE_COUNT];
    gssize waiting_bytes; /* Atomic. */
    Throttle *throttle;
    Throttle *directory_throttle; /* Apart, so that nothing there can touch a local user's count. */
    Auth auth;
    struct Rechecks *rechecks;
    GMutex triggers_lock;
    GQueue stored_triggers; /* For LANE_TRIGGERS. Each holds a connection, which bounds them. */
    struct RequestGroup *open_group; /* Under that lock too: see http/groups.h. */
    _Atomic bool stores_keys; /* The store's format is known to allow delayed and keyed firings. */

    GMutex log_lock;
    GHashTable *log_readers; /* A stock executor's address to the number of calls that read it. */
    GHashTable *scrapers; /* Hashes of the tokens that last read /metrics. LANE_METRICS's alone. */
};
