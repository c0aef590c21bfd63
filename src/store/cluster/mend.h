/* mend.h: puts right the rows that coordination rests on, after somebody's SQL or a careless copy
 * has deleted them or set them back. Each repair is logged. */
#pragma once
#include "model/batch/batch.h"
#include "store/store.h"

/* The highest values that a node has seen of the store's numbers that only rise. It starts
 * zeroed. */
typedef struct {
    int64_t format, revision, tick_floor;
    int64_t epochs[PARTITION_COUNT], high_ticks[PARTITION_COUNT];
} HighMarks;

/* Raises what has fallen below the marks, and the marks to what has risen. Owners whose memory the
 * fall may have left wrong are fenced, so that they start again from the store. Refuses a format
 * that this release cannot read. *out_missing gets the partitions that have no row. */
bool store_mend(Store *store, HighMarks *marks, PartitionSet *out_missing, GError **error);

/* Makes the missing rows, with no owner, an epoch that no node can hold, and a high-water mark
 * above every stored run. */
bool store_put_back_partitions(Store *store, const HighMarks *marks, PartitionSet missing,
                               GError **error);

/* For a node that starts, and so has no marks: raises the revision to those of the definitions. */
bool store_mend_revision(Store *store, GError **error);

/* Counts history anew if its counter is gone, which is too slow for store_mend. */
bool store_mend_history_count(Store *store, GError **error);

/* Gives each scheduled job that has lost its state a new one, past the instants in its history.
 * Those instants would otherwise be found late, and fire again. */
bool store_mend_states(Store *store, Takeover *takeover, GError **error);

bool store_highest_tick(Store *store, int64_t *out, GError **error); /* Of all stored runs. */
