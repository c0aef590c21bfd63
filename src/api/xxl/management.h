/* management.h: the routes through which scripts and starters manage an XXL-JOB centre. */
#pragma once
#include "api/call/host.h"
#include "net/server/server.h"

/* On the loop's thread. False, with the exchange untouched, if the path is none of these. */
bool xxl_management_handle(Api *api, HttpExchange *exchange);
