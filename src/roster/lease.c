/* How far a node may renew a linked executor's lease. It runs out in heartbeats.c's sweep.
 *
 * Other nodes give the executor up by the polls that reach the store, and may then repeat its runs.
 * An executor that heeds when_cut_off is told how old the last such poll is, and stops those runs
 * by itself. For any other executor the node keeps a list of them, and cancels them in time. */
#include "roster/member.h"

#include <string.h>

#include "store/definitions/stoppable.h"

enum {
    READ_STOPPABLE_MS = 1000,
    CANCELS_MAX = LINK_MAX_BATCH / 4, /* In one reply. */
    SPREADS_MS = 1000,                /* Until every node has read a stored poll. */
    TURNED_AWAY_AFTER_MS = 5000,      /* How long a node without the store takes every poll. */
};

G_STATIC_ASSERT(sizeof(void *) >= sizeof(int64_t)); /* Ids and times are kept in pointers. */

static bool needs_stopping(const Members *members, const Executor *executor) {
    return members->is_shared && executor && executor->kind == EXECUTOR_LINKED &&
           !executor->heeds_cut_off;
}

/* Whether the executor has had to stop its runs, as no poll of it has been stored for too long. */
static bool has_lapsed(const Lease *lease, int64_t at_ms) {
    return lease->shared_ms != 0 && at_ms - lease->shared_ms > lease->length_ms * 2 / 3;
}

static void note_shared(const Members *members, Lease *lease, int64_t heard_ms, RosterTime now) {
    if (lease->shared_ms != 0 && heard_ms <= lease->shared_ms)
        return;
    if (has_lapsed(lease, now.monotonic_ms))
        lease->regained_ms = now.monotonic_ms + (members->is_shared ? SPREADS_MS : 0);
    lease->shared_ms = heard_ms;
}

void lease_note_poll(const Members *members, Member *member, const Executor *executor,
                     RosterTime now) {
    Lease *lease = &member->lease;
    lease->length_ms = apps_find_id(members->apps, executor->app_id)->lost_after_ms;
    if (!members->is_shared)
        note_shared(members, lease, now.monotonic_ms, now);
    else if (lease->shared_ms == 0) /* A poll at another node came after the last share. */
        lease->shared_ms = members->shared_ms;
    /* A node that had lost the store too would have turned the executor away sooner. */
    int64_t elsewhere_ms = now.monotonic_ms - MAX(lease->heard_ms, members->shared_ms);
    if (needs_stopping(members, executor) &&
        elsewhere_ms > TURNED_AWAY_AFTER_MS + lease->length_ms / 2)
        lease->has_strayed = true;
    lease->heard_ms = now.monotonic_ms;
}

void lease_note_stored(const Members *members, Member *member, const Heartbeat *beat,
                       RosterTime now) {
    int64_t age_ms = MAX(now.clock_ms - beat->seen_ms, 0);
    member->lease.length_ms = apps_find_id(members->apps, beat->executor->app_id)->lost_after_ms;
    if (beat->presence == PRESENCE_LIVE && beat->order > member->beat.order)
        note_shared(members, &member->lease, now.monotonic_ms - age_ms, now);
}

void lease_note_written(const Members *members, Member *member, RosterTime now) {
    if (member->lease.collected_ms != 0)
        note_shared(members, &member->lease, member->lease.collected_ms, now);
}

int64_t members_offer_life_ms(const Members *members, int32_t app_id, const char *incarnation,
                              int64_t longest_ms, RosterTime now) {
    const Member *member = members_find_linked(members, app_id, incarnation);
    if (!member || has_lapsed(&member->lease, now.monotonic_ms))
        return -1;
    return member->lease.regained_ms ? MIN(longest_ms, now.monotonic_ms - member->lease.regained_ms)
                                     : longest_ms;
}

void renewal_clear(Renewal *renewal) {
    g_clear_pointer(&renewal->cancels, g_array_unref);
}

static GArray *some_ids(GHashTable *stoppable) {
    GArray *ids = g_array_new(false, false, sizeof(int64_t));
    GHashTableIter iter;
    void *key;
    g_hash_table_iter_init(&iter, stoppable);
    while (ids->len < CANCELS_MAX && g_hash_table_iter_next(&iter, &key, NULL))
        g_array_append_vals(ids, &(int64_t){ (int64_t)GPOINTER_TO_SIZE(key) }, 1);
    return ids;
}

Renewal members_renew(Members *members, int32_t app_id, const char *incarnation, int64_t lease_ms,
                      RosterTime now) {
    Renewal renewal = { .lease_ms = lease_ms };
    Member *member = members_find_linked(members, app_id, incarnation);
    if (!member)
        return renewal;
    if (member->beat.executor && member->beat.executor->heeds_cut_off)
        renewal.cancels = g_steal_pointer(&member->lease.ended);
    const Lease *lease = &member->lease;
    renewal.unshared_ms = MAX(lease->heard_ms - lease->shared_ms, 0);
    if (renewal.cancels || !lease->stoppable || g_hash_table_size(lease->stoppable) == 0)
        return renewal;
    /* The cancels go at half the lease if this node is failing to share. If it is not, the gap was
     * in the executor's polls and the next share closes it, so they wait for a lapse. */
    bool is_sharing = now.monotonic_ms - members->shared_ms < lease_ms / 4;
    /* In case the cancels do not arrive, the lease is shortened: the executor stops all its runs
     * after two thirds of the lease that it was told, which must be within 3/4 of the real one. */
    if (renewal.unshared_ms >= (is_sharing ? lease_ms * 2 / 3 : lease_ms / 2))
        renewal.cancels = some_ids(lease->stoppable);
    else
        renewal.lease_ms = MIN(lease_ms, (lease_ms * 3 / 4 - renewal.unshared_ms) * 3 / 2);
    return renewal;
}

void members_cancel_ended(Members *members, const Executor *executor, GArray *run_ids) {
    Member *member = members_find(members, executor);
    if (!member)
        return;
    g_clear_pointer(&member->lease.ended, g_array_unref);
    member->lease.ended = g_array_ref(run_ids);
}

static void note_stoppable(Lease *lease, int64_t run_id, int64_t at_ms) {
    if (!lease->stoppable)
        lease->stoppable = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(lease->stoppable, GSIZE_TO_POINTER(run_id), GSIZE_TO_POINTER(at_ms));
}

void members_note_reply(Members *members, int32_t app_id, const char *incarnation,
                        const char *reply, RosterTime now) {
    if (!members->is_shared)
        return;
    Member *member = members_find_linked(members, app_id, incarnation);
    g_auto(LinkReply) news = { 0 }; /* Offers that other nodes forwarded exist only as text. */
    if (!member || !needs_stopping(members, member->beat.executor) ||
        !strstr(reply, "\"when_cut_off\"") || !link_reply_decode(reply, strlen(reply), &news, NULL))
        return;
    for (size_t i = 0; i < news.run_count; i++)
        if (g_str_equal(news.runs[i].when_cut_off, LINK_CUT_OFF_STOP))
            note_stoppable(&member->lease, news.runs[i].id, now.monotonic_ms);
}

void members_note_acknowledgements(Members *members, const Executor *executor,
                                   const LinkPoll *poll) {
    if (!needs_stopping(members, executor))
        return;
    const Member *member = members_find(members, executor);
    GHashTable *stoppable = member ? member->lease.stoppable : NULL;
    for (size_t i = 0; stoppable && i < poll->refused_count; i++)
        g_hash_table_remove(stoppable, GSIZE_TO_POINTER(poll->refused[i].id));
    for (size_t i = 0; stoppable && i < poll->cancelled_count; i++)
        g_hash_table_remove(stoppable, GSIZE_TO_POINTER(poll->cancelled[i]));
}

bool members_turn_away(Members *members, const Executor *executor) {
    Member *member = members_find(members, executor);
    if (!member)
        return false;
    member->lease.turned_away = !member->lease.turned_away;
    return member->lease.turned_away || member->lease.has_strayed;
}

GArray *members_wants_stoppable(const Members *members, RosterTime now) {
    if (!members->is_shared || now.monotonic_ms - members->read_stoppable_ms < READ_STOPPABLE_MS)
        return NULL;
    g_autoptr(GPtrArray) list = members_of(members, 0);
    GArray *ids = g_array_new(false, false, sizeof(int64_t));
    for (unsigned i = 0; i < list->len; i++) {
        const Heartbeat *beat = &((const Member *)list->pdata[i])->beat;
        if (beat->presence != PRESENCE_LIVE || !needs_stopping(members, beat->executor))
            continue;
        int64_t app_id = beat->executor->app_id;
        if (ids->len == 0 || g_array_index(ids, int64_t, ids->len - 1) != app_id)
            g_array_append_val(ids, app_id);
    }
    return ids;
}

static gboolean was_noted_before(void *run_id G_GNUC_UNUSED, void *noted_ms, void *limit_ms) {
    return (int64_t)GPOINTER_TO_SIZE(noted_ms) < *(const int64_t *)limit_ms;
}

/* A run is stored before it is offered, so a read finds every earlier run that is still open. */
static void forget_older(void *member, void *read_ms) {
    Lease *lease = &((Member *)member)->lease;
    lease->has_strayed = false;
    if (lease->stoppable)
        g_hash_table_foreach_remove(lease->stoppable, was_noted_before, read_ms);
}

void members_note_stoppable(Members *members, const GArray *runs, RosterTime read_at) {
    members->read_stoppable_ms = read_at.monotonic_ms;
    g_autoptr(GPtrArray) list = members_of(members, 0);
    g_ptr_array_foreach(list, forget_older, &read_at.monotonic_ms);
    for (unsigned i = 0; i < runs->len; i++) {
        const StoppableRun *run = &g_array_index(runs, StoppableRun, i);
        Member *member = members_find_linked(members, run->app_id, run->incarnation);
        if (member && needs_stopping(members, member->beat.executor))
            note_stoppable(&member->lease, run->id, read_at.monotonic_ms);
    }
}
