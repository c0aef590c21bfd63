/* groups.h: small requests that wait for a worker together, and share what it reads for them. All
 * have come before it reads, so none sees an older token or job than it would have seen alone. */
#pragma once
#include "api/call/service.h"
#include "net/server/server.h"

/* What the worker has read for the group so far. Each table owns its keys and values. */
typedef struct {
    GHashTable *callers; /* Token to Caller. */
    GHashTable *jobs;    /* APP/NAME to Job. */
} GroupReads;

/* Runs on a worker, and must reply to the exchange. */
typedef void (*GroupWork)(Api *api, Store *store, HttpExchange *exchange, GroupReads *reads);

/* As api_defer on LANE_WRITE. Every call must give the same `work`. */
void api_defer_in_group(Api *api, HttpExchange *exchange, GroupWork work);
