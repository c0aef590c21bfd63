/* Executors that speak for themselves: their heartbeats, departures and expiry, and how the nodes
 * share those. Pure. */
#include "roster/member.h"

#include "model/error.h"
#include "schedule/duration.h"

/* A departure is remembered for long enough to outlast every older heartbeat still on its way. */
#define REMEMBER_MS (2 * MINUTE_MS)
/* Rows are read again for this long, since a row may commit well after the time that it bears. */
#define READ_AGAIN_MS (5 * SECOND_MS)

static void restart_expiry(const Members *members, Member *member, RosterTime now) {
    const Executor *executor = member->beat.executor;
    int64_t span_ms = REMEMBER_MS;
    if (executor && member->beat.presence == PRESENCE_LIVE)
        span_ms = executor->kind == EXECUTOR_LINKED
                      ? apps_find_id(members->apps, executor->app_id)->lost_after_ms
                      : members->expiry_ms;
    member->expires_ms = now.clock_ms + span_ms;
}

/* Returns whether more than the times has changed. */
static bool record(Members *members, Member *member, const Heartbeat *beat, RosterTime now) {
    bool changed = beat->presence != member->beat.presence ||
                   !executor_is_same(beat->executor, member->beat.executor);
    Executor *executor = executor_ref(beat->executor);
    heartbeat_clear(&member->beat);
    member->beat = *beat;
    member->beat.executor = executor;
    member->beat.key = NULL;
    restart_expiry(members, member, now);
    /* Open runs may name a dead executor that the engine was never told of, or saw expire. */
    if (beat->presence == PRESENCE_DEAD && !member->announced)
        members_tell(members, (MemberNews){ MEMBER_DOWN, executor, DEPARTURE_DEAD });
    if (changed || member->quiet)
        members_settle(members, member, now);
    return changed;
}

static void hear(Members *members, Member *member, Heartbeat beat, RosterTime now) {
    /* The latest heartbeat wins among the nodes, even if the clock has been set back. */
    beat.order = MAX(beat.seen_ms, member->beat.order + 1);
    member->unshared = true;
    if (record(members, member, &beat, now))
        members_tell(members, (MemberNews){ .kind = MEMBER_UNSHARED });
}

bool members_heartbeat(Members *members, Executor *executor, int64_t sequence,
                       int64_t next_within_ms, RosterTime now, GError **error) {
    Member *member = members_enrol(members, executor);
    if (!member)
        return error_set(error, BELFRY_ERROR_LIMIT, "the app already has %d executors",
                         ROSTER_APP_LIMIT);
    if (member->beat.presence == PRESENCE_DEAD)
        return error_set(error, BELFRY_ERROR_CONFLICT, "this incarnation has left or was replaced");
    /* The engine would take a new name for a second executor, and never hear the first leave. */
    if (executor->kind == EXECUTOR_LINKED && member->beat.executor &&
        !g_str_equal(executor->name, member->beat.executor->name))
        return error_set(error, BELFRY_ERROR_INVALID, "executor: an incarnation keeps its name");
    if (sequence < member->sequence)
        return true;
    member->sequence = sequence;
    lease_note_poll(members, member, executor, now);
    if (!member->announced)
        g_message("executor %s has joined", executor->name);
    hear(members, member,
         (Heartbeat){ .executor = executor,
                      .presence = PRESENCE_LIVE,
                      .seen_ms = now.clock_ms,
                      .fresh_until_ms = next_within_ms ? now.clock_ms + next_within_ms : 0 },
         now);
    return true;
}

void members_depart(Members *members, Executor *executor, Departure why, RosterTime now) {
    Member *member = members_enrol(members, executor);
    if (!member || member->beat.presence == PRESENCE_DEAD)
        return;
    hear(members, member,
         (Heartbeat){ .executor = executor,
                      .presence = why == DEPARTURE_DEAD ? PRESENCE_DEAD : PRESENCE_LEFT,
                      .seen_ms = now.clock_ms },
         now);
}

void members_expect(Members *members, int32_t app_id, const char *incarnation, int64_t within_ms,
                    RosterTime now) {
    Member *member = members_find_linked(members, app_id, incarnation);
    if (!member || member->beat.presence != PRESENCE_LIVE)
        return;
    member->beat.fresh_until_ms = now.clock_ms + within_ms;
    member->beat.order++; /* Only by one, so as not to outrank a later poll at another node. */
    member->unshared = true;
}

void members_restart_expiry(Members *members, RosterTime now) {
    g_autoptr(GPtrArray) list = members_of(members, 0);
    for (unsigned i = 0; i < list->len; i++)
        restart_expiry(members, list->pdata[i], now);
}

/* Returns whether to forget the member. */
static bool sweep(Members *members, Member *member, RosterTime now) {
    bool is_over = now.clock_ms >= member->expires_ms;
    if (is_over && member->beat.executor && member->beat.presence == PRESENCE_LIVE) {
        g_message("executor %s has sent no heartbeat in time", member->beat.executor->name);
        Heartbeat beat = member->beat;
        beat.presence = PRESENCE_EXPIRED;
        hear(members, member, beat, now);
        return false;
    }
    if (member->quiet != member_is_quiet(member, now.clock_ms))
        members_settle(members, member, now);
    return is_over && !member->announced && !member->unshared;
}

void members_sweep(Members *members, bool can_hear, RosterTime now) {
    if (!can_hear)
        members_restart_expiry(members, now);
    GHashTableIter apps, iter;
    void *app, *member;
    g_hash_table_iter_init(&apps, members->by_app);
    while (g_hash_table_iter_next(&apps, NULL, &app)) {
        g_hash_table_iter_init(&iter, ((AppMembers *)app)->by_key);
        while (g_hash_table_iter_next(&iter, NULL, &member))
            if (sweep(members, member, now))
                g_hash_table_iter_remove(&iter);
    }
}

/* A lone node reads only once, for what it had heard before it started. */
bool members_wants_heartbeats(const Members *members, RosterTime now, int64_t *since_ms) {
    int64_t read_ms = members->read_at.clock_ms;
    *since_ms = read_ms ? MIN(read_ms, now.clock_ms) - READ_AGAIN_MS : 0;
    return members->is_shared || !read_ms;
}

/* A row that was written under a clock far ahead is read again and again, long after the
 * executor's departure is forgotten. One that still lives soon has a newer row. */
static bool is_left_over(const Members *members, const Heartbeat *beat, RosterTime now) {
    return members->is_shared && beat->presence == PRESENCE_LIVE &&
           beat->seen_ms > now.clock_ms + REMEMBER_MS;
}

void members_merge(Members *members, const GArray *beats, RosterTime read_at, RosterTime now) {
    for (unsigned i = 0; i < beats->len; i++) {
        const Heartbeat *beat = &g_array_index(beats, Heartbeat, i);
        Member *member = is_left_over(members, beat, now) ? members_find(members, beat->executor)
                                                          : members_enrol(members, beat->executor);
        if (!member || member->beat.presence == PRESENCE_DEAD)
            continue;
        member->stored_order = MAX(member->stored_order, beat->order);
        lease_note_stored(members, member, beat, now);
        if (beat->order > member->beat.order || beat->presence == PRESENCE_DEAD)
            record(members, member, beat, now);
    }
    stamps_note_read(members, read_at);
}

const GArray *members_collect(Members *members) {
    /* The rows of a write that failed are not added to, so that they stay few in an outage. */
    if (members->unwritten->len > 0)
        return members->unwritten;
    g_autoptr(GPtrArray) list = members_of(members, 0);
    for (unsigned i = 0; i < list->len; i++) {
        Member *member = list->pdata[i];
        if (!member->unshared)
            continue;
        member->unshared = false;
        member->lease.collected_ms = member->lease.heard_ms;
        member->collected_order = member->beat.order;
        Heartbeat beat = member->beat;
        executor_ref(beat.executor);
        beat.key = g_strdup(member->key);
        g_array_append_val(members->unwritten, beat);
    }
    return members->unwritten;
}

void members_note_written(Members *members, RosterTime share_began, RosterTime now) {
    g_array_set_size(members->unwritten, 0);
    if (!members->is_shared)
        return;
    members->shared_ms = share_began.monotonic_ms;
    g_autoptr(GPtrArray) list = members_of(members, 0);
    for (unsigned i = 0; i < list->len; i++) {
        Member *member = list->pdata[i];
        member->stored_order = MAX(member->stored_order, member->collected_order);
        lease_note_written(members, member, now);
    }
}
