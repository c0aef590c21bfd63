/* run.h: one run in an executor. The loop's thread makes and frees it, and a handler's has it
 * between. */
#pragma once
#include "sdk/executor.h"

struct BelfryRun {
    BelfryExecutor *executor;
    LinkOffer offer; /* With strings and references of its own. */
    double cpu;      /* What the job reserves. */
    int64_t memory;
    atomic_bool reshard_wanted;

    pthread_mutex_t lock; /* Of this group of fields. Never held for long. */
    pthread_cond_t woken;
    const char *cancel_cause; /* Static text; NULL until the run is cancelled. */
    LinkState cancel_state;
    bool cancel_seen;
    int cancel_fd;
    char *message;
    json_t *outputs;  /* NULL while there are none. */
    char *bad_output; /* Why the first output that was refused was; it fails the run. */

    pthread_mutex_t output_lock; /* Of this group. Held while output waits for room. */
    int64_t output_size, output_limit, output_dropped;
    bool output_cut;
    char partial[4]; /* A character whose end is yet to be written. */
    size_t partial_size;

    LinkState state;
    int64_t started_ms, ended_ms;

    GList link;   /* For the runner's queues. */
    char texts[]; /* The offer's strings. */
};

BelfryRun *run_new(BelfryExecutor *executor, const LinkOffer *offer);
void run_free(BelfryRun *run);

/* At most once for a run. `cause` is static text. */
void run_cancel(BelfryRun *run, LinkState state, const char *cause);
/* Settles the state, message and end from what the handler returned. */
void run_conclude(BelfryRun *run, int status);
/* Writes out what belfry_run_write has held back. */
void run_end_output(BelfryRun *run);
LinkResult run_result(const BelfryRun *run); /* Borrows the message and the outputs. */
