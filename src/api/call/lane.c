#include "api/call/lane.h"

struct Lane {
    GMutex lock;
    GThreadPool *pool; /* NULL once stopped. */
    unsigned queue_limit;
};

typedef struct {
    LaneWork work;
    void *data;
} Item;

static bool has_stopped(Lane *lane) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lane->lock);
    return !lane->pool;
}

static void do_item(void *item_pointer, void *lane) {
    g_autofree Item *item = item_pointer;
    item->work(item->data, has_stopped(lane));
}

Lane *lane_new(unsigned threads, unsigned queue_limit) {
    Lane *lane = g_new0(Lane, 1);
    g_mutex_init(&lane->lock);
    lane->queue_limit = queue_limit;
    lane->pool = g_thread_pool_new(do_item, lane, (int)threads, FALSE, NULL);
    return lane;
}

void lane_stop(Lane *lane) {
    g_mutex_lock(&lane->lock);
    GThreadPool *pool = g_steal_pointer(&lane->pool);
    g_mutex_unlock(&lane->lock);
    if (pool)
        g_thread_pool_free(pool, FALSE, TRUE);
}

void lane_free(Lane *lane) {
    if (!lane)
        return;
    lane_stop(lane);
    g_mutex_clear(&lane->lock);
    g_free(lane);
}

bool lane_push(Lane *lane, LaneWork work, void *data) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lane->lock);
    if (!lane->pool || g_thread_pool_unprocessed(lane->pool) >= lane->queue_limit)
        return false;
    Item *item = g_new(Item, 1);
    *item = (Item){ work, data };
    g_thread_pool_push(lane->pool, item, NULL);
    return true;
}
