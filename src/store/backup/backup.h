/* backup.h: an installation as one file that any store can read. It holds secrets. */
#pragma once
#include <stdio.h>

#include "store/store.h"

typedef struct {
    int64_t jobs, runs;
} BackupTotals;

/* Safe on a live store. `out` should be a file, not a peer that may stall: a part of it is written
 * during a transaction. */
bool store_backup(Store *store, FILE *out, BackupTotals *out_totals, GError **error);

/* Fills an empty store, all or nothing. Every job comes back paused, and run ids move forward. */
bool store_restore(Store *store, FILE *in, BackupTotals *out_totals, GError **error);
