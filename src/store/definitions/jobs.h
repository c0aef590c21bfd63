/* jobs.h: finding jobs, with their state. The caller owns every result. */
#pragma once
#include "model/batch/job_state.h"
#include "store/definitions/definitions.h"

typedef enum {
    FILTER_ANY,
    FILTER_ONLY,
    FILTER_WITHOUT,
} Filter;

typedef enum {
    JOBS_BY_NAME,
    JOBS_BY_NEXT, /* Soonest first; only those that have a next instant. */
    JOBS_BY_ID,
    JOBS_UNSORTED, /* Whichever are found first. It cannot be paged. */
} JobOrder;

/* Absent parts are NULL or 0. */
typedef struct {
    const GArray *app_ids; /* Of int32_t. NULL: every app. Empty: none. */
    const char *search;    /* Part of the name, handler, description, owner or a tag; any case. */
    const char *tag, *owner;
    Filter workflows;
    Filter paused;  /* At now_ms. */
    Filter failing; /* Its last firing that was not skipped went badly, or it has open trouble. */
    bool may_fire;  /* Leaves out those that are paused at now_ms with no resume to come. */
    int64_t now_ms;
    JobOrder order;
    const char *after_name; /* The last of the page before, by name; */
    int64_t after_next_ms;  /* or by next instant, with after_id; */
    int32_t after_id;       /* or by id. */
    int64_t skip;           /* For callers that page by number. */
    int limit;
} JobQuery;

typedef struct {
    Job *job;
    JobState state; /* Zeroes if it has none yet. */
} JobEntry;

GArray *store_query_jobs(Store *store, const JobQuery *query, GError **error); /* Of JobEntry. */
bool store_count_jobs(Store *store, const JobQuery *query, int64_t *out_count, GError **error);

/* Zeroes if the job has no state yet. The caller clears it. */
bool store_job_state(Store *store, int32_t job_id, JobState *out, GError **error);

typedef struct {
    int32_t app_id;
    int64_t jobs, workflows, paused, failing; /* `jobs` leaves workflows out. */
} AppTotals;

GArray *store_app_totals(Store *store, int64_t now_ms, GError **error); /* Of AppTotals. */

/* GINT_TO_POINTER(job id) to APP/NAME for the jobs of these runs, removed ones too. */
GHashTable *store_job_names(Store *store, const GArray *runs, GError **error);
