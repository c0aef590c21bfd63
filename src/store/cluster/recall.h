/* recall.h: fetches from history what a batch asks for. */
#pragma once
#include "model/batch/batch.h"
#include "store/store.h"

/* Returns the Runs that the batch asks for: whole firings by id, then the runs of its draws, then
 * the recalled runs that are delayed. The caller owns the array. A batch that asks for nothing
 * costs no query. */
GArray *store_recall_for(Store *store, const Batch *batch, GError **error);
