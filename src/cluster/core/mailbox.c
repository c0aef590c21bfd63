/* Gets each event and command to its partition's owner, and holds results until they are stored. */
#include <string.h>

#include "cluster/core/state.h"

enum {
    HELD_BYTES_MAX = 64 * 1024 * 1024,
    UNSENT_EVENTS_MAX = 500 * 1000,
    MAIL_BYTES = 64 * 1024, /* Escapes can make a mail 7 times that; a packet may be 1 MB. */
    REQUEST_BYTES = 1024,   /* What a request costs while it waits, beside its results. */
};

/* What is owed once a batch commits: the acknowledgement of results, or the deletion of a mail. */
typedef struct {
    GArray *results; /* NULL for a mail. */
    size_t bytes;
    Stored done;
    void *data;
    int64_t mail_key;
    PartitionSet partitions; /* Whose engine took it in, and so must still be ours. */
    bool skips_a_batch;      /* The next batch only fetches the firing from history. */
} Receipt;

static void asker_free(Asker *asker) {
    g_free((char *)asker->node);
    g_free(asker);
}

void mailbox_init(Mailbox *mailbox) {
    *mailbox = (Mailbox){
        .unsent = mail_array_new(),
        .applied = g_array_new(false, false, sizeof(int64_t)),
        .taken_in = g_hash_table_new(NULL, NULL),
        .askers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)asker_free),
    };
}

static void *as_key(int64_t key) {
    return GSIZE_TO_POINTER(key); // NOLINT(performance-no-int-to-ptr)
}

static void receipt_free(void *data) {
    Receipt *receipt = data;
    g_clear_pointer(&receipt->results, g_array_unref);
    g_free(receipt);
}

static void acknowledge(Core *core, Stored done, void *data, bool stored) {
    if (done)
        actions_add(core,
                    (Action){ ACTION_ACKNOWLEDGE, .done = done, .data = data, .stored = stored });
}

static void settle(Core *core, Receipt *receipt, bool stored) {
    core->mailbox.held_results -= receipt->results ? receipt->results->len : 0;
    core->mailbox.held_bytes -= receipt->bytes;
    acknowledge(core, receipt->done, receipt->data, stored);
    receipt_free(receipt);
}

void core_close(Core *core) {
    for (Receipt *receipt; (receipt = g_queue_pop_head(&core->mailbox.committing)) ||
                           (receipt = g_queue_pop_head(&core->mailbox.waiting));)
        settle(core, receipt, false);
}

void mailbox_clear(Mailbox *mailbox) {
    g_queue_clear_full(&mailbox->committing, receipt_free);
    g_queue_clear_full(&mailbox->waiting, receipt_free);
    for (int i = 0; i < PARTITION_COUNT; i++)
        g_clear_pointer(&mailbox->outgoing[i].events, g_array_unref);
    g_array_unref(mailbox->unsent);
    g_array_unref(mailbox->applied);
    g_hash_table_unref(mailbox->taken_in);
    g_hash_table_unref(mailbox->askers);
}

/* The partitions whose events go straight to the engine. */
static PartitionSet open_partitions(const Core *core) {
    return core->owned & ~(core->handover.is_closed ? core->handover.leaving : 0);
}

void core_mail(Core *core, MailKind kind, int partition, const char *to, char *body) {
    Mail mail = { .kind = kind, .partition = partition, .to = g_strdup(to), .body = body };
    g_array_append_val(core->mailbox.unsent, mail);
}

static void mail_events(Core *core, int partition) {
    g_autoptr(GArray) events = core->mailbox.outgoing[partition].events;
    core->mailbox.outgoing[partition] = (Outgoing){ 0 };
    core_mail(core, MAIL_EVENTS, partition, NULL, events_to_mail(events));
}

static size_t size_of(const Event *event) {
    return sizeof *event + event_kept_length(event) + (event->outputs ? strlen(event->outputs) : 0);
}

/* Returns the event's partition if this node's engine took it in. */
static PartitionSet route(Core *core, const Event *event, int64_t now_ms) {
    int partition = run_id_partition(event->run_id);
    if (partition_in(open_partitions(core), partition)) {
        engine_event(core->engine, event, now_ms);
        return partition_bit(partition);
    }
    Outgoing *outgoing = &core->mailbox.outgoing[partition];
    if (!outgoing->events)
        outgoing->events = events_new();
    events_add(outgoing->events, event);
    outgoing->bytes += size_of(event);
    core->mailbox.outgoing_count++;
    if (outgoing->bytes >= MAIL_BYTES)
        mail_events(core, partition);
    return 0;
}

static void enqueue(Core *core, Receipt *receipt) {
    receipt->skips_a_batch = engine_is_recalling(core->engine);
    g_queue_push_tail(&core->mailbox.waiting, receipt);
}

static PartitionSet route_all(Core *core, const GArray *events, int64_t now_us) {
    int64_t now_ms = core_wall_ms(core, now_us);
    PartitionSet partitions = 0;
    for (unsigned i = 0; i < events->len; i++)
        partitions |= route(core, &g_array_index(events, Event, i), now_ms);
    return partitions;
}

static void hold(Core *core, const Event *results, size_t count, Stored done, void *data,
                 int64_t now_us) {
    Mailbox *mailbox = &core->mailbox;
    Receipt *receipt = g_new(Receipt, 1);
    *receipt =
        (Receipt){ .results = events_new(), .bytes = REQUEST_BYTES, .done = done, .data = data };
    for (size_t i = 0; i < count; i++) {
        events_add(receipt->results, &results[i]);
        receipt->bytes += size_of(&results[i]);
    }
    mailbox->held_results += count;
    mailbox->held_bytes += receipt->bytes;
    receipt->partitions = route_all(core, receipt->results, now_us);
    enqueue(core, receipt);
}

void core_report(Core *core, const Event *results, size_t count, Stored done, void *data,
                 int64_t now_us) {
    if (count == 0 || core->mailbox.held_bytes > HELD_BYTES_MAX)
        acknowledge(core, done, data, count == 0);
    else
        hold(core, results, count, done, data, now_us);
}

void core_tell(Core *core, const Event *event, int64_t now_us) {
    /* An http job's result has no sender that would repeat it, so it is kept even past the bound.
     */
    if (event->kind == EVENT_RESULT)
        hold(core, event, 1, NULL, NULL, now_us);
    else if (core->mailbox.outgoing_count < UNSENT_EVENTS_MAX)
        route(core, event, core_wall_ms(core, now_us));
}

bool mailbox_has_work(const Mailbox *mailbox) {
    return mailbox->waiting.length > 0 || mailbox->outgoing_count > 0 || mailbox->unsent->len > 0 ||
           mailbox->applied->len > 0;
}

bool mailbox_concerns(const Mailbox *mailbox, PartitionSet partitions) {
    for (const GList *link = mailbox->waiting.head; link; link = link->next)
        if (((const Receipt *)link->data)->partitions & partitions)
            return true;
    return false;
}

void mailbox_fill(Core *core, Batch *batch) {
    Mailbox *mailbox = &core->mailbox;
    for (unsigned left = mailbox->waiting.length; left > 0; left--) {
        Receipt *receipt = g_queue_pop_head(&mailbox->waiting);
        if (receipt->skips_a_batch) {
            receipt->skips_a_batch = false;
            g_queue_push_tail(&mailbox->waiting, receipt);
            continue;
        }
        batch->partitions |= receipt->partitions;
        if (receipt->mail_key)
            g_array_append_val(batch->applied_mail, receipt->mail_key);
        g_queue_push_tail(&mailbox->committing, receipt);
    }
    for (int i = 0; i < PARTITION_COUNT; i++)
        if (mailbox->outgoing[i].events)
            mail_events(core, i);
    mailbox->outgoing_count = 0;

    gsize count;
    g_autofree Mail *mail = g_array_steal(mailbox->unsent, &count);
    g_array_append_vals(batch->mail, mail, count);
    g_array_append_vals(batch->applied_mail, mailbox->applied->data, mailbox->applied->len);
    g_array_set_size(mailbox->applied, 0);
}

void mailbox_committed(Core *core, const Batch *batch) {
    Mailbox *mailbox = &core->mailbox;
    for (unsigned i = 0; i < batch->applied_mail->len; i++)
        g_hash_table_remove(mailbox->taken_in,
                            as_key(g_array_index(batch->applied_mail, int64_t, i)));
    for (Receipt *receipt; (receipt = g_queue_pop_head(&mailbox->committing));)
        settle(core, receipt, true);
}

/* The engine is new and owns nothing. Mail will be read again, and results go to the mailbox. */
void mailbox_start_over(Core *core, int64_t now_us) {
    Mailbox *mailbox = &core->mailbox;
    GQueue unsettled = mailbox->committing;
    mailbox->committing = (GQueue)G_QUEUE_INIT;
    for (Receipt *receipt; (receipt = g_queue_pop_head(&mailbox->waiting));)
        g_queue_push_tail(&unsettled, receipt);
    for (Receipt *receipt; (receipt = g_queue_pop_head(&unsettled));) {
        if (receipt->results) {
            receipt->partitions = route_all(core, receipt->results, now_us);
            enqueue(core, receipt);
        } else {
            settle(core, receipt, false);
        }
    }
    g_hash_table_remove_all(mailbox->taken_in);
    g_hash_table_remove_all(mailbox->askers);
}

static void take_command(Core *core, const Mail *mail, const Order *order, int64_t now_us) {
    int64_t now_ms = core_wall_ms(core, now_us);
    if (now_ms > order->deadline_ms)
        return;
    Asker asker = { g_strdup(order->asker.node), order->asker.number };
    g_hash_table_insert(core->mailbox.askers, as_key(mail->key), g_memdup2(&asker, sizeof asker));
    engine_command(core->engine, &order->command, (uint64_t)mail->key, now_ms);
}

void mailbox_reply(Core *core, const Effect *effect) {
    const Asker *asker = g_hash_table_lookup(core->mailbox.askers, as_key((int64_t)effect->ticket));
    if (!asker)
        return;
    Reply reply = { .number = asker->number,
                    .run_id = effect->run.id ? effect->run.id : effect->count,
                    .due_ms = effect->run.due_ms,
                    .is_repeat = effect->is_repeat,
                    .error = effect->error };
    if (g_str_equal(asker->node, core->node)) {
        reply.error = reply.error ? g_error_copy(reply.error) : NULL;
        actions_add(core, (Action){ ACTION_ANSWER, .reply = reply });
    } else {
        core_mail(core, MAIL_REPLY, -1, asker->node, reply_to_mail(&reply));
    }
    g_hash_table_remove(core->mailbox.askers, as_key((int64_t)effect->ticket));
}

static void take_for_partition(Core *core, const Mail *mail, const Order *order, int64_t now_us) {
    if (mail->kind == MAIL_ENGINE) {
        engine_mail(core->engine, mail, core_wall_ms(core, now_us));
        return;
    }
    if (mail->kind == MAIL_COMMAND) {
        take_command(core, mail, order, now_us);
    } else if (mail->kind == MAIL_EVENTS) {
        g_autoptr(GArray) events = events_from_mail(mail->body);
        route_all(core, events, now_us);
    }
    Receipt *receipt = g_new(Receipt, 1);
    *receipt = (Receipt){ .mail_key = mail->key, .partitions = partition_bit(mail->partition) };
    g_hash_table_add(core->mailbox.taken_in, as_key(mail->key));
    enqueue(core, receipt);
    /* A command must be deleted by the batch that carries it out, or a crash would repeat it.
     * One that waits for history is deleted a batch early: a crash then fails it, unanswered. */
    if (mail->kind == MAIL_COMMAND)
        receipt->skips_a_batch = false;
}

void core_delivered(Core *core, int64_t mail_key) {
    g_hash_table_add(core->mailbox.taken_in, as_key(mail_key));
    g_array_append_val(core->mailbox.applied, mail_key);
}

void mailbox_take_in(Core *core, const Mail *mail, const Order *order, int64_t now_us) {
    if (g_hash_table_contains(core->mailbox.taken_in, as_key(mail->key)))
        return;
    if (mail->partition >= 0) {
        if (partition_in(open_partitions(core), mail->partition))
            take_for_partition(core, mail, order, now_us);
        return;
    }
    if (mail->kind == MAIL_LINK) {
        Mail copy = { mail->key, mail->kind, -1, g_strdup(mail->to), g_strdup(mail->body) };
        actions_add(core, (Action){ ACTION_DELIVER, .mail = copy });
        return;
    }
    if (mail->kind == MAIL_REPLY)
        actions_add(core, (Action){ ACTION_ANSWER, .reply = reply_from_mail(mail->body) });
    core_delivered(core, mail->key);
}
