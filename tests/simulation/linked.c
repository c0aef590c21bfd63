/* Linked executors: the SDK's core at one end, and the node's intake at the other. */
#include "database.h"
#include "dispatch/link/intake.h"
#include "sdk/core/core.h"

enum {
    GRACE_MS = 5000,
    STOPPING_TAKES_MS = 20, /* For work that heeds a cancel. */
};

typedef struct {
    Worker *worker;
    int life;
    char incarnation[64];
    SdkHost host;
    SdkCore *core;
    int64_t tick_at;
} Process;

typedef struct {
    Attempt *attempt;
    LinkState state;
} Cancel;

static const char *const server_names[] = { "first", "second", "third", NULL };
static const char *handlers[] = { "work" };
static const char *abilities[] = { "outputs" };
static const RunState states[] = {
    [LINK_SUCCEEDED] = RUN_SUCCEEDED, [LINK_FAILED] = RUN_FAILED, [LINK_TIMED_OUT] = RUN_TIMED_OUT,
    [LINK_KILLED] = RUN_KILLED,       [LINK_LOST] = RUN_LOST,
};

/* At the node. */

static void cancel_ended(Node *node, const PollIntake *intake, const LinkPoll *poll) {
    g_autoptr(GArray) ended = g_array_new(false, false, sizeof(int64_t));
    for (size_t i = 0; i < intake->inquiry_count; i++) {
        const Run *run = database_run(node->world->database, poll->continuing[i]);
        if (run && intake_must_cancel(intake->executor, run))
            g_array_append_val(ended, run->id);
    }
    if (ended->len > 0 && !core_status(node->core).is_store_away)
        members_cancel_ended(node->members, intake->executor, ended);
}

static void serve_poll(Node *node, Request *request) {
    const App *app = request->worker->app;
    g_auto(LinkPoll) poll = { 0 };
    if (!link_poll_decode(request->body, strlen(request->body), &poll, NULL))
        g_error("a poll cannot be read: %s", request->body);
    g_auto(PollIntake) intake =
        intake_poll(node->members, app, &poll, &app->key,
                    core_is_cut_off(node->core, node_now_us(node)), node_time(node));
    for (guint i = 0; i < intake.events->len; i++)
        core_tell(node->core, &g_array_index(intake.events, Event, i), node_now_us(node));
    cancel_ended(node, &intake, &poll);
    if (intake.verdict == POLL_PARK) {
        request->is_parked = true;
        inboxes_park(node->inboxes, app, poll.sender.incarnation, request, intake.wait_ms,
                     node_time(node));
        core_read_by(node->core, node->world->is_shared ? node_now_us(node) + 5000 : INT64_MAX);
    } else {
        request_reply(request, intake.verdict == POLL_LEFT ? 200 : 503, g_strdup("{}"));
    }
    node_act(node);
}

static void on_report_stored(bool stored, void *data) {
    Request *request = data;
    g_autoptr(GArray) run_ids = g_steal_pointer(&request->run_ids);
    for (guint i = 0; stored && i < run_ids->len; i++) {
        Attempt *attempt = attempt_of(request->worker->world, g_array_index(run_ids, int64_t, i));
        if (attempt)
            attempt->is_acknowledged = true;
    }
    request_reply(request, stored ? 200 : 503, NULL);
}

static void serve_report(Node *node, Request *request) {
    g_auto(LinkReport) report = { 0 };
    if (!link_report_decode(request->body, strlen(request->body), &report, NULL))
        g_error("a report cannot be read: %s", request->body);
    request->run_ids = g_array_new(false, false, sizeof(int64_t));
    for (size_t i = 0; i < report.result_count; i++)
        g_array_append_val(request->run_ids, report.results[i].id);
    g_autofree Event *results = intake_results(&report, &request->worker->app->key);
    core_report(node->core, results, report.result_count, on_report_stored, request,
                node_now_us(node));
    node_act(node);
}

/* At the executor. */

static SdkTime time_of(const Process *process) {
    const World *world = process->worker->world;
    return (SdkTime){ world->now_at, world_clock(world) };
}

static void tick(World *world, void *data);

static void follow_core(Process *process) {
    Worker *worker = process->worker;
    World *world = worker->world;
    if (sdk_core_parts(process->core)->phase == SDK_STOPPED) {
        world_note(world, "%s has stopped", worker->name);
        worker_end_process(worker);
        worker->process = NULL;
        return;
    }
    int64_t at = MAX(sdk_core_due_ms(process->core), world->now_at);
    if (at < process->tick_at) {
        process->tick_at = at;
        world_after(world, at - world->now_at, tick, process);
    }
}

static void tick(World *world, void *data) {
    Process *process = data;
    if (process->life != process->worker->life || process->tick_at > world->now_at)
        return;
    process->tick_at = NEVER_MS;
    sdk_core_tick(process->core, time_of(process));
    follow_core(process);
}

static SdkCallEnd call_end(int status) {
    return (SdkCallEnd){ status == 200 ? NULL : status ? "refused" : "no reply", .status = status };
}

static void on_polled(Request *request, int status, const char *body) {
    Process *process = request->worker->process;
    g_auto(LinkReply) reply = { 0 };
    bool is_read = status == 200 && link_reply_decode(body, strlen(body), &reply, NULL);
    SdkCallEnd end = { is_read ? NULL : "no work", .status = status };
    sdk_core_poll_ended(process->core, (int64_t)GPOINTER_TO_SIZE(request->data), &end,
                        is_read ? &reply : NULL, time_of(process));
    follow_core(process);
}

static void on_reported(Request *request, int status, const char *body G_GNUC_UNUSED) {
    Process *process = request->worker->process;
    SdkCallEnd end = call_end(status);
    sdk_core_report_ended(process->core, &end, time_of(process));
    follow_core(process);
}

static void send_to(const Process *process, unsigned server, Request request) {
    Worker *worker = process->worker;
    request_send(worker, (worker->home + (int)server) % worker->world->machine_count, request);
}

static void send_poll(void *process, unsigned server, const LinkPoll *poll, int64_t timeout_ms) {
    send_to(process, server,
            (Request){ serve_poll, on_polled, link_poll_encode(poll), id_key(poll->sequence),
                       .timeout_ms = timeout_ms });
}

static void send_report(void *process, unsigned server, const char *text, int64_t timeout_ms) {
    send_to(process, server,
            (Request){ serve_report, on_reported, g_strdup(text), .timeout_ms = timeout_ms });
}

/* Behind a proxy with a limit, some results are too long for it. */
static void report_end(Attempt *attempt, LinkState state) {
    Worker *worker = attempt->worker;
    Process *process = worker->process;
    bool is_long = worker->body_limit && world_chance(worker->world, 0.1);
    g_autofree char *message = g_strnfill(is_long ? worker->body_limit * 3 / 2 : 2, 'x');
    SdkTime now = time_of(process);
    json_auto_t *outputs = fan_out_outputs(worker->world, attempt);
    LinkResult result = { attempt->id,        state,
                          .message = message, now.unix_ms - (now.monotonic_ms - attempt->began_at),
                          now.unix_ms,        outputs };
    sdk_core_run_ended(process->core, &result, now);
    follow_core(process);
}

static void on_finished(Attempt *attempt) {
    report_end(attempt, attempt->reported == RUN_SUCCEEDED ? LINK_SUCCEEDED : LINK_FAILED);
}

static void *start_run(void *data, const LinkOffer *offer) {
    Worker *worker = ((Process *)data)->worker;
    return attempt_begin(worker->world, worker, offer->id, on_finished);
}

static void heed_cancel(World *world, void *data) {
    const Cancel *cancel = data;
    if (cancel->attempt->ended_at)
        return;
    attempt_end(world, cancel->attempt, states[cancel->state]);
    report_end(cancel->attempt, cancel->state);
}

static void cancel_run(void *data, void *run, LinkState state, const char *cause G_GNUC_UNUSED) {
    World *world = ((Process *)data)->worker->world;
    Cancel *cancel = WORLD_NEW(world, Cancel);
    *cancel = (Cancel){ run, state };
    world_after(world, STOPPING_TAKES_MS, heed_cancel, cancel);
}

static void ignore_reshard(void *data G_GNUC_UNUSED, void *run G_GNUC_UNUSED) {
}

static void ignore_output(void *data G_GNUC_UNUSED) {
}

static void note(void *data, bool is_warning G_GNUC_UNUSED, const char *message) {
    const Worker *worker = ((Process *)data)->worker;
    if (!strstr(message, "413"))
        world_note(worker->world, "%s: %s", worker->name, message);
}

static void process_free(void *process) {
    sdk_core_free(((Process *)process)->core);
    g_free(process);
}

/* After every other kill the new process knows its predecessor, as with a data folder. */
void linked_start(Worker *worker) {
    World *world = worker->world;
    const Process *killed = worker->life % 2 ? worker->process : NULL;
    Process *process = worker->process = world_own(world, g_new(Process, 1), process_free);
    *process = (Process){
        .worker = worker,
        .life = worker->life,
        .host = { send_poll, send_report, start_run, cancel_run, ignore_reshard, .log = note,
                  .filled = ignore_output, .data = process },
        .tick_at = NEVER_MS,
    };
    g_snprintf(process->incarnation, sizeof process->incarnation, "%s-%d", worker->name,
               worker->life);
    SdkSetup setup = {
        .description = { .sender = { worker->app->name, worker->name, process->incarnation },
                         .replaces = killed ? killed->incarnation : NULL,
                         .capacity = worker->capacity,
                         .handlers = handlers,
                         .handler_count = G_N_ELEMENTS(handlers),
                         .abilities = abilities,
                         .ability_count = G_N_ELEMENTS(abilities),
                         .heeds_cut_off = true },
        .servers = server_names + NODES_MAX - (worker->knows_only_home ? 1 : world->machine_count),
        .grace_ms = GRACE_MS,
        .seed = g_rand_int(world->random),
    };
    process->core = sdk_core_new(&setup, &process->host);
    worker->is_up = true;
    follow_core(process);
}

void linked_kill(Worker *worker) {
    worker_end_process(worker);
}

void linked_stop(Worker *worker) {
    Process *process = worker->process;
    worker->drained_lives |= UINT64_C(1) << worker->life % 64;
    sdk_core_stop(process->core, SDK_STOP_IN_GRACE, time_of(process));
    follow_core(process);
}
