/* The executor's end of the link. docs/link.md gives the rules that it follows. */
#include "sdk/declared.h"
#include "sdk/handlers.h"
#include "sdk/ledger.h"
#include "sdk/reporter.h"
#include "sdk/run.h"
#include "sdk/runner.h"

enum {
    LONGEST_WAIT_MS = 5000,
    SHORT_WAIT_MS = 150,
    CALL_TIMEOUT_MS = 15000,
    NODE_TURNS_AWAY_MS = 4000, /* one that is cut off for longer refuses every other poll */
    NO_NEWS_PAUSE_MS = 25,     /* keeps a node that repeats itself from spinning us */
};

/* What the poll in flight said. */
typedef struct {
    unsigned server;
    int64_t sent_ms;
    bool replacing, stopping, leaving;
    unsigned accepted, refused, cancelled;
    bool asking; /* about its `continue` runs */
} Sent;

typedef struct {
    BelfryExecutor *executor;
    char *headers[3];
    GPtrArray *handlers, *types;
    Ledger *ledger;

    HttpCall *poll;
    Sent sent;
    LoopTimer *poll_timer;
    LoopTimer *lease_timer, *store_timer; /* of TETHER_ANY_NODE and of TETHER_STORE */
    int64_t store_until_ms;
    bool is_node_cut_off; /* from the store, by its last reply */
    unsigned poll_failures;
    int64_t sequence;
    bool replaced;
    int64_t asked_ms;
    bool quiet; /* The node knows of the stop, and has no offer left that leaving would lose. */
    GArray *accepted, *refused, *cancelled; /* that no answered poll has carried */
    unsigned ack_limit;                     /* of each of those, in one poll */

    const char *report; /* the one being delivered, which the reporter owns */
    unsigned report_server;
    bool is_second_try; /* of that report, after an empty one has passed */

    LoopTimer *declare_timer;
    unsigned declare_server, declare_failures;
    bool declaring_overwrites;
} Link;

static const struct {
    LinkState state;
    const char *cause;
} cancels[] = {
    [LINK_CANCEL_KILLED] = { LINK_KILLED, "killed" },
    [LINK_CANCEL_TIMED_OUT] = { LINK_TIMED_OUT, "timed out" },
    [LINK_CANCEL_REPLACED] = { LINK_KILLED, "replaced by a later firing" },
    [LINK_CANCEL_LOST] = { LINK_LOST, "the node gave the run up" },
};

static HttpCall *post(Link *link, const char *path, const char *body, int64_t timeout_ms,
                      HttpDone done) {
    BelfryExecutor *executor = link->executor;
    g_autofree char *url = g_strconcat(executor->servers[executor->server], path, NULL);
    HttpRequest request = { .url = url,
                            .headers = (const char *const *)link->headers,
                            .body = body,
                            .timeout_ms = timeout_ms,
                            .reply_limit = LINK_MAX_BODY };
    return http_client_send(executor->client, &request, done, link);
}

static char *describe_failure(const HttpReply *reply) {
    if (reply->outcome != HTTP_ANSWERED)
        return g_strdup(reply->error);
    json_t *problem = json_loadb(reply->body, reply->body_size, 0, NULL);
    const char *detail = json_string_value(json_object_get(problem, "detail"));
    char *text =
        g_strdup_printf("status %d%s%s%s", reply->status, detail ? ": " : "", detail ? detail : "",
                        reply->status == 401 ? " (check BELFRY_APP_TOKEN)" : "");
    json_decref(problem);
    return text;
}

static bool is_draining(const Link *link) {
    return link->executor->phase != PHASE_WORKING ||
           outbox_is_full(reporter_outbox(link->executor->reporter));
}

static void take_cancel(Link *link, const LinkCancel *cancel) {
    g_array_append_val(link->cancelled, cancel->id);
    BelfryRun *run = runner_find(link->executor->runner, cancel->id);
    if (run) {
        run_cancel(run, cancels[cancel->why].state, cancels[cancel->why].cause);
    } else if (!ledger_has_ended(link->ledger, cancel->id)) {
        ledger_note_ended(link->ledger, cancel->id);
        reporter_add_result(link->executor->reporter,
                            &(LinkResult){ .id = cancel->id,
                                           .state = cancels[cancel->why].state,
                                           .message = cancels[cancel->why].cause,
                                           .ended_ms = wall_ms() });
        reporter_nudge(link->executor->reporter);
    }
}

/* Returns whether a run started. */
static bool take_offer(Link *link, const LinkOffer *offer, bool willing) {
    Runner *runner = link->executor->runner;
    LinkAck ack = { offer->id, offer->offer };
    if (runner_find(runner, offer->id) || ledger_has_ended(link->ledger, offer->id)) {
        g_array_append_val(link->accepted, ack);
        return false;
    }
    BelfryRun *run = run_new(link->executor, offer);
    bool is_too_late = run->tether == TETHER_STORE && loop_monotonic_ms() >= link->store_until_ms;
    if (!willing || is_too_late || ledger_has_refused(link->ledger, offer->id, offer->offer) ||
        !runner_has_room(runner, run)) {
        run_free(run);
        ledger_note_refused(link->ledger, offer->id, offer->offer);
        g_array_append_val(link->refused, ack);
        return false;
    }
    runner_start(runner, run);
    g_array_append_val(link->accepted, ack);
    return true;
}

/* Returns whether a run started. */
static bool take_news(Link *link, const LinkReply *reply, bool willing) {
    bool started = false;
    for (size_t i = 0; i < reply->cancel_count; i++)
        take_cancel(link, &reply->cancels[i]);
    for (size_t i = 0; i < reply->run_count; i++)
        started |= take_offer(link, &reply->runs[i], willing);
    for (size_t i = 0; i < reply->reshard_count; i++) {
        BelfryRun *run = runner_find(link->executor->runner, reply->reshards[i]);
        if (run)
            atomic_store(&run->reshard_wanted, true);
    }
    return started;
}

static bool has_said_all(const Link *link) {
    return link->sent.accepted == link->accepted->len && link->sent.refused == link->refused->len &&
           link->sent.cancelled == link->cancelled->len;
}

static void take_reply(Link *link, const LinkReply *reply) {
    BelfryExecutor *executor = link->executor;
    bool has_more = !has_said_all(link);
    g_array_remove_range(link->accepted, 0, link->sent.accepted);
    g_array_remove_range(link->refused, 0, link->sent.refused);
    g_array_remove_range(link->cancelled, 0, link->sent.cancelled);
    link->replaced |= link->sent.replacing;
    link->poll_failures = 0;
    if (link->sent.asking)
        link->asked_ms = link->sent.sent_ms;
    executor->lease_ms = reply->lease_ms;
    int64_t age_ms = loop_monotonic_ms() - link->sent.sent_ms;
    int64_t lease_left_ms = reply->lease_ms * 2 / 3 - age_ms;
    loop_timer_start(link->lease_timer, lease_left_ms);
    /* A node that knows of no later poll in the store does not undo what another has said. */
    int64_t now_ms = link->sent.sent_ms + age_ms;
    int64_t store_left_ms =
        MAX(lease_left_ms - reply->unshared_ms, MIN(link->store_until_ms - now_ms, lease_left_ms));
    link->store_until_ms = now_ms + store_left_ms;
    loop_timer_start(link->store_timer, store_left_ms);

    bool started = take_news(link, reply, lease_left_ms > 0 && !is_draining(link));
    link->quiet = link->sent.stopping && link->refused->len == 0;
    loop_timer_start(link->poll_timer, started || has_more ? 0 : NO_NEWS_PAUSE_MS - age_ms);
}

/* After a poll was too large. False if that cannot help. */
static bool say_less(Link *link) {
    unsigned longest = MAX(link->sent.accepted, MAX(link->sent.refused, link->sent.cancelled));
    if (longest < 2)
        return false;
    link->ack_limit = longest / 2;
    loop_timer_start(link->poll_timer, 0);
    return true;
}

static void on_poll_reply(const HttpReply *http, void *data) {
    Link *link = data;
    BelfryExecutor *executor = link->executor;
    link->poll = NULL;
    g_auto(LinkReply) reply = { 0 };
    g_autoptr(GError) error = NULL;
    bool answered =
        http->status == 200 && link_reply_decode(http->body, http->body_size, &reply, &error);
    if (http->status == 413 && say_less(link))
        return;
    if (link->sent.leaving || (executor->phase == PHASE_LEAVING && !answered)) {
        loop_stop(executor->loop);
        return;
    }
    if (!answered) {
        g_autofree char *cause = error ? g_strdup(error->message) : describe_failure(http);
        executor_call_failed(executor, link->sent.server, http->status, cause);
        int64_t pause_ms = executor_backoff_ms(link->poll_failures++);
        loop_timer_start(link->poll_timer, executor->lease_ms > 0
                                               ? MIN(pause_ms, executor->lease_ms / 10)
                                               : pause_ms);
        return;
    }
    if (executor->lease_ms == 0)
        executor_log(executor, G_LOG_LEVEL_MESSAGE, "linked to %s as '%s' of app '%s'",
                     executor->servers[link->sent.server], executor->name, executor->app);
    link->is_node_cut_off = reply.unshared_ms > reply.lease_ms / 3;
    if (!reporter_is_stalled(executor->reporter) && reply.unshared_ms < NODE_TURNS_AWAY_MS)
        executor_call_succeeded(executor);
    take_reply(link, &reply);
}

/* A stop overtakes this poll, but does not abandon it: offers may be on their way, to be refused.
 */
static void on_working_poll_reply(const HttpReply *http, void *data) {
    Link *link = data;
    g_auto(LinkReply) reply = { 0 };
    if (!link->sent.stopping)
        on_poll_reply(http, link);
    else if (http->status == 200 && link_reply_decode(http->body, http->body_size, &reply, NULL))
        take_news(link, &reply, false);
}

static char *encode_poll(const Link *link, int64_t wait_ms) {
    const BelfryExecutor *executor = link->executor;
    g_autoptr(GArray) continuing =
        link->sent.asking ? runner_list_continuing(executor->runner) : NULL;
    return link_poll_encode(&(LinkPoll){
        .sender = executor->sender,
        .sequence = link->sequence,
        .version = BELFRY_VERSION,
        .replaces = link->sent.replacing ? folder_predecessor(executor->folder) : NULL,
        .labels = executor->labels,
        .capacity = executor->capacity,
        .cpu = executor->cpu,
        .memory = executor->memory,
        .limits = executor->limits,
        .handlers = (const char **)link->handlers->pdata,
        .handler_count = link->handlers->len,
        .types = (const char **)link->types->pdata,
        .type_count = link->types->len,
        .scripts = executor->processes != NULL,
        .commands = executor->processes != NULL,
        .heeds_cut_off = true,
        .draining = is_draining(link),
        .leaving = link->sent.leaving,
        .wait_ms = wait_ms,
        .accepted = (void *)link->accepted->data,
        .accepted_count = link->sent.accepted,
        .refused = (void *)link->refused->data,
        .refused_count = link->sent.refused,
        .cancelled = (void *)link->cancelled->data,
        .cancelled_count = link->sent.cancelled,
        .continuing = continuing ? (void *)continuing->data : NULL,
        .continuing_count = continuing ? MIN(continuing->len, link->ack_limit) : 0,
    });
}

static int64_t choose_wait_ms(const Link *link) {
    /* After a failure the lease is running out, so the answer is wanted at once. */
    if (link->poll_failures > 0 || link->sent.leaving || !has_said_all(link))
        return 0;
    int64_t lease_ms = link->executor->lease_ms;
    int64_t store_left_ms = link->store_until_ms - link->sent.sent_ms;
    bool more_to_say =
        reporter_has_inherited(link->executor->reporter) || (link->sent.stopping && !link->quiet);
    bool is_pressed = more_to_say || (store_left_ms > 0 && store_left_ms < lease_ms / 3);
    return MIN(lease_ms / 10, is_pressed ? SHORT_WAIT_MS : LONGEST_WAIT_MS);
}

static void send_poll(void *data) {
    Link *link = data;
    BelfryExecutor *executor = link->executor;
    loop_timer_stop(link->poll_timer);
    Outbox *outbox = reporter_outbox(executor->reporter);
    if (executor->phase == PHASE_WORKING && link->poll_failures == 0)
        ledger_age(link->ledger, loop_monotonic_ms(), outbox_results_made(outbox),
                   outbox_results_settled(outbox));
    link->sequence++;
    link->sent = (Sent){
        .server = executor->server,
        .sent_ms = loop_monotonic_ms(),
        .replacing =
            executor->folder && !link->replaced && !reporter_has_inherited(executor->reporter),
        .asking = loop_monotonic_ms() - link->asked_ms >= executor->lease_ms / 2,
        .stopping = executor->phase != PHASE_WORKING,
        .leaving = executor->phase == PHASE_LEAVING && link->quiet,
        .accepted = MIN(link->accepted->len, link->ack_limit),
        .refused = MIN(link->refused->len, link->ack_limit),
        .cancelled = MIN(link->cancelled->len, link->ack_limit),
    };
    int64_t wait_ms = choose_wait_ms(link);
    int64_t slack_ms =
        executor->lease_ms > 0 ? MIN(executor->lease_ms / 4, CALL_TIMEOUT_MS / 2) : CALL_TIMEOUT_MS;
    g_autofree char *body = encode_poll(link, wait_ms);
    link->poll = post(link, LINK_POLL_PATH, body, wait_ms + slack_ms,
                      link->sent.stopping ? on_poll_reply : on_working_poll_reply);
}

/* Until the node is quiet, polls are short, and the first one after that is the last. */
static void link_leave(void *peer) {
    Link *link = peer;
    if (link->poll && !link->quiet)
        return;
    if (link->poll)
        http_call_cancel(link->poll);
    send_poll(link);
}

static void cut_off(Link *link, Tether tether, const char *cause) {
    unsigned count = runner_cut_off(link->executor->runner, tether, cause);
    if (count > 0)
        executor_log(link->executor, G_LOG_LEVEL_WARNING, "%s for too long; runs to cancel: %u",
                     cause, count);
}

static void on_lease_end(void *link) {
    cut_off(link, TETHER_ANY_NODE, "the executor was cut off from the node");
}

static void on_store_lease_end(void *data) {
    Link *link = data;
    cut_off(link, TETHER_STORE,
            link->is_node_cut_off ? "the executor's node was cut off from the store"
                                  : "the executor was cut off from the node");
}

static void on_declared(const HttpReply *reply, void *data) {
    Link *link = data;
    g_autofree char *cause = reply->status == 200 ? NULL : describe_failure(reply);
    bool is_hopeless = reply->status == 400 || reply->status == 413 || reply->status == 422;
    if (is_hopeless)
        executor_log(link->executor, G_LOG_LEVEL_WARNING, "the node refused the declared jobs: %s",
                     cause);
    if (cause && !is_hopeless) {
        executor_call_failed(link->executor, link->declare_server, reply->status, cause);
        loop_timer_start(link->declare_timer, executor_backoff_ms(link->declare_failures++));
    } else if (link->declaring_overwrites) {
        link->declaring_overwrites = false;
        loop_timer_start(link->declare_timer, 0);
    }
}

/* One call for the jobs that overwrite, then one for the others. */
static void send_declaration(void *data) {
    Link *link = data;
    g_autofree char *body = declared_encode(link->executor, link->declaring_overwrites);
    if (!body && link->declaring_overwrites) {
        link->declaring_overwrites = false;
        body = declared_encode(link->executor, false);
    }
    link->declare_server = link->executor->server;
    if (body)
        post(link, LINK_DECLARE_PATH, body, CALL_TIMEOUT_MS, on_declared);
}

static void post_report(Link *link, const char *report, HttpDone done) {
    link->report_server = link->executor->server;
    post(link, LINK_REPORT_PATH, report, CALL_TIMEOUT_MS, done);
}

static void fail_report(Link *link, const HttpReply *reply, bool is_in_touch) {
    g_autofree char *cause = describe_failure(reply);
    reporter_fail(link->executor->reporter, link->report_server, reply, cause, is_in_touch);
}

static void on_reported(const HttpReply *reply, void *data);

static void on_empty_reported(const HttpReply *reply, void *data) {
    Link *link = data;
    link->is_second_try = true;
    if (reply->status == 200)
        post_report(link, link->report, on_reported);
    else
        fail_report(link, reply, false);
}

static void on_reported(const HttpReply *reply, void *data) {
    Link *link = data;
    BelfryExecutor *executor = link->executor;
    bool is_in_touch = executor->lease_ms > 0 && link->poll_failures == 0;
    if (reply->status == 200) {
        reporter_succeed(executor->reporter);
    } else if (is_in_touch && reporter_may_blame_text(reply->status) && !link->is_second_try) {
        /* A proxy may have begun to refuse everything, which a parked poll does not show. */
        g_autofree char *empty = link_report_encode(&(LinkReport){ .sender = executor->sender });
        post_report(link, empty, on_empty_reported);
    } else {
        fail_report(link, reply, is_in_touch);
    }
}

static void link_deliver(void *peer, const char *report) {
    Link *link = peer;
    link->report = report;
    link->is_second_try = false;
    post_report(link, report, on_reported);
}

static bool link_write(BelfryExecutor *executor, const BelfryRun *run, int64_t offset,
                       const char *text, size_t size) {
    return outbox_add_output(reporter_outbox(executor->reporter), run->offer.id, offset, text,
                             size);
}

static void link_ended(void *peer, const BelfryRun *run) {
    ledger_note_ended(((Link *)peer)->ledger, run->offer.id);
}

static bool link_open(BelfryExecutor *executor, GError **error G_GNUC_UNUSED) {
    Link *link = executor->peer = g_new(Link, 1);
    *link = (Link){
        .executor = executor,
        .headers = { g_strdup("Content-Type: application/json"),
                     *executor->token ? g_strconcat("Authorization: Bearer ", executor->token, NULL)
                                      : NULL },
        .handlers = handlers_names(executor, false),
        .types = handlers_names(executor, true),
        .ledger = ledger_new(),
        .poll_timer = loop_timer_new(executor->loop, send_poll, link),
        .lease_timer = loop_timer_new(executor->loop, on_lease_end, link),
        .store_timer = loop_timer_new(executor->loop, on_store_lease_end, link),
        .accepted = g_array_new(false, false, sizeof(LinkAck)),
        .refused = g_array_new(false, false, sizeof(LinkAck)),
        .cancelled = g_array_new(false, false, sizeof(int64_t)),
        .declare_timer = loop_timer_new(executor->loop, send_declaration, link),
        .declaring_overwrites = true,
        .ack_limit = LINK_MAX_BATCH,
    };
    loop_timer_start(link->poll_timer, 0);
    loop_timer_start(link->declare_timer, 0);
    return true;
}

static void link_close(void *peer) {
    Link *link = peer;
    g_free(link->headers[0]);
    g_free(link->headers[1]);
    g_ptr_array_unref(link->handlers);
    g_ptr_array_unref(link->types);
    ledger_free(link->ledger);
    loop_timer_free(link->poll_timer);
    loop_timer_free(link->lease_timer);
    loop_timer_free(link->store_timer);
    loop_timer_free(link->declare_timer);
    g_array_unref(link->accepted);
    g_array_unref(link->refused);
    g_array_unref(link->cancelled);
    g_free(link);
}

const Wire link_wire = {
    .open = link_open,
    .write = link_write,
    .deliver = link_deliver,
    .ended = link_ended,
    .drain = send_poll,
    .leave = link_leave,
    .close = link_close,
};
