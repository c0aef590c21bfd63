/* defer.h: takes a request from the loop's thread to a worker. */
#pragma once
#include "api/call/service.h"
#include "net/server/server.h"

/* Runs on a worker, and must reply to the exchange. */
typedef void (*ExchangeWork)(Api *api, Store *store, HttpExchange *exchange);

/* Hands the exchange to a lane, or answers 503 if that is full. */
void api_defer(Api *api, LaneKind lane, HttpExchange *exchange, ExchangeWork work);
