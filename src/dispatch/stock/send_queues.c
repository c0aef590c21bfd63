#include "dispatch/stock/send_queues.h"

#include "dispatch/calls/call_share.h"
#include "dispatch/calls/tally.h"

enum {
    /* A start that finds no room for this long goes back to the engine, to wait as pending. */
    START_WAIT_LIMIT_MS = 250,
    GIVE_WAY_MS = 100,    /* For this long a kill or a probe lets later starts pass. */
    WAIT_LIMIT_MS = 2000, /* No call is sent that has waited for longer. */
    RETRY_MS = 10,
    NEWS_EVERY_MS = 1000,
    IDLE_QUEUE_MS = 60000,
};

/* The calls to one address. */
typedef struct {
    GRefString *address;
    GQueue starts, others; /* Of Call: those that wait. */
    GQueue sent;
    GList ready_link, blocked_link; /* Each has `data` only while it is in the list of its name. */
    bool was_used;                  /* Since idle queues were last dropped. */
    bool uses_other_name;           /* The executor has refused the expected name for a start. */
    bool start_went_last;
    bool last_news;
    int64_t next_news_ms;
} Queue;

typedef struct {
    StockCall public;
    GList link;
    Queue *queue;
    int64_t queued_ms;
    Callee *callee; /* While the call is on the wire. */
    bool is_second_try;
} Call;

struct SendQueues {
    CallShare *share;
    LeaseCheck may_send;
    void *data;
    GHashTable *by_address;
    GQueue ready;   /* The queues that `next` has yet to look at. */
    GQueue blocked; /* Those with a call that found no room. They are ready again at retry_ms. */
    int64_t retry_ms, drop_idle_ms;
    unsigned count;
    Tally starts;
};

static void call_free(Call *call) {
    effect_clear(&call->public.effect);
    g_free(call);
}

static void queue_free(void *data) {
    Queue *queue = data;
    GQueue *lists[] = { &queue->starts, &queue->others, &queue->sent };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        while (lists[i]->head)
            call_free(g_queue_pop_head_link(lists[i])->data);
    g_ref_string_release(queue->address);
    g_free(queue);
}

SendQueues *send_queues_new(unsigned descriptors, LeaseCheck may_send, void *data) {
    SendQueues *queues = g_new(SendQueues, 1);
    *queues = (SendQueues){
        .share = call_share_new(descriptors),
        .may_send = may_send,
        .data = data,
        .by_address = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, queue_free),
    };
    return queues;
}

void send_queues_free(SendQueues *queues) {
    if (!queues)
        return;
    g_hash_table_unref(queues->by_address);
    call_share_free(queues->share);
    g_free(queues);
}

static void enlist(GQueue *list, GList *link, Queue *queue) {
    if (link->data)
        return;
    link->data = queue;
    g_queue_push_tail_link(list, link);
}

static Queue *delist_first(GQueue *list) {
    return g_steal_pointer(&g_queue_pop_head_link(list)->data);
}

static gboolean is_idle(void *address G_GNUC_UNUSED, void *value, void *data G_GNUC_UNUSED) {
    Queue *queue = value;
    bool was_used = queue->was_used;
    queue->was_used = false;
    return !was_used && !queue->ready_link.data && !queue->blocked_link.data && !queue->sent.head;
}

static Queue *ensure_queue(SendQueues *queues, GRefString *address, int64_t now_ms) {
    if (now_ms >= queues->drop_idle_ms) {
        queues->drop_idle_ms = now_ms + IDLE_QUEUE_MS;
        g_hash_table_foreach_remove(queues->by_address, is_idle, NULL);
    }
    Queue *queue = g_hash_table_lookup(queues->by_address, address);
    if (!queue) {
        queue = g_new0(Queue, 1);
        queue->address = g_ref_string_acquire(address);
        g_hash_table_insert(queues->by_address, queue->address, queue);
    }
    queue->was_used = true;
    return queue;
}

void send_queues_add(SendQueues *queues, Effect *effect, int64_t now_ms) {
    Queue *queue = ensure_queue(queues, effect->executor->name, now_ms);
    bool is_start = effect->kind == EFFECT_START;
    if (is_start)
        tally_add(&queues->starts, effect->run.id, 1);
    queues->count++;
    Call *call = g_new(Call, 1);
    *call =
        (Call){ .public.effect = *effect, .link.data = call, .queue = queue, .queued_ms = now_ms };
    *effect = (Effect){ 0 };
    g_queue_push_tail_link(is_start ? &queue->starts : &queue->others, &call->link);
    enlist(&queues->ready, &queue->ready_link, queue);
}

/* Frees a call that is in no list, and gives the event that answers its effect. */
static Event finish(SendQueues *queues, Call *call, EventKind kind, const char *message) {
    const Effect *effect = &call->public.effect;
    Event event = {
        .kind = kind, .run_id = effect->run.id, .serial = effect->serial, .message = message
    };
    if (effect->kind == EFFECT_START)
        tally_add(&queues->starts, effect->run.id, -1);
    queues->count--;
    call_free(call);
    return event;
}

static SendStep withhold_first(SendQueues *queues, GQueue *list, const char *why) {
    Call *call = g_queue_pop_head_link(list)->data;
    return (SendStep){ .withheld =
                           finish(queues, call, stock_call_withheld(&call->public.effect), why) };
}

static SendStep send_first(Queue *queue, GQueue *list) {
    Call *call = g_queue_pop_head_link(list)->data;
    g_queue_push_tail_link(&queue->sent, &call->link);
    queue->start_went_last = list == &queue->starts;
    call->public.as_trigger = call->public.effect.executor->names_app != queue->uses_other_name;
    return (SendStep){ .call = &call->public };
}

static bool first_has_waited(const GQueue *list, int64_t limit_ms, int64_t now_ms) {
    return list->head && now_ms - ((const Call *)list->head->data)->queued_ms >= limit_ms;
}

/* Starts go first, since a crash leaves one that waits here in doubt. Other calls that have waited
 * get every second turn, but pass no earlier start, which may be the one that they are to kill. */
static GQueue *whose_turn(Queue *queue, int64_t now_ms) {
    const Call *start = g_queue_peek_head(&queue->starts);
    const Call *other = g_queue_peek_head(&queue->others);
    if (!start)
        return &queue->others;
    bool is_others_turn = queue->start_went_last &&
                          first_has_waited(&queue->others, GIVE_WAY_MS, now_ms) &&
                          other->queued_ms < start->queued_ms;
    return is_others_turn ? &queue->others : &queue->starts;
}

static bool next_of_queue(SendQueues *queues, Queue *queue, int64_t now_ms, SendStep *out) {
    GQueue *list = whose_turn(queue, now_ms);
    Call *call = g_queue_peek_head(list);
    bool has_room = queue->sent.length < SEND_QUEUE_CALLS;
    if (call && has_room) {
        const Effect *effect = &call->public.effect;
        if (!effect->app || !queues->may_send(queues->data, effect->run.id) ||
            first_has_waited(list, WAIT_LIMIT_MS, now_ms)) {
            *out = withhold_first(queues, list, NULL);
            return true;
        }
        call->callee = call_share_take(queues->share, effect->run.app_id, queue->address, now_ms);
        if (call->callee) {
            *out = send_first(queue, list);
            return true;
        }
    }
    const char *why = has_room ? CALL_SHARE_FULL : NULL;
    if (first_has_waited(&queue->starts, START_WAIT_LIMIT_MS, now_ms))
        *out = withhold_first(queues, &queue->starts, why);
    else if (first_has_waited(&queue->others, WAIT_LIMIT_MS, now_ms))
        *out = withhold_first(queues, &queue->others, why);
    else
        return false;
    return true;
}

bool send_queues_next(SendQueues *queues, int64_t now_ms, SendStep *out) {
    while (queues->blocked.head && now_ms >= queues->retry_ms) {
        Queue *queue = delist_first(&queues->blocked);
        enlist(&queues->ready, &queue->ready_link, queue);
    }
    while (queues->ready.head) {
        if (next_of_queue(queues, queues->ready.head->data, now_ms, out))
            return true;
        Queue *queue = delist_first(&queues->ready);
        if (!queue->starts.head && !queue->others.head)
            continue;
        if (!queues->blocked.head)
            queues->retry_ms = now_ms + RETRY_MS;
        enlist(&queues->blocked, &queue->blocked_link, queue);
    }
    return false;
}

int64_t send_queues_wake_ms(const SendQueues *queues) {
    return queues->blocked.head ? queues->retry_ms : INT64_MAX;
}

bool send_queues_end(SendQueues *queues, StockCall *ended, const StockAnswer *answer,
                     int64_t now_ms, Event *out) {
    Call *call = (Call *)ended;
    Queue *queue = call->queue;
    g_queue_unlink(&queue->sent, &call->link);
    call_share_give_back(queues->share, call->callee, answer->was_answered, now_ms);
    /* The descriptor of an unanswered call goes to the blocked queues in turn, not to its own. */
    if (answer->was_answered)
        enlist(&queues->ready, &queue->ready_link, queue);
    if (answer->is_unknown_call && ended->effect.kind == EFFECT_START && !call->is_second_try) {
        queue->uses_other_name = ended->as_trigger == ended->effect.executor->names_app;
        call->is_second_try = true;
        g_queue_push_head_link(&queue->starts, &call->link);
        return false;
    }
    *out = finish(queues, call, answer->kind, answer->message);
    out->runs_no_scripts = answer->runs_no_scripts;
    return true;
}

bool send_queues_take_news(StockCall *call, bool was_answered, int64_t now_ms) {
    Queue *queue = ((Call *)call)->queue;
    if (was_answered == queue->last_news && now_ms < queue->next_news_ms)
        return false;
    queue->last_news = was_answered;
    queue->next_news_ms = now_ms + NEWS_EVERY_MS;
    return true;
}

PartitionSet send_queues_starting(const SendQueues *queues) {
    return queues->starts.any;
}

unsigned send_queues_count(const SendQueues *queues) {
    return queues->count;
}
