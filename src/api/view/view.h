/* view.h: definitions as replies show them. The caller owns each result. */
#pragma once
#include "api/call/call.h"
#include "model/batch/job_state.h"
#include "model/job/named_calendar.h"
#include "store/definitions/jobs.h"

/* What showing many jobs needs to look up only once. */
typedef struct Viewer Viewer;

Viewer *viewer_new(const Call *call);
void viewer_free(Viewer *viewer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Viewer, viewer_free)

/* These show the viewer a calendar or a workflow (NULL: none) in place of the stored one. It
 * borrows the workflow and its name. */
void viewer_assume_calendar(Viewer *viewer, NamedCalendar *calendar);
void viewer_assume_workflow(Viewer *viewer, const char *name, const Job *workflow);

json_t *view_job(const Call *call, const Job *job, GError **error);
json_t *view_jobs(const Call *call, const JobQuery *query, GError **error); /* As lists do. */
json_t *view_listed_job(Viewer *viewer, const JobEntry *entry);
json_t *view_job_for_file(const Call *call, const Job *job);
bool file_can_hold(const Pause *pause, int64_t now_ms);
json_t *view_listed_app(const Call *call, const App *app, GHashTable *totals_index);
json_t *view_app(const Call *call, const App *app, GError **error);
json_t *view_calendar(const Call *call, const NamedCalendar *calendar);

/* Each warn_of_ function adds sentences to a list, as warn does. */
void warn_of_job(Viewer *viewer, const Job *job, json_t *warnings);
void warn_of_app(const Call *call, const App *app, json_t *warnings);
void warn_of_token(const Call *call, const App *app, json_t *warnings);
/* Names the executors that the change shuts out. Gives their names, which the caller owns. */
json_t *warn_of_cut_off(const Call *call, const App *before, const App *after, json_t *warnings);
void warn_of_calendar(const Call *call, const NamedCalendar *calendar, json_t *warnings);

/* Where `text` is a date with no time, which means the day's start: the job's first instant later
 * on that day, which its writer may have meant to include. Else 0. `text` may be NULL. */
int64_t instant_later_that_day(const Job *job, const Calendar *calendar, const char *text);

GArray *waiting_instants(const JobState *state); /* Of int64_t: those of backfills. */

/* The next instant that will not be skipped; 0 if none is known. */
int64_t next_firing_ms(Viewer *viewer, const Job *job, const JobState *state);

/* GINT_TO_POINTER(app id) to AppTotals, borrowed from `totals`. */
GHashTable *index_totals(GArray *totals);

/* Whether the token from before its last rotation still works. */
bool old_token_works(const Call *call, const App *app);

bool needs_executor(const Job *job);
bool has_ready_executor(const Call *call, int32_t app_id);
/* The handlers that an app's executors announce, sorted. *out_complete is false if a stock
 * executor, which announces none, may have more.
 */
GStrv announced_handlers(const GArray *roster, bool *out_complete);
