/* wire.h: the routes that executors call: XXL-JOB's registry and callback, and the link.
 * They run on the loop's thread, since every run passes through them. */
#pragma once
#include "api/api.h"
#include "cluster/owner_loop.h"
#include "dispatch/stock/upstream.h"

/* All that this points to must outlast every request. */
typedef struct {
    Loop *loop;
    Api *api;
    Owner *owner;
    Roster *roster;
    Upstream *upstream;       /* May be NULL. */
    const char *shared_token; /* May be NULL. */
    bool is_closed;           /* Set it before closing the owner. */
    int64_t warned_us;
} Wire;

/* Takes over the exchange if it is for one of these routes. */
bool wire_handle(Wire *wire, HttpExchange *exchange);
