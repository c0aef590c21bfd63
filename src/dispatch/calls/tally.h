/* tally.h: counts something for each partition, and knows which have any. */
#pragma once
#include "model/partition.h"

typedef struct {
    PartitionSet any;
    int counts[PARTITION_COUNT];
} Tally;

static inline void tally_add(Tally *tally, int64_t run_id, int amount) {
    int partition = run_id_partition(run_id);
    tally->counts[partition] += amount;
    tally->any &= ~partition_bit(partition);
    if (tally->counts[partition] > 0)
        tally->any |= partition_bit(partition);
}
