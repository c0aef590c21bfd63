/* writer.h: the one thread through which a node commits its engine's work, and reads what is new
 * for it. It works in cycles, one at a time, so what a cycle reads already reflects every earlier
 * batch: mail that was applied is gone, and a recalled firing is up to date. */
#pragma once
#include "net/loop.h"
#include "store/cluster/nodes.h"
#include "store/cluster/ownership.h"

typedef struct Writer Writer;

typedef struct {
    /* First, the commit. */
    Batch *batch;
    Fence fence;
    int64_t commit_us; /* Out. */
    GArray *recalled;  /* Out. */

    /* Then the hand-over. */
    PartitionSet giving;
    PartitionTable heirs;

    /* Then, if asked for, the look. */
    bool look;
    int64_t revision;   /* Of the definitions that the engine has; -1 for a new one. */
    PartitionSet owned; /* Gains are added, and their epochs put in the fence. */
    GStrv addressees;
    int64_t looked_us;        /* Out: when the mail was read, monotonic. */
    Takeover *takeover;       /* Out; NULL if nothing was gained. */
    GArray *mail;             /* Out. */
    Definitions *definitions; /* Out. At least as new as the takeover and the mail. */

    bool is_fenced; /* Out: a partition was lost, and the rest of the cycle was left undone. */
} Cycle;

void cycle_free(Cycle *cycle);

/* Each is called on the loop, with `data`. A cycle is tried until it succeeds or is fenced. */
typedef struct {
    Loop *loop;
    StorePool *stores;
    void (*committed)(void *data);                     /* The commit's results may be read. */
    void (*finished)(void *data);                      /* The cycle is the caller's again. */
    void (*troubled)(void *data, const GError *error); /* After each try that failed. */
    void *data;
} WriterHost;

Writer *writer_start(const WriterHost *host);
void writer_submit(Writer *writer, Cycle *cycle);
void writer_stop(
    Writer *writer); /* Gives up on a cycle that is failing. Calls may still be posted. */
