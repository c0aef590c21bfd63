/* cycle.h: one commit, and the reads that follow it, as steps on the store. A node has one cycle at
 * a time, so what it reads already reflects every earlier batch: mail that was applied is gone, and
 * a recalled firing is up to date. The caller performs each step. Times are monotonic. */
#pragma once
#include "cluster/core/mail_bodies.h"
#include "store/cluster/nodes.h"
#include "store/cluster/ownership.h"

/* In their order. Each names the fields of Cycle that it uses. */
typedef enum {
    CYCLE_COMMIT,           /* `batch`, behind `fence`. */
    CYCLE_RECALL,           /* What `batch` asks for, into `recalled`. */
    CYCLE_TELL_COMMITTED,   /* Have core_committed called. The cycle goes on meanwhile. */
    CYCLE_GIVE,             /* The partitions `giving`, to `heirs`. */
    CYCLE_READ_PARTITIONS,  /* Into `table`. */
    CYCLE_READ_TAKEOVER,    /* Of `gained`, into `takeover`. */
    CYCLE_READ_MAIL,        /* For `owned` and `addressees`, into `mail`. */
    CYCLE_READ_KEYS,        /* Fill in `keys`. */
    CYCLE_READ_DEFINITIONS, /* Of `owned` since `revision`, into `definitions`. */
    CYCLE_DONE,             /* Have core_cycle_done called. */
} CycleStep;

typedef struct {
    CycleStep step;
    Batch *batch;
    Fence fence; /* It gets the epochs of what is gained. */
    GArray *recalled;
    PartitionSet giving;
    PartitionTable heirs;

    bool reads;       /* Whether the steps that read are wanted. */
    bool has_apps;    /* A new engine learns the apps first, or its jobs would be read twice. */
    int64_t revision; /* Of the definitions that the engine has. */
    PartitionSet owned, gained;
    PartitionTable table;
    GStrv addressees;
    Takeover *takeover; /* NULL if nothing was gained. */
    GArray *mail;
    GArray *orders;           /* Of Order: one for each command in `mail`, in its order. */
    GArray *keys;             /* Of FiringKey: those that the orders name, and point to. */
    Definitions *definitions; /* At least as new as the takeover and the mail. */

    bool is_fenced;       /* A partition was lost, and the rest of the cycle was left undone. */
    int64_t commit_us;    /* How long the commit took; 0 if there was nothing to commit. */
    int64_t read_mail_us; /* The mail has all that was posted before then. */
    int64_t step_began_us, retry_us;
} Cycle;

void cycle_free(Cycle *cycle);

void cycle_begin(Cycle *cycle, int64_t now_us);

/* Moves on from the step that was just performed. Returns 0; or, after an error, how long to wait.
 * A cycle is tried until it succeeds or is fenced. */
int64_t cycle_step(Cycle *cycle, const GError *error, int64_t now_us);
