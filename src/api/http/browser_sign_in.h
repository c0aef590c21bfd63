/* browser_sign_in.h: sends a browser to a provider, and lets it in when it comes back. */
#pragma once
#include "api/call/service.h"
#include "net/server/server.h"

/* On the loop's thread. False if the request is not for a method that is on. */
bool browser_sign_in_handle(Api *api, HttpExchange *exchange);
