#include "sdk/core/outbox.h"

#include <pthread.h>
#include <string.h>

enum {
    ITEM_OVERHEAD = 200,
    BATCH_WEIGHT = 512 * 1024, /* as JSON, usually below the 1 MB that proxies take by default */
    CHUNK_GROWTH_LIMIT = 64 * 1024,
    LITTLE_WEIGHT = 128 * 1024, /* of one run */
    LITTLE_RESERVE = 8 * 1024 * 1024,
    LAST_WORDS = 128, /* bytes; so little output has a reserve, to say that more was dropped */
    LAST_WORDS_RESERVE = LITTLE_RESERVE + 1024 * 1024,
};

typedef enum {
    ITEM_OUTPUT,
    ITEM_PROGRESS,
    ITEM_RESULT,
} ItemKind;

typedef struct Lane Lane;

typedef struct {
    ItemKind kind;
    Lane *lane;
    int64_t number; /* the offset, the percentage, or how many results came before */
    LinkResult result;
    GString *text; /* NULL once it is sealed */
    GList unsettled_link;
} Item;

/* One run's items. It lasts until the last of them is released. */
struct Lane {
    int64_t id;
    GQueue items; /* not sealed, and in order, so that output goes before the result */
    size_t weight;
    Item *progress;
    unsigned results; /* among `items` */
    unsigned sealed;  /* items in batches */
    GQueue *turns;    /* the queue that it waits in, while it has items */
    GList turn_link;
};

struct Outbox {
    const LinkSender *sender;
    void (*filled)(void *data);
    void *data;
    pthread_mutex_t lock;
    pthread_cond_t room;
    GHashTable *lanes;   /* by run id */
    GQueue ended, going; /* of Lane: those that hold a result, and those that hold other items */
    GQueue unsettled;    /* of Item: the results that are not released, oldest first */
    size_t results_made;
    size_t weight; /* of the items, and of the batches that are not released */
    bool away;
};

static void item_free(void *data) {
    Item *item = data;
    if (item->text)
        g_string_free(item->text, true);
    g_free(item);
}

static void lane_free(void *lane) {
    g_queue_clear_full(&((Lane *)lane)->items, item_free);
    g_free(lane);
}

Outbox *outbox_open(const LinkSender *sender, void (*filled)(void *data), void *data) {
    Outbox *outbox = g_new(Outbox, 1);
    *outbox = (Outbox){
        .sender = sender,
        .filled = filled,
        .data = data,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .room = PTHREAD_COND_INITIALIZER,
        .lanes = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, lane_free),
    };
    return outbox;
}

void outbox_close(Outbox *outbox) {
    g_hash_table_unref(outbox->lanes);
    pthread_mutex_destroy(&outbox->lock);
    pthread_cond_destroy(&outbox->room);
    g_free(outbox);
}

const LinkSender *outbox_sender(const Outbox *outbox) {
    return outbox->sender;
}

static bool is_empty_locked(const Outbox *outbox) {
    return outbox->ended.length + outbox->going.length == 0;
}

/* Puts the lane last in the queue that fits what it holds. */
static void queue_locked(Outbox *outbox, Lane *lane) {
    if (lane->turns)
        g_queue_unlink(lane->turns, &lane->turn_link);
    lane->turns = lane->results > 0 ? &outbox->ended : &outbox->going;
    if (lane->items.length > 0)
        g_queue_push_tail_link(lane->turns, &lane->turn_link);
    else
        lane->turns = NULL;
}

static Item *push_locked(Outbox *outbox, ItemKind kind, int64_t id, int64_t number) {
    if (is_empty_locked(outbox))
        outbox->filled(outbox->data);
    Lane *lane = g_hash_table_lookup(outbox->lanes, &id);
    if (!lane) {
        lane = g_new(Lane, 1);
        *lane = (Lane){ .id = id, .turn_link.data = lane };
        g_hash_table_insert(outbox->lanes, &lane->id, lane);
    }
    Item *item = g_new(Item, 1);
    *item = (Item){ .kind = kind, .lane = lane, .number = number, .text = g_string_new(NULL) };
    g_queue_push_tail(&lane->items, item);
    lane->results += kind == ITEM_RESULT;
    lane->weight += ITEM_OVERHEAD;
    outbox->weight += ITEM_OVERHEAD;
    if (!lane->turns || kind == ITEM_RESULT)
        queue_locked(outbox, lane);
    return item;
}

static void append_locked(Outbox *outbox, Item *item, const char *text, size_t size) {
    g_string_append_len(item->text, text, (gssize)size);
    item->lane->weight += size;
    outbox->weight += size;
}

static bool has_room_locked(const Outbox *outbox, int64_t id) {
    const Lane *lane = g_hash_table_lookup(outbox->lanes, &id);
    bool holds_little = !lane || lane->weight < LITTLE_WEIGHT;
    return outbox->weight < OUTBOX_OUTPUT_LIMIT + (holds_little ? LITTLE_RESERVE : 0U);
}

bool outbox_add_output(Outbox *outbox, int64_t id, int64_t offset, const char *text, size_t size) {
    pthread_mutex_lock(&outbox->lock);
    while (!has_room_locked(outbox, id) && !outbox->away)
        pthread_cond_wait(&outbox->room, &outbox->lock);
    bool fits = has_room_locked(outbox, id) ||
                (size <= LAST_WORDS && outbox->weight < OUTBOX_OUTPUT_LIMIT + LAST_WORDS_RESERVE);
    if (fits) {
        Lane *lane = g_hash_table_lookup(outbox->lanes, &id);
        Item *item = lane ? g_queue_peek_tail(&lane->items) : NULL;
        if (!item || item->kind != ITEM_OUTPUT || item->text->len + size > CHUNK_GROWTH_LIMIT)
            item = push_locked(outbox, ITEM_OUTPUT, id, offset);
        append_locked(outbox, item, text, size);
    }
    pthread_mutex_unlock(&outbox->lock);
    return fits;
}

void outbox_set_progress(Outbox *outbox, const LinkProgress *progress) {
    pthread_mutex_lock(&outbox->lock);
    const Lane *lane = g_hash_table_lookup(outbox->lanes, &progress->id);
    Item *item = lane ? lane->progress : NULL;
    if (!item && has_room_locked(outbox, progress->id))
        item = push_locked(outbox, ITEM_PROGRESS, progress->id, 0);
    if (item) {
        item->lane->progress = item;
        item->number = progress->percent;
        item->lane->weight -= item->text->len;
        outbox->weight -= item->text->len;
        g_string_truncate(item->text, 0);
        append_locked(outbox, item, progress->message, strlen(progress->message));
    }
    pthread_mutex_unlock(&outbox->lock);
}

void outbox_add_result(Outbox *outbox, const LinkResult *result) {
    pthread_mutex_lock(&outbox->lock);
    Item *item = push_locked(outbox, ITEM_RESULT, result->id, (int64_t)outbox->results_made++);
    item->result = *result;
    if (result->message)
        append_locked(outbox, item, result->message, strlen(result->message));
    item->result.message = item->text->str;
    item->unsettled_link.data = item;
    g_queue_push_tail_link(&outbox->unsettled, &item->unsettled_link);
    pthread_mutex_unlock(&outbox->lock);
}

void outbox_set_away(Outbox *outbox, bool away) {
    pthread_mutex_lock(&outbox->lock);
    outbox->away = away;
    pthread_cond_broadcast(&outbox->room);
    pthread_mutex_unlock(&outbox->lock);
}

static size_t read_count(Outbox *outbox, const size_t *count) {
    pthread_mutex_lock(&outbox->lock);
    size_t value = *count;
    pthread_mutex_unlock(&outbox->lock);
    return value;
}

bool outbox_has_room(Outbox *outbox) {
    return read_count(outbox, &outbox->weight) < OUTBOX_OUTPUT_LIMIT;
}

bool outbox_is_full(Outbox *outbox) {
    return read_count(outbox, &outbox->weight) >= OUTBOX_LIMIT;
}

bool outbox_has_results(Outbox *outbox) {
    pthread_mutex_lock(&outbox->lock);
    bool has_results = outbox->ended.length > 0;
    pthread_mutex_unlock(&outbox->lock);
    return has_results;
}

bool outbox_is_urgent(Outbox *outbox) {
    return outbox_has_results(outbox) || read_count(outbox, &outbox->weight) >= BATCH_WEIGHT;
}

bool outbox_is_empty(Outbox *outbox) {
    pthread_mutex_lock(&outbox->lock);
    bool empty = is_empty_locked(outbox);
    pthread_mutex_unlock(&outbox->lock);
    return empty;
}

size_t outbox_results_made(Outbox *outbox) {
    return read_count(outbox, &outbox->results_made);
}

size_t outbox_results_settled(Outbox *outbox) {
    pthread_mutex_lock(&outbox->lock);
    const Item *oldest = g_queue_peek_head(&outbox->unsettled);
    size_t count = oldest ? (size_t)oldest->number : outbox->results_made;
    pthread_mutex_unlock(&outbox->lock);
    return count;
}

static char *encode_items(const LinkSender *sender, const GPtrArray *items) {
    g_autofree LinkChunk *output = g_new(LinkChunk, items->len);
    g_autofree LinkProgress *progress = g_new(LinkProgress, items->len);
    g_autofree LinkResult *results = g_new(LinkResult, items->len);
    LinkReport report = { *sender, .output = output, .progress = progress, .results = results };
    for (unsigned i = 0; i < items->len; i++) {
        const Item *item = items->pdata[i];
        const char *text = item->text->str;
        switch (item->kind) {
        case ITEM_OUTPUT:
            output[report.output_count++] = (LinkChunk){ item->lane->id, item->number, text };
            break;
        case ITEM_PROGRESS:
            progress[report.progress_count++] =
                (LinkProgress){ item->lane->id, item->number, text };
            break;
        case ITEM_RESULT:
            results[report.result_count++] = item->result;
            break;
        }
    }
    return link_report_encode(&report);
}

static void take_item_locked(Outbox *outbox, Lane *lane, OutboxBatch *batch) {
    Item *item = g_queue_pop_head(&lane->items);
    if (item == lane->progress)
        lane->progress = NULL;
    lane->results -= item->kind == ITEM_RESULT;
    lane->sealed++;
    lane->weight -= ITEM_OVERHEAD + item->text->len;
    batch->weight += ITEM_OVERHEAD + item->text->len;
    g_ptr_array_add(batch->items, item);
    queue_locked(outbox, lane);
}

static void take_in_turns_locked(Outbox *outbox, OutboxBatch *batch) {
    while (batch->weight < BATCH_WEIGHT && !is_empty_locked(outbox)) {
        GQueue *turns = outbox->ended.length > 0 ? &outbox->ended : &outbox->going;
        take_item_locked(outbox, g_queue_peek_head(turns), batch);
    }
}

static void take_quick_locked(Outbox *outbox, OutboxBatch *batch) {
    for (GList *link = outbox->ended.head; link && batch->weight < BATCH_WEIGHT;) {
        Lane *lane = link->data;
        link = link->next;
        if (lane->sealed > 0 || lane->weight > LITTLE_WEIGHT)
            continue;
        while (lane->items.length > 0)
            take_item_locked(outbox, lane, batch);
    }
}

/* The lane stays first until its result is taken. */
static void take_first_ended_locked(Outbox *outbox, OutboxBatch *batch) {
    Lane *lane = g_queue_peek_head(&outbox->ended);
    unsigned results = lane->results;
    while (batch->weight < BATCH_WEIGHT && lane->results == results)
        take_item_locked(outbox, lane, batch);
    if (lane->results == results) {
        g_queue_unlink(&outbox->ended, &lane->turn_link);
        g_queue_push_head_link(&outbox->ended, &lane->turn_link);
    }
}

static OutboxBatch *seal(Outbox *outbox, void (*take_locked)(Outbox *outbox, OutboxBatch *batch)) {
    OutboxBatch batch = { .items = g_ptr_array_new_with_free_func(item_free) };
    pthread_mutex_lock(&outbox->lock);
    take_locked(outbox, &batch);
    pthread_mutex_unlock(&outbox->lock);
    if (batch.items->len == 0) {
        g_ptr_array_unref(batch.items);
        return NULL;
    }
    batch.text = encode_items(outbox->sender, batch.items);
    for (unsigned i = 0; i < batch.items->len; i++)
        g_string_free(g_steal_pointer(&((Item *)batch.items->pdata[i])->text), true);
    return g_memdup2(&batch, sizeof batch);
}

OutboxBatch *outbox_seal(Outbox *outbox) {
    return seal(outbox, take_in_turns_locked);
}

OutboxBatch *outbox_seal_quick(Outbox *outbox) {
    return seal(outbox, take_quick_locked);
}

static bool ends_with_result(const OutboxBatch *batch) {
    return ((const Item *)batch->items->pdata[batch->items->len - 1])->kind == ITEM_RESULT;
}

GQueue *outbox_seal_ended(Outbox *outbox) {
    GQueue *batches = g_queue_new();
    do
        g_queue_push_tail(batches, seal(outbox, take_first_ended_locked));
    while (!ends_with_result(g_queue_peek_tail(batches)));
    return batches;
}

void outbox_release(Outbox *outbox, OutboxBatch *batch) {
    pthread_mutex_lock(&outbox->lock);
    for (unsigned i = 0; batch->items && i < batch->items->len; i++) {
        Item *item = batch->items->pdata[i];
        if (item->kind == ITEM_RESULT)
            g_queue_unlink(&outbox->unsettled, &item->unsettled_link);
        if (--item->lane->sealed == 0 && item->lane->items.length == 0)
            g_hash_table_remove(outbox->lanes, &item->lane->id);
    }
    outbox->weight -= batch->weight;
    pthread_cond_broadcast(&outbox->room);
    pthread_mutex_unlock(&outbox->lock);
    g_clear_pointer(&batch->items, g_ptr_array_unref);
    free(batch->text);
    g_free(batch->path);
    g_free(batch);
}
