#include "dispatch/link/links.h"

#include "dispatch/link/poll_reply.h"
#include "roster/lease.h"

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
    int64_t queued_ms;
} Item;

/* It exists while it holds a poll, or something for one. */
typedef struct {
    Links *links;
    char *address;
    int32_t app_id;
    char *incarnation;
    GQueue items;      /* Of Item. */
    Letter *forwarded; /* From other nodes, for the poll that waits; else NULL. */
    HttpExchange *poll;
    int64_t lease_ms;
    LoopTimer *timer;
} Inbox;

struct Links {
    Loop *loop;
    Roster *roster;
    const Clock *clock;
    const Sink *sink;
    GHashTable *inboxes; /* Address to Inbox. */
};

static void item_free(void *item) {
    effect_clear(&((Item *)item)->effect);
    g_free(item);
}

static int64_t offer_life_ms(const Inbox *inbox) {
    if (!inbox->poll) /* The node that has the poll decides. */
        return LETTER_LIFE_MS;
    return roster_offer_life_ms(inbox->links->roster, inbox->app_id, inbox->incarnation,
                                LETTER_LIFE_MS);
}

/* Any offer fits in a letter that has none. */
static bool fits(const Letter *letter, const Item *item, size_t most_bytes) {
    const Effect *effect = &item->effect;
    size_t size = effect->kind == EFFECT_START && effect->job ? strlen(job_task(effect->job)) : 0;
    return !letter_is_full(letter) &&
           (letter_size(letter) == 0 || letter_size(letter) + size <= most_bytes);
}

static void fill(Inbox *inbox, Letter *letter, size_t most_bytes) {
    const Sink *sink = inbox->links->sink;
    int64_t now_ms = clock_now_ms(inbox->links->clock);
    int64_t life_ms = offer_life_ms(inbox);
    while (inbox->items.length > 0 && fits(letter, g_queue_peek_head(&inbox->items), most_bytes)) {
        Item *item = g_queue_pop_head(&inbox->items);
        bool is_offer = item->effect.kind == EFFECT_START;
        if (now_ms - item->queued_ms <= (is_offer ? life_ms : LETTER_LIFE_MS) &&
            sink->may_send(sink->data, item->effect.run.id))
            letter_add(letter, &item->effect);
        item_free(item);
    }
}

static void answer(Inbox *inbox, Letter *letter) {
    Roster *roster = inbox->links->roster;
    g_auto(Renewal) renewal =
        roster_renew(roster, inbox->app_id, inbox->incarnation, inbox->lease_ms);
    letter_set_unshared(letter, renewal.unshared_ms);
    for (unsigned i = 0; renewal.cancels && i < renewal.cancels->len; i++)
        letter_add(letter, &(Effect){ .kind = EFFECT_KILL,
                                      .run = { .id = g_array_index(renewal.cancels, int64_t, i),
                                               .reason = REASON_EXECUTOR_GONE } });
    char *reply = letter_to_reply(letter, renewal.lease_ms);
    roster_note_reply(roster, inbox->app_id, inbox->incarnation, reply);
    http_exchange_reply_bytes(g_steal_pointer(&inbox->poll), 200, "application/json",
                              g_bytes_new_take(reply, strlen(reply)));
}

static void answer_with_nothing(Inbox *inbox) {
    g_autoptr(Letter) nothing = letter_new();
    answer(inbox, nothing);
}

static void inbox_free(Inbox *inbox) {
    if (inbox->poll)
        answer_with_nothing(inbox);
    g_queue_clear_full(&inbox->items, item_free);
    letter_free(inbox->forwarded);
    loop_timer_free(inbox->timer);
    g_free(inbox->address);
    g_free(inbox->incarnation);
    g_free(inbox);
}

static void wait_for_poll(Inbox *inbox) {
    if (inbox->items.length == 0)
        g_hash_table_remove(inbox->links->inboxes, inbox->address);
    else
        loop_timer_start(inbox->timer,
                         inbox->links->sink->forward ? FORWARD_AFTER_MS : LETTER_LIFE_MS);
}

/* Each offer holds a copy of its script. Those past the bound wait for the engine's repeat. */
static void forward(Inbox *inbox) {
    const Sink *sink = inbox->links->sink;
    size_t bytes = 0;
    while (sink->forward && inbox->items.length > 0 && bytes < FORWARD_BYTES_MAX) {
        int64_t made_ms = ((Item *)g_queue_peek_head(&inbox->items))->queued_ms;
        g_autoptr(Letter) letter = letter_new();
        fill(inbox, letter, MAIL_BYTES);
        if (letter_is_empty(letter))
            continue;
        char *mail = letter_to_mail(letter, made_ms);
        bytes += strlen(mail);
        sink->forward(sink->data, inbox->address, mail);
    }
    g_queue_clear_full(&inbox->items, item_free);
}

static void on_timer(void *data) {
    Inbox *inbox = data;
    if (inbox->poll) {
        g_autoptr(Letter) letter =
            inbox->forwarded ? g_steal_pointer(&inbox->forwarded) : letter_new();
        fill(inbox, letter, SIZE_MAX);
        answer(inbox, letter);
        roster_expect(inbox->links->roster, inbox->app_id, inbox->incarnation, NEXT_POLL_WITHIN_MS);
    } else {
        forward(inbox);
    }
    wait_for_poll(inbox);
}

static void on_hang_up(HttpExchange *exchange G_GNUC_UNUSED, void *data) {
    Inbox *inbox = data;
    answer_with_nothing(inbox);
    g_clear_pointer(&inbox->forwarded, letter_free);
    roster_expect(inbox->links->roster, inbox->app_id, inbox->incarnation,
                  NEXT_POLL_AFTER_HANG_UP_MS);
    wait_for_poll(inbox);
}

/* The app is part of the address, so that no other app's executor can ask for these runs. */
static Inbox *ensure_inbox(Links *links, int32_t app_id, const char *incarnation) {
    char address[320];
    g_snprintf(address, sizeof address, "%d/%s", app_id, incarnation);
    Inbox *inbox = g_hash_table_lookup(links->inboxes, address);
    if (!inbox) {
        inbox = g_new(Inbox, 1);
        *inbox = (Inbox){
            .links = links,
            .address = g_strdup(address),
            .app_id = app_id,
            .incarnation = g_strdup(incarnation),
            .timer = loop_timer_new(links->loop, on_timer, inbox),
        };
        g_hash_table_insert(links->inboxes, inbox->address, inbox);
    }
    return inbox;
}

void links_perform(Links *links, Effect *effect) {
    Inbox *inbox = ensure_inbox(links, effect->executor->app_id, effect->executor->incarnation);
    Item *item = g_new(Item, 1);
    *item = (Item){ .effect = *effect, .queued_ms = clock_now_ms(links->clock) };
    *effect = (Effect){ 0 };
    g_queue_push_tail(&inbox->items, item);
    if (inbox->items.length > 1)
        return;
    if (inbox->poll)
        loop_timer_start(inbox->timer, 0); /* After the rest of this batch. */
    else
        wait_for_poll(inbox);
}

void links_park(Links *links, const App *app, const char *incarnation, HttpExchange *exchange,
                int64_t wait_ms) {
    Inbox *inbox = ensure_inbox(links, app->id, incarnation);
    if (inbox->poll)
        answer_with_nothing(inbox);
    inbox->poll = exchange;
    inbox->lease_ms = app->lost_after_ms;
    http_exchange_on_gone(exchange, on_hang_up, inbox);
    loop_timer_start(inbox->timer, inbox->items.length > 0 || inbox->forwarded ? 0 : wait_ms);
}

GStrv links_waiting(const Links *links) {
    g_autoptr(GStrvBuilder) addresses = g_strv_builder_new();
    GHashTableIter iter;
    void *value;
    g_hash_table_iter_init(&iter, links->inboxes);
    while (g_hash_table_iter_next(&iter, NULL, &value)) {
        const Inbox *inbox = value;
        if (inbox->poll)
            g_strv_builder_add(addresses, inbox->address);
    }
    return g_strv_builder_end(addresses);
}

PartitionSet links_unsent(const Links *links) {
    PartitionSet partitions = 0;
    GHashTableIter iter;
    void *value;
    g_hash_table_iter_init(&iter, links->inboxes);
    while (links->sink->forward && g_hash_table_iter_next(&iter, NULL, &value))
        for (const GList *link = ((const Inbox *)value)->items.head; link; link = link->next)
            partitions |= partition_bit(run_id_partition(((Item *)link->data)->effect.run.id));
    return partitions;
}

bool links_take_letter(Links *links, const char *to, const char *letter) {
    Inbox *inbox = g_hash_table_lookup(links->inboxes, to);
    if (!inbox || !inbox->poll || (inbox->forwarded && letter_is_full(inbox->forwarded)))
        return false;
    if (!inbox->forwarded)
        inbox->forwarded = letter_new();
    int64_t life_cut_ms = LETTER_LIFE_MS - offer_life_ms(inbox); /* It counts as that much older. */
    letter_add_mail(inbox->forwarded, letter, clock_now_ms(links->clock) + life_cut_ms);
    loop_timer_start(inbox->timer, 0);
    return true;
}

Links *links_new(Loop *loop, Roster *roster, const Clock *clock, const Sink *sink) {
    Links *links = g_new(Links, 1);
    *links = (Links){
        .loop = loop,
        .roster = roster,
        .clock = clock,
        .sink = sink,
        .inboxes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)inbox_free),
    };
    return links;
}

void links_free(Links *links) {
    if (!links)
        return;
    g_hash_table_unref(links->inboxes);
    g_free(links);
}
