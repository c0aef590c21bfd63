/* partition.h: the fixed shares of the jobs, and how a run's id names its partition. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define PARTITION_COUNT 64

typedef uint64_t PartitionSet; /* Bit n stands for partition n. */
#define PARTITIONS_ALL UINT64_MAX

static inline PartitionSet partition_bit(int partition) {
    return UINT64_C(1) << partition;
}

static inline bool partition_in(PartitionSet set, int partition) {
    return (set & partition_bit(partition)) != 0;
}

/* A run's id is tick * PARTITION_COUNT + partition. A node's ticks only rise: each is above the
 * stored high-water marks of its partitions, and at least run_tick_at(now). So ids from all nodes
 * sort by age, and are not reused even after a restore. They stay below 2^53 until 2089. */
#define RUN_TICKS_PER_MS 64
#define RUN_ID_EPOCH_MS INT64_C(1577836800000) /* 2020-01-01T00:00:00Z */

static inline int64_t run_tick_at(int64_t time_ms) {
    return (time_ms - RUN_ID_EPOCH_MS) * RUN_TICKS_PER_MS;
}

static inline int run_id_partition(int64_t run_id) {
    return (int)((uint64_t)run_id % PARTITION_COUNT);
}

static inline int64_t run_id_tick(int64_t run_id) {
    return run_id / PARTITION_COUNT;
}
