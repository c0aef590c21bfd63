#include "roster/lease.h"

#include <string.h>

#include "roster/member.h"
#include "store/definitions/stoppable.h"

enum {
    READ_STOPPABLE_MS = 1000,
    CANCELS_MAX = LINK_MAX_BATCH / 4, /* In one reply. */
    SPREADS_MS = 1000,                /* From a stored poll to every node. */
    TURNED_AWAY_AFTER_MS = 5000,      /* By a node that has lost the store. */
};

G_STATIC_ASSERT(sizeof(void *) >= sizeof(int64_t)); /* Ids and times are kept in pointers. */

static bool needs_stopping(const Roster *roster, const Executor *executor) {
    return roster->is_shared && executor && executor->kind == EXECUTOR_LINKED &&
           !executor->heeds_cut_off;
}

static bool has_lapsed(const Lease *lease, int64_t at_ms) {
    return lease->shared_ms != 0 && at_ms - lease->shared_ms > lease->length_ms * 2 / 3;
}

static void note_shared(const Roster *roster, Lease *lease, int64_t heard_ms) {
    if (lease->shared_ms != 0 && heard_ms <= lease->shared_ms)
        return;
    int64_t now_ms = loop_monotonic_ms();
    if (has_lapsed(lease, now_ms))
        lease->regained_ms = now_ms + (roster->is_shared ? SPREADS_MS : 0);
    lease->shared_ms = heard_ms;
}

void lease_note_poll(const Roster *roster, Member *member, const Executor *executor) {
    Lease *lease = &member->lease;
    int64_t now_ms = loop_monotonic_ms();
    lease->length_ms = apps_find_id(roster->apps, executor->app_id)->lost_after_ms;
    if (!roster->is_shared)
        note_shared(roster, lease, now_ms);
    else if (lease->shared_ms ==
             0) /* If another node has heard it, that was after the last share. */
        lease->shared_ms = roster->shared_ms;
    /* Nodes that have lost the store too would have sent it here sooner. */
    int64_t elsewhere_ms = now_ms - MAX(lease->heard_ms, roster->shared_ms);
    if (needs_stopping(roster, executor) &&
        elsewhere_ms > TURNED_AWAY_AFTER_MS + lease->length_ms / 2)
        lease->has_strayed = true;
    lease->heard_ms = now_ms;
}

void lease_note_stored(const Roster *roster, Member *member, const Heartbeat *beat) {
    int64_t age_ms = MAX(clock_now_ms(roster->clock) - beat->seen_ms, 0);
    member->lease.length_ms = apps_find_id(roster->apps, beat->executor->app_id)->lost_after_ms;
    if (beat->presence == PRESENCE_LIVE && beat->order > member->beat.order)
        note_shared(roster, &member->lease, loop_monotonic_ms() - age_ms);
}

void lease_note_written(Roster *roster, Member *member) {
    if (member->lease.collected_ms != 0)
        note_shared(roster, &member->lease, member->lease.collected_ms);
}

int64_t roster_offer_life_ms(Roster *roster, int32_t app_id, const char *incarnation,
                             int64_t longest_ms) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    const Member *member = roster_linked(roster, app_id, incarnation);
    int64_t now_ms = loop_monotonic_ms();
    if (!member || has_lapsed(&member->lease, now_ms))
        return -1;
    return member->lease.regained_ms ? MIN(longest_ms, now_ms - member->lease.regained_ms)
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

Renewal roster_renew(Roster *roster, int32_t app_id, const char *incarnation, int64_t lease_ms) {
    Renewal renewal = { .lease_ms = lease_ms };
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    Member *member = roster_linked(roster, app_id, incarnation);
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
    bool is_sharing = loop_monotonic_ms() - roster->shared_ms < lease_ms / 4;
    /* Should they not arrive, the executor stops all its runs two thirds into the lease that it was
     * last given, which is to be by three quarters of the real. */
    if (renewal.unshared_ms >= (is_sharing ? lease_ms * 2 / 3 : lease_ms / 2))
        renewal.cancels = some_ids(lease->stoppable);
    else
        renewal.lease_ms = MIN(lease_ms, (lease_ms * 3 / 4 - renewal.unshared_ms) * 3 / 2);
    return renewal;
}

void roster_cancel_ended(Roster *roster, const Executor *executor, GArray *run_ids) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    Member *member = roster_member(roster, executor);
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

void roster_note_reply(Roster *roster, int32_t app_id, const char *incarnation, const char *reply) {
    if (!roster->is_shared)
        return;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    Member *member = roster_linked(roster, app_id, incarnation);
    g_auto(LinkReply) news = { 0 }; /* Offers that other nodes forwarded exist only as text. */
    if (!member || !needs_stopping(roster, member->beat.executor) ||
        !strstr(reply, "\"when_cut_off\"") || !link_reply_decode(reply, strlen(reply), &news, NULL))
        return;
    for (size_t i = 0; i < news.run_count; i++)
        if (g_str_equal(news.runs[i].when_cut_off, LINK_CUT_OFF_STOP))
            note_stoppable(&member->lease, news.runs[i].id, loop_monotonic_ms());
}

void roster_note_acknowledgements(Roster *roster, const Executor *executor, const LinkPoll *poll) {
    if (!needs_stopping(roster, executor))
        return;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    const Member *member = roster_member(roster, executor);
    GHashTable *stoppable = member ? member->lease.stoppable : NULL;
    for (size_t i = 0; stoppable && i < poll->refused_count; i++)
        g_hash_table_remove(stoppable, GSIZE_TO_POINTER(poll->refused[i].id));
    for (size_t i = 0; stoppable && i < poll->cancelled_count; i++)
        g_hash_table_remove(stoppable, GSIZE_TO_POINTER(poll->cancelled[i]));
}

bool roster_turn_away(Roster *roster, const Executor *executor) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    Member *member = roster_member(roster, executor);
    if (!member)
        return false;
    member->lease.turned_away = !member->lease.turned_away;
    return member->lease.turned_away || member->lease.has_strayed;
}

static GArray *apps_that_need_stopping(Roster *roster) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    g_autoptr(GPtrArray) members = roster_members(roster);
    GArray *ids = g_array_new(false, false, sizeof(int64_t));
    for (unsigned i = 0; i < members->len; i++) {
        const Heartbeat *beat = &((const Member *)members->pdata[i])->beat;
        if (beat->presence != PRESENCE_LIVE || !needs_stopping(roster, beat->executor))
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

/* A run is stored before it is offered, so the read has found each earlier one that is still open.
 */
static void forget_older(void *member, void *read_ms) {
    Lease *lease = &((Member *)member)->lease;
    lease->has_strayed = false;
    if (lease->stoppable)
        g_hash_table_foreach_remove(lease->stoppable, was_noted_before, read_ms);
}

bool roster_read_stoppable(Roster *roster, Store *store, GError **error) {
    int64_t began_ms = loop_monotonic_ms();
    if (began_ms - roster->read_stoppable_ms < READ_STOPPABLE_MS)
        return true;
    g_autoptr(GArray) app_ids = apps_that_need_stopping(roster);
    g_autoptr(GArray) runs = store_stoppable_runs(store, app_ids, error);
    if (!runs)
        return false;
    roster->read_stoppable_ms = began_ms;

    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    g_autoptr(GPtrArray) members = roster_members(roster);
    g_ptr_array_foreach(members, forget_older, &began_ms);
    for (unsigned i = 0; i < runs->len; i++) {
        const StoppableRun *run = &g_array_index(runs, StoppableRun, i);
        Member *member = roster_linked(roster, run->app_id, run->incarnation);
        if (member && needs_stopping(roster, member->beat.executor))
            note_stoppable(&member->lease, run->id, began_ms);
    }
    return true;
}
