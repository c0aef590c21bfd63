/* triggers.h: ends the requests that trigger a job, or cancel by key. No worker waits for a job's
 * owner, so thousands of triggers share each commit, and a few more record them in the audit trail.
 */
#pragma once
#include "api/call/call.h"
#include "net/server/server.h"

/* Sends call->trigger, and replies once it is stored and recorded, or refused. Borrows the call,
 * and adds the owner's answer to `reply`. */
void trigger_send(const Call *call, json_t *reply, HttpExchange *exchange);
