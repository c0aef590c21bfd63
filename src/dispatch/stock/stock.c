#include "dispatch/stock/stock.h"

#include "dispatch/stock/send_queues.h"
#include "net/client/keep_alive.h"
#include "net/descriptors.h"
#include "net/overflow.h"
#include "protocol/xxl.h"

enum {
    CALL_TIMEOUT_MS = 10000,
    REPLY_LIMIT = 64 * 1024,
};

struct Stock {
    SendQueues *queues;
    KeepAlive *starts;  /* Sends the starts that it can. */
    HttpClient *client; /* Sends every other call. */
    unsigned descriptors, client_descriptors, client_calls;
    Roster *roster;
    const Clock *clock;
    const Sink *sink;
    const char *shared_token;
    LoopTimer *turn, *retry;
    GString *body;
};

static void take_steps(void *data);

static void on_reply(const HttpReply *reply, void *data) {
    StockCall *call = data;
    Stock *stock = call->data;
    int64_t now_ms = loop_monotonic_ms();
    StockAnswer answer = stock_call_read(&call->effect, reply);
    if (send_queues_take_news(call, answer.was_answered, now_ms))
        roster_note_call(stock->roster, call->effect.executor, answer.was_answered);
    Event event;
    if (send_queues_end(stock->queues, call, &answer, now_ms, &event))
        stock->sink->event(stock->sink->data, &event);
    g_free(answer.message);
    take_steps(stock);
}

/* An executor that registered with a replaced token would refuse the new one, and may be the very
 * one that must not learn it. */
static const char *token_for(const Stock *stock, const Effect *effect) {
    if (app_has_replaced(effect->app, effect->executor->token_mark))
        return effect->app->old_token;
    return app_outbound_token(effect->app, stock->shared_token, false, clock_now_ms(stock->clock));
}

static bool send_start(Stock *stock, StockCall *call, const char *name, const char *token) {
    const Effect *effect = &call->effect;
    const char *headers[] = { "Content-Type",
                              XXL_CONTENT_TYPE,
                              XXL_APP_HEADER,
                              effect->app->name,
                              token && *token ? XXL_TOKEN_HEADER : NULL,
                              token,
                              NULL };
    KeepAlivePost post = {
        .address = effect->executor->name,
        .path = name,
        .headers = headers,
        .body = stock->body->str,
        .body_size = stock->body->len,
        .timeout_ms = CALL_TIMEOUT_MS,
        .reply_limit = REPLY_LIMIT,
    };
    return keep_alive_post(stock->starts, &post, on_reply, call);
}

/* Each of the two clients keeps idle connections, so the descriptors are divided between them. The
 * HttpClient's part grows to the most calls that it has had at once: one that had to wait in there
 * would leave long after its lease was checked. */
static void count_client_call(Stock *stock) {
    if (++stock->client_calls <= stock->client_descriptors)
        return;
    stock->client_descriptors = stock->client_calls;
    http_client_limit(stock->client, stock->client_descriptors);
    keep_alive_limit(stock->starts, stock->descriptors - stock->client_descriptors);
}

static void on_client_reply(const HttpReply *reply, void *data) {
    Stock *stock = ((StockCall *)data)->data;
    stock->client_calls--;
    on_reply(reply, data);
}

static void send_call(Stock *stock, StockCall *call) {
    const Effect *effect = &call->effect;
    call->data = stock;
    g_string_truncate(stock->body, 0);
    const char *name = stock_call_write(stock->body, effect, call->as_trigger);
    const char *token = token_for(stock, effect);
    if (effect->kind == EFFECT_START && send_start(stock, call, name, token))
        return;
    g_autofree char *url = xxl_url_new(effect->executor->name, name);
    g_auto(GStrv) headers = xxl_headers_new(effect->app->name, token);
    HttpRequest request = {
        .url = url,
        .headers = (const char *const *)headers,
        .body = stock->body->str,
        .body_size = stock->body->len,
        .timeout_ms = CALL_TIMEOUT_MS,
        .reply_limit = REPLY_LIMIT,
    };
    count_client_call(stock);
    http_client_send(stock->client, &request, on_client_reply, call);
}

static void take_steps(void *data) {
    Stock *stock = data;
    int64_t now_ms = loop_monotonic_ms();
    for (SendStep step; send_queues_next(stock->queues, now_ms, &step);) {
        if (step.call) {
            send_call(stock, step.call);
            continue;
        }
        if (step.withheld.message) /* Only the want of a descriptor has one. */
            overflow_note(OVERFLOW_CALLS, 1);
        stock->sink->event(stock->sink->data, &step.withheld);
    }
    int64_t wake_ms = send_queues_wake_ms(stock->queues);
    if (wake_ms != INT64_MAX && !loop_timer_is_set(stock->retry))
        loop_timer_start(stock->retry, wake_ms - now_ms);
}

void stock_perform(Stock *stock, Effect *effect) {
    send_queues_add(stock->queues, effect, loop_monotonic_ms());
    if (!loop_timer_is_set(stock->turn))
        loop_timer_start(stock->turn, 0);
}

PartitionSet stock_starting(const Stock *stock) {
    return send_queues_starting(stock->queues);
}

unsigned stock_queue_depth(const Stock *stock) {
    return send_queues_count(stock->queues);
}

Stock *stock_new(Loop *loop, const char *ca_file, Roster *roster, const Clock *clock,
                 const Sink *sink, const char *shared_token) {
    unsigned descriptors = descriptor_shares().executors;
    Stock *stock = g_new(Stock, 1);
    *stock = (Stock){
        .queues = send_queues_new(descriptors, sink->may_send, sink->data),
        .starts = keep_alive_new(loop, descriptors - descriptors / 2),
        .client = http_client_new(loop, &(HttpClientOptions){ .ca_file = ca_file,
                                                              .anonymous = true,
                                                              .host_connections = SEND_QUEUE_CALLS,
                                                              .connections = descriptors / 2 }),
        .descriptors = descriptors,
        .client_descriptors = descriptors / 2,
        .roster = roster,
        .clock = clock,
        .sink = sink,
        .shared_token = shared_token,
        .turn = loop_timer_new(loop, take_steps, stock),
        .retry = loop_timer_new(loop, take_steps, stock),
        .body = g_string_new(NULL),
    };
    return stock;
}

void stock_free(Stock *stock) {
    if (!stock)
        return;
    keep_alive_free(stock->starts);
    http_client_free(stock->client);
    loop_timer_free(stock->turn);
    loop_timer_free(stock->retry);
    send_queues_free(stock->queues);
    g_string_free(stock->body, true);
    g_free(stock);
}
