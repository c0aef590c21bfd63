/* watch.h: decides that a node is dead, by watching its pulses stand still. It reads no clock.
 *
 * It compares no two machines' times, and counts only time through which this node could itself
 * reach the store. So neither a clock's step nor an outage of the store makes a live node look
 * dead. */
#pragma once
#include "store/cluster/nodes.h"

#define PULSE_MS 250
/* From the start of this node's last good pulse: how long it may go on sending. */
#define LEASE_MS 2500
#define DEAD_AFTER_MS 3000 /* The lease that it announces, which leaves a margin. */

typedef struct Watch Watch;

Watch *watch_new(void);
void watch_free(Watch *watch);

/* Takes in the nodes (NodeRecords) as just read, at a monotonic time. */
void watch_observe(Watch *watch, const GArray *nodes, int64_t at_ms);
int64_t watch_silence_ms(const Watch *watch, const char *node);

/* Whether the node's lease, of the length that it announced, may still last. A node whose record
 * has vanished keeps it, unless it was stopping: somebody may have deleted the row. */
bool watch_may_hold_lease(const Watch *watch, const char *node);
