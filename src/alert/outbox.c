#include "alert/outbox.h"

#include "alert/delivery.h"
#include "net/descriptors.h"
#include "schedule/duration.h"
#include "store/definitions/definitions.h"

/* News waits for a lull, though not for long, so that jobs that fail together make one message. */
#define LULL_MS INT64_C(1500)
#define GATHER_MS (10 * SECOND_MS)
#define FIRST_RETRY_MS (2 * SECOND_MS)
#define LONGEST_RETRY_MS (5 * MINUTE_MS)

enum {
    UNCLEAR_TRIES = 10 /* These tries outlast the 10 minutes for which DingTalk blocks a robot. */
};

/* One queue of the outbox. Its times are on the monotonic clock. */
typedef struct Lane {
    char *queue;
    struct Lane *main; /* The channel's own, which may be this one. The metrics name only those. */
    int64_t first_news_ms, last_news_ms; /* Of what no delivery has carried yet. */
    int64_t not_before_ms;
    int64_t backoff_ms; /* 0 unless the last try failed. */
    int64_t revision;   /* Of the channel, at that try. */
    int unclear_tries;
    Manner manner;
    Delivery *delivery;
    atomic_uint waiting, counts[VERDICT_REFUSED + 1];
} Lane;

struct Outbox {
    const AlerterHost *host;
    atomic_bool stop;
    GMutex lock;      /* Held to add a lane, and by other threads to read them. */
    GPtrArray *lanes; /* Of Lane. */
};

static void lane_free(void *data) {
    Lane *lane = data;
    g_clear_pointer(&lane->delivery, delivery_free);
    g_free(lane->queue);
    g_free(lane);
}

Outbox *outbox_new(const AlerterHost *host) {
    Outbox *outbox = g_new0(Outbox, 1);
    outbox->host = host;
    g_mutex_init(&outbox->lock);
    outbox->lanes = g_ptr_array_new_with_free_func(lane_free);
    return outbox;
}

void outbox_free(Outbox *outbox) {
    outbox->stop = true;
    g_ptr_array_unref(outbox->lanes);
    g_mutex_clear(&outbox->lock);
    g_free(outbox);
}

static Lane *find_lane(Outbox *outbox, const char *queue) {
    for (guint i = 0; i < outbox->lanes->len; i++)
        if (g_str_equal(((Lane *)outbox->lanes->pdata[i])->queue, queue))
            return outbox->lanes->pdata[i];
    Lane *lane = g_new0(Lane, 1);
    g_autofree char *channel = queue_channel_name(queue);
    lane->queue = g_strdup(queue);
    lane->main = g_str_equal(channel, queue) ? lane : find_lane(outbox, channel);
    lane->manner.patience = PATIENCE_USUAL;
    g_mutex_lock(&outbox->lock);
    g_ptr_array_add(outbox->lanes, lane);
    g_mutex_unlock(&outbox->lock);
    return lane;
}

static void note_news(Lane *lane) {
    lane->last_news_ms = loop_monotonic_ms();
    if (!lane->first_news_ms)
        lane->first_news_ms = lane->last_news_ms;
}

bool outbox_load(Outbox *outbox, Store *store, GError **error) {
    g_autoptr(GHashTable) counts = store_count_outbox(store, error);
    if (!counts)
        return false;
    for (guint i = 0; i < outbox->lanes->len; i++) {
        Lane *lane = outbox->lanes->pdata[i];
        lane->waiting = GPOINTER_TO_UINT(g_hash_table_lookup(counts, lane->queue));
        g_hash_table_remove(counts, lane->queue);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, counts);
    for (void *channel, *count; g_hash_table_iter_next(&iterator, &channel, &count);) {
        Lane *lane = find_lane(outbox, channel);
        lane->waiting = GPOINTER_TO_UINT(count);
        note_news(lane);
    }
    return true;
}

void outbox_sift(Outbox *outbox, GArray *news) {
    for (guint i = news->len; i-- > 0;) {
        const News *item = &g_array_index(news, News, i);
        if (item->rides_along && !find_lane(outbox, item->channel)->first_news_ms)
            g_array_remove_index(news, i);
    }
}

void outbox_note(Outbox *outbox, const GArray *news) {
    for (guint i = 0; i < news->len; i++) {
        Lane *lane = find_lane(outbox, g_array_index(news, News, i).channel);
        lane->waiting++;
        note_news(lane);
    }
}

/* What becomes of the news: it is delivered, tried again, or dropped as refused. */
static Verdict decide(const Lane *lane, const Receipt *receipt) {
    if (receipt->verdict == VERDICT_CONTENT_REFUSED)
        return delivery_briefer(lane->delivery) ? VERDICT_RETRY : VERDICT_REFUSED;
    if (receipt->verdict == VERDICT_UNCLEAR)
        return lane->unclear_tries + 1 < UNCLEAR_TRIES ? VERDICT_RETRY : VERDICT_REFUSED;
    return receipt->verdict;
}

/* Returns how long the next try must wait. */
static int64_t prepare_retry(Lane *lane, const Receipt *receipt) {
    lane->unclear_tries += receipt->verdict == VERDICT_UNCLEAR;
    if (receipt->timed_out)
        lane->manner.patience = PATIENCE_LONG;
    if (receipt->verdict == VERDICT_CONTENT_REFUSED) {
        lane->manner.brevity = delivery_briefer(lane->delivery);
        return 0;
    }
    lane->backoff_ms = CLAMP(2 * lane->backoff_ms, FIRST_RETRY_MS, LONGEST_RETRY_MS);
    /* Services throttle on the hour, when every scheduler calls. */
    int64_t jitter_ms = g_random_int_range(0, (gint32)(lane->backoff_ms / 4));
    return MAX(lane->backoff_ms + jitter_ms, receipt->retry_after_ms);
}

static void record(Lane *lane, const Receipt *receipt, Verdict verdict) {
    const Channel *channel = delivery_channel(lane->delivery);
    int64_t pause_ms = channel_spacing_ms(channel);
    if (verdict == VERDICT_RETRY) {
        int64_t wait_ms = prepare_retry(lane, receipt);
        pause_ms = MAX(pause_ms, wait_ms);
        g_warning("channel %s will be tried again in %d s%s: %s", lane->queue,
                  (int)(pause_ms / SECOND_MS), lane->manner.brevity ? ", with less text" : "",
                  receipt->answer);
    } else {
        lane->backoff_ms = lane->unclear_tries = 0;
        lane->manner.brevity = BREVITY_NONE;
    }
    if (verdict == VERDICT_REFUSED)
        g_warning("channel %s refused a message, which is dropped: %s", lane->queue,
                  receipt->answer);
    if (receipt->left_some_out)
        g_warning("channel %s did not reach every recipient: %s", lane->queue, receipt->answer);
    if (receipt->answer) /* Else every recipient was behind, and nothing was sent. */
        lane->main->counts[verdict]++;
    lane->revision = channel->revision;
    lane->not_before_ms = loop_monotonic_ms() + pause_ms;
}

bool outbox_collect(Outbox *outbox, Store *store, GError **error) {
    bool any = false;
    for (guint i = 0; i < outbox->lanes->len; i++) {
        Lane *lane = outbox->lanes->pdata[i];
        const Receipt *receipt = lane->delivery ? delivery_receipt(lane->delivery) : NULL;
        if (!receipt)
            continue;
        Verdict verdict = decide(lane, receipt);
        /* The delivery is kept until the store has dropped its news, so it is not sent again. */
        if (verdict != VERDICT_RETRY && !delivery_settle(lane->delivery, store, error))
            return false;
        record(lane, receipt, verdict);
        g_clear_pointer(&lane->delivery, delivery_free);
        any = true;
    }
    return !any || outbox_load(outbox, store, error);
}

/* A channel that has been edited is tried at once, since the edit may have mended it. */
static bool was_edited(const Lane *lane, Store *store) {
    g_autoptr(Channel) channel = store_find_channel(store, lane->main->queue, NULL);
    return channel && channel->revision != lane->revision;
}

static bool is_due(const Lane *lane, Store *store) {
    int64_t now_ms = loop_monotonic_ms();
    if (!lane->waiting || lane->delivery ||
        (now_ms < lane->last_news_ms + LULL_MS && now_ms < lane->first_news_ms + GATHER_MS))
        return false;
    return now_ms >= lane->not_before_ms || (lane->backoff_ms && was_edited(lane, store));
}

/* Each delivery holds descriptors, so their number is bounded. A lane may start one while fewer
 * than this many quarters of the bound are in use, which keeps room from channels that hang. */
static unsigned quarters_for(const Lane *lane) {
    if (lane->backoff_ms)
        return 2;
    return lane->counts[VERDICT_DELIVERED] ? 4 : 3;
}

static int compare_turns(const void *a, const void *b) {
    const Lane *one = *(Lane *const *)a, *other = *(Lane *const *)b;
    if (quarters_for(one) != quarters_for(other))
        return quarters_for(one) > quarters_for(other) ? -1 : 1;
    return (one->not_before_ms > other->not_before_ms) -
           (one->not_before_ms < other->not_before_ms);
}

/* The caller owns the array. */
static GPtrArray *lanes_to_start(const Outbox *outbox, Store *store) {
    GPtrArray *due = g_ptr_array_new();
    unsigned sending = 0, count = 0, most = descriptor_shares().deliveries;
    for (guint i = 0; i < outbox->lanes->len; i++) {
        Lane *lane = outbox->lanes->pdata[i];
        sending += lane->delivery != NULL;
        if (is_due(lane, store))
            g_ptr_array_add(due, lane);
    }
    g_ptr_array_sort(due, compare_turns);
    while (count < due->len && sending + count < most * quarters_for(due->pdata[count]) / 4)
        count++;
    g_ptr_array_set_size(due, (gint)count);
    return due;
}

bool outbox_send(Outbox *outbox, Store *store, GError **error) {
    g_autoptr(GPtrArray) lanes = lanes_to_start(outbox, store);
    for (guint i = 0; i < lanes->len; i++) {
        Lane *lane = lanes->pdata[i];
        g_autoptr(GError) fault = NULL;
        lane->delivery =
            delivery_start(store, lane->queue, lane->manner, outbox->host, &outbox->stop, &fault);
        if (fault) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return false;
        }
        lane->first_news_ms = 0;
        if (!lane->delivery)
            lane->waiting = 0;
    }
    return true;
}

bool outbox_is_sending(const Outbox *outbox) {
    for (guint i = 0; i < outbox->lanes->len; i++)
        if (((Lane *)outbox->lanes->pdata[i])->delivery)
            return true;
    return false;
}

static unsigned waiting_for_channel(const Outbox *outbox, const Lane *main) {
    unsigned waiting = 0;
    for (guint i = 0; i < outbox->lanes->len; i++) {
        const Lane *lane = outbox->lanes->pdata[i];
        waiting += lane->main == main ? lane->waiting : 0;
    }
    return waiting;
}

void outbox_write_metrics(Outbox *outbox, bool in_charge, GString *out) {
    static const char *const results[] = {
        [VERDICT_DELIVERED] = "delivered",
        [VERDICT_RETRY] = "failed",
        [VERDICT_REFUSED] = "refused",
    };
    g_mutex_lock(&outbox->lock);
    g_string_append(out,
                    "# HELP belfry_alert_deliveries_total Tries at sending a channel a message.\n"
                    "# TYPE belfry_alert_deliveries_total counter\n");
    for (guint i = 0; i < outbox->lanes->len; i++) {
        const Lane *lane = outbox->lanes->pdata[i];
        for (size_t j = 0; lane->main == lane && j < G_N_ELEMENTS(results); j++)
            g_string_append_printf(
                out, "belfry_alert_deliveries_total{channel=\"%s\",result=\"%s\"} %u\n",
                lane->queue, results[j], (unsigned)lane->counts[j]);
    }
    g_string_append(out, "# HELP belfry_alert_outbox Items of news that wait for a channel.\n"
                         "# TYPE belfry_alert_outbox gauge\n");
    for (guint i = 0; in_charge && i < outbox->lanes->len; i++) {
        const Lane *lane = outbox->lanes->pdata[i];
        if (lane->main == lane)
            g_string_append_printf(out, "belfry_alert_outbox{channel=\"%s\"} %u\n", lane->queue,
                                   waiting_for_channel(outbox, lane));
    }
    g_mutex_unlock(&outbox->lock);
}
