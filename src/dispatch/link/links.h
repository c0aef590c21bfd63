/* links.h: runs the inboxes of linked executors on the loop, with HTTP calls as their polls.
 * For the loop's thread. inboxes.h explains each call. */
#pragma once
#include "dispatch/calls/sink.h"
#include "model/partition.h"
#include "net/server/server.h"
#include "roster/roster_loop.h"

typedef struct Links Links;

/* Borrows all of these, which must outlast it. */
Links *links_new(Loop *loop, Roster *roster, const Sink *sink);
void links_free(Links *links); /* Answers the polls that wait. */

void links_perform(Links *links, Effect *effect); /* Takes over the effect's contents. */
void links_park(Links *links, const App *app, const char *incarnation, HttpExchange *exchange,
                int64_t wait_ms); /* Takes over the exchange. */
bool links_take_letter(Links *links, const char *to, const char *mail);

GStrv links_waiting(const Links *links);
PartitionSet links_unsent(const Links *links);
