/* inboxes.h: what waits for each linked executor at this node: its offers and cancels, and its
 * poll.
 *
 * Pure: effects, polls, mail and the time go in, and replies and mail come out of
 * inboxes_next_output. Nothing here is kept safe: the engine repeats what goes unacknowledged. */
#pragma once
#include "model/partition.h"
#include "roster/members.h"

typedef struct Inboxes Inboxes;

/* Whether the node still holds the lease of that run's partition. */
typedef bool (*MaySend)(void *data, int64_t run_id);

/* Borrows the members. With `is_shared`, what no poll here fetches is mailed to the other nodes. */
Inboxes *inboxes_new(Members *members, bool is_shared, MaySend may_send, void *data);
void inboxes_free(Inboxes *inboxes);

/* A reply to `poll`; or, if that is NULL, a MAIL_LINK for `to`. The caller frees both strings. */
typedef struct {
    void *poll;
    char *to;
    char *text; /* Of a reply, as link_reply_decode reads it. */
} InboxOutput;

bool inboxes_next_output(Inboxes *inboxes, InboxOutput *out); /* Oldest first. */

/* When inboxes_tick is due, in monotonic time; INT64_MAX for never. Any call may change it. */
int64_t inboxes_due_ms(const Inboxes *inboxes);
void inboxes_tick(Inboxes *inboxes, RosterTime now);

/* Takes over the effect's contents. It uses neither the members nor `now.clock_ms`. */
void inboxes_add_effect(Inboxes *inboxes, Effect *effect, RosterTime now);
/* Takes mail that another node forwarded. False if no poll waits here for it any more. */
bool inboxes_add_mail(Inboxes *inboxes, const char *to, const char *mail, RosterTime now);

/* `poll` is the caller's handle of the call. It gets one reply: once there is something to say,
 * after wait_ms, when the executor's next poll comes, or at a hang-up. */
void inboxes_park(Inboxes *inboxes, const App *app, const char *incarnation, void *poll,
                  int64_t wait_ms, RosterTime now);
void inboxes_hang_up(Inboxes *inboxes, void *poll, RosterTime now);
void inboxes_answer_all(Inboxes *inboxes, RosterTime now); /* With nothing, as the node stops. */

/* The mail addresses of the executors whose polls wait here. The caller owns the list. */
GStrv inboxes_waiting(const Inboxes *inboxes);
/* The partitions whose effects are about to be answered with, or forwarded. A hand-over would drop
 * those. None for a lone node, which has no heir, and whose effects may wait for long. */
PartitionSet inboxes_unsent(const Inboxes *inboxes);
