/* liveness.h: decides that a node's lease has run out, by watching its count of renewals stand
 * still. It compares no two machines' times, and counts only time through which this node could
 * itself reach the store. So neither a clock's step nor an outage makes a live node look dead. */
#pragma once
#include "store/cluster/nodes.h"

typedef struct Liveness Liveness;

Liveness *liveness_new(void);
void liveness_free(Liveness *liveness);

/* Takes in the nodes (NodeRecords) as just read, at a monotonic time. */
void liveness_observe(Liveness *liveness, const GArray *nodes, int64_t at_ms);
int64_t liveness_silence_ms(const Liveness *liveness, const char *node);

/* Whether the node's lease, of the length that it announced, may still last. A node whose record
 * has vanished keeps it, unless it was stopping: somebody may have deleted the row. */
bool liveness_may_hold_lease(const Liveness *liveness, const char *node);

/* From the last observation until the first lease runs out; INT64_MAX if none is left. */
int64_t liveness_next_expiry_ms(const Liveness *liveness);
