#include "dispatch/link/inboxes.h"

#include <string.h>

#include "dispatch/link/poll_reply.h"

enum {
    /* An executor polls again at once, so in a cluster one that has not is at another node. */
    FORWARD_AFTER_MS = 5,
    NEXT_POLL_WITHIN_MS = 3000,
    NEXT_POLL_AFTER_HANG_UP_MS = 1000,
    MAIL_BYTES = 128 * 1024, /* Of the offers in one row, which a database may limit to 1 MB. */
    FORWARD_BYTES_MAX = 16 * 1024 * 1024,
};

typedef struct {
    Effect effect;
    int64_t queued_ms; /* Monotonic. */
    GList link;
} Item;

/* One executor's. It exists while it holds a poll, or something for one. */
typedef struct {
    char *address; /* For mail. */
    int32_t app_id;
    char *incarnation;
    GQueue items;         /* Of Item. */
    PollReply *forwarded; /* From other nodes, for the poll that waits; else NULL. */
    void *poll;
    int64_t lease_ms;
    int64_t due_ms; /* When to answer the poll, or without one to pass the items on. */
    GSequenceIter *place;
} Inbox;

struct Inboxes {
    Members *members;
    bool is_shared;
    MaySend may_send;
    void *data;
    GHashTable *all; /* A set of Inbox, by app and incarnation. */
    GHashTable *by_poll;
    GSequence *by_due;
    GQueue output; /* Of InboxOutput. */
};

static void item_free(void *item) {
    effect_clear(&((Item *)item)->effect);
    g_free(item);
}

static void drop_items(Inbox *inbox) {
    while (inbox->items.length > 0)
        item_free(g_queue_pop_head_link(&inbox->items)->data);
}

static unsigned inbox_hash(const void *inbox) {
    return g_str_hash(((const Inbox *)inbox)->incarnation);
}

/* The app counts too, so that no other app's executor can ask for these runs. */
static gboolean inbox_equal(const void *first, const void *second) {
    const Inbox *a = first, *b = second;
    return a->app_id == b->app_id && g_str_equal(a->incarnation, b->incarnation);
}

static void inbox_free(void *data) {
    Inbox *inbox = data;
    drop_items(inbox);
    poll_reply_free(inbox->forwarded);
    g_sequence_remove(inbox->place);
    g_free(inbox->address);
    g_free(inbox->incarnation);
    g_free(inbox);
}

static int compare_due(const void *first, const void *second, void *data G_GNUC_UNUSED) {
    const Inbox *a = first, *b = second;
    return a->due_ms != b->due_ms ? (a->due_ms < b->due_ms ? -1 : 1)
                                  : strcmp(a->address, b->address);
}

static void set_due(Inbox *inbox, int64_t due_ms) {
    inbox->due_ms = due_ms;
    g_sequence_sort_changed(inbox->place, compare_due, NULL);
}

static Inbox *find_inbox(const Inboxes *inboxes, int32_t app_id, const char *incarnation) {
    return g_hash_table_lookup(inboxes->all,
                               &(Inbox){ .app_id = app_id, .incarnation = (char *)incarnation });
}

static Inbox *find_addressee(const Inboxes *inboxes, const char *address) {
    char *rest;
    int32_t app_id = (int32_t)g_ascii_strtoll(address, &rest, 10);
    return *rest == '/' ? find_inbox(inboxes, app_id, rest + 1) : NULL;
}

static Inbox *ensure_inbox(Inboxes *inboxes, int32_t app_id, const char *incarnation) {
    Inbox *inbox = find_inbox(inboxes, app_id, incarnation);
    if (!inbox) {
        inbox = g_new(Inbox, 1);
        *inbox = (Inbox){
            .address = g_strdup_printf("%d/%s", app_id, incarnation),
            .app_id = app_id,
            .incarnation = g_strdup(incarnation),
            .due_ms = INT64_MAX,
            .place = g_sequence_append(inboxes->by_due, inbox),
        };
        g_hash_table_add(inboxes->all, inbox);
    }
    return inbox;
}

static void put_out(Inboxes *inboxes, InboxOutput output) {
    g_queue_push_tail(&inboxes->output, g_memdup2(&output, sizeof output));
}

bool inboxes_next_output(Inboxes *inboxes, InboxOutput *out) {
    g_autofree InboxOutput *output = g_queue_pop_head(&inboxes->output);
    if (output)
        *out = *output;
    return output != NULL;
}

static int64_t offer_life_ms(const Inboxes *inboxes, const Inbox *inbox, RosterTime now) {
    if (!inbox->poll) /* The node that has the poll knows the lease, and decides. */
        return EFFECT_WAIT_MS;
    return members_offer_life_ms(inboxes->members, inbox->app_id, inbox->incarnation,
                                 EFFECT_WAIT_MS, now);
}

/* Any offer fits in a reply that has none. */
static bool fits(const PollReply *reply, const Item *item, size_t most_bytes) {
    const Effect *effect = &item->effect;
    size_t size = effect->kind == EFFECT_START && effect->job ? strlen(job_task(effect->job)) : 0;
    return !poll_reply_is_full(reply) &&
           (poll_reply_size(reply) == 0 || poll_reply_size(reply) + size <= most_bytes);
}

static void fill(const Inboxes *inboxes, Inbox *inbox, PollReply *reply, size_t most_bytes,
                 RosterTime now) {
    int64_t life_ms = offer_life_ms(inboxes, inbox, now);
    while (inbox->items.length > 0 && fits(reply, g_queue_peek_head(&inbox->items), most_bytes)) {
        Item *item = g_queue_pop_head_link(&inbox->items)->data;
        bool is_offer = item->effect.kind == EFFECT_START;
        if (now.monotonic_ms - item->queued_ms <= (is_offer ? life_ms : EFFECT_WAIT_MS) &&
            inboxes->may_send(inboxes->data, item->effect.run.id))
            poll_reply_add(reply, &item->effect);
        item_free(item);
    }
}

static void answer(Inboxes *inboxes, Inbox *inbox, PollReply *reply, RosterTime now) {
    g_auto(Renewal) renewal =
        members_renew(inboxes->members, inbox->app_id, inbox->incarnation, inbox->lease_ms, now);
    for (unsigned i = 0; renewal.cancels && i < renewal.cancels->len; i++)
        poll_reply_add(reply, &(Effect){ .kind = EFFECT_KILL,
                                         .run = { .id = g_array_index(renewal.cancels, int64_t, i),
                                                  .reason = REASON_EXECUTOR_GONE } });
    char *text = poll_reply_to_text(reply, renewal.lease_ms, renewal.unshared_ms);
    members_note_reply(inboxes->members, inbox->app_id, inbox->incarnation, text, now);
    g_hash_table_remove(inboxes->by_poll, inbox->poll);
    put_out(inboxes, (InboxOutput){ .poll = g_steal_pointer(&inbox->poll), .text = text });
}

static void answer_with_nothing(Inboxes *inboxes, Inbox *inbox, RosterTime now) {
    g_autoptr(PollReply) nothing = poll_reply_new();
    answer(inboxes, inbox, nothing, now);
}

static void wait_for_poll(Inboxes *inboxes, Inbox *inbox, RosterTime now) {
    if (inbox->items.length == 0)
        g_hash_table_remove(inboxes->all, inbox);
    else
        set_due(inbox, now.monotonic_ms + (inboxes->is_shared ? FORWARD_AFTER_MS : EFFECT_WAIT_MS));
}

/* Each offer holds a copy of its script, so those past the bound wait for the engine's repeat. */
static void forward(Inboxes *inboxes, Inbox *inbox, RosterTime now) {
    size_t bytes = 0;
    int64_t stamp = members_stamp(inboxes->members, inbox->app_id, inbox->incarnation);
    while (inboxes->is_shared && inbox->items.length > 0 && bytes < FORWARD_BYTES_MAX) {
        int64_t age_ms = now.monotonic_ms - ((Item *)g_queue_peek_head(&inbox->items))->queued_ms;
        g_autoptr(PollReply) reply = poll_reply_new();
        fill(inboxes, inbox, reply, MAIL_BYTES, now);
        if (poll_reply_is_empty(reply))
            continue;
        char *mail = poll_reply_to_mail(reply, now.clock_ms - age_ms, stamp);
        bytes += strlen(mail);
        put_out(inboxes, (InboxOutput){ .to = g_strdup(inbox->address), .text = mail });
    }
    drop_items(inbox);
}

static Inbox *first_due(const Inboxes *inboxes) {
    GSequenceIter *first = g_sequence_get_begin_iter(inboxes->by_due);
    return g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
}

int64_t inboxes_due_ms(const Inboxes *inboxes) {
    const Inbox *inbox = first_due(inboxes);
    return inbox ? inbox->due_ms : INT64_MAX;
}

void inboxes_tick(Inboxes *inboxes, RosterTime now) {
    for (Inbox *inbox; (inbox = first_due(inboxes)) && inbox->due_ms <= now.monotonic_ms;) {
        if (inbox->poll) {
            g_autoptr(PollReply) reply =
                inbox->forwarded ? g_steal_pointer(&inbox->forwarded) : poll_reply_new();
            fill(inboxes, inbox, reply, SIZE_MAX, now);
            answer(inboxes, inbox, reply, now);
            members_expect(inboxes->members, inbox->app_id, inbox->incarnation, NEXT_POLL_WITHIN_MS,
                           now);
        } else {
            forward(inboxes, inbox, now);
        }
        wait_for_poll(inboxes, inbox, now);
    }
}

void inboxes_add_effect(Inboxes *inboxes, Effect *effect, RosterTime now) {
    Inbox *inbox = ensure_inbox(inboxes, effect->executor->app_id, effect->executor->incarnation);
    Item *item = g_new(Item, 1);
    *item = (Item){ .effect = *effect, .queued_ms = now.monotonic_ms, .link.data = item };
    *effect = (Effect){ 0 };
    g_queue_push_tail_link(&inbox->items, &item->link);
    if (inbox->items.length > 1)
        return;
    if (inbox->poll)
        set_due(inbox, now.monotonic_ms); /* The reply waits for the batch's other effects. */
    else
        wait_for_poll(inboxes, inbox, now);
}

bool inboxes_add_mail(Inboxes *inboxes, const char *to, const char *mail, RosterTime now) {
    Inbox *inbox = find_addressee(inboxes, to);
    if (!inbox || !inbox->poll || (inbox->forwarded && poll_reply_is_full(inbox->forwarded)))
        return false;
    if (!inbox->forwarded)
        inbox->forwarded = poll_reply_new();
    /* Where the lease shortens the life of offers, the mail counts as that much older. */
    int64_t life_cut_ms = EFFECT_WAIT_MS - offer_life_ms(inboxes, inbox, now);
    poll_reply_add_mail(
        inbox->forwarded, mail, now.clock_ms + life_cut_ms,
        members_doubted_stamp(inboxes->members, inbox->app_id, inbox->incarnation, now));
    set_due(inbox, now.monotonic_ms);
    return true;
}

void inboxes_park(Inboxes *inboxes, const App *app, const char *incarnation, void *poll,
                  int64_t wait_ms, RosterTime now) {
    Inbox *inbox = ensure_inbox(inboxes, app->id, incarnation);
    if (inbox->poll)
        answer_with_nothing(inboxes, inbox, now);
    inbox->poll = poll;
    inbox->lease_ms = app->lost_after_ms;
    g_hash_table_insert(inboxes->by_poll, poll, inbox);
    set_due(inbox, now.monotonic_ms + (inbox->items.length > 0 || inbox->forwarded ? 0 : wait_ms));
}

void inboxes_hang_up(Inboxes *inboxes, void *poll, RosterTime now) {
    Inbox *inbox = g_hash_table_lookup(inboxes->by_poll, poll);
    if (!inbox)
        return;
    answer_with_nothing(inboxes, inbox, now);
    g_clear_pointer(&inbox->forwarded, poll_reply_free);
    members_expect(inboxes->members, inbox->app_id, inbox->incarnation, NEXT_POLL_AFTER_HANG_UP_MS,
                   now);
    wait_for_poll(inboxes, inbox, now);
}

void inboxes_answer_all(Inboxes *inboxes, RosterTime now) {
    for (Inbox *inbox; (inbox = first_due(inboxes));) {
        if (inbox->poll)
            answer_with_nothing(inboxes, inbox, now);
        g_hash_table_remove(inboxes->all, inbox);
    }
}

GStrv inboxes_waiting(const Inboxes *inboxes) {
    g_autoptr(GStrvBuilder) addresses = g_strv_builder_new();
    GHashTableIter iter;
    void *value;
    g_hash_table_iter_init(&iter, inboxes->all);
    while (g_hash_table_iter_next(&iter, NULL, &value)) {
        const Inbox *inbox = value;
        if (inbox->poll)
            g_strv_builder_add(addresses, inbox->address);
    }
    return g_strv_builder_end(addresses);
}

PartitionSet inboxes_unsent(const Inboxes *inboxes) {
    PartitionSet partitions = 0;
    GHashTableIter iter;
    void *value;
    g_hash_table_iter_init(&iter, inboxes->all);
    while (inboxes->is_shared && g_hash_table_iter_next(&iter, NULL, &value))
        for (const GList *link = ((const Inbox *)value)->items.head; link; link = link->next)
            partitions |= partition_bit(run_id_partition(((Item *)link->data)->effect.run.id));
    return partitions;
}

Inboxes *inboxes_new(Members *members, bool is_shared, MaySend may_send, void *data) {
    Inboxes *inboxes = g_new(Inboxes, 1);
    *inboxes = (Inboxes){
        .members = members,
        .is_shared = is_shared,
        .may_send = may_send,
        .data = data,
        .all = g_hash_table_new_full(inbox_hash, inbox_equal, NULL, inbox_free),
        .by_poll = g_hash_table_new(NULL, NULL),
        .by_due = g_sequence_new(NULL),
    };
    return inboxes;
}

void inboxes_free(Inboxes *inboxes) {
    for (InboxOutput output; inboxes_next_output(inboxes, &output);) {
        g_free(output.to);
        g_free(output.text);
    }
    g_hash_table_unref(inboxes->all);
    g_hash_table_unref(inboxes->by_poll);
    g_sequence_free(inboxes->by_due);
    g_free(inboxes);
}
