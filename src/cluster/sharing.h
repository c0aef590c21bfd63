/* sharing.h: the pulse's work on the partitions. It mends the rows that coordination rests on,
 * removes dead nodes, plans who should own what, and takes what has no owner. All of it blocks. */
#pragma once
#include "store/cluster/nodes.h"

typedef struct Sharing Sharing;

Sharing *sharing_new(bool is_shared);
void sharing_free(Sharing *sharing);

/* Replaces `table` with who owns each partition, and `plan` with who should. */
bool sharing_step(Sharing *sharing, Store *store, const NodeRecord *self, PartitionTable *table,
                  PartitionTable *plan, GError **error);
