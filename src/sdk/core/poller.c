#include "sdk/core/poller.h"

enum {
    LONGEST_WAIT_MS = 5000,
    SHORT_WAIT_MS = 150,
    FIRST_TIMEOUT_MS = 15000,  /* Of a poll, until a lease is known. */
    NODE_TURNS_AWAY_MS = 4000, /* A node that is cut off for longer refuses every other poll. */
    OVERTAKEN_WAIT_MS = 1000,  /* For the reply to the poll that a stop overtook. */
    NO_NEWS_PAUSE_MS = 25,     /* Keeps a node that answers at once from spinning the executor. */
};

/* What the latest poll said. */
typedef struct {
    int64_t sequence;
    bool is_open;
    unsigned server;
    int64_t sent_ms;
    bool replacing, stopping, leaving;
    unsigned accepted, refused, cancelled;
    bool lists_continuing;
} Sent;

struct Poller {
    SdkParts *parts;
    Sent sent;
    int64_t poll_at_ms;
    unsigned failures; /* In a row. */

    int64_t lease_ms;
    int64_t shared_until_ms;                   /* The end of LASTS_WHILE_SHARED. */
    int64_t cut_heard_at_ms, cut_shared_at_ms; /* When to cancel the runs of each Lasting. */
    bool is_node_cut_off;                      /* Its last reply shows that it lacks the store. */

    bool has_replaced; /* A node has been told that the predecessor is dead. */
    int64_t listed_continuing_ms;
    int64_t overtaken_until_ms;
    bool may_leave; /* The node knows of the stop, and has no offer left that leaving would lose. */
    GArray *accepted, *refused, *cancelled; /* Acknowledgements that no node has confirmed. */
    unsigned ack_limit;                     /* Of each of those, in one poll. */
};

static const struct {
    LinkState state;
    const char *cause;
} cancels[] = {
    [LINK_CANCEL_KILLED] = { LINK_KILLED, "killed" },
    [LINK_CANCEL_TIMED_OUT] = { LINK_TIMED_OUT, "timed out" },
    [LINK_CANCEL_REPLACED] = { LINK_KILLED, "replaced by a later firing" },
    [LINK_CANCEL_LOST] = { LINK_LOST, "the node gave the run up" },
};

static bool is_draining(const SdkParts *parts) {
    return parts->phase != SDK_WORKING || outbox_is_full(parts->outbox);
}

/* A cancel may overtake its offer, so an unknown run is noted and reported as ended. */
static void take_cancel(Poller *poller, const LinkCancel *cancel, SdkTime now) {
    SdkParts *parts = poller->parts;
    LinkResult result = { .id = cancel->id,
                          .state = cancels[cancel->why].state,
                          .message = cancels[cancel->why].cause,
                          .ended_ms = now.unix_ms };
    g_array_append_val(poller->cancelled, cancel->id);
    if (held_contains(parts->held, cancel->id)) {
        held_cancel(parts->held, cancel->id, result.state, result.message);
    } else if (!ledger_has_ended(parts->ledger, cancel->id)) {
        ledger_note_ended(parts->ledger, cancel->id);
        outbox_add_result(parts->outbox, &result);
        reporter_nudge(parts->reporter, now);
    }
}

/* Returns whether a run started. */
static bool take_offer(Poller *poller, const LinkOffer *offer, bool is_willing, SdkTime now) {
    SdkParts *parts = poller->parts;
    LinkAck ack = { offer->id, offer->offer };
    if (held_contains(parts->held, offer->id) || ledger_has_ended(parts->ledger, offer->id)) {
        g_array_append_val(poller->accepted, ack);
        return false;
    }
    bool is_too_late =
        offer_lasting(offer) == LASTS_WHILE_SHARED && now.monotonic_ms >= poller->shared_until_ms;
    if (!is_willing || is_too_late || ledger_has_refused(parts->ledger, offer->id, offer->offer) ||
        !held_has_room(parts->held, offer)) {
        ledger_note_refused(parts->ledger, offer->id, offer->offer);
        g_array_append_val(poller->refused, ack);
        return false;
    }
    held_start(parts->held, offer, now);
    g_array_append_val(poller->accepted, ack);
    return true;
}

/* Returns whether a run started. */
static bool take_news(Poller *poller, const LinkReply *reply, bool is_willing, SdkTime now) {
    bool started = false;
    for (size_t i = 0; i < reply->cancel_count; i++)
        take_cancel(poller, &reply->cancels[i], now);
    for (size_t i = 0; i < reply->run_count; i++)
        started |= take_offer(poller, &reply->runs[i], is_willing, now);
    for (size_t i = 0; i < reply->reshard_count; i++)
        held_reshard(poller->parts->held, reply->reshards[i]);
    return started;
}

static bool has_said_all(const Poller *poller) {
    const Sent *sent = &poller->sent;
    return sent->accepted == poller->accepted->len && sent->refused == poller->refused->len &&
           sent->cancelled == poller->cancelled->len;
}

/* The lease ends a third early, so that runs have stopped before any node gives them up. */
static void renew_lease(Poller *poller, const LinkReply *reply) {
    int64_t heard_until_ms = poller->sent.sent_ms + reply->lease_ms * 2 / 3;
    /* A node that knows of no later poll in the store does not undo what another has said. */
    poller->shared_until_ms =
        MAX(heard_until_ms - reply->unshared_ms, MIN(poller->shared_until_ms, heard_until_ms));
    poller->lease_ms = reply->lease_ms;
    poller->cut_heard_at_ms = heard_until_ms;
    poller->cut_shared_at_ms = poller->shared_until_ms;
    poller->is_node_cut_off = reply->unshared_ms > reply->lease_ms / 3;
}

static void take_reply(Poller *poller, const LinkReply *reply, SdkTime now) {
    SdkParts *parts = poller->parts;
    const Sent *sent = &poller->sent;
    if (poller->lease_ms == 0)
        sdk_host_log(&parts->host, false, "linked to %s as '%s' of app '%s'",
                     parts->servers.urls[sent->server], parts->description.sender.executor,
                     parts->description.sender.app);
    if (!reporter_is_stalled(parts->reporter, now) && reply->unshared_ms < NODE_TURNS_AWAY_MS)
        servers_note_success(&parts->servers);
    bool has_more = !has_said_all(poller);
    g_array_remove_range(poller->accepted, 0, sent->accepted);
    g_array_remove_range(poller->refused, 0, sent->refused);
    g_array_remove_range(poller->cancelled, 0, sent->cancelled);
    poller->has_replaced |= sent->replacing;
    poller->failures = 0;
    if (sent->lists_continuing)
        poller->listed_continuing_ms = sent->sent_ms;
    renew_lease(poller, reply);

    bool is_willing = now.monotonic_ms < poller->cut_heard_at_ms && !is_draining(parts);
    bool started = take_news(poller, reply, is_willing, now);
    poller->may_leave = sent->stopping && poller->refused->len == 0 &&
                        now.monotonic_ms >= poller->overtaken_until_ms;
    poller->poll_at_ms = sent->sent_ms + (started || has_more ? 0 : NO_NEWS_PAUSE_MS);
}

/* After a poll was too large. False if a shorter one cannot help. */
static bool say_less(Poller *poller, SdkTime now) {
    const Sent *sent = &poller->sent;
    unsigned longest = MAX(sent->accepted, MAX(sent->refused, sent->cancelled));
    if (longest < 2)
        return false;
    poller->ack_limit = longest / 2;
    poller->poll_at_ms = now.monotonic_ms;
    return true;
}

static void take_failure(Poller *poller, const SdkCallEnd *end, SdkTime now) {
    Servers *servers = &poller->parts->servers;
    servers_note_failure(servers, poller->sent.server, end->status, end->failure);
    int64_t pause_ms = servers_backoff_ms(servers, poller->failures++);
    if (poller->lease_ms > 0)
        pause_ms = MIN(pause_ms, poller->lease_ms / 10);
    poller->poll_at_ms = now.monotonic_ms + pause_ms;
}

bool poller_call_ended(Poller *poller, int64_t sequence, const SdkCallEnd *end,
                       const LinkReply *reply, SdkTime now) {
    /* A stop overtakes the open poll, whose offers must be refused, or their runs would be lost. */
    if (sequence != poller->sent.sequence) {
        poller->overtaken_until_ms = 0;
        if (reply)
            take_news(poller, reply, false, now);
        return false;
    }
    poller->sent.is_open = false;
    if (end->status == 413 && say_less(poller, now))
        return false;
    if (poller->sent.leaving || (poller->parts->phase == SDK_LEAVING && !reply))
        return true;
    if (reply)
        take_reply(poller, reply, now);
    else
        take_failure(poller, end, now);
    return false;
}

static int64_t choose_wait_ms(const Poller *poller) {
    const Sent *sent = &poller->sent;
    /* After a failure the lease is running out, so the answer is wanted at once. */
    if (poller->failures > 0 || sent->leaving || !has_said_all(poller))
        return 0;
    int64_t shared_left_ms = poller->shared_until_ms - sent->sent_ms;
    bool has_more_to_say =
        reporter_has_inherited(poller->parts->reporter) || (sent->stopping && !poller->may_leave);
    bool is_pressed =
        has_more_to_say || (shared_left_ms > 0 && shared_left_ms < poller->lease_ms / 3);
    return MIN(poller->lease_ms / 10, is_pressed ? SHORT_WAIT_MS : LONGEST_WAIT_MS);
}

static Sent plan_poll(const Poller *poller, SdkTime now) {
    const SdkParts *parts = poller->parts;
    return (Sent){
        .sequence = poller->sent.sequence + 1,
        .is_open = true,
        .server = parts->servers.current,
        .sent_ms = now.monotonic_ms,
        /* The predecessor's saved results go first, or their runs would become `lost`. */
        .replacing = !poller->has_replaced && !reporter_has_inherited(parts->reporter),
        .lists_continuing = now.monotonic_ms - poller->listed_continuing_ms >= poller->lease_ms / 2,
        .stopping = parts->phase != SDK_WORKING,
        .leaving = parts->phase == SDK_LEAVING && poller->may_leave,
        .accepted = MIN(poller->accepted->len, poller->ack_limit),
        .refused = MIN(poller->refused->len, poller->ack_limit),
        .cancelled = MIN(poller->cancelled->len, poller->ack_limit),
    };
}

static void send_poll(Poller *poller, SdkTime now) {
    SdkParts *parts = poller->parts;
    if (parts->phase == SDK_WORKING && poller->failures == 0)
        ledger_age(parts->ledger, now.monotonic_ms, outbox_results_made(parts->outbox),
                   outbox_results_settled(parts->outbox));
    poller->poll_at_ms = SDK_NEVER;
    poller->sent = plan_poll(poller, now);
    const Sent *sent = &poller->sent;
    g_autoptr(GArray) continuing =
        sent->lists_continuing ? held_list_continuing(parts->held) : NULL;

    LinkPoll poll = parts->description;
    poll.sequence = sent->sequence;
    poll.replaces = sent->replacing ? poll.replaces : NULL;
    poll.heeds_cut_off = true;
    poll.draining = is_draining(parts);
    poll.leaving = sent->leaving;
    poll.wait_ms = choose_wait_ms(poller);
    poll.accepted = (void *)poller->accepted->data;
    poll.accepted_count = sent->accepted;
    poll.refused = (void *)poller->refused->data;
    poll.refused_count = sent->refused;
    poll.cancelled = (void *)poller->cancelled->data;
    poll.cancelled_count = sent->cancelled;
    poll.continuing = continuing ? (void *)continuing->data : NULL;
    poll.continuing_count = continuing ? MIN(continuing->len, poller->ack_limit) : 0;
    int64_t slack_ms =
        poller->lease_ms > 0 ? MIN(poller->lease_ms / 4, FIRST_TIMEOUT_MS / 2) : FIRST_TIMEOUT_MS;
    parts->host.poll(parts->host.data, sent->server, &poll, poll.wait_ms + slack_ms);
}

/* Until the executor may leave, its polls are short, and the first after that is the last. */
void poller_note_phase(Poller *poller, SdkTime now) {
    bool is_stop_new = poller->parts->phase == SDK_DRAINING;
    if (is_stop_new && poller->sent.is_open)
        poller->overtaken_until_ms = now.monotonic_ms + OVERTAKEN_WAIT_MS;
    if (is_stop_new || !poller->sent.is_open || poller->may_leave)
        send_poll(poller, now);
}

static void cut_off(Poller *poller, Lasting lasting, const char *cause) {
    unsigned count = held_give_up(poller->parts->held, lasting, cause);
    if (count > 0)
        sdk_host_log(&poller->parts->host, true, "%s for too long; runs to cancel: %u", cause,
                     count);
}

int64_t poller_due_ms(const Poller *poller) {
    return MIN(poller->poll_at_ms, MIN(poller->cut_heard_at_ms, poller->cut_shared_at_ms));
}

void poller_tick(Poller *poller, SdkTime now) {
    static const char unheard[] = "the executor was cut off from the node";
    if (poller->cut_shared_at_ms <= now.monotonic_ms) {
        poller->cut_shared_at_ms = SDK_NEVER;
        cut_off(poller, LASTS_WHILE_SHARED,
                poller->is_node_cut_off ? "the executor's node was cut off from the store"
                                        : unheard);
    }
    if (poller->cut_heard_at_ms <= now.monotonic_ms) {
        poller->cut_heard_at_ms = SDK_NEVER;
        cut_off(poller, LASTS_WHILE_HEARD, unheard);
    }
    if (poller->poll_at_ms <= now.monotonic_ms)
        send_poll(poller, now);
}

int64_t poller_lease_ms(const Poller *poller) {
    return poller->lease_ms;
}

bool poller_is_in_touch(const Poller *poller) {
    return poller->lease_ms > 0 && poller->failures == 0;
}

Poller *poller_new(SdkParts *parts) {
    Poller *poller = g_new(Poller, 1);
    *poller = (Poller){
        .parts = parts,
        .cut_heard_at_ms = SDK_NEVER,
        .cut_shared_at_ms = SDK_NEVER,
        .accepted = g_array_new(false, false, sizeof(LinkAck)),
        .refused = g_array_new(false, false, sizeof(LinkAck)),
        .cancelled = g_array_new(false, false, sizeof(int64_t)),
        .ack_limit = LINK_MAX_BATCH,
    };
    return poller;
}

void poller_free(Poller *poller) {
    g_array_unref(poller->accepted);
    g_array_unref(poller->refused);
    g_array_unref(poller->cancelled);
    g_free(poller);
}
