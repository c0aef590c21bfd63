/* run_index.h: finds runs in history by job, app, executor, state, firing, parent and due time.
 *
 * An SQL index on any of these would make each commit write a page for every run. So a commit only
 * appends one row to a log, with a few bytes for each run. In the background the log is cut into
 * segments of some 65,000 runs, and each is turned into lists of run ids, one for each value of
 * each field. A search reads the log, and then the segments from the newest on.
 *
 * Nothing is taken out when a run changes or is deleted, so a search gives candidates, which the
 * caller checks against the rows. It never misses one. */
#pragma once
#include "model/run/run.h"
#include "store/sql/sql.h"

/* The store keeps these as numbers: add at the end only. */
typedef enum {
    FIELD_JOB,
    FIELD_APP,
    FIELD_EXECUTOR, /* As run_index_hash gives it. */
    FIELD_STATE,
    FIELD_FIRING, /* 0 for a firing's first run. */
    FIELD_PARENT,
    FIELD_DUE, /* As run_index_second gives it; DUE_SPAN for a record of several instants. */
    FIELD_COUNT,
} IndexField;

#define DUE_SPAN (-1)

int64_t run_index_hash(const char *text);
int64_t run_index_second(int64_t time_ms);

/* Writing. */

/* Call it in the transaction that writes these runs (const Run *) to history, which grows by
 * `growth` rows. */
bool run_index_log(Store *store, const GPtrArray *runs, int64_t growth, GError **error);

/* Makes a segment, or tidies the log, if either is due. */
bool run_index_advance(Store *store, bool *out_more, GError **error);

/* Drops a segment whose runs have all been deleted. */
bool run_index_prune(Store *store, bool *out_more, GError **error);

bool run_index_history_rows(Store *store, int64_t *out, GError **error);

/* Searching, which must happen within one snapshot. */

typedef struct {
    GArray *values[FIELD_DUE];  /* Of int64_t, ascending: any of these. NULL: anything. */
    int64_t since_ms, until_ms; /* As in RunQuery, but INT64_MIN and INT64_MAX when open. */
    int64_t from_id, before_id; /* The range of run ids; `before_id` is not in it. */
} IndexQuery;

void index_query_clear(IndexQuery *query);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IndexQuery, index_query_clear)

typedef struct IndexSearch IndexSearch;

/* Borrows the query, which must narrow the search by more than ids. */
IndexSearch *index_search_start(Store *store, const IndexQuery *query, GError **error);
void index_search_free(IndexSearch *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IndexSearch, index_search_free)

/* The highest candidates not yet given, up to `count`, as int64_t; none at the end. The caller
 * owns them. */
GArray *index_search_next(IndexSearch *search, guint count, GError **error);
