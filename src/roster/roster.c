/* Runs Members for a node: the lock, the clock, the listener and the traffic with the store. */
#include "roster/roster_loop.h"

#include "store/definitions/stoppable.h"

#define DRAIN_SPREADS_MS 750

struct Roster {
    Loop *loop;
    const Clock *clock;
    char *node;
    bool is_shared;
    RosterListener listener;
    LoopTimer *sweep;
    GMutex lock; /* Of `members`. */
    Members *members;
    GMutex reading; /* Makes reads of the store reach the loop in the order that they were made. */
};

RosterTime roster_now(const Roster *roster) {
    return (RosterTime){ clock_now_ms(roster->clock), loop_monotonic_ms() };
}

Members *roster_lock(Roster *roster) {
    g_mutex_lock(&roster->lock);
    return roster->members;
}

void roster_unlock(Roster *roster) {
    g_mutex_unlock(&roster->lock);
}

/* Only the loop's thread makes news, so it takes them without the lock. */
void roster_tell_news(Roster *roster) {
    const RosterListener *listener = &roster->listener;
    for (MemberNews news; members_next_news(roster->members, &news);) {
        g_autoptr(Executor) executor = news.executor;
        if (news.kind == MEMBER_UP)
            listener->up(listener->data, executor);
        else if (news.kind == MEMBER_DOWN)
            listener->down(listener->data, executor, news.why);
        else
            listener->unshared(listener->data);
    }
}

static void unlock_and_tell(Roster *roster) {
    roster_unlock(roster);
    roster_tell_news(roster);
}

void roster_listen(Roster *roster, const RosterListener *listener) {
    roster->listener = *listener;
    members_announce(roster_lock(roster));
    unlock_and_tell(roster);
    loop_timer_repeat(roster->sweep, ROSTER_SWEEP_MS);
}

static void sweep(void *data) {
    Roster *roster = data;
    bool can_hear = roster->listener.can_hear(roster->listener.data);
    members_sweep(roster_lock(roster), can_hear, roster_now(roster));
    unlock_and_tell(roster);
}

void roster_define_app(Roster *roster, App *app) {
    members_define_app(roster_lock(roster), app, roster_now(roster));
    unlock_and_tell(roster);
}

void roster_remove_app(Roster *roster, int32_t app_id) {
    members_remove_app(roster_lock(roster), app_id);
    unlock_and_tell(roster);
}

const Apps *roster_apps(const Roster *roster) {
    return members_apps(roster->members);
}

bool roster_heartbeat(Roster *roster, Executor *executor, int64_t sequence, int64_t next_within_ms,
                      GError **error) {
    bool is_taken = members_heartbeat(roster_lock(roster), executor, sequence, next_within_ms,
                                      roster_now(roster), error);
    unlock_and_tell(roster);
    return is_taken;
}

void roster_depart(Roster *roster, Executor *executor, Departure why) {
    members_depart(roster_lock(roster), executor, why, roster_now(roster));
    unlock_and_tell(roster);
}

void roster_discovered(Roster *roster, int32_t app_id, const GPtrArray *executors,
                       const char *staleness) {
    members_discovered(roster_lock(roster), app_id, executors, staleness, roster_now(roster));
    unlock_and_tell(roster);
}

void roster_note_call(Roster *roster, const Executor *executor, bool answered) {
    members_note_call(roster_lock(roster), executor, answered, roster_now(roster));
    roster_unlock(roster);
}

void roster_restart_expiry(Roster *roster) {
    members_restart_expiry(roster_lock(roster), roster_now(roster));
    roster_unlock(roster);
}

GArray *roster_list(Roster *roster, int32_t app_id) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    return members_list(roster->members, app_id);
}

char *roster_staleness(Roster *roster, int32_t app_id) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    return members_staleness(roster->members, app_id);
}

/* What was read from the store, on its way to the loop's thread. */
typedef struct {
    Roster *roster;
    RosterTime read_at;
    GHashTable *drains;
    GArray *beats; /* May be NULL. */
} Reading;

static void take_reading(void *data) {
    g_autofree Reading *reading = data;
    g_autoptr(GHashTable) drains = reading->drains;
    g_autoptr(GArray) beats = reading->beats;
    RosterTime now = roster_now(reading->roster);
    Members *members = roster_lock(reading->roster);
    members_set_drains(members, drains, now);
    if (beats)
        members_merge(members, beats, reading->read_at, now);
    unlock_and_tell(reading->roster);
}

/* Reads the drains, and unless `since_ms` is NULL the other nodes' heartbeats. */
static bool read_store(Roster *roster, Store *store, const int64_t *since_ms, GError **error) {
    g_autoptr(GMutexLocker) in_order = g_mutex_locker_new(&roster->reading);
    Reading reading = { .roster = roster, .read_at = roster_now(roster) };
    g_autoptr(GHashTable) drains = store_read_drains(store, error);
    if (!drains)
        return false;
    if (since_ms) {
        reading.beats = store_read_heartbeats(store, roster->node, *since_ms, error);
        if (!reading.beats)
            return false;
    }
    reading.drains = g_steal_pointer(&drains);
    loop_post(roster->loop, take_reading, g_memdup2(&reading, sizeof reading));
    return true;
}

static bool read_stoppable(Roster *roster, Store *store, GError **error) {
    RosterTime read_at = roster_now(roster);
    g_autoptr(GArray) app_ids = members_wants_stoppable(roster_lock(roster), read_at);
    roster_unlock(roster);
    if (!app_ids)
        return true;
    g_autoptr(GArray) runs = store_stoppable_runs(store, app_ids, error);
    if (!runs)
        return false;
    members_note_stoppable(roster_lock(roster), runs, read_at);
    roster_unlock(roster);
    return true;
}

bool roster_share(Roster *roster, Store *store, GError **error) {
    RosterTime began = roster_now(roster);
    int64_t since_ms;
    bool must_read = members_wants_heartbeats(roster_lock(roster), began, &since_ms);
    roster_unlock(roster);
    if (must_read && !read_store(roster, store, &since_ms, error))
        return false;
    const GArray *beats = members_collect(roster_lock(roster));
    roster_unlock(roster);
    if (!store_write_heartbeats(store, roster->node, beats, clock_now_ms(roster->clock), error))
        return false;
    members_note_written(roster_lock(roster), began, roster_now(roster));
    roster_unlock(roster);
    return read_stoppable(roster, store, error);
}

bool roster_drain(Roster *roster, Store *store, int32_t app_id, const char *name, bool drained,
                  GError **error) {
    g_autofree char *key = drain_key(app_id, name);
    if (!store_set_drain(store, key, drained, error) || !read_store(roster, store, NULL, error))
        return false;
    /* Runs that were placed a moment ago must be visible to a caller who then waits for idle. */
    g_usleep((roster->is_shared ? DRAIN_SPREADS_MS : DRAIN_SPREADS_MS / 10) * 1000);
    return true;
}

Roster *roster_new(Loop *loop, const Clock *clock, const char *node, bool is_shared,
                   int64_t expiry_ms) {
    Roster *roster = g_new(Roster, 1);
    *roster = (Roster){
        .loop = loop,
        .clock = clock,
        .node = g_strdup(node),
        .is_shared = is_shared,
        .sweep = loop_timer_new(loop, sweep, roster),
    };
    roster->members = members_new(is_shared, expiry_ms, roster_now(roster));
    g_mutex_init(&roster->lock);
    g_mutex_init(&roster->reading);
    return roster;
}

void roster_free(Roster *roster) {
    if (!roster)
        return;
    loop_timer_free(roster->sweep);
    members_free(roster->members);
    g_mutex_clear(&roster->lock);
    g_mutex_clear(&roster->reading);
    g_free(roster->node);
    g_free(roster);
}
