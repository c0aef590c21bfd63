#include "sdk/reporter.h"

#include "sdk/report_parts.h"

#include <string.h>
#include <unistd.h>

enum {
    GATHER_MS = 100, /* output waits so long for company; a result does not wait */
    SAVE_AFTER_MS = 250,
    AWAY_AFTER_MS = 3000,
    LEAST_SIZE_LIMIT = 2048,
    LEAST_GUESSED_LIMIT = 16 * 1024, /* when nothing has said that size is the cause */
    SIZE_LIMIT_LASTS_MS = 60 * 1000,
    WARN_EVERY_MS = 60 * 1000,
};

typedef enum {
    FAILURE_AWAY,      /* the node or its store is */
    FAILURE_BROKE_OFF, /* perhaps for its size */
    FAILURE_TOO_LARGE,
    FAILURE_REFUSED, /* for something in it */
} Failure;

/* Where the next batch comes from. They go in turns, so that none holds up another. */
typedef enum {
    TURN_QUICK,
    TURN_BULK,
    TURN_OUTBOX,
    TURN_COUNT,
} Turn;

struct Reporter {
    BelfryExecutor *executor;
    Outbox *outbox;
    GQueue quick; /* of Batch: sealed runs that hold little */
    GQueue bulk;  /* of GQueue of Batch, none empty: each keeps its order, and they take turns */
    Turn turn;
    Batch *batch; /* the one being delivered, or NULL */
    GQueue parts; /* of text: what is left of it; the first is the one being sent */
    bool has_stubborn_part;
    size_t size_limit; /* of a part, as refusals have shown it */
    int64_t size_limit_until_ms, silent_until_ms;
    unsigned inherited;
    bool in_flight;
    int64_t sent_ms;
    unsigned failures; /* in a row */
    bool cannot_save;
    LoopTimer *send_timer, *watch_timer;
};

static void wake(void *executor) {
    executor_wake(executor);
}

static bool add_batch(GQueue *batches, Batch *batch) {
    if (batch)
        g_queue_push_tail(batches, batch);
    return batch != NULL;
}

static void add_bulk(Reporter *reporter, Batch *batch) {
    GQueue *batches = g_queue_new();
    g_queue_push_tail(batches, batch);
    g_queue_push_tail(&reporter->bulk, batches);
}

static Batch *take_bulk(Reporter *reporter) {
    GQueue *batches = g_queue_pop_head(&reporter->bulk);
    if (!batches)
        return NULL;
    Batch *batch = g_queue_pop_head(batches);
    if (batches->length > 0)
        g_queue_push_tail(&reporter->bulk, batches);
    else
        g_queue_free(batches);
    return batch;
}

static bool save(Reporter *reporter, Batch *batch) {
    if (!batch || batch->is_saved)
        return true;
    Folder *folder = reporter->executor->folder;
    bool has_room = folder_has_room_for_output(folder, strlen(batch->text));
    g_autofree char *results = has_room ? NULL : report_only_results(batch->text);
    g_autoptr(GError) error = NULL;
    if (has_room || results)
        batch->path = folder_save_report(folder, has_room ? batch->text : results, &error);
    batch->is_saved = !error;
    if (error && !reporter->cannot_save)
        executor_log(reporter->executor, G_LOG_LEVEL_WARNING, "results are held only in memory: %s",
                     error->message);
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
    if (!reporter->executor->folder)
        return;
    while (add_batch(&reporter->quick, outbox_seal_quick(reporter->outbox)))
        continue;
    while (outbox_has_results(reporter->outbox))
        g_queue_push_tail(&reporter->bulk, outbox_seal_ended(reporter->outbox));
    bool is_saved = save(reporter, reporter->batch) && save_all(reporter, &reporter->quick);
    for (const GList *link = reporter->bulk.head; is_saved && link; link = link->next)
        is_saved = save_all(reporter, link->data);
}

bool reporter_is_stalled(const Reporter *reporter) {
    return reporter->failures > 0 ||
           (reporter->in_flight && loop_monotonic_ms() - reporter->sent_ms >= AWAY_AFTER_MS);
}

static void on_watch(void *data) {
    Reporter *reporter = data;
    outbox_set_away(reporter->outbox, reporter_is_stalled(reporter));
    save_results(reporter);
}

static Batch *take_in_turn(Reporter *reporter) {
    Turn turn = reporter->turn;
    reporter->turn = (turn + 1) % TURN_COUNT;
    if (turn == TURN_BULK)
        return take_bulk(reporter);
    if (turn == TURN_OUTBOX)
        return outbox_seal(reporter->outbox);
    Batch *sealed = g_queue_pop_head(&reporter->quick);
    return sealed ? sealed : outbox_seal_quick(reporter->outbox);
}

static bool begin_batch(Reporter *reporter) {
    for (int i = 0; i < TURN_COUNT && !reporter->batch; i++)
        reporter->batch = take_in_turn(reporter);
    if (reporter->batch)
        g_queue_push_tail(&reporter->parts, g_strdup(reporter->batch->text));
    reporter->has_stubborn_part = false;
    return reporter->batch != NULL;
}

static void send_next(void *data) {
    Reporter *reporter = data;
    if (!reporter->batch && !begin_batch(reporter))
        return;
    reporter->in_flight = true;
    reporter->sent_ms = loop_monotonic_ms();
    while (reporter->sent_ms < reporter->size_limit_until_ms &&
           strlen(g_queue_peek_head(&reporter->parts)) > reporter->size_limit &&
           report_parts_split(&reporter->parts))
        continue;
    if (reporter->failures == 0 && !loop_timer_is_set(reporter->watch_timer))
        loop_timer_repeat(reporter->watch_timer, SAVE_AFTER_MS);
    reporter->executor->wire->deliver(reporter->executor->peer,
                                      g_queue_peek_head(&reporter->parts));
}

static bool has_batches(const Reporter *reporter) {
    return reporter->batch || reporter->quick.length + reporter->bulk.length > 0;
}

void reporter_nudge(Reporter *reporter) {
    if (reporter->in_flight || reporter->failures > 0)
        return;
    if (has_batches(reporter) || outbox_is_urgent(reporter->outbox))
        loop_timer_start(reporter->send_timer, 0);
    else if (!loop_timer_is_set(reporter->send_timer) && !outbox_is_empty(reporter->outbox))
        loop_timer_start(reporter->send_timer, GATHER_MS);
}

void reporter_add_result(Reporter *reporter, const LinkResult *result) {
    outbox_add_result(reporter->outbox, result);
}

static void try_later(Reporter *reporter) {
    outbox_set_away(reporter->outbox, true);
    save_results(reporter);
    loop_timer_start(reporter->send_timer, executor_backoff_ms(reporter->failures++));
}

/* A batch with a result that is refused even by itself lets the others go, and is tried again. */
static void put_batch_off(Reporter *reporter) {
    add_bulk(reporter, g_steal_pointer(&reporter->batch));
    try_later(reporter);
}

static void end_batch(Reporter *reporter) {
    Batch *batch = g_steal_pointer(&reporter->batch);
    if (batch->path)
        unlink(batch->path);
    reporter->inherited -= !batch->items;
    outbox_release(reporter->outbox, batch);
    loop_timer_stop(reporter->watch_timer);
}

static void go_on(Reporter *reporter) {
    if (reporter->parts.length == 0 && reporter->has_stubborn_part) {
        put_batch_off(reporter);
        return;
    }
    if (reporter->parts.length == 0)
        end_batch(reporter);
    reporter->failures = 0;
    outbox_set_away(reporter->outbox, false);
    reporter_nudge(reporter);
    executor_advance(reporter->executor);
}

static void limit_size(Reporter *reporter, size_t least) {
    reporter->size_limit = MAX(strlen(g_queue_peek_head(&reporter->parts)) / 2, least);
    reporter->size_limit_until_ms = loop_monotonic_ms() + SIZE_LIMIT_LASTS_MS;
}

static void warn_of_loss(Reporter *reporter, const char *what) {
    if (loop_monotonic_ms() < reporter->silent_until_ms)
        return;
    reporter->silent_until_ms = loop_monotonic_ms() + WARN_EVERY_MS;
    executor_log(reporter->executor, G_LOG_LEVEL_WARNING, "%s", what);
}

static void take_refusal(Reporter *reporter) {
    if (report_parts_split(&reporter->parts))
        return;
    if (report_parts_give_up_text(&reporter->parts)) {
        warn_of_loss(reporter, "some output, or the end of a result's message, is left out, since "
                               "it is refused even by itself");
        return;
    }
    g_free(g_queue_pop_head(&reporter->parts));
    reporter->has_stubborn_part = true;
}

void reporter_succeed(Reporter *reporter) {
    reporter->in_flight = false;
    g_free(g_queue_pop_head(&reporter->parts));
    go_on(reporter);
}

bool reporter_may_blame_text(int status) {
    /* 403 comes from a firewall that dislikes some output. */
    return status == 400 || status == 403 || status == 406 || status == 422;
}

static Failure judge(const HttpReply *reply, bool is_in_touch) {
    if (reporter_may_blame_text(reply->status))
        return is_in_touch ? FAILURE_REFUSED : FAILURE_AWAY;
    switch (reply->status) {
    case 413:
        return FAILURE_TOO_LARGE;
    case 401:
    case 429:
    case 503:
        return FAILURE_AWAY;
    default:
        return is_in_touch && reply->outcome != HTTP_NOT_SENT ? FAILURE_BROKE_OFF : FAILURE_AWAY;
    }
}

void reporter_fail(Reporter *reporter, unsigned server, const HttpReply *reply, const char *cause,
                   bool is_in_touch) {
    reporter->in_flight = false;
    Failure failure = judge(reply, is_in_touch);
    if (failure == FAILURE_TOO_LARGE)
        limit_size(reporter, LEAST_SIZE_LIMIT);
    /* A first break may be no more than a connection that had gone stale. */
    if (failure == FAILURE_BROKE_OFF && reporter->failures > 0)
        limit_size(reporter, LEAST_GUESSED_LIMIT);
    if (failure == FAILURE_AWAY || failure == FAILURE_BROKE_OFF) {
        executor_call_failed(reporter->executor, server, reply->status, cause);
        try_later(reporter);
        return;
    }
    g_autofree char *refusal = g_strconcat("a report was refused: ", cause, NULL);
    executor_warn_once(reporter->executor, server, reply->status, refusal);
    take_refusal(reporter);
    go_on(reporter);
}

static void inherit(Reporter *reporter) {
    g_autoptr(GPtrArray) paths = folder_list_reports(reporter->executor->folder);
    g_autoptr(GQueue) batches = g_queue_new();
    for (unsigned i = 0; i < paths->len; i++) {
        g_autofree char *text = NULL;
        size_t size;
        g_auto(LinkReport) report = { 0 };
        g_autoptr(GError) error = NULL;
        if (!g_file_get_contents(paths->pdata[i], &text, &size, &error) ||
            !link_report_decode(text, size, &report, &error)) {
            executor_log(reporter->executor, G_LOG_LEVEL_WARNING, "ignoring %s: %s",
                         (char *)paths->pdata[i], error->message);
            continue;
        }
        if (!g_str_equal(report.sender.app, reporter->executor->app))
            continue;
        Batch *batch = g_new0(Batch, 1);
        batch->text = g_steal_pointer(&text);
        batch->is_saved = true;
        batch->path = g_strdup(paths->pdata[i]);
        g_queue_push_tail(batches, batch);
    }
    reporter->inherited = batches->length;
    if (batches->length > 0)
        g_queue_push_tail(&reporter->bulk, g_steal_pointer(&batches));
}

Reporter *reporter_new(BelfryExecutor *executor) {
    Reporter *reporter = g_new0(Reporter, 1);
    reporter->executor = executor;
    reporter->outbox = outbox_open(&executor->sender, wake, executor);
    reporter->send_timer = loop_timer_new(executor->loop, send_next, reporter);
    reporter->watch_timer = loop_timer_new(executor->loop, on_watch, reporter);
    if (executor->folder)
        inherit(reporter);
    reporter_nudge(reporter);
    return reporter;
}

void reporter_free(Reporter *reporter) {
    save_results(reporter);
    if (!reporter_is_idle(reporter))
        executor_log(reporter->executor, G_LOG_LEVEL_WARNING, "some results were not delivered; %s",
                     reporter->executor->folder && !reporter->cannot_save
                         ? "the next start will send them"
                         : "their runs will be lost");
    add_batch(&reporter->quick, reporter->batch);
    for (Batch *batch;
         (batch = g_queue_pop_head(&reporter->quick)) || (batch = take_bulk(reporter));)
        outbox_release(reporter->outbox, batch);
    g_queue_clear_full(&reporter->parts, g_free);
    outbox_close(reporter->outbox);
    loop_timer_free(reporter->send_timer);
    loop_timer_free(reporter->watch_timer);
    g_free(reporter);
}

Outbox *reporter_outbox(Reporter *reporter) {
    return reporter->outbox;
}

bool reporter_is_idle(const Reporter *reporter) {
    return !has_batches(reporter) && outbox_is_empty(reporter->outbox);
}

bool reporter_has_inherited(const Reporter *reporter) {
    return reporter->inherited > 0;
}
