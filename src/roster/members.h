/* members.h: the roster's decisions: which executors are there, what the nodes share of them, and
 * how far a linked one's lease may be renewed.
 *
 * Pure: calls and the time go in, and news comes out of members_next_news. Arguments are borrowed.
 * roster.c runs it for a node. */
#pragma once
#include "engine/engine.h"
#include "protocol/link.h"
#include "roster/apps.h"
#include "roster/roster.h"
#include "store/cluster/executors.h"

#define ROSTER_APP_LIMIT 10000 /* Executors of one app, those that left lately included. */
#define ROSTER_SWEEP_MS 500

typedef struct Members Members;

typedef struct {
    int64_t clock_ms;     /* The node's clock, which may step. */
    int64_t monotonic_ms; /* Above 0. */
} RosterTime;

/* `expiry_ms` is for stock executors; a linked one has its app's lost_after. */
Members *members_new(bool is_shared, int64_t expiry_ms, RosterTime now);
void members_free(Members *members);

typedef struct {
    enum {
        MEMBER_UP,       /* For engine_executor_up. */
        MEMBER_DOWN,     /* For engine_executor_down. */
        MEMBER_UNSHARED, /* The next share should not wait for its turn. */
    } kind;
    Executor *executor; /* The caller's reference; NULL with MEMBER_UNSHARED. */
    Departure why;
} MemberNews;

bool members_next_news(Members *members, MemberNews *out); /* Oldest first. */
void members_announce(Members *members); /* Repeats MEMBER_UP for all, for a new engine. */

/* Apps and lists. */

void members_define_app(Members *members, App *app, RosterTime now);
void members_remove_app(Members *members, int32_t app_id);
const Apps *members_apps(const Members *members);
/* Replaces the app's discovered executors. With NULL it keeps them, and notes why they are stale.
 */
void members_discovered(Members *members, int32_t app_id, const GPtrArray *executors,
                        const char *staleness, RosterTime now);
char *drain_key(int32_t app_id, const char *name); /* The caller owns it. */
void members_set_drains(Members *members, GHashTable *drain_keys, RosterTime now);
void members_note_call(Members *members, const Executor *executor, bool answered, RosterTime now);

/* As roster_list and roster_staleness. */
GArray *members_list(const Members *members, int32_t app_id);
char *members_staleness(const Members *members, int32_t app_id);

/* Heartbeats. */

/* A registration or a poll. A linked executor gets no new runs once `next_within_ms` has passed
 * with no further poll. */
bool members_heartbeat(Members *members, Executor *executor, int64_t sequence,
                       int64_t next_within_ms, RosterTime now, GError **error);
void members_depart(Members *members, Executor *executor, Departure why, RosterTime now);
/* A linked executor's poll has ended, or its connection has, so its next poll is due soon. */
void members_expect(Members *members, int32_t app_id, const char *incarnation, int64_t within_ms,
                    RosterTime now);
/* Gives every executor its full time again, as after a step of the clock. */
void members_restart_expiry(Members *members, RosterTime now);
/* Every ROSTER_SWEEP_MS. No executor expires while heartbeats may be going unheard. */
void members_sweep(Members *members, bool can_hear, RosterTime now);

/* Sharing. One share is these steps in order, and ends at the first that the store fails. */

/* 1. Whether to read other nodes' heartbeats, and from when. Hand in the rows (Heartbeat). */
bool members_wants_heartbeats(const Members *members, RosterTime now, int64_t *since_ms);
void members_merge(Members *members, const GArray *beats, RosterTime read_at, RosterTime now);
/* 2. The rows (Heartbeat) to write. They stay as they are until members_note_written. */
const GArray *members_collect(Members *members);
void members_note_written(Members *members, RosterTime share_began, RosterTime now);
/* 3. The apps (int64_t) for store_stoppable_runs, which the caller owns; NULL if it is not time for
 * that. Hand in the rows (StoppableRun). */
GArray *members_wants_stoppable(const Members *members, RosterTime now);
void members_note_stoppable(Members *members, const GArray *runs, RosterTime read_at);

/* Stamps on the mail for a linked executor. stamps.c explains them. */

int64_t members_stamp(const Members *members, int32_t app_id, const char *incarnation);
/* Mail whose stamp is not above this may be of any age. */
int64_t members_doubted_stamp(const Members *members, int32_t app_id, const char *incarnation,
                              RosterTime now);

/* Leases of linked executors. lease.c explains them. */

/* What the reply to a poll must say. */
typedef struct {
    int64_t lease_ms, unshared_ms;
    GArray *cancels; /* Of run ids; may be NULL. */
} Renewal;

void renewal_clear(Renewal *renewal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Renewal, renewal_clear)

Renewal members_renew(Members *members, int32_t app_id, const char *incarnation, int64_t lease_ms,
                      RosterTime now);
/* How old an offer may be, to be handed out now; negative if none may. An offer from before the end
 * of a lapse of the lease is too old, since its run may have been given up and repeated. */
int64_t members_offer_life_ms(const Members *members, int32_t app_id, const char *incarnation,
                              int64_t longest_ms, RosterTime now);
/* The next reply is to cancel these runs (int64_t), in place of any named before. */
void members_cancel_ended(Members *members, const Executor *executor, GArray *run_ids);
/* These two track the runs that the node must stop for an executor of the first release. */
void members_note_reply(Members *members, int32_t app_id, const char *incarnation,
                        const char *reply, RosterTime now);
void members_note_acknowledgements(Members *members, const Executor *executor,
                                   const LinkPoll *poll);
/* Whether a node that is cut off from the store refuses this poll. It refuses every other one, so
 * that an executor with no better node keeps its other runs; and all, if runs may be untracked. */
bool members_turn_away(Members *members, const Executor *executor);
