/* api.h: the REST API, the health and metrics routes and the console, as a node sees them. */
#pragma once
#include "api/call/host.h"
#include "net/server/server.h"

Api *api_new(const ApiHost *host, GError **error);
/* Refuses further work, and waits for the work in hand. Call it while the loop still turns, and
 * not on its thread, since that work may be waiting for the owner. */
void api_stop(Api *api);
void api_free(Api *api); /* Stops it first. Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Api, api_free)

/* On the loop's thread. Replies to the exchange, now or later. */
void api_handle(Api *api, HttpExchange *exchange);

/* Any thread. Calls `work` on a worker that neither queries nor sign-ins use.
 * False, with no call, if too much is waiting or the Api has stopped.
 */
typedef void (*ApiWork)(Store *store, void *data);
bool api_run(Api *api, ApiWork work, void *data);

/* An admin's token for the node's token file. It is stored nowhere else, and ends with the Api. */
const char *api_local_token(const Api *api);

/* The two functions below block, and need no running owner. */

/* Makes the user `admin` at a store's first start. If that took a random password, *out_password
 * is it, for the caller to show and free; else NULL. */
bool api_provision(Api *api, Store *store, char **out_password, GError **error);

/* Finds the app, or creates it with `auth`. APP_AUTH_SHARED creates none past 1,000 apps
 * (BELFRY_ERROR_LIMIT). The caller owns the app, and awaits its revision. */
App *api_ensure_app(Api *api, Store *store, const char *name, AppAuth auth, GError **error);

/* The OpenAPI document. It needs no node. The caller owns it. */
json_t *api_openapi(void);
