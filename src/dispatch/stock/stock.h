/* stock.h: performs effects on stock executors, over XXL-JOB's wire. It makes the calls that
 * send_queues.h decides on. For the loop's thread. */
#pragma once
#include "dispatch/calls/sink.h"
#include "net/client/client.h"
#include "roster/roster_loop.h"

typedef struct Stock Stock;

/* Borrows all of these, which must outlast it. The CA file and the token may be NULL. */
Stock *stock_new(Loop *loop, const char *ca_file, Roster *roster, const Clock *clock,
                 const Sink *sink, const char *shared_token);
void stock_free(Stock *stock); /* Calls that are under way get no answer. */

/* Takes over the effect's contents. Exactly one event answers it, never from in here. */
void stock_perform(Stock *stock, Effect *effect);

PartitionSet stock_starting(const Stock *stock); /* See send_queues_starting. */
unsigned stock_queue_depth(const Stock *stock);
