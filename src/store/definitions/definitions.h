/* definitions.h: apps, jobs, workflows, channels and calendars, as they are stored.
 * The caller owns every result. What is not there is BELFRY_ERROR_NOT_FOUND. What is there
 * but cannot be read is given as a stand-in: see model/fields/definition.h. */
#pragma once
#include "model/app/app.h"
#include "model/app/channel.h"
#include "model/job/job.h"
#include "model/job/named_calendar.h"
#include "store/store.h"

typedef enum {
    DEFINITION_APP,
    DEFINITION_JOB, /* Workflows too. Its name is APP/NAME. */
    DEFINITION_CHANNEL,
    DEFINITION_CALENDAR,
} DefinitionKind;

/* Reading. During an edit these see its changes, and nobody else's can come between. */

App *store_find_app(Store *store, const char *name, GError **error);
App *store_find_app_id(Store *store, int32_t id, GError **error);
Job *store_find_job(Store *store, const char *name, GError **error);
Job *store_find_job_id(Store *store, int32_t id, GError **error);
Channel *store_find_channel(Store *store, const char *name, GError **error);
NamedCalendar *store_find_calendar(Store *store, const char *name, GError **error);

/* APP/NAME to Job, for those of the NULL-ended names that exist, in few round trips. */
GHashTable *store_find_jobs(Store *store, const char *const *names, GError **error);

/* Each of these lists all of its kind, by name. For jobs see jobs.h. */
GPtrArray *store_list_apps(Store *store, GError **error);
GPtrArray *store_list_channels(Store *store, GError **error);
GPtrArray *store_list_calendars(Store *store, GError **error);

/* The names of the definitions that `apply --set` has marked with this set. */
GStrv store_marked(Store *store, DefinitionKind kind, const char *set, GError **error);

/* The names of up to `limit` jobs that name this job (in `then` or a step), channel or calendar. */
GStrv store_jobs_naming(Store *store, DefinitionKind kind, const char *name, int limit,
                        GError **error);

/* The same for the secret APP/NAME, whether or not it exists. */
GStrv store_jobs_using_secret(Store *store, const char *name, int limit, GError **error);

typedef struct {
    Job *job;
    int64_t at_ms;
    char *by;
} JobVersion;

#define JOB_VERSIONS_KEPT 100

/* Of JobVersion, newest first: up to `limit` of those below `before`, or of all for 0. */
GArray *store_job_versions(Store *store, int32_t job_id, int32_t before, int limit, GError **error);

bool store_revision(Store *store, int64_t *out_revision, GError **error);

/* Writing. An edit is one transaction, and the only one of its kind in the cluster. Other writes
 * on the same Store, such as the audit trail's, are part of it. It rolls back unless committed,
 * which makes a dry run. On SQLite firings wait for it, so read and revise many jobs before it. */

typedef struct Edit Edit;

Edit *store_edit(Store *store, const char *by, int64_t now_ms, GError **error);
void edit_free(Edit *edit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Edit, edit_free)

/* Errors then name another job, by APP/NAME, only where `may_name` allows it. */
typedef bool (*NameFilter)(const char *name, const void *data);
void edit_filter_names(Edit *edit, NameFilter may_name, const void *data);

/* As store_add_audit, for entries that show what definitions hold. Seals their `fields` in place.
 */
bool edit_add_audit(Edit *edit, GArray *entries, GError **error);

/* Gives the revision to wait for, which is the one before if nothing was changed. `out_revision`
 * may be NULL. */
bool edit_commit(Edit *edit, int64_t *out_revision, GError **error);

/* Each of these stores a definition. `stored` is what it was revised from, or NULL to create it.
 * If `stored` has been changed since it was read, BELFRY_ERROR_STALE. A name or id in use is
 * BELFRY_ERROR_CONFLICT. The definition must not be shared yet: these set its revision, and give it
 * an id if it has none. */
bool edit_put_app(Edit *edit, const App *stored, App *app, GError **error);
bool edit_put_channel(Edit *edit, const Channel *stored, Channel *channel, GError **error);
bool edit_put_calendar(Edit *edit, const NamedCalendar *stored, NamedCalendar *calendar,
                       GError **error);

/* Calls job_place for a new job, whose app must exist. A job's name may differ from the stored. */
bool edit_put_job(Edit *edit, const Job *stored, Job *job, GError **error);

typedef struct {
    const Job *stored;
    Job *job;
} JobPut;

/* As edit_put_job, for many jobs in few round trips. */
bool edit_put_jobs(Edit *edit, const JobPut *puts, size_t count, GError **error);

/* Turning jobs into text is a third of an edit's work, and may be done before the edit begins. A
 * job must not be changed once it is added. The caller owns the table, and the edit borrows it. */
GHashTable *prepared_jobs_new(void);
void prepared_jobs_add(GHashTable *prepared, Job *job);
void edit_use_prepared(Edit *edit, GHashTable *prepared);

/* An app that has jobs is BELFRY_ERROR_CONFLICT. A job's name stays known to its history. */
bool edit_remove(Edit *edit, DefinitionKind kind, const char *name, GError **error);

/* Every later run gets a higher id than this. */
bool edit_raise_run_ids(Edit *edit, int64_t run_id, GError **error);
