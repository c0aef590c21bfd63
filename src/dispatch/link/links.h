/* links.h: performs effects on linked executors, by answering their polls. For the loop's thread.
 * Nothing here is kept safe: the engine repeats whatever goes unacknowledged. */
#pragma once
#include "dispatch/calls/sink.h"
#include "model/partition.h"
#include "net/server/server.h"
#include "roster/roster_loop.h"

typedef struct Links Links;

/* Borrows all of these, which must outlast it. */
Links *links_new(Loop *loop, Roster *roster, const Clock *clock, const Sink *sink);
void links_free(Links *links); /* Answers the polls that wait. */

/* Takes over the effect's contents. */
void links_perform(Links *links, Effect *effect);

/* Takes over the exchange, and answers it once there is something to say, or after wait_ms. */
void links_park(Links *links, const App *app, const char *incarnation, HttpExchange *exchange,
                int64_t wait_ms);

/* The addresses of the executors whose polls wait here. The caller owns the list. */
GStrv links_waiting(const Links *links);

/* The partitions whose effects are about to be answered with, or forwarded. A hand-over would drop
 * those. None for a lone node, which has no heir, and whose effects may wait for long. */
PartitionSet links_unsent(const Links *links);

/* Takes a letter that another node forwarded. False if no poll waits here for it any more. */
bool links_take_letter(Links *links, const char *to, const char *letter);
