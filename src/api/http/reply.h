/* reply.h: JSON replies and RFC 9457 errors. Each ends the exchange, and borrows the rest. */
#pragma once
#include <jansson.h>

#include "net/server/server.h"

void reply_json(HttpExchange *exchange, int status, const json_t *body);
void reply_problem(HttpExchange *exchange, int status, const char *detail);
/* `problems` is a list of {path, message}, or NULL for that of the error. */
void reply_error(HttpExchange *exchange, const GError *error, json_t *problems);
