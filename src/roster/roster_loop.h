/* roster_loop.h: runs Members for a node, with its clock, a lock and a listener for the news.
 * For the loop's thread, except where noted. members.h explains the calls of the same names. */
#pragma once
#include "net/clock.h"
#include "net/loop.h"
#include "roster/members.h"

typedef struct {
    void (*up)(void *data, Executor *executor);
    void (*down)(void *data, const Executor *executor, Departure why);
    void (*unshared)(void *data); /* Something has happened that should not wait to be shared. */
    bool (*can_hear)(void *data); /* False while heartbeats may be going unheard. */
    void *data;
} RosterListener;

Roster *roster_new(Loop *loop, const Clock *clock, const char *node, bool is_shared,
                   int64_t expiry_ms);
void roster_free(Roster *roster);

/* Tells the listener of every executor that is there, and from then on of each change. */
void roster_listen(Roster *roster, const RosterListener *listener);

/* Any thread. The members may be used only between a lock and an unlock. */
RosterTime roster_now(const Roster *roster);
Members *roster_lock(Roster *roster);
void roster_unlock(Roster *roster);
void roster_tell_news(Roster *roster); /* After unlocking, if a call may have made news. */

void roster_define_app(Roster *roster, App *app);
void roster_remove_app(Roster *roster, int32_t app_id);
const Apps *roster_apps(const Roster *roster);
bool roster_heartbeat(Roster *roster, Executor *executor, int64_t sequence, int64_t next_within_ms,
                      GError **error);
void roster_depart(Roster *roster, Executor *executor, Departure why);
void roster_discovered(Roster *roster, int32_t app_id, const GPtrArray *executors,
                       const char *staleness);
void roster_note_call(Roster *roster, const Executor *executor, bool answered);
void roster_restart_expiry(Roster *roster);
