/* upkeep.h: the store's background work: indexing history, and retention. */
#pragma once
#include "store/store.h"

typedef struct {
    int64_t keep_ms;      /* How long a run is kept after it ended. 0: for ever. */
    int64_t keep_runs;    /* The most runs in history. 0: no limit. */
    int64_t output_bytes; /* The most output, of all runs together. 0: no limit. */
    int64_t audit_ms;     /* How long an entry of the audit trail is kept. 0: for ever. */
} Retention;

/* Does a few milliseconds of work, and says whether more is waiting. Two nodes that do it at once
 * waste effort, but do no harm. */
bool store_upkeep_step(Store *store, const Retention *retention, int64_t now_ms, bool *out_more,
                       GError **error);

/* A step of the work that is seldom due: old counts, mail that nobody took, states of removed
 * jobs. */
bool store_tidy_step(Store *store, int64_t now_ms, bool *out_more, GError **error);

/* The latest end of a run that retention has deleted; 0 if it has deleted none. */
bool store_trimmed_until(Store *store, int64_t *out_ms, GError **error);

typedef struct Upkeep Upkeep;

/* Starts a thread that takes steps while it is enabled, which at first it is not. In a cluster,
 * enable it on one node. Its steps go by the clock of retention_clock.h. Starting it blocks. */
Upkeep *upkeep_start(StorePool *pool, const Retention *retention);
void upkeep_enable(Upkeep *upkeep, bool enabled); /* Never blocks. */
void upkeep_stop(Upkeep *upkeep);                 /* Waits for the thread. Accepts NULL. */
