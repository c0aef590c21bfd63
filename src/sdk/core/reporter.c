#include "sdk/core/reporter.h"

#include "sdk/core/report_parts.h"

#include <string.h>

enum {
    CALL_TIMEOUT_MS = 15000,
    GATHER_MS = 100, /* Output waits so long for more output. A result does not wait. */
    SAVE_AFTER_MS = 250,
    AWAY_AFTER_MS = 3000,
    LEAST_SIZE_LIMIT = 2048,
    LEAST_GUESSED_LIMIT = 16 * 1024, /* When no reply has said that size is the cause. */
    SIZE_LIMIT_LASTS_MS = 60 * 1000,
    WARN_EVERY_MS = 60 * 1000,
};

typedef enum {
    FAILURE_AWAY,      /* The node or its store is away. */
    FAILURE_BROKE_OFF, /* The call ended early, perhaps for the report's size. */
    FAILURE_TOO_LARGE,
    FAILURE_REFUSED, /* Something in the report is disliked. */
} Failure;

/* Where the next batch comes from. The sources take turns, so that none holds up another. */
typedef enum {
    TURN_QUICK,
    TURN_BULK,
    TURN_OUTBOX,
    TURN_COUNT,
} Turn;

/* What is on the wire. A proxy may have begun to refuse everything, which a parked poll does not
 * show. So a report's text is blamed only if an empty report passes between two refusals. */
typedef enum {
    CALL_NONE,
    CALL_FIRST_TRY,
    CALL_EMPTY_REPORT,
    CALL_SECOND_TRY,
} Call;

struct Reporter {
    const SdkHost *host;
    Servers *servers;
    Outbox *outbox;
    bool can_probe;
    GQueue quick; /* Of OutboxBatch: sealed runs that hold little. */
    GQueue bulk;  /* Of GQueue of OutboxBatch, none empty. Each keeps its order; they take turns. */
    Turn turn;
    OutboxBatch *batch;      /* The one being delivered, or NULL. */
    GQueue parts;            /* Of text: what is left of `batch`. The first is being sent. */
    bool has_refused_result; /* `batch` has a result that is refused even by itself. */
    size_t size_limit;       /* Of a part, as refusals have shown it. */
    int64_t size_limit_until_ms, silent_until_ms;
    unsigned inherited;
    Call call;
    unsigned server; /* Of the call. */
    int64_t sent_ms;
    unsigned failures; /* In a row. */
    bool cannot_save;
    int64_t send_at_ms, save_at_ms;
};

static bool add_batch(GQueue *batches, OutboxBatch *batch) {
    if (batch)
        g_queue_push_tail(batches, batch);
    return batch != NULL;
}

static void add_bulk(Reporter *reporter, OutboxBatch *batch) {
    GQueue *batches = g_queue_new();
    g_queue_push_tail(batches, batch);
    g_queue_push_tail(&reporter->bulk, batches);
}

static OutboxBatch *take_bulk(Reporter *reporter) {
    GQueue *batches = g_queue_pop_head(&reporter->bulk);
    if (!batches)
        return NULL;
    OutboxBatch *batch = g_queue_pop_head(batches);
    if (batches->length > 0)
        g_queue_push_tail(&reporter->bulk, batches);
    else
        g_queue_free(batches);
    return batch;
}

static bool save(Reporter *reporter, OutboxBatch *batch) {
    if (!batch || batch->is_saved)
        return true;
    const SdkHost *host = reporter->host;
    bool has_room = host->has_room_for_output(host->data, strlen(batch->text));
    g_autofree char *results = has_room ? NULL : report_only_results(batch->text);
    g_autoptr(GError) error = NULL;
    if (has_room || results)
        batch->path = host->save(host->data, has_room ? batch->text : results, &error);
    batch->is_saved = !error;
    if (error && !reporter->cannot_save)
        sdk_host_log(reporter->host, true, "results are held only in memory: %s", error->message);
    reporter->cannot_save = error != NULL;
    return !error;
}

static bool save_all(Reporter *reporter, const GQueue *batches) {
    for (const GList *link = batches->head; link; link = link->next)
        if (!save(reporter, link->data))
            return false;
    return true;
}

static void save_results(Reporter *reporter) {
    if (!reporter->host->save)
        return;
    while (add_batch(&reporter->quick, outbox_seal_quick(reporter->outbox)))
        continue;
    while (outbox_has_results(reporter->outbox))
        g_queue_push_tail(&reporter->bulk, outbox_seal_ended(reporter->outbox));
    bool is_saved = save(reporter, reporter->batch) && save_all(reporter, &reporter->quick);
    for (const GList *link = reporter->bulk.head; is_saved && link; link = link->next)
        is_saved = save_all(reporter, link->data);
}

bool reporter_is_stalled(const Reporter *reporter, SdkTime now) {
    return reporter->failures > 0 ||
           (reporter->call != CALL_NONE && now.monotonic_ms - reporter->sent_ms >= AWAY_AFTER_MS);
}

static OutboxBatch *take_in_turn(Reporter *reporter) {
    Turn turn = reporter->turn;
    reporter->turn = (turn + 1) % TURN_COUNT;
    if (turn == TURN_BULK)
        return take_bulk(reporter);
    if (turn == TURN_OUTBOX)
        return outbox_seal(reporter->outbox);
    OutboxBatch *sealed = g_queue_pop_head(&reporter->quick);
    return sealed ? sealed : outbox_seal_quick(reporter->outbox);
}

static bool begin_batch(Reporter *reporter) {
    for (int i = 0; i < TURN_COUNT && !reporter->batch; i++)
        reporter->batch = take_in_turn(reporter);
    if (reporter->batch)
        g_queue_push_tail(&reporter->parts, g_strdup(reporter->batch->text));
    reporter->has_refused_result = false;
    return reporter->batch != NULL;
}

static void begin_call(Reporter *reporter, Call call) {
    const SdkHost *host = reporter->host;
    g_autofree char *empty =
        call == CALL_EMPTY_REPORT
            ? link_report_encode(&(LinkReport){ .sender = *outbox_sender(reporter->outbox) })
            : NULL;
    reporter->call = call;
    reporter->server = reporter->servers->current;
    host->report(host->data, reporter->server, empty ? empty : g_queue_peek_head(&reporter->parts),
                 CALL_TIMEOUT_MS);
}

static void send_next(Reporter *reporter, SdkTime now) {
    if (!reporter->batch && !begin_batch(reporter))
        return;
    reporter->sent_ms = now.monotonic_ms;
    while (now.monotonic_ms < reporter->size_limit_until_ms &&
           strlen(g_queue_peek_head(&reporter->parts)) > reporter->size_limit &&
           report_parts_split(&reporter->parts))
        continue;
    if (reporter->failures == 0 && reporter->save_at_ms == SDK_NEVER)
        reporter->save_at_ms = now.monotonic_ms + SAVE_AFTER_MS;
    begin_call(reporter, CALL_FIRST_TRY);
}

int64_t reporter_due_ms(const Reporter *reporter) {
    return MIN(reporter->send_at_ms, reporter->save_at_ms);
}

void reporter_tick(Reporter *reporter, SdkTime now) {
    if (reporter->save_at_ms <= now.monotonic_ms) {
        reporter->save_at_ms = now.monotonic_ms + SAVE_AFTER_MS;
        outbox_set_away(reporter->outbox, reporter_is_stalled(reporter, now));
        save_results(reporter);
    }
    if (reporter->send_at_ms <= now.monotonic_ms) {
        reporter->send_at_ms = SDK_NEVER;
        send_next(reporter, now);
    }
}

static bool has_batches(const Reporter *reporter) {
    return reporter->batch || reporter->quick.length + reporter->bulk.length > 0;
}

void reporter_nudge(Reporter *reporter, SdkTime now) {
    if (reporter->call != CALL_NONE || reporter->failures > 0)
        return;
    if (has_batches(reporter) || outbox_is_urgent(reporter->outbox))
        reporter->send_at_ms = now.monotonic_ms;
    else if (reporter->send_at_ms == SDK_NEVER && !outbox_is_empty(reporter->outbox))
        reporter->send_at_ms = now.monotonic_ms + GATHER_MS;
}

static void try_later(Reporter *reporter, SdkTime now) {
    outbox_set_away(reporter->outbox, true);
    save_results(reporter);
    reporter->send_at_ms =
        now.monotonic_ms + servers_backoff_ms(reporter->servers, reporter->failures++);
}

static void end_batch(Reporter *reporter) {
    OutboxBatch *batch = g_steal_pointer(&reporter->batch);
    if (batch->path)
        reporter->host->forget(reporter->host->data, batch->path);
    reporter->inherited -= !batch->items;
    outbox_release(reporter->outbox, batch);
    reporter->save_at_ms = SDK_NEVER;
}

/* Returns false if the batch has to be tried again, behind the others. */
static bool go_on(Reporter *reporter, SdkTime now) {
    if (reporter->parts.length == 0 && reporter->has_refused_result) {
        add_bulk(reporter, g_steal_pointer(&reporter->batch));
        try_later(reporter, now);
        return false;
    }
    if (reporter->parts.length == 0)
        end_batch(reporter);
    reporter->failures = 0;
    outbox_set_away(reporter->outbox, false);
    reporter_nudge(reporter, now);
    return true;
}

static void limit_size(Reporter *reporter, size_t least, SdkTime now) {
    reporter->size_limit = MAX(strlen(g_queue_peek_head(&reporter->parts)) / 2, least);
    reporter->size_limit_until_ms = now.monotonic_ms + SIZE_LIMIT_LASTS_MS;
}

static void take_refusal(Reporter *reporter, SdkTime now) {
    if (report_parts_split(&reporter->parts))
        return;
    if (!report_parts_give_up_text(&reporter->parts)) {
        g_free(g_queue_pop_head(&reporter->parts));
        reporter->has_refused_result = true;
    } else if (now.monotonic_ms >= reporter->silent_until_ms) {
        reporter->silent_until_ms = now.monotonic_ms + WARN_EVERY_MS;
        sdk_host_log(reporter->host, true,
                     "some output, or part of a result, is left out, since it is "
                     "refused even by itself");
    }
}

static Failure judge(const SdkCallEnd *end, bool is_in_touch) {
    switch (end->status) {
    case 400:
    case 403: /* A firewall may dislike some output. */
    case 406:
    case 422:
        return is_in_touch ? FAILURE_REFUSED : FAILURE_AWAY;
    case 413:
        return FAILURE_TOO_LARGE;
    case 401:
    case 429:
    case 503:
        return FAILURE_AWAY;
    default:
        return is_in_touch && !end->never_left ? FAILURE_BROKE_OFF : FAILURE_AWAY;
    }
}

static bool take_failure(Reporter *reporter, Failure failure, const SdkCallEnd *end, SdkTime now) {
    if (failure == FAILURE_TOO_LARGE)
        limit_size(reporter, LEAST_SIZE_LIMIT, now);
    /* A first break may be no more than a connection that had gone stale. */
    if (failure == FAILURE_BROKE_OFF && reporter->failures > 0)
        limit_size(reporter, LEAST_GUESSED_LIMIT, now);
    if (failure == FAILURE_AWAY || failure == FAILURE_BROKE_OFF) {
        servers_note_failure(reporter->servers, reporter->server, end->status, end->failure);
        try_later(reporter, now);
        return false;
    }
    g_autofree char *refusal = g_strconcat("a report was refused: ", end->failure, NULL);
    servers_warn_once(reporter->servers, reporter->server, end->status, refusal);
    take_refusal(reporter, now);
    return go_on(reporter, now);
}

bool reporter_call_ended(Reporter *reporter, const SdkCallEnd *end, bool is_in_touch, SdkTime now) {
    Call call = reporter->call;
    reporter->call = CALL_NONE;
    if (!end->failure && call == CALL_EMPTY_REPORT) {
        begin_call(reporter, CALL_SECOND_TRY);
        return false;
    }
    if (!end->failure) {
        g_free(g_queue_pop_head(&reporter->parts));
        return go_on(reporter, now);
    }
    Failure failure = judge(end, is_in_touch && call != CALL_EMPTY_REPORT);
    if (failure == FAILURE_REFUSED && call == CALL_FIRST_TRY && reporter->can_probe) {
        begin_call(reporter, CALL_EMPTY_REPORT);
        return false;
    }
    return take_failure(reporter, failure, end, now);
}

void reporter_inherit(Reporter *reporter, const char *text, const char *name) {
    OutboxBatch *batch = g_new(OutboxBatch, 1);
    *batch = (OutboxBatch){ .text = g_strdup(text), .is_saved = true, .path = g_strdup(name) };
    if (reporter->inherited++ == 0)
        add_bulk(reporter, batch);
    else
        g_queue_push_tail(g_queue_peek_tail(&reporter->bulk), batch);
    reporter->send_at_ms = 0;
}

void reporter_leave(Reporter *reporter) {
    save_results(reporter);
    if (!reporter_is_idle(reporter))
        sdk_host_log(reporter->host, true, "some results were not delivered; %s",
                     reporter->host->save && !reporter->cannot_save
                         ? "the next start will send them"
                         : "their runs will be lost");
}

Reporter *reporter_new(const SdkHost *host, Servers *servers, Outbox *outbox, bool can_probe) {
    Reporter *reporter = g_new(Reporter, 1);
    *reporter = (Reporter){
        .host = host,
        .servers = servers,
        .outbox = outbox,
        .can_probe = can_probe,
        .send_at_ms = SDK_NEVER,
        .save_at_ms = SDK_NEVER,
    };
    return reporter;
}

void reporter_free(Reporter *reporter) {
    add_batch(&reporter->quick, reporter->batch);
    for (OutboxBatch *batch;
         (batch = g_queue_pop_head(&reporter->quick)) || (batch = take_bulk(reporter));)
        outbox_release(reporter->outbox, batch);
    g_queue_clear_full(&reporter->parts, g_free);
    g_free(reporter);
}

bool reporter_is_idle(const Reporter *reporter) {
    return !has_batches(reporter) && outbox_is_empty(reporter->outbox);
}

bool reporter_has_inherited(const Reporter *reporter) {
    return reporter->inherited > 0;
}
