/* nodes.h: the nodes, and who owns each partition. */
#pragma once
#include "model/partition.h"
#include "store/store.h"

typedef struct {
    char *id, *name, *url, *version;
    int64_t started_ms, seen_ms;
    int64_t pulses; /* Rises while the node lives. Unlike a time, no clock's step can fake it. */
    int64_t skew_ms;
    bool stopping;
    /* The rest is what the node announces. For dbf48ea, which does not, its own values are read. */
    int64_t format;   /* The latest format of the store that it reads. */
    int64_t lease_ms; /* After this long without a pulse it sends nothing, and counts as dead. */
} NodeRecord;

bool store_write_node(Store *store, const NodeRecord *node, GError **error);
GArray *store_read_nodes(Store *store, GError **error); /* Of NodeRecord, by id; the caller's. */
/* Removes the node unless it has shown life since `pulses` was read. */
bool store_remove_node(Store *store, const char *id, int64_t pulses, GError **error);

typedef struct {
    char *owners[PARTITION_COUNT]; /* A node's id, or NULL. */
    int64_t epochs[PARTITION_COUNT];
} PartitionTable;

/* BELFRY_ERROR_UNAVAILABLE while a row is missing: see mend.h. */
bool store_read_partitions(Store *store, PartitionTable *out, GError **error);
PartitionSet partition_table_owned_by(const PartitionTable *table, const char *node);
void partition_table_clear(PartitionTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PartitionTable, partition_table_clear)

/* Both raise the epoch of each partition that they move, which fences its old owner, and pass over
 * one that has moved since `epochs` was read. */

/* Takes only those whose owner is no longer among the nodes. */
bool store_take_partitions(Store *store, PartitionSet partitions, const int64_t *epochs,
                           const char *node, GError **error);
/* An heir that is NULL leaves the partition with no owner. */
bool store_give_partitions(Store *store, PartitionSet partitions, const int64_t *epochs,
                           char *const *heirs, GError **error);
