/* balance.h: how nodes share the partitions. Each node works out the same plan by itself. */
#pragma once
#include "store/cluster/nodes.h"

/* Gives each partition to one of the nodes (NodeRecords) that are not stopping, evenly, and moving
 * as few as it can. The heirs are borrowed from `nodes`, and are NULL if every node is stopping. */
void balance_plan(const GArray *nodes, const PartitionTable *table,
                  const char *out_heirs[PARTITION_COUNT]);
