/* http_job.h: makes the call of an `http` job's run. */
#pragma once
#include "engine/effect.h"
#include "engine/event.h"
#include "net/client/client.h"

/* The event is EVENT_RESULT, or EVENT_UNREACHABLE if the request never left for an executor, so
 * that another may be tried, or EVENT_WITHHELD if there was no descriptor for it. `output` is the
 * run's whole output, for store_write_output, or NULL. Both are borrowed. */
typedef void (*HttpJobDone)(const Effect *start, const Event *event, const GString *output,
                            void *data);

typedef struct HttpJobs HttpJobs; /* The calls in flight. It belongs to the loop's thread. */

/* The guard is borrowed, and the CA file may be NULL. */
HttpJobs *http_jobs_new(Loop *loop, const Guard *guard, const char *ca_file, HttpJobDone done,
                        void *data);
void http_jobs_free(HttpJobs *jobs); /* Drops the calls in flight. Accepts NULL. */

/* Borrows an EFFECT_START. Calls done once, unless it is cancelled; from in here only to withhold
 * it. */
void http_jobs_start(HttpJobs *jobs, const Effect *start);
/* For EFFECT_KILL: hangs up, with no callback. False if the run has no call in flight. */
bool http_jobs_cancel(HttpJobs *jobs, int64_t run_id);
unsigned http_jobs_count(const HttpJobs *jobs);
