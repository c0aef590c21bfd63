#include "sdk/core/outbox.h"

#include <pthread.h>
#include <string.h>

enum {
    ITEM_OVERHEAD = 200,
    BATCH_WEIGHT = 512 * 1024, /* As JSON, usually below proxies' default limit of 1 MB. */
    CHUNK_GROWTH_LIMIT = 64 * 1024,
    LITTLE_WEIGHT = 128 * 1024, /* A run that holds less may use the reserve. */
    LITTLE_RESERVE = 8 * 1024 * 1024,
    LAST_WORDS = 128, /* Bytes. The note that output was dropped has a reserve of its own. */
    LAST_WORDS_RESERVE = LITTLE_RESERVE + 1024 * 1024,
};

typedef enum {
    ITEM_OUTPUT,
    ITEM_PROGRESS,
    ITEM_RESULT,
} ItemKind;

typedef struct RunItems RunItems;

typedef struct {
    ItemKind kind;
    RunItems *run;
    int64_t number;    /* The offset, the percentage, or how many results came before. */
    LinkResult result; /* It holds a reference to its outputs, until the item is sealed. */
    size_t outputs_size;
    GString *text; /* NULL while it is empty, as most results' are, and once the item is sealed. */
    GList run_link, unsettled_link;
} Item;

/* One run's items. It lasts until the last of them is released. */
struct RunItems {
    int64_t id;
    GQueue items; /* Those not sealed, in order, so that output goes before the result. */
    size_t weight;
    Item *progress;
    unsigned results; /* Among `items`. */
    unsigned sealed;  /* Its items that are in batches. */
    GQueue *turns;    /* The outbox's queue that it waits in, while it has items. */
    GList turn_link;
};

struct Outbox {
    const LinkSender *sender;
    void (*filled)(void *data);
    void *data;
    pthread_mutex_t lock;
    pthread_cond_t room;
    GHashTable *runs;    /* Of RunItems, by id. */
    GQueue ended, going; /* Of RunItems: those with a result, and those with other items. */
    GQueue unsettled;    /* Of Item: the results that are not released, oldest first. */
    size_t results_made;
    size_t weight; /* Of the items, and of the batches that are not released. */
    bool away;
};

static size_t text_size(const Item *item) {
    return (item->text ? item->text->len : 0) + item->outputs_size;
}

static void drop_text(Item *item) {
    if (item->text)
        g_string_free(g_steal_pointer(&item->text), true);
    json_decref(g_steal_pointer(&item->result.outputs));
}

static void item_free(void *item) {
    drop_text(item);
    g_free(item);
}

static void run_items_free(void *data) {
    RunItems *run = data;
    while (run->items.length > 0)
        item_free(g_queue_pop_head_link(&run->items)->data);
    g_free(run);
}

Outbox *outbox_open(const LinkSender *sender, void (*filled)(void *data), void *data) {
    Outbox *outbox = g_new(Outbox, 1);
    *outbox = (Outbox){
        .sender = sender,
        .filled = filled,
        .data = data,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .room = PTHREAD_COND_INITIALIZER,
        .runs = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, run_items_free),
    };
    return outbox;
}

void outbox_close(Outbox *outbox) {
    g_hash_table_unref(outbox->runs);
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

/* Puts the run last in the queue that fits what it holds. */
static void queue_locked(Outbox *outbox, RunItems *run) {
    if (run->turns)
        g_queue_unlink(run->turns, &run->turn_link);
    run->turns = run->results > 0 ? &outbox->ended : &outbox->going;
    if (run->items.length > 0)
        g_queue_push_tail_link(run->turns, &run->turn_link);
    else
        run->turns = NULL;
}

static Item *push_locked(Outbox *outbox, ItemKind kind, int64_t id, int64_t number) {
    if (is_empty_locked(outbox))
        outbox->filled(outbox->data);
    RunItems *run = g_hash_table_lookup(outbox->runs, &id);
    if (!run) {
        run = g_new(RunItems, 1);
        *run = (RunItems){ .id = id, .turn_link.data = run };
        g_hash_table_insert(outbox->runs, &run->id, run);
    }
    Item *item = g_new(Item, 1);
    *item = (Item){ .kind = kind, .run = run, .number = number, .run_link.data = item };
    g_queue_push_tail_link(&run->items, &item->run_link);
    run->results += kind == ITEM_RESULT;
    run->weight += ITEM_OVERHEAD;
    outbox->weight += ITEM_OVERHEAD;
    if (!run->turns || kind == ITEM_RESULT)
        queue_locked(outbox, run);
    return item;
}

static void append_locked(Outbox *outbox, Item *item, const char *text, size_t size) {
    if (!item->text)
        item->text = g_string_sized_new(size);
    g_string_append_len(item->text, text, (gssize)size);
    item->run->weight += size;
    outbox->weight += size;
}

static bool has_room_locked(const Outbox *outbox, int64_t id) {
    const RunItems *run = g_hash_table_lookup(outbox->runs, &id);
    bool holds_little = !run || run->weight < LITTLE_WEIGHT;
    return outbox->weight < OUTBOX_OUTPUT_LIMIT + (holds_little ? LITTLE_RESERVE : 0U);
}

bool outbox_add_output(Outbox *outbox, int64_t id, int64_t offset, const char *text, size_t size) {
    pthread_mutex_lock(&outbox->lock);
    while (!has_room_locked(outbox, id) && !outbox->away)
        pthread_cond_wait(&outbox->room, &outbox->lock);
    bool fits = has_room_locked(outbox, id) ||
                (size <= LAST_WORDS && outbox->weight < OUTBOX_OUTPUT_LIMIT + LAST_WORDS_RESERVE);
    if (fits) {
        RunItems *run = g_hash_table_lookup(outbox->runs, &id);
        Item *item = run ? g_queue_peek_tail(&run->items) : NULL;
        if (!item || item->kind != ITEM_OUTPUT || text_size(item) + size > CHUNK_GROWTH_LIMIT)
            item = push_locked(outbox, ITEM_OUTPUT, id, offset);
        append_locked(outbox, item, text, size);
    }
    pthread_mutex_unlock(&outbox->lock);
    return fits;
}

void outbox_set_progress(Outbox *outbox, const LinkProgress *progress) {
    pthread_mutex_lock(&outbox->lock);
    const RunItems *run = g_hash_table_lookup(outbox->runs, &progress->id);
    Item *item = run ? run->progress : NULL;
    if (!item && has_room_locked(outbox, progress->id))
        item = push_locked(outbox, ITEM_PROGRESS, progress->id, 0);
    if (item) {
        item->run->progress = item;
        item->number = progress->percent;
        item->run->weight -= text_size(item);
        outbox->weight -= text_size(item);
        drop_text(item);
        append_locked(outbox, item, progress->message, strlen(progress->message));
    }
    pthread_mutex_unlock(&outbox->lock);
}

void outbox_add_result(Outbox *outbox, const LinkResult *result) {
    pthread_mutex_lock(&outbox->lock);
    Item *item = push_locked(outbox, ITEM_RESULT, result->id, (int64_t)outbox->results_made++);
    item->result = *result;
    if (json_incref(result->outputs))
        item->outputs_size = json_dumpb(result->outputs, NULL, 0, JSON_COMPACT);
    item->run->weight += item->outputs_size;
    outbox->weight += item->outputs_size;
    if (result->message)
        append_locked(outbox, item, result->message, strlen(result->message));
    item->result.message = item->text ? item->text->str : NULL;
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
        const char *text = item->text ? item->text->str : NULL;
        switch (item->kind) {
        case ITEM_OUTPUT:
            output[report.output_count++] = (LinkChunk){ item->run->id, item->number, text };
            break;
        case ITEM_PROGRESS:
            progress[report.progress_count++] = (LinkProgress){ item->run->id, item->number, text };
            break;
        case ITEM_RESULT:
            results[report.result_count++] = item->result;
            break;
        }
    }
    return link_report_encode(&report);
}

static void take_item_locked(Outbox *outbox, RunItems *run, OutboxBatch *batch) {
    Item *item = g_queue_pop_head_link(&run->items)->data;
    if (item == run->progress)
        run->progress = NULL;
    run->results -= item->kind == ITEM_RESULT;
    run->sealed++;
    run->weight -= ITEM_OVERHEAD + text_size(item);
    batch->weight += ITEM_OVERHEAD + text_size(item);
    g_ptr_array_add(batch->items, item);
    queue_locked(outbox, run);
}

static void take_in_turns_locked(Outbox *outbox, OutboxBatch *batch) {
    while (batch->weight < BATCH_WEIGHT && !is_empty_locked(outbox)) {
        GQueue *turns = outbox->ended.length > 0 ? &outbox->ended : &outbox->going;
        take_item_locked(outbox, g_queue_peek_head(turns), batch);
    }
}

static void take_quick_locked(Outbox *outbox, OutboxBatch *batch) {
    for (GList *link = outbox->ended.head; link && batch->weight < BATCH_WEIGHT;) {
        RunItems *run = link->data;
        link = link->next;
        if (run->sealed > 0 || run->weight > LITTLE_WEIGHT)
            continue;
        while (run->items.length > 0)
            take_item_locked(outbox, run, batch);
    }
}

/* The run stays first until its result is taken. */
static void take_first_ended_locked(Outbox *outbox, OutboxBatch *batch) {
    RunItems *run = g_queue_peek_head(&outbox->ended);
    unsigned results = run->results;
    while (batch->weight < BATCH_WEIGHT && run->results == results)
        take_item_locked(outbox, run, batch);
    if (run->results == results) {
        g_queue_unlink(&outbox->ended, &run->turn_link);
        g_queue_push_head_link(&outbox->ended, &run->turn_link);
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
        drop_text(batch.items->pdata[i]);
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
        if (--item->run->sealed == 0 && item->run->items.length == 0)
            g_hash_table_remove(outbox->runs, &item->run->id);
    }
    outbox->weight -= batch->weight;
    pthread_cond_broadcast(&outbox->room);
    pthread_mutex_unlock(&outbox->lock);
    g_clear_pointer(&batch->items, g_ptr_array_unref);
    free(batch->text);
    g_free(batch->path);
    g_free(batch);
}
