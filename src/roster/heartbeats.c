/* Executors that speak for themselves: their heartbeats, departures and expiry. */
#include "roster/member.h"

#include "model/error.h"
#include "schedule/duration.h"

/* A departure is remembered for long enough to outlast every older heartbeat still on its way. */
#define REMEMBER_MS (2 * MINUTE_MS)

static void restart_expiry(Roster *roster, Member *member) {
    const Executor *executor = member->beat.executor;
    int64_t span_ms = REMEMBER_MS;
    if (executor && member->beat.presence == PRESENCE_LIVE)
        span_ms = executor->kind == EXECUTOR_LINKED
                      ? apps_find_id(roster->apps, executor->app_id)->lost_after_ms
                      : roster->expiry_ms;
    member->expires_ms = clock_now_ms(roster->clock) + span_ms;
}

/* Returns whether more than the times has changed. */
static bool record(Roster *roster, Member *member, const Heartbeat *beat) {
    bool changed = beat->presence != member->beat.presence ||
                   !executor_is_same(beat->executor, member->beat.executor);
    Executor *executor = executor_ref(beat->executor);
    heartbeat_clear(&member->beat);
    member->beat = *beat;
    member->beat.executor = executor;
    member->beat.key = NULL;
    restart_expiry(roster, member);
    if (beat->presence == PRESENCE_DEAD && !member->announced) /* Runs may still name it. */
        roster->listener.down(roster->listener.data, executor, DEPARTURE_DEAD);
    if (changed || member->quiet)
        roster_settle(roster, member);
    return changed;
}

static void hear(Roster *roster, Member *member, Heartbeat beat) {
    /* The latest heartbeat wins among the nodes, even if the clock has been set back. */
    beat.order = MAX(beat.seen_ms, member->beat.order + 1);
    member->unshared = true;
    if (record(roster, member, &beat))
        roster->listener.unshared(roster->listener.data);
}

void roster_merge(Roster *roster, const Heartbeat *beat) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    Member *member = roster_enrol(roster, beat->executor);
    if (!member || member->beat.presence == PRESENCE_DEAD)
        return;
    lease_note_stored(roster, member, beat);
    if (beat->order > member->beat.order || beat->presence == PRESENCE_DEAD)
        record(roster, member, beat);
}

bool roster_heartbeat(Roster *roster, Executor *executor, int64_t sequence, int64_t next_within_ms,
                      GError **error) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    Member *member = roster_enrol(roster, executor);
    if (!member)
        return error_set(error, BELFRY_ERROR_LIMIT, "the app already has %d executors",
                         ROSTER_APP_LIMIT);
    if (member->beat.presence == PRESENCE_DEAD)
        return error_set(error, BELFRY_ERROR_CONFLICT, "this incarnation has left or was replaced");
    /* The engine would take it for a second executor, and never hear the first one leave. */
    if (executor->kind == EXECUTOR_LINKED && member->beat.executor &&
        !g_str_equal(executor->name, member->beat.executor->name))
        return error_set(error, BELFRY_ERROR_INVALID, "executor: an incarnation keeps its name");
    if (sequence < member->sequence)
        return true;
    member->sequence = sequence;
    lease_note_poll(roster, member, executor);
    if (!member->announced)
        g_message("executor %s has joined", executor->name);
    int64_t now_ms = clock_now_ms(roster->clock);
    hear(roster, member,
         (Heartbeat){ .executor = executor,
                      .presence = PRESENCE_LIVE,
                      .seen_ms = now_ms,
                      .fresh_until_ms = next_within_ms ? now_ms + next_within_ms : 0 });
    return true;
}

void roster_depart(Roster *roster, Executor *executor, Departure why) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    Member *member = roster_enrol(roster, executor);
    if (!member || member->beat.presence == PRESENCE_DEAD)
        return;
    hear(roster, member,
         (Heartbeat){ .executor = executor,
                      .presence = why == DEPARTURE_DEAD ? PRESENCE_DEAD : PRESENCE_LEFT,
                      .seen_ms = clock_now_ms(roster->clock) });
}

void roster_expect(Roster *roster, int32_t app_id, const char *incarnation, int64_t within_ms) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    Member *member = roster_linked(roster, app_id, incarnation);
    if (!member || member->beat.presence != PRESENCE_LIVE)
        return;
    /* This must not outrank a later poll that another node has heard. */
    member->beat.fresh_until_ms = clock_now_ms(roster->clock) + within_ms;
    member->beat.order++;
    member->unshared = true;
}

void roster_restart_expiry(Roster *roster) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    roster_visit(roster, restart_expiry);
}

/* Returns whether to forget the member. */
static gboolean sweep_member(void *key G_GNUC_UNUSED, void *value, void *data) {
    Roster *roster = data;
    Member *member = value;
    int64_t now_ms = clock_now_ms(roster->clock);
    bool is_over = now_ms >= member->expires_ms;
    if (is_over && member->beat.executor && member->beat.presence == PRESENCE_LIVE) {
        g_message("executor %s has sent no heartbeat in time", member->beat.executor->name);
        Heartbeat beat = member->beat;
        beat.presence = PRESENCE_EXPIRED;
        hear(roster, member, beat);
        return false;
    }
    if (member->quiet != member_is_quiet(member, now_ms))
        roster_settle(roster, member);
    return is_over && !member->announced && !member->unshared;
}

void roster_sweep(void *data) {
    Roster *roster = data;
    if (!roster->listener.can_hear(roster->listener.data))
        roster_restart_expiry(roster);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    GHashTableIter iter;
    void *team;
    g_hash_table_iter_init(&iter, roster->teams);
    while (g_hash_table_iter_next(&iter, NULL, &team))
        g_hash_table_foreach_remove(((Team *)team)->members, sweep_member, roster);
}
