/* Executors with the habits of XXL-JOB's, and the calls between them and the nodes. */
#include "world.h"

enum {
    BEAT_EVERY_MS = STOCK_EXPIRY_MS / 3,
    REQUEST_TIMEOUT_MS = 3000,
    RESEND_AFTER_MS = 10000,
    CALL_TIMEOUT_MS = 10000,
    SLOW_MS = 100,
};

/* As XXL-JOB's executors do, a request tries each node in turn until one accepts it. */
static bool try_next_node(Request *request) {
    Worker *worker = request->worker;
    int next = (request->machine + 1) % worker->world->machine_count;
    if (next == worker->home)
        return false;
    request_send(worker, next,
                 (Request){ request->serve, request->answered, .data = request->data,
                            .timeout_ms = REQUEST_TIMEOUT_MS });
    return true;
}

/* Registration. */

static void serve_registration(Node *node, Request *request) {
    g_autoptr(Executor) executor = executor_new();
    executor->app_id = request->worker->app->id;
    executor->name = g_ref_string_new(request->worker->name);
    bool is_taken = members_heartbeat(node->members, executor, 0, 0, node_time(node), NULL) &&
                    !core_is_cut_off(node->core, node_now_us(node));
    request_reply(request, is_taken ? 200 : 503, NULL);
    node_act(node);
}

static void on_registered(Request *request, int status, const char *body G_GNUC_UNUSED) {
    if (status != 200)
        try_next_node(request);
}

static void beat(World *world, void *data) {
    Worker *worker = data;
    if (worker->is_up)
        request_send(
            worker, worker->home,
            (Request){ serve_registration, on_registered, .timeout_ms = REQUEST_TIMEOUT_MS });
    world_after(world, BEAT_EVERY_MS, beat, worker);
}

void stock_start(Worker *worker) {
    worker->is_up = true;
    if (worker->life == 0)
        beat(worker->world, worker);
}

/* Results. */

static void on_result_stored(bool stored, void *data) {
    Request *request = data;
    ((Attempt *)request->data)->is_acknowledged |= stored;
    request_reply(request, stored ? 200 : 503, NULL);
}

static void serve_result(Node *node, Request *request) {
    const Attempt *attempt = request->data;
    json_auto_t *outputs = fan_out_outputs(node->world, attempt);
    g_autofree char *message = outputs ? json_dumps(outputs, JSON_COMPACT) : NULL;
    Event result = { EVENT_RESULT,       attempt->id,          .state = attempt->reported,
                     .message = message, .from_outside = true, .key = request->worker->app->key };
    core_report(node->core, &result, 1, on_result_stored, request, node_now_us(node));
    node_act(node);
}

static void send_result(World *world, void *data);

static void on_result_answered(Request *request, int status, const char *body G_GNUC_UNUSED) {
    if (status != 200 && !try_next_node(request) && request->worker->kind == WORKER_JAVA)
        world_after(request->worker->world, RESEND_AFTER_MS, send_result, request->data);
}

static void send_result(World *world G_GNUC_UNUSED, void *data) {
    Attempt *attempt = data;
    if (attempt->life == attempt->worker->life)
        request_send(attempt->worker, attempt->worker->home,
                     (Request){ serve_result, on_result_answered, .data = attempt,
                                .timeout_ms = REQUEST_TIMEOUT_MS });
}

static void on_finished(Attempt *attempt) {
    send_result(attempt->worker->world, attempt);
}

/* Calls from nodes. */

typedef struct {
    Node *node;
    Worker *worker;
    StockCall *call; /* NULL once it has ended for the node. */
    EffectKind kind;
    int64_t run_id;
    int32_t job_id;
    bool is_refused; /* The connection was. */
    EventKind answer;
} Exchange;

static Attempt *working_on(const Worker *worker, int32_t job_id) {
    const GPtrArray *working = job_facts(worker->world, job_id)->working;
    for (guint i = 0; i < working->len; i++)
        if (((Attempt *)working->pdata[i])->worker == worker)
            return working->pdata[i];
    return NULL;
}

static EventKind serve_call(Worker *worker, const Exchange *exchange) {
    Attempt *working = working_on(worker, exchange->job_id);
    if (exchange->kind == EFFECT_START) {
        if (worker->kind == WORKER_GO && working)
            return EVENT_REFUSED;
        attempt_begin(worker->world, worker, exchange->run_id, on_finished);
        return EVENT_ACCEPTED;
    }
    if (exchange->kind != EFFECT_KILL)
        return exchange->kind == EFFECT_IDLE_BEAT && working ? EVENT_BUSY : EVENT_IDLE;
    for (; working; working = working_on(worker, exchange->job_id)) {
        attempt_end(worker->world, working, worker->kind == WORKER_GO ? RUN_SUCCEEDED : RUN_FAILED);
        on_finished(working);
    }
    return EVENT_KILL_ANSWERED;
}

static void end_call(Exchange *exchange, HttpOutcome outcome) {
    Node *node = exchange->node;
    StockCall *call = g_steal_pointer(&exchange->call);
    if (!call)
        return;
    StockAnswer answer = { .kind = exchange->answer, .was_answered = true };
    if (outcome != HTTP_ANSWERED)
        answer = stock_call_read(&call->effect, &(HttpReply){ .outcome = outcome, .error = "cut" });
    if (send_queues_take_news(call, answer.was_answered, node->world->now_at))
        members_note_call(node->members, call->effect.executor, answer.was_answered,
                          node_time(node));
    node->unanswered_starts -= exchange->kind == EFFECT_START;
    Event event;
    if (send_queues_end(node->queues, call, &answer, node->world->now_at, &event))
        core_tell(node->core, &event, node_now_us(node));
    g_free(answer.message);
    node_act(node);
}

static void hear_answer(World *world G_GNUC_UNUSED, void *exchange) {
    end_call(exchange, ((Exchange *)exchange)->is_refused ? HTTP_NOT_SENT : HTTP_ANSWERED);
}

static void time_out(World *world G_GNUC_UNUSED, void *exchange) {
    end_call(exchange, HTTP_IN_DOUBT);
}

static void arrive(World *world, void *data) {
    Exchange *exchange = data;
    Worker *worker = exchange->worker;
    exchange->is_refused = !worker->is_up;
    if (worker->is_up)
        exchange->answer = serve_call(worker, exchange);
    int64_t back_ms = network_to_node(worker, exchange->node->machine);
    node_after(exchange->node, MAX(back_ms, worker->slow_until_at > world->now_at ? SLOW_MS : 0),
               hear_answer, exchange);
}

void stock_call(Node *node, StockCall *call) {
    World *world = node->world;
    const Effect *effect = &call->effect;
    Worker **worker = (Worker **)world->workers->pdata;
    while (!g_str_equal((*worker)->name, effect->executor->name))
        worker++;
    Exchange *exchange = WORLD_NEW(world, Exchange);
    *exchange = (Exchange){ node,         *worker,        call,
                            effect->kind, effect->run.id, .job_id = effect->run.job_id };
    world_after(world, network_to_worker(*worker, node->machine), arrive, exchange);
    node_after(node, CALL_TIMEOUT_MS, time_out, exchange);
}
