/* Gets each event and command to its partition's owner, and holds results until they are stored. */
#include <string.h>

#include "cluster/state.h"

enum {
    HELD_BYTES_MAX = 64 * 1024 * 1024,
    UNSENT_EVENTS_MAX = 500 * 1000,
    MAIL_BYTES = 64 * 1024, /* Escapes can make it seven times that, and a packet may be 1 MB. */
    REQUEST_BYTES = 1024,   /* What a request costs while it waits, beside its results. */
};

/* Something that is settled once a batch commits: results from outside, or a mail to delete. */
typedef struct {
    GArray *results; /* NULL for a mail. */
    size_t bytes;
    Stored done;
    void *data;
    int64_t mail_key;
    PartitionSet partitions; /* Whose engine took it in, and so must still be ours. */
    bool skips_a_batch;      /* That batch only fetches the firing from history. */
} Parcel;

static void asker_free(Asker *asker) {
    g_free((char *)asker->node);
    g_free(asker);
}

void post_init(Post *post) {
    *post = (Post){
        .mail = mail_array_new(),
        .applied_mail = g_array_new(false, false, sizeof(int64_t)),
        .in_hand = g_hash_table_new(NULL, NULL),
        .askers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)asker_free),
    };
}

static void *as_key(int64_t key) {
    return GSIZE_TO_POINTER(key); // NOLINT(performance-no-int-to-ptr)
}

static void settle(Post *post, Parcel *parcel, bool stored) {
    if (parcel->results) {
        post->held_results -= parcel->results->len;
        post->held_bytes -= parcel->bytes;
        g_array_unref(parcel->results);
    }
    if (parcel->done)
        parcel->done(stored, parcel->data);
    g_free(parcel);
}

static void drop_events(Post *post) {
    for (int i = 0; i < PARTITION_COUNT; i++)
        g_clear_pointer(&post->bundles[i].events, g_array_unref);
    post->event_count = 0;
}

void post_close(Post *post) {
    for (Parcel *parcel; (parcel = g_queue_pop_head(&post->committing)) ||
                         (parcel = g_queue_pop_head(&post->parcels));)
        settle(post, parcel, false);
    drop_events(post);
    g_array_unref(post->mail);
    g_array_unref(post->applied_mail);
    g_hash_table_unref(post->in_hand);
    g_hash_table_unref(post->askers);
}

void post_send(Owner *owner, MailKind kind, int partition, const char *to, char *body) {
    Mail mail = { .kind = kind, .partition = partition, .to = g_strdup(to), .body = body };
    g_array_append_val(owner->post.mail, mail);
    owner_wake(owner);
}

static void mail_events(Owner *owner, int partition) {
    g_autoptr(GArray) events = owner->post.bundles[partition].events;
    owner->post.bundles[partition] = (Bundle){ 0 };
    post_send(owner, MAIL_EVENTS, partition, NULL, events_to_mail(events));
}

static size_t size_of(const Event *event) {
    return sizeof *event + (event->message ? strnlen(event->message, RUN_MESSAGE_MAX) : 0);
}

/* Returns the event's partition if this node's engine took it in. */
static PartitionSet route(Owner *owner, const Event *event, int64_t now_ms) {
    int partition = run_id_partition(event->run_id);
    if (partition_in(owner_open_partitions(owner), partition)) {
        engine_event(owner->engine, event, now_ms);
        return partition_bit(partition);
    }
    Bundle *bundle = &owner->post.bundles[partition];
    if (!bundle->events)
        bundle->events = events_new();
    events_add(bundle->events, event);
    bundle->bytes += size_of(event);
    owner->post.event_count++;
    if (bundle->bytes >= MAIL_BYTES)
        mail_events(owner, partition);
    return 0;
}

static void enqueue(Owner *owner, Parcel *parcel) {
    parcel->skips_a_batch = engine_is_recalling(owner->engine);
    g_queue_push_tail(&owner->post.parcels, parcel);
    owner_wake(owner);
}

static PartitionSet route_all(Owner *owner, const GArray *events) {
    int64_t now_ms = owner_now_ms(owner);
    PartitionSet partitions = 0;
    for (unsigned i = 0; i < events->len; i++)
        partitions |= route(owner, &g_array_index(events, Event, i), now_ms);
    return partitions;
}

static void hold(Owner *owner, const Event *results, size_t count, Stored done, void *data) {
    Post *post = &owner->post;
    Parcel *parcel = g_new(Parcel, 1);
    *parcel =
        (Parcel){ .results = events_new(), .bytes = REQUEST_BYTES, .done = done, .data = data };
    for (size_t i = 0; i < count; i++) {
        events_add(parcel->results, &results[i]);
        parcel->bytes += size_of(&results[i]);
    }
    post->held_results += count;
    post->held_bytes += parcel->bytes;
    parcel->partitions = route_all(owner, parcel->results);
    enqueue(owner, parcel);
}

void owner_report(Owner *owner, const Event *results, size_t count, Stored done, void *data) {
    if (count == 0)
        done(true, data);
    else if (owner->is_closed || owner->post.held_bytes > HELD_BYTES_MAX)
        done(false, data);
    else
        hold(owner, results, count, done, data);
}

void owner_tell(Owner *owner, const Event *event) {
    if (owner->is_closed)
        return;
    if (event->kind ==
        EVENT_RESULT) { /* Of a call: nobody would send it again, and they are few. */
        hold(owner, event, 1, NULL, NULL);
    } else if (owner->post.event_count < UNSENT_EVENTS_MAX) {
        route(owner, event, owner_now_ms(owner));
        owner_wake(owner);
    }
}

bool post_has_work(const Post *post) {
    return post->parcels.length > 0 || post->event_count > 0 || post->mail->len > 0 ||
           post->applied_mail->len > 0;
}

bool post_concerns(const Post *post, PartitionSet partitions) {
    for (const GList *link = post->parcels.head; link; link = link->next)
        if (((const Parcel *)link->data)->partitions & partitions)
            return true;
    return false;
}

void post_fill(Owner *owner, Batch *batch) {
    Post *post = &owner->post;
    for (unsigned waiting = post->parcels.length; waiting > 0; waiting--) {
        Parcel *parcel = g_queue_pop_head(&post->parcels);
        if (parcel->skips_a_batch) {
            parcel->skips_a_batch = false;
            g_queue_push_tail(&post->parcels, parcel);
            continue;
        }
        batch->partitions |= parcel->partitions;
        if (parcel->mail_key)
            g_array_append_val(batch->applied_mail, parcel->mail_key);
        g_queue_push_tail(&post->committing, parcel);
    }
    for (int i = 0; i < PARTITION_COUNT; i++)
        if (post->bundles[i].events)
            mail_events(owner, i);
    post->event_count = 0;

    gsize count;
    g_autofree Mail *mail = g_array_steal(post->mail, &count);
    g_array_append_vals(batch->mail, mail, count);
    g_array_append_vals(batch->applied_mail, post->applied_mail->data, post->applied_mail->len);
    g_array_set_size(post->applied_mail, 0);
}

void post_committed(Owner *owner, const Batch *batch) {
    Post *post = &owner->post;
    for (unsigned i = 0; i < batch->applied_mail->len; i++)
        g_hash_table_remove(post->in_hand, as_key(g_array_index(batch->applied_mail, int64_t, i)));
    for (Parcel *parcel; (parcel = g_queue_pop_head(&post->committing));)
        settle(post, parcel, true);
}

/* The engine is new and owns nothing. Mail will be read again, and results go to the mailbox. */
void post_start_over(Owner *owner) {
    Post *post = &owner->post;
    GQueue unsettled = post->committing;
    post->committing = (GQueue)G_QUEUE_INIT;
    for (Parcel *parcel; (parcel = g_queue_pop_head(&post->parcels));)
        g_queue_push_tail(&unsettled, parcel);
    for (Parcel *parcel; (parcel = g_queue_pop_head(&unsettled));) {
        if (parcel->results) {
            parcel->partitions = route_all(owner, parcel->results);
            enqueue(owner, parcel);
        } else {
            settle(post, parcel, false);
        }
    }
    g_hash_table_remove_all(post->in_hand);
    g_hash_table_remove_all(post->askers);
}

static void take_command(Owner *owner, const Mail *mail) {
    g_auto(Order) order = { 0 };
    order_from_mail(mail->body, &order);
    int64_t now_ms = owner_now_ms(owner);
    if (now_ms > order.deadline_ms)
        return;
    Asker asker = { g_strdup(order.asker.node), order.asker.number };
    g_hash_table_insert(owner->post.askers, as_key(mail->key), g_memdup2(&asker, sizeof asker));
    engine_command(owner->engine, &order.command, (uint64_t)mail->key, now_ms);
}

void post_reply(Owner *owner, const Effect *effect) {
    const Asker *asker = g_hash_table_lookup(owner->post.askers, as_key((int64_t)effect->ticket));
    if (!asker)
        return;
    Reply reply = { .number = asker->number,
                    .run_id = effect->run.id ? effect->run.id : effect->count,
                    .error = effect->error };
    if (g_str_equal(asker->node, owner->host.id))
        desk_answer(&owner->desk, &reply);
    else
        post_send(owner, MAIL_REPLY, -1, asker->node, reply_to_mail(&reply));
    g_hash_table_remove(owner->post.askers, as_key((int64_t)effect->ticket));
}

static void take_for_partition(Owner *owner, const Mail *mail) {
    if (mail->kind == MAIL_ENGINE) {
        engine_mail(owner->engine, mail, owner_now_ms(owner));
        return;
    }
    if (mail->kind == MAIL_COMMAND) {
        take_command(owner, mail);
    } else if (mail->kind == MAIL_EVENTS) {
        g_autoptr(GArray) events = events_from_mail(mail->body);
        route_all(owner, events);
    }
    Parcel *parcel = g_new(Parcel, 1);
    *parcel = (Parcel){ .mail_key = mail->key, .partitions = partition_bit(mail->partition) };
    g_hash_table_add(owner->post.in_hand, as_key(mail->key));
    enqueue(owner, parcel);
    /* A command must be deleted by the batch that carries it out, or a crash would repeat it.
     * One that waits for history is deleted a batch early: a crash then fails it, unanswered. */
    if (mail->kind == MAIL_COMMAND)
        parcel->skips_a_batch = false;
}

void post_take_in(Owner *owner, const Mail *mail) {
    if (g_hash_table_contains(owner->post.in_hand, as_key(mail->key)))
        return;
    if (mail->partition >= 0) {
        if (partition_in(owner_open_partitions(owner), mail->partition))
            take_for_partition(owner, mail);
        return;
    }
    if (mail->kind == MAIL_LINK &&
        !links_take_letter(dispatcher_links(owner->dispatcher), mail->to, mail->body))
        return;
    if (mail->kind == MAIL_REPLY) {
        Reply reply = reply_from_mail(mail->body);
        desk_answer(&owner->desk, &reply);
        g_clear_error(&reply.error);
    }
    g_array_append_val(owner->post.applied_mail, mail->key);
}
