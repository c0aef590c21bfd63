/* service.h: the inside of the Api, for the files of this folder. */
#pragma once
#include "api/api.h"
#include "api/lane.h"
#include "api/throttle.h"

typedef enum {
    LANE_OF_METHOD,
    LANE_READ,
    LANE_WRITE,
    LANE_PASSWORD, /* Hashing is slow on purpose, and anybody may ask for it. */
    LANE_SLOW,     /* What waits for an executor or a channel, or reads the whole store. */
    LANE_BULK,     /* What builds a reply of any size in memory: one at a time. */
    LANE_METRICS,
    LANE_WIRE,
    LANE_COUNT,
} LaneKind;

struct Api {
    ApiHost host;
    Lane *lanes[LANE_COUNT];
    gssize waiting_bytes; /* Atomic. */
    Throttle *throttle;
    char *local_token;
    GMutex log_lock;
    GHashTable *log_readers; /* A stock executor's address to the number of calls that read it. */
    GHashTable *scrapers; /* Hashes of the tokens that last read /metrics. LANE_METRICS's alone. */
};

/* Runs on a worker, and must reply to the exchange. */
typedef void (*ExchangeWork)(Api *api, Store *store, HttpExchange *exchange);

/* Hands the exchange to a lane, or answers 503 if that is full. */
void api_defer(Api *api, LaneKind lane, HttpExchange *exchange, ExchangeWork work);
