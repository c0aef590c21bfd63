/* The roster's traffic with the store, through which it outlasts the node and reaches the others.
 */
#include "roster/member.h"

#include "schedule/duration.h"

/* Rows are read again for this long, since a row may commit well after the time that it bears. */
#define READ_AGAIN_MS (5 * SECOND_MS)
#define DRAIN_SPREADS_MS 750

typedef struct {
    Roster *roster;
    GArray *beats;      /* May be NULL. */
    GHashTable *drains; /* NULL if they are as before. */
} News;

static void take_in(void *data) {
    g_autofree News *news = data;
    g_autoptr(GArray) beats = news->beats;
    if (news->drains)
        roster_set_drains(news->roster, news->drains);
    for (unsigned i = 0; beats && i < beats->len; i++)
        roster_merge(news->roster, &g_array_index(beats, Heartbeat, i));
}

static void collect(void *key G_GNUC_UNUSED, void *value, void *beats) {
    Member *member = value;
    if (!member->unshared)
        return;
    member->unshared = false;
    member->lease.collected_ms = member->lease.heard_ms;
    Heartbeat beat = member->beat;
    executor_ref(beat.executor);
    beat.key = g_strdup(member->key);
    g_array_append_val((GArray *)beats, beat);
}

static bool write_heartbeats(Roster *roster, Store *store, int64_t now_ms, GError **error) {
    /* Those of a write that failed go first, and are not added to, so that they stay few. */
    if (roster->unwritten->len == 0) {
        g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
        GHashTableIter iter;
        void *team;
        g_hash_table_iter_init(&iter, roster->teams);
        while (g_hash_table_iter_next(&iter, NULL, &team))
            g_hash_table_foreach(((Team *)team)->members, collect, roster->unwritten);
    }
    if (!store_write_heartbeats(store, roster->node, roster->unwritten, now_ms, error))
        return false;
    g_array_set_size(roster->unwritten, 0);
    return true;
}

static gboolean is_missing_from(void *key, void *value G_GNUC_UNUSED, void *set) {
    return !g_hash_table_contains(set, key);
}

static bool read_news(Roster *roster, Store *store, bool with_beats, GError **error) {
    int64_t now_ms = clock_now_ms(roster->clock);
    int64_t since_ms = roster->read_ms ? MIN(roster->read_ms, now_ms) - READ_AGAIN_MS : 0;
    g_autoptr(GHashTable) drains = store_read_drains(store, error);
    if (!drains)
        return false;
    News news = { .roster = roster };
    if (with_beats) {
        news.beats = store_read_heartbeats(store, roster->node, since_ms, error);
        if (!news.beats)
            return false;
        roster->read_ms = now_ms;
    }
    if (!roster->read_drains ||
        g_hash_table_size(drains) != g_hash_table_size(roster->read_drains) ||
        g_hash_table_find(drains, is_missing_from, roster->read_drains)) {
        g_clear_pointer(&roster->read_drains, g_hash_table_unref);
        roster->read_drains = g_hash_table_ref(drains);
        news.drains = g_hash_table_ref(drains);
    }
    loop_post(roster->loop, take_in, g_memdup2(&news, sizeof news));
    return true;
}

bool roster_share(Roster *roster, Store *store, GError **error) {
    g_autoptr(GMutexLocker) sharing = g_mutex_locker_new(&roster->sharing);
    int64_t began_ms = loop_monotonic_ms();
    if ((roster->is_shared || !roster->read_ms) && !read_news(roster, store, true, error))
        return false;
    if (!write_heartbeats(roster, store, clock_now_ms(roster->clock), error))
        return false;
    if (!roster->is_shared)
        return true;
    g_mutex_lock(&roster->lock);
    roster->shared_ms = began_ms;
    roster_visit(roster, lease_note_written);
    g_mutex_unlock(&roster->lock);
    return roster_read_stoppable(roster, store, error);
}

bool roster_drain(Roster *roster, Store *store, int32_t app_id, const char *name, bool drained,
                  GError **error) {
    g_autofree char *key = drain_key(app_id, name);
    if (!store_set_drain(store, key, drained, error))
        return false;
    g_mutex_lock(&roster->sharing);
    bool is_read = read_news(roster, store, false, error);
    g_mutex_unlock(&roster->sharing);
    if (!is_read)
        return false;
    /* Runs that were placed a moment ago must be visible to a caller who then waits for idle. */
    g_usleep((roster->is_shared ? DRAIN_SPREADS_MS : DRAIN_SPREADS_MS / 10) * 1000);
    return true;
}
