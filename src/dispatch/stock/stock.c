#include "dispatch/stock/stock.h"

#include "dispatch/calls/call_share.h"
#include "dispatch/calls/tally.h"
#include "dispatch/stock/call.h"
#include "net/descriptors.h"
#include "net/overflow.h"
#include "protocol/xxl.h"

enum {
    LANE_CALLS = 32, /* Under way to one address. The client allows as many, so none waits there. */
    CALL_TIMEOUT_MS = 10000,
    REPLY_LIMIT = 64 * 1024,
    /* A start that finds no room for this long goes back to the engine, to wait as pending. */
    START_WAIT_LIMIT_MS = 250,
    GIVE_WAY_MS = 100,    /* So long a kill or a probe lets later starts pass. */
    WAIT_LIMIT_MS = 2000, /* No call is sent that has waited for longer. */
    RETRY_MS = 10,
    NOTE_EVERY_US = G_USEC_PER_SEC,
    LANE_IDLE_MS = 60000,
};

typedef struct {
    Stock *stock;
    GRefString *address;
    GQueue starts, others; /* Of Call: those that wait. */
    GQueue sent;
    bool is_due, is_blocked; /* It is in the stock's list of that name. */
    bool was_used;           /* Since the last sweep. */
    bool other_start; /* It has refused the name for a start that we would expect it to know. */
    bool start_went_last;
    bool noted_answer;
    int64_t noted_us;
} Lane;

typedef struct {
    GList link;
    Lane *lane;
    Effect effect;
    int64_t queued_ms;
    Callee *callee; /* While it is sent. */
    bool other_start, is_second_try;
} Call;

struct Stock {
    HttpClient *client;
    CallShare *share;
    Roster *roster;
    const Clock *clock;
    const Sink *sink;
    const char *shared_token;
    GHashTable *lanes; /* Address to Lane. */
    GPtrArray *due;    /* Lanes with new calls. */
    GQueue blocked;    /* Lanes with calls that found no room. */
    LoopTimer *turn, *retry, *sweep;
    GString *body;
    unsigned calls;
    Tally starts;
};

static void call_free(Call *call) {
    Stock *stock = call->lane->stock;
    stock->calls--;
    if (call->effect.kind == EFFECT_START)
        tally_add(&stock->starts, call->effect.run.id, -1);
    effect_clear(&call->effect);
    g_free(call);
}

static void lane_free(Lane *lane) {
    GQueue *queues[] = { &lane->starts, &lane->others, &lane->sent };
    for (size_t i = 0; i < G_N_ELEMENTS(queues); i++)
        while (queues[i]->head)
            call_free(g_queue_pop_head_link(queues[i])->data);
    g_ref_string_release(lane->address);
    g_free(lane);
}

static void finish(Call *call, const StockAnswer *answer) {
    const Sink *sink = call->lane->stock->sink;
    sink->event(sink->data, &(Event){ .kind = answer->kind,
                                      .run_id = call->effect.run.id,
                                      .serial = call->effect.serial,
                                      .message = answer->message,
                                      .runs_no_scripts = answer->runs_no_scripts });
    call_free(call);
}

static void note_call(Lane *lane, const Executor *executor, bool answered) {
    int64_t now_us = g_get_monotonic_time();
    if (answered == lane->noted_answer && now_us - lane->noted_us < NOTE_EVERY_US)
        return;
    lane->noted_answer = answered;
    lane->noted_us = now_us;
    roster_note_call(lane->stock->roster, executor, answered);
}

static void send_waiting(Lane *lane);

static void on_reply(const HttpReply *reply, void *data) {
    Call *call = data;
    Lane *lane = call->lane;
    g_queue_unlink(&lane->sent, &call->link);
    bool was_answered = reply->outcome == HTTP_ANSWERED;
    call_share_give_back(lane->stock->share, call->callee, was_answered, loop_monotonic_ms());
    note_call(lane, call->effect.executor, was_answered);
    StockAnswer answer = stock_call_read(&call->effect, reply);
    if (answer.is_unknown_call && call->effect.kind == EFFECT_START && !call->is_second_try) {
        lane->other_start = !call->other_start;
        call->is_second_try = true;
        g_queue_push_head_link(&lane->starts, &call->link);
    } else {
        finish(call, &answer);
    }
    g_free(answer.message);
    if (was_answered) /* Otherwise the descriptor goes to the lanes in turn. */
        send_waiting(lane);
}

static void send_call(Call *call) {
    Lane *lane = call->lane;
    Stock *stock = lane->stock;
    const Effect *effect = &call->effect;
    call->other_start = lane->other_start;
    g_string_truncate(stock->body, 0);
    const char *name =
        stock_call_write(stock->body, effect, effect->executor->names_app != call->other_start);
    g_autofree char *url = xxl_url_new(lane->address, name);
    /* It would refuse the new token, and may be the very one that must not learn it. */
    const char *token = app_has_replaced(effect->app, effect->executor->token_mark)
                            ? effect->app->old_token
                            : app_outbound_token(effect->app, stock->shared_token, false,
                                                 clock_now_ms(stock->clock));
    g_auto(GStrv) headers = xxl_headers_new(effect->app->name, token);
    HttpRequest request = {
        .url = url,
        .headers = (const char *const *)headers,
        .body = stock->body->str,
        .body_size = stock->body->len,
        .timeout_ms = CALL_TIMEOUT_MS,
        .reply_limit = REPLY_LIMIT,
    };
    g_queue_push_tail_link(&lane->sent, &call->link);
    http_client_send(stock->client, &request, on_reply, call);
}

static void withhold(Call *call, const char *why) {
    sink_answer(call->lane->stock->sink, &call->effect, stock_call_withheld(&call->effect), why);
    call_free(call);
}

static bool may_send(const Call *call, int64_t now_ms) {
    const Sink *sink = call->lane->stock->sink;
    return call->effect.app && sink->may_send(sink->data, call->effect.run.id) &&
           now_ms - call->queued_ms < WAIT_LIMIT_MS;
}

static bool has_waiting(const Lane *lane) {
    return lane->starts.head || lane->others.head;
}

static void note_blocked(Lane *lane) {
    Stock *stock = lane->stock;
    if (lane->is_blocked)
        return;
    lane->is_blocked = true;
    g_queue_push_tail(&stock->blocked, lane);
    if (!loop_timer_is_set(stock->retry))
        loop_timer_start(stock->retry, RETRY_MS);
}

/* Starts go first, since a crash leaves one that waits here in doubt. Other calls that have waited
 * get every second turn, but pass no earlier start, which may be the one that they are to kill. */
static GQueue *choose_queue(Lane *lane, int64_t now_ms) {
    const Call *start = g_queue_peek_head(&lane->starts);
    const Call *other = g_queue_peek_head(&lane->others);
    if (!start)
        return &lane->others;
    bool is_others_turn = other && lane->start_went_last && other->queued_ms < start->queued_ms &&
                          now_ms - other->queued_ms >= GIVE_WAY_MS;
    return is_others_turn ? &lane->others : &lane->starts;
}

static void send_waiting(Lane *lane) {
    int64_t now_ms = loop_monotonic_ms();
    while (lane->sent.length < LANE_CALLS && has_waiting(lane)) {
        GQueue *queue = choose_queue(lane, now_ms);
        Call *call = queue->head->data;
        if (!may_send(call, now_ms)) {
            withhold(g_queue_pop_head_link(queue)->data, NULL);
            continue;
        }
        call->callee =
            call_share_take(lane->stock->share, call->effect.run.app_id, lane->address, now_ms);
        if (!call->callee)
            break;
        lane->start_went_last = queue == &lane->starts;
        send_call(g_queue_pop_head_link(queue)->data);
    }
    if (has_waiting(lane))
        note_blocked(lane);
}

static void withhold_overdue(Lane *lane, GQueue *queue, int64_t limit_ms) {
    bool lacks_descriptor = lane->sent.length < LANE_CALLS;
    int64_t now_ms = loop_monotonic_ms();
    for (Call *call; (call = g_queue_peek_head(queue)) && now_ms - call->queued_ms >= limit_ms;) {
        g_queue_unlink(queue, &call->link);
        if (lacks_descriptor)
            overflow_note(OVERFLOW_CALLS, 1);
        withhold(call, lacks_descriptor ? CALL_SHARE_FULL : NULL);
    }
}

static void on_retry(void *data) {
    Stock *stock = data;
    for (unsigned left = stock->blocked.length; left > 0; left--) {
        Lane *lane = g_queue_pop_head(&stock->blocked);
        lane->is_blocked = false;
        send_waiting(lane);
        withhold_overdue(lane, &lane->starts, START_WAIT_LIMIT_MS);
        withhold_overdue(lane, &lane->others, WAIT_LIMIT_MS);
    }
}

static void on_turn(void *data) {
    Stock *stock = data;
    for (unsigned i = 0; i < stock->due->len; i++) {
        Lane *lane = stock->due->pdata[i];
        lane->is_due = false;
        send_waiting(lane);
    }
    g_ptr_array_set_size(stock->due, 0);
}

static Lane *ensure_lane(Stock *stock, GRefString *address) {
    Lane *lane = g_hash_table_lookup(stock->lanes, address);
    if (!lane) {
        lane = g_new0(Lane, 1);
        lane->stock = stock;
        lane->address = g_ref_string_acquire(address);
        g_hash_table_insert(stock->lanes, lane->address, lane);
    }
    return lane;
}

void stock_perform(Stock *stock, Effect *effect) {
    Lane *lane = ensure_lane(stock, effect->executor->name);
    Call *call = g_new(Call, 1);
    *call = (Call){
        .link.data = call, .lane = lane, .effect = *effect, .queued_ms = loop_monotonic_ms()
    };
    *effect = (Effect){ 0 };
    stock->calls++;
    bool is_start = call->effect.kind == EFFECT_START;
    if (is_start)
        tally_add(&stock->starts, call->effect.run.id, 1);
    g_queue_push_tail_link(is_start ? &lane->starts : &lane->others, &call->link);
    lane->was_used = true;
    if (!lane->is_due) {
        lane->is_due = true;
        g_ptr_array_add(stock->due, lane);
        loop_timer_start(stock->turn, 0);
    }
}

static gboolean sweep_lane(void *address G_GNUC_UNUSED, void *value, void *data G_GNUC_UNUSED) {
    Lane *lane = value;
    bool is_idle = !lane->was_used && !lane->is_due && !lane->is_blocked && lane->sent.length == 0;
    lane->was_used = false;
    return is_idle;
}

static void on_sweep(void *data) {
    g_hash_table_foreach_remove(((Stock *)data)->lanes, sweep_lane, NULL);
}

PartitionSet stock_starting(const Stock *stock) {
    return stock->starts.any;
}

unsigned stock_queue_depth(const Stock *stock) {
    return stock->calls;
}

Stock *stock_new(Loop *loop, const char *ca_file, Roster *roster, const Clock *clock,
                 const Sink *sink, const char *shared_token) {
    unsigned descriptors = descriptor_shares().executors;
    Stock *stock = g_new(Stock, 1);
    *stock = (Stock){
        .client = http_client_new(loop, &(HttpClientOptions){ .ca_file = ca_file,
                                                              .anonymous = true,
                                                              .host_connections = LANE_CALLS,
                                                              .connections = descriptors }),
        .share = call_share_new(descriptors),
        .roster = roster,
        .clock = clock,
        .sink = sink,
        .shared_token = shared_token,
        .lanes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)lane_free),
        .due = g_ptr_array_new(),
        .turn = loop_timer_new(loop, on_turn, stock),
        .retry = loop_timer_new(loop, on_retry, stock),
        .sweep = loop_timer_new(loop, on_sweep, stock),
        .body = g_string_new(NULL),
    };
    loop_timer_repeat(stock->sweep, LANE_IDLE_MS);
    return stock;
}

void stock_free(Stock *stock) {
    if (!stock)
        return;
    http_client_free(stock->client);
    loop_timer_free(stock->turn);
    loop_timer_free(stock->retry);
    loop_timer_free(stock->sweep);
    call_share_free(stock->share);
    g_queue_clear(&stock->blocked);
    g_hash_table_unref(stock->lanes);
    g_ptr_array_unref(stock->due);
    g_string_free(stock->body, true);
    g_free(stock);
}
