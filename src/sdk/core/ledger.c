/* Two generations, of which the older is dropped whole. Ids are kept in the tables' pointers. */
#include "sdk/core/ledger.h"

G_STATIC_ASSERT(sizeof(void *) >= sizeof(int64_t));

typedef struct {
    GHashTable *ended;
    GHashTable *refused; /* Run id to its highest refused offer, plus 1. */
} Generation;

struct Ledger {
    Generation young, old;
    size_t old_results; /* How many results had been made when `old` was closed. */
    int64_t forget_ms;  /* When to drop `old`; 0 until the node has heard all of it. */
};

static Generation generation_new(void) {
    return (Generation){ g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL) };
}

static void generation_clear(Generation *generation) {
    g_hash_table_unref(generation->ended);
    g_hash_table_unref(generation->refused);
}

Ledger *ledger_new(void) {
    Ledger *ledger = g_new(Ledger, 1);
    *ledger = (Ledger){ .young = generation_new(), .old = generation_new() };
    return ledger;
}

void ledger_free(Ledger *ledger) {
    generation_clear(&ledger->young);
    generation_clear(&ledger->old);
    g_free(ledger);
}

void ledger_note_ended(Ledger *ledger, int64_t id) {
    g_hash_table_add(ledger->young.ended, GSIZE_TO_POINTER(id));
}

bool ledger_has_ended(const Ledger *ledger, int64_t id) {
    return g_hash_table_contains(ledger->young.ended, GSIZE_TO_POINTER(id)) ||
           g_hash_table_contains(ledger->old.ended, GSIZE_TO_POINTER(id));
}

static int64_t first_open_offer(const Ledger *ledger, int64_t id) {
    size_t young =
        GPOINTER_TO_SIZE(g_hash_table_lookup(ledger->young.refused, GSIZE_TO_POINTER(id)));
    size_t old = GPOINTER_TO_SIZE(g_hash_table_lookup(ledger->old.refused, GSIZE_TO_POINTER(id)));
    return (int64_t)MAX(young, old);
}

void ledger_note_refused(Ledger *ledger, int64_t id, int64_t offer) {
    int64_t first_open = MAX(offer + 1, first_open_offer(ledger, id));
    g_hash_table_insert(ledger->young.refused, GSIZE_TO_POINTER(id), GSIZE_TO_POINTER(first_open));
}

bool ledger_has_refused(const Ledger *ledger, int64_t id, int64_t offer) {
    return offer < first_open_offer(ledger, id);
}

void ledger_age(Ledger *ledger, int64_t now_ms, size_t made, size_t acknowledged) {
    if (ledger->forget_ms == 0 && acknowledged >= ledger->old_results)
        ledger->forget_ms = now_ms + LEDGER_MEMORY_MS;
    if (ledger->forget_ms == 0 || now_ms < ledger->forget_ms)
        return;
    generation_clear(&ledger->old);
    *ledger = (Ledger){ .young = generation_new(), .old = ledger->young, .old_results = made };
}
