/* node_lease.h: one round of keeping this node's lease, as steps on the store. A round reads the
 * store's clock, renews the lease, shares the roster, removes dead nodes, mends lost rows, and
 * takes the partitions that have no owner. The caller performs each step. Times are monotonic. */
#pragma once
#include "cluster/core/liveness.h"
#include "store/cluster/mend.h"

/* Each names the fields of NodeLease that it uses. */
typedef enum {
    LEASE_READ_CLOCK,        /* Into store_ms. */
    LEASE_WRITE_NODE,        /* `record` */
    LEASE_SHARE_ROSTER,      /* If this fails, the round goes on and the lease counts. */
    LEASE_READ_NODES,        /* Into `nodes`. */
    LEASE_REMOVE_NODE,       /* `dead` */
    LEASE_MEND,              /* Repairs rows from `marks`. Gives the missing `partitions`. */
    LEASE_PUT_BACK,          /* The rows of `partitions`. */
    LEASE_READ_PARTITIONS,   /* Into report.table. */
    LEASE_EVICT,             /* Moves `partitions` as report.plan says. */
    LEASE_TAKE,              /* `partitions` */
    LEASE_FORGET_HEARTBEATS, /* Those older than HEARTBEATS_KEPT_MS. */
    LEASE_DONE,
} LeaseStep;

#define HEARTBEATS_KEPT_MS (INT64_C(60) * 60 * 1000)

/* The store's clock read store_ms at some moment between two monotonic times. */
typedef struct {
    int64_t store_ms, from_us, until_us;
} ClockReading;

typedef struct {
    GError *error; /* If it is set, nothing else counts. */
    ClockReading clock;
    int64_t lease_until_us; /* The node may send until then. */
    bool has_shared_roster;
    PartitionTable table; /* Who owns each partition. */
    PartitionTable plan;  /* Who should. Its epochs are unused. */
} LeaseReport;

void lease_report_clear(LeaseReport *report);

typedef struct {
    LeaseStep step;
    NodeRecord record; /* Its texts are borrowed. The caller keeps `skew_ms` and `stopping`. */
    int64_t store_ms;
    GArray *nodes; /* Of NodeRecord. */
    const NodeRecord *dead;
    HighMarks marks;
    PartitionSet partitions;
    LeaseReport report;
    int64_t failing_since_us; /* Since when the partitions could not be settled; else 0. */

    /* The rest is private. */
    bool is_shared, is_withdrawn;
    Liveness *liveness;
    LeaseStep moved_by; /* The last step of this round that changed `nodes` or `partitions`. */
    int64_t began_us, observed_us, mend_at_us, forgot_us;
    int64_t missing_since_us;        /* Since when partitions have lacked rows; else 0. */
    int64_t epochs[PARTITION_COUNT]; /* Before LEASE_TAKE. */
    PartitionSet untaken;            /* What the last round tried and failed to take. */
} NodeLease;

void node_lease_init(NodeLease *lease, const NodeRecord *record, bool is_shared, int64_t now_us);
void node_lease_clear(NodeLease *lease);

void node_lease_begin(NodeLease *lease, int64_t now_us);
/* Moves on from the step that was just performed. Takes over its error, if it failed. */
void node_lease_step(NodeLease *lease, GError *error, int64_t now_us);
/* At LEASE_DONE. The caller owns the report. Returns when to begin the next round. */
int64_t node_lease_end(NodeLease *lease, LeaseReport *out_report);
