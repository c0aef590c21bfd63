/* ownership.h: what the owner of partitions reads and writes. All of it blocks. */
#pragma once
#include "model/batch/batch.h"
#include "store/store.h"

typedef struct {
    const char *node;                /* The node's id, which is new for each process. */
    int64_t serial;                  /* This batch's number among the node's; it rises. */
    int64_t epochs[PARTITION_COUNT]; /* As they were when the node took each partition. */
} Fence;

/* One synced transaction. BELFRY_ERROR_FENCED, with nothing written, if a partition of the batch
 * has another epoch by now. After any other error the outcome is unknown: call again with the same
 * batch and fence, which never writes it twice. A row that the database refuses for its data does
 * not hold up the others: the group is split, and that row is stored with a note for its text. */
bool store_commit(Store *store, const Batch *batch, const Fence *fence, GError **error);

/* The caller owns what these return. */

#define STORE_MAIL_MAX 1000

/* Mail for these partitions and addressees, oldest first; fewer than STORE_MAIL_MAX means that
 * there is no more. It stays until a batch deletes it. */
GArray *store_read_mail(Store *store, PartitionSet partitions, const char *const *addressees,
                        GError **error);

/* One consistent view of the changes after `revision`; 0 for everything. One cheap query if there
 * are none. */
Definitions *store_read_definitions(Store *store, int64_t revision, PartitionSet partitions,
                                    GError **error);

Takeover *store_read_takeover(Store *store, PartitionSet partitions, GError **error);
