/* count_rows.h: how commits and upkeep write the counts of counts.h. */
#pragma once
#include "model/batch/batch.h"
#include "store/sql/sql.h"

/* Updates the counts for these RunChanges. Each node has rows of its own, so that none waits. */
bool counts_write(Store *store, const char *node, const GArray *changes, GError **error);

/* Adds some old hours into their days. */
bool counts_fold(Store *store, int64_t now_ms, bool *out_more, GError **error);
