#include "api/auth/throttle.h"

#include "schedule/duration.h"

/* Each user has a count for each address, and a laxer one for all addresses together. So a guesser
 * at one address, who gets one attempt a minute, cannot lock the user out at another. */
enum {
    FREE_ATTEMPTS_FROM_PEER = 5,
    FREE_ATTEMPTS_ON_USER = 100,
    COUNTS_MAX = 50000,
};
#define WAIT_MAX_MS MINUTE_MS
#define FORGET_AFTER_MS (15 * MINUTE_MS)

typedef struct {
    int attempts;
    int64_t first_ms, last_ms;
} Count;

struct Throttle {
    GMutex lock;
    GHashTable *counts; /* Key to Count. */
};

Throttle *throttle_new(void) {
    Throttle *throttle = g_new0(Throttle, 1);
    g_mutex_init(&throttle->lock);
    throttle->counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return throttle;
}

void throttle_free(Throttle *throttle) {
    if (!throttle)
        return;
    g_hash_table_unref(throttle->counts);
    g_mutex_clear(&throttle->lock);
    g_free(throttle);
}

static char *key_of(const char *user, const char *peer) {
    return g_strdup_printf("%s %.100s", peer, user);
}

static gboolean is_old(void *key G_GNUC_UNUSED, void *count, void *now_ms) {
    return *(int64_t *)now_ms - ((Count *)count)->last_ms >= FORGET_AFTER_MS;
}

static Count *count_of(Throttle *throttle, const char *user, const char *peer, int64_t now_ms) {
    g_autofree char *key = key_of(user, peer);
    Count *count = g_hash_table_lookup(throttle->counts, key);
    if (count && !is_old(NULL, count, &now_ms))
        return count;
    count = g_new(Count, 1);
    *count = (Count){ .first_ms = now_ms, .last_ms = now_ms };
    g_hash_table_replace(throttle->counts, g_steal_pointer(&key), count);
    return count;
}

/* The wait is 1 s after the free attempts, and doubles with each further one. */
static int64_t wait_ms(const Count *count, int free_attempts, int64_t now_ms) {
    if (count->attempts < free_attempts)
        return 0;
    int64_t pause_ms = MIN(SECOND_MS << MIN(count->attempts - free_attempts, 10), WAIT_MAX_MS);
    return CLAMP(count->last_ms + pause_ms - now_ms, 0, pause_ms);
}

int64_t throttle_attempt(Throttle *throttle, const char *user, const char *peer, int64_t now_ms) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&throttle->lock);
    if (g_hash_table_size(throttle->counts) >= COUNTS_MAX)
        g_hash_table_foreach_remove(throttle->counts, is_old, &now_ms);
    if (g_hash_table_size(throttle->counts) >= COUNTS_MAX)
        return WAIT_MAX_MS;

    Count *from_peer = count_of(throttle, user, peer, now_ms);
    Count *on_user = count_of(throttle, user, "*", now_ms);
    if (now_ms - on_user->first_ms >= FORGET_AFTER_MS)
        *on_user = (Count){ .first_ms = now_ms, .last_ms = now_ms };
    int64_t longest_ms = MAX(wait_ms(from_peer, FREE_ATTEMPTS_FROM_PEER, now_ms),
                             wait_ms(on_user, FREE_ATTEMPTS_ON_USER, now_ms));
    if (longest_ms > 0)
        return longest_ms;
    from_peer->attempts++;
    on_user->attempts++;
    from_peer->last_ms = on_user->last_ms = now_ms;
    return 0;
}

void throttle_succeed(Throttle *throttle, const char *user, const char *peer) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&throttle->lock);
    g_autofree char *peer_key = key_of(user, peer);
    g_autofree char *user_key = key_of(user, "*");
    g_hash_table_remove(throttle->counts, peer_key);
    Count *on_user = g_hash_table_lookup(throttle->counts, user_key);
    if (on_user && on_user->attempts > 0)
        on_user->attempts--;
}
