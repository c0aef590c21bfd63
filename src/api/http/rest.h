/* rest.h: the table of routes, over HTTP. */
#pragma once
#include "api/call/call.h"
#include "net/server/server.h"

/* On the loop's thread, for a path under API_PREFIX. */
void rest_handle(Api *api, HttpExchange *exchange);

/* The token of `Authorization: Bearer`, borrowed, or NULL. */
const char *rest_bearer_token(const HttpExchange *exchange);

/* By the bearer token, or else by the console's cookie. Blocks. The caller owns the result. */
Caller *rest_authenticate(Api *api, Store *store, HttpExchange *exchange, GError **error);
