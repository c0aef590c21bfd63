/* lease.h: how far a node may renew a linked executor's lease. For the loop's thread.
 *
 * Other nodes give the executor up by the polls that reach the store, and may then repeat its runs.
 * An executor that heeds when_cut_off is told how old the last such poll is, and stops those runs
 * by itself. For any other the node keeps a list of them, and cancels them in time. */
#pragma once
#include "protocol/link.h"
#include "roster/roster.h"

/* What the reply to a poll must say. */
typedef struct {
    int64_t lease_ms, unshared_ms;
    GArray *cancels; /* Of run ids; may be NULL. */
} Renewal;

void renewal_clear(Renewal *renewal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Renewal, renewal_clear)

Renewal roster_renew(Roster *roster, int32_t app_id, const char *incarnation, int64_t lease_ms);

/* How old an offer may be, to be handed out now; negative if none may. One that is older was made
 * before a lapse of the lease ended, so its run may have been given up and repeated since. */
int64_t roster_offer_life_ms(Roster *roster, int32_t app_id, const char *incarnation,
                             int64_t longest_ms);

/* Any thread. The next reply is to cancel these runs (int64_t), in place of any named before. */
void roster_cancel_ended(Roster *roster, const Executor *executor, GArray *run_ids);

/* These two keep the list: a reply's offers join it, and refused or cancelled runs leave it. */
void roster_note_reply(Roster *roster, int32_t app_id, const char *incarnation, const char *reply);
void roster_note_acknowledgements(Roster *roster, const Executor *executor, const LinkPoll *poll);

/* For a node that is cut off from the store. True every other time, so that an executor with
 * nowhere better to go keeps its other runs; but always if the list may lack some of its runs. */
bool roster_turn_away(Roster *roster, const Executor *executor);
