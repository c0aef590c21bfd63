#include "cluster/core/balance.h"

#include <string.h>

typedef struct {
    const char *node;
    int owned, room;
} Share;

static int by_most_owned(const void *first, const void *second) {
    const Share *a = first, *b = second;
    return a->owned != b->owned ? b->owned - a->owned : strcmp(a->node, b->node);
}

/* With `node` NULL, any share that has room. */
static const char *take_room(GArray *shares, const char *node) {
    for (unsigned i = 0; i < shares->len; i++) {
        Share *share = &g_array_index(shares, Share, i);
        if (share->room > 0 && (!node || g_str_equal(share->node, node))) {
            share->room--;
            return share->node;
        }
    }
    return NULL;
}

void balance_plan(const GArray *nodes, const PartitionTable *table,
                  const char *out_heirs[PARTITION_COUNT]) {
    g_autoptr(GArray) shares = g_array_new(false, false, sizeof(Share));
    for (unsigned i = 0; i < nodes->len; i++) {
        const NodeRecord *node = &g_array_index(nodes, NodeRecord, i);
        Share share = { .node = node->id,
                        .owned = __builtin_popcountll(partition_table_owned_by(table, node->id)) };
        if (!node->stopping)
            g_array_append_val(shares, share);
    }
    /* The odd partitions stay with those who have the most. */
    g_array_sort(shares, by_most_owned);
    for (unsigned i = 0; i < shares->len; i++)
        g_array_index(shares, Share, i).room =
            (int)(PARTITION_COUNT / shares->len) + (i < PARTITION_COUNT % shares->len);

    for (int i = 0; i < PARTITION_COUNT; i++)
        out_heirs[i] = table->owners[i] ? take_room(shares, table->owners[i]) : NULL;
    for (int i = 0; i < PARTITION_COUNT; i++)
        if (!out_heirs[i])
            out_heirs[i] = take_room(shares, NULL);
}
