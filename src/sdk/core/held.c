#include "sdk/core/held.h"

#define CPU_ROUNDING 1e-6

typedef struct {
    double cpu;
    int64_t memory;
} Reserved;

typedef struct {
    int64_t id;
    void *handle;
    Reserved reserved;
    Lasting lasting;
    bool is_cancelled;
    int64_t timeout_at_ms;
    GSequenceIter *timeout; /* NULL if it has none, or is cancelled. */
} HeldRun;

struct Held {
    const SdkHost *host;
    const LinkPoll *limits;
    GHashTable *runs;    /* By id. */
    GSequence *timeouts; /* Of HeldRun, soonest first. */
    Reserved reserved;
};

Lasting offer_lasting(const LinkOffer *offer) {
    if (!offer->when_cut_off || !*offer->when_cut_off)
        return LASTS_WHILE_HEARD;
    bool continues = g_str_equal(offer->when_cut_off, LINK_CUT_OFF_CONTINUE);
    return continues ? LASTS_FOR_EVER : LASTS_WHILE_SHARED;
}

static Reserved reserved_by(const LinkOffer *offer) {
    const json_t *resources = json_object_get(offer->task, "resources");
    return (Reserved){ json_number_value(json_object_get(resources, "cpu")),
                       json_integer_value(json_object_get(resources, "memory")) };
}

Held *held_new(const SdkHost *host, const LinkPoll *limits) {
    Held *held = g_new(Held, 1);
    *held = (Held){
        .host = host,
        .limits = limits,
        .runs = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
        .timeouts = g_sequence_new(NULL),
    };
    return held;
}

void held_free(Held *held) {
    g_sequence_free(held->timeouts);
    g_hash_table_unref(held->runs);
    g_free(held);
}

unsigned held_count(const Held *held) {
    return g_hash_table_size(held->runs);
}

bool held_contains(const Held *held, int64_t id) {
    return g_hash_table_contains(held->runs, &id);
}

bool held_has_room(const Held *held, const LinkOffer *offer) {
    const LinkPoll *limits = held->limits;
    Reserved wanted = reserved_by(offer);
    return held_count(held) < limits->capacity &&
           (limits->cpu == 0 || held->reserved.cpu + wanted.cpu <= limits->cpu + CPU_ROUNDING) &&
           (limits->memory == 0 || wanted.memory <= limits->memory - held->reserved.memory);
}

static int compare_timeouts(const void *first, const void *second, void *data G_GNUC_UNUSED) {
    const HeldRun *a = first, *b = second;
    if (a->timeout_at_ms != b->timeout_at_ms)
        return a->timeout_at_ms < b->timeout_at_ms ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

void held_start(Held *held, const LinkOffer *offer, SdkTime now) {
    HeldRun *run = g_new(HeldRun, 1);
    *run = (HeldRun){
        .id = offer->id,
        .handle = held->host->start(held->host->data, offer),
        .reserved = reserved_by(offer),
        .lasting = offer_lasting(offer),
        .timeout_at_ms = now.monotonic_ms + MIN(offer->timeout_ms, SDK_NEVER / 2),
    };
    if (offer->timeout_ms > 0)
        run->timeout = g_sequence_insert_sorted(held->timeouts, run, compare_timeouts, NULL);
    g_hash_table_insert(held->runs, &run->id, run);
    held->reserved.cpu += run->reserved.cpu;
    held->reserved.memory += run->reserved.memory;
}

void held_remove(Held *held, int64_t id) {
    HeldRun *run = g_hash_table_lookup(held->runs, &id);
    if (!run)
        return;
    g_clear_pointer(&run->timeout, g_sequence_remove);
    /* The sum of cores starts again from 0 with the last run, so that rounding cannot build up. */
    held->reserved.cpu = held_count(held) > 1 ? held->reserved.cpu - run->reserved.cpu : 0;
    held->reserved.memory -= run->reserved.memory;
    g_hash_table_remove(held->runs, &id);
}

void held_reshard(Held *held, int64_t id) {
    const HeldRun *run = g_hash_table_lookup(held->runs, &id);
    if (run)
        held->host->reshard(held->host->data, run->handle);
}

static bool cancel(const Held *held, HeldRun *run, LinkState state, const char *cause) {
    if (run->is_cancelled)
        return false;
    run->is_cancelled = true;
    g_clear_pointer(&run->timeout, g_sequence_remove);
    held->host->cancel(held->host->data, run->handle, state, cause);
    return true;
}

void held_cancel(Held *held, int64_t id, LinkState state, const char *cause) {
    HeldRun *run = g_hash_table_lookup(held->runs, &id);
    if (run)
        cancel(held, run, state, cause);
}

unsigned held_give_up(Held *held, Lasting lasting, const char *cause) {
    unsigned count = 0;
    GHashTableIter iterator;
    void *run;
    g_hash_table_iter_init(&iterator, held->runs);
    while (g_hash_table_iter_next(&iterator, NULL, &run))
        if (((HeldRun *)run)->lasting == lasting)
            count += cancel(held, run, LINK_LOST, cause);
    return count;
}

GArray *held_list_continuing(const Held *held) {
    GArray *ids = g_array_new(false, false, sizeof(int64_t));
    GHashTableIter iterator;
    void *value;
    g_hash_table_iter_init(&iterator, held->runs);
    while (g_hash_table_iter_next(&iterator, NULL, &value)) {
        const HeldRun *run = value;
        if (run->lasting == LASTS_FOR_EVER && !run->is_cancelled)
            g_array_append_val(ids, run->id);
    }
    return ids;
}

static HeldRun *first_to_time_out(const Held *held) {
    GSequenceIter *first = g_sequence_get_begin_iter(held->timeouts);
    return g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
}

int64_t held_due_ms(const Held *held) {
    const HeldRun *run = first_to_time_out(held);
    return run ? run->timeout_at_ms : SDK_NEVER;
}

void held_tick(Held *held, SdkTime now) {
    while (held_due_ms(held) <= now.monotonic_ms)
        cancel(held, first_to_time_out(held), LINK_TIMED_OUT, "timed out");
}
