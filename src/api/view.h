/* view.h: definitions and runs as replies show them. The caller owns each result. */
#pragma once
#include "api/call.h"
#include "model/batch/job_state.h"
#include "model/job/named_calendar.h"
#include "store/definitions/jobs.h"

/* What showing many jobs needs to look up only once. */
typedef struct Viewer Viewer;

Viewer *viewer_new(const Call *call);
void viewer_free(Viewer *viewer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Viewer, viewer_free)

/* Has it see a calendar or a workflow (NULL: none) in place of the stored one. It borrows the
 * workflow and its name. */
void viewer_assume_calendar(Viewer *viewer, NamedCalendar *calendar);
void viewer_assume_workflow(Viewer *viewer, const char *name, const Job *workflow);

json_t *view_job(const Call *call, const Job *job, GError **error);
json_t *view_jobs(const Call *call, const JobQuery *query, GError **error); /* As lists do. */
json_t *view_listed_job(Viewer *viewer, const JobEntry *entry);
json_t *view_job_for_file(const Call *call, const Job *job);
json_t *view_app(const Call *call, const App *app, GError **error);
json_t *view_channel(const Channel *channel);
json_t *view_calendar(const Call *call, const NamedCalendar *calendar);
json_t *view_run(const Call *call, int64_t id, GError **error);

/* Each adds sentences to a list, up to WARNINGS_MAX. */
enum {
    WARNINGS_MAX = 100
};
void warn(json_t *warnings, const char *format, ...) G_GNUC_PRINTF(2, 3);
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

bool needs_executor(const Job *job);
bool has_ready_executor(const Call *call, int32_t app_id);
/* BELFRY_ERROR_NOT_FOUND, which suggests the near name, unless the app lists that executor. */
bool require_executor(const Call *call, int32_t app_id, const char *app, const char *name,
                      GError **error);

/* The handlers that an app's executors announce, sorted. *out_complete: none keeps its own quiet.
 */
GStrv announced_handlers(const GArray *roster, bool *out_complete);

/* A run of an app that the caller cannot see is BELFRY_ERROR_NOT_FOUND. The caller clears `out`,
 * and owns *out_job, its APP/NAME. */
bool find_run(const Call *call, Role role, Run *out, char **out_job, GError **error);
