#include "cluster/core/liveness.h"

/* While this node could not read the store, the others may have been unable to write it. So a gap
 * between two observations counts only in part, and a long one starts the count again. */
enum {
    GAP_COUNTED_MS = 500,
    BLIND_AFTER_MS = 1500,
};

typedef struct {
    int64_t pulses, silence_ms, lease_ms;
    bool stopping;
} Sighting;

struct Liveness {
    GHashTable *sightings; /* A node's id to its Sighting. */
    int64_t at_ms;
};

Liveness *liveness_new(void) {
    Liveness *liveness = g_new0(Liveness, 1);
    liveness->sightings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return liveness;
}

void liveness_free(Liveness *liveness) {
    g_hash_table_unref(liveness->sightings);
    g_free(liveness);
}

static bool lease_lasts(const Sighting *sighting) {
    return sighting->silence_ms < sighting->lease_ms;
}

static bool is_listed(const GArray *nodes, const char *id) {
    for (unsigned i = 0; i < nodes->len; i++)
        if (g_str_equal(g_array_index(nodes, NodeRecord, i).id, id))
            return true;
    return false;
}

void liveness_observe(Liveness *liveness, const GArray *nodes, int64_t at_ms) {
    int64_t gap_ms = at_ms - liveness->at_ms;
    liveness->at_ms = at_ms;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, liveness->sightings);
    for (void *id, *value; g_hash_table_iter_next(&iterator, &id, &value);) {
        Sighting *sighting = value;
        sighting->silence_ms += MIN(gap_ms, GAP_COUNTED_MS);
        bool is_gone = (sighting->stopping || !lease_lasts(sighting)) && !is_listed(nodes, id);
        if (is_gone || gap_ms > BLIND_AFTER_MS)
            g_hash_table_iter_remove(&iterator);
    }
    for (unsigned i = 0; i < nodes->len; i++) {
        const NodeRecord *node = &g_array_index(nodes, NodeRecord, i);
        const Sighting *last = g_hash_table_lookup(liveness->sightings, node->id);
        if (last && last->pulses == node->pulses)
            continue;
        Sighting fresh = { node->pulses, 0, node->lease_ms, node->stopping };
        g_hash_table_insert(liveness->sightings, g_strdup(node->id),
                            g_memdup2(&fresh, sizeof fresh));
    }
}

int64_t liveness_silence_ms(const Liveness *liveness, const char *node) {
    const Sighting *sighting = g_hash_table_lookup(liveness->sightings, node);
    return sighting ? sighting->silence_ms : 0;
}

bool liveness_may_hold_lease(const Liveness *liveness, const char *node) {
    const Sighting *sighting = g_hash_table_lookup(liveness->sightings, node);
    return sighting && lease_lasts(sighting);
}

int64_t liveness_next_expiry_ms(const Liveness *liveness) {
    int64_t first_ms = INT64_MAX;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, liveness->sightings);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const Sighting *sighting = value;
        if (lease_lasts(sighting))
            first_ms = MIN(first_ms, sighting->lease_ms - sighting->silence_ms);
    }
    return first_ms;
}
