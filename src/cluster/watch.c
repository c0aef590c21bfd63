#include "cluster/watch.h"

/* After a longer break in our own view, the others may have been as cut off as we were. */
#define BLIND_AFTER_MS 1500

typedef struct {
    int64_t pulses, since_ms, lease_ms;
    bool stopping;
} Sighting;

struct Watch {
    GHashTable *sightings; /* A node's id to its Sighting. */
    int64_t at_ms;
};

static GHashTable *sightings_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

Watch *watch_new(void) {
    Watch *watch = g_new0(Watch, 1);
    watch->sightings = sightings_new();
    return watch;
}

void watch_free(Watch *watch) {
    g_hash_table_unref(watch->sightings);
    g_free(watch);
}

static void remember(Watch *watch, const char *node, const Sighting *sighting) {
    g_hash_table_insert(watch->sightings, g_strdup(node), g_memdup2(sighting, sizeof *sighting));
}

static bool lease_lasts(const Watch *watch, const Sighting *sighting) {
    return watch->at_ms - sighting->since_ms < sighting->lease_ms;
}

static void keep_if_leased(void *node, void *value, void *watch) {
    const Sighting *sighting = value;
    if (!sighting->stopping && lease_lasts(watch, sighting))
        remember(watch, node, sighting);
}

void watch_observe(Watch *watch, const GArray *nodes, int64_t at_ms) {
    g_autoptr(GHashTable) before = watch->sightings;
    if (at_ms - watch->at_ms > BLIND_AFTER_MS)
        g_hash_table_remove_all(before);
    watch->sightings = sightings_new();
    watch->at_ms = at_ms;
    g_hash_table_foreach(before, keep_if_leased, watch);
    for (unsigned i = 0; i < nodes->len; i++) {
        const NodeRecord *node = &g_array_index(nodes, NodeRecord, i);
        const Sighting *last = g_hash_table_lookup(before, node->id);
        int64_t since_ms = last && last->pulses == node->pulses ? last->since_ms : at_ms;
        remember(watch, node->id,
                 &(Sighting){ node->pulses, since_ms, node->lease_ms, node->stopping });
    }
}

int64_t watch_silence_ms(const Watch *watch, const char *node) {
    const Sighting *sighting = g_hash_table_lookup(watch->sightings, node);
    return sighting ? watch->at_ms - sighting->since_ms : 0;
}

bool watch_may_hold_lease(const Watch *watch, const char *node) {
    const Sighting *sighting = g_hash_table_lookup(watch->sightings, node);
    return sighting && lease_lasts(watch, sighting);
}
