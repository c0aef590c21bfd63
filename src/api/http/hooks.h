/* hooks.h: POST /hooks/APP/NAME, by which a webhook's sender triggers a job. */
#pragma once
#include "api/call/host.h"
#include "net/server/server.h"

/* False, with no reply, if the path is not a hook's. */
bool hooks_handle(Api *api, HttpExchange *exchange);
