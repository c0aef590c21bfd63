/* roster_loop.h: how the roster learns of executors, and tells of them. For the loop's thread.
 * Arguments are borrowed. */
#pragma once
#include "engine/engine.h"
#include "net/clock.h"
#include "net/loop.h"
#include "roster/apps.h"
#include "roster/roster.h"

#define ROSTER_APP_LIMIT 10000 /* Executors of one app, those that left lately included. */

typedef struct {
    void (*up)(void *data, Executor *executor);
    void (*down)(void *data, const Executor *executor, Departure why);
    void (*unshared)(void *data); /* Something has happened that should not wait to be shared. */
    bool (*can_hear)(void *data); /* False while heartbeats may be going unheard. */
    void *data;
} RosterListener;

/* `expiry_ms` is for stock executors; a linked one has its app's lost_after. */
Roster *roster_new(Loop *loop, const Clock *clock, const char *node, bool is_shared,
                   int64_t expiry_ms);
void roster_free(Roster *roster);

/* Tells the listener of every executor that is there, and from then on of each change. */
void roster_listen(Roster *roster, const RosterListener *listener);

void roster_define_app(Roster *roster, App *app);
void roster_remove_app(Roster *roster, int32_t app_id);
const Apps *roster_apps(const Roster *roster);

/* A registration or a poll. A linked executor gets no new runs once `next_within_ms` has passed
 * with no further poll. */
bool roster_heartbeat(Roster *roster, Executor *executor, int64_t sequence, int64_t next_within_ms,
                      GError **error);
void roster_depart(Roster *roster, Executor *executor, Departure why);
/* A linked executor's poll has ended, or its connection has, so the next is due soon. */
void roster_expect(Roster *roster, int32_t app_id, const char *incarnation, int64_t within_ms);

/* Replaces the app's discovered executors; or, with NULL, keeps them and says why they are stale.
 */
void roster_discovered(Roster *roster, int32_t app_id, const GPtrArray *executors,
                       const char *staleness);

void roster_note_call(Roster *roster, const Executor *executor, bool answered);

/* After a step of the clock, or a time in which heartbeats went unheard. */
void roster_restart_expiry(Roster *roster);
