/* viewer.c: what is worth a warning about a job, with what that needs looked up only once. */
#include "api/view/viewer.h"

#include "model/job/job_secrets.h"
#include "model/job/warnings.h"

static void calendar_release(void *calendar) {
    if (calendar)
        named_calendar_unref(calendar);
}

Viewer *viewer_new(const Call *call) {
    Viewer *viewer = g_new(Viewer, 1);
    viewer->call = call;
    viewer->apps =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)app_unref);
    viewer->calendars = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, calendar_release);
    viewer->stored =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)job_unref);
    viewer->assumed = g_hash_table_new(g_str_hash, g_str_equal);
    viewer->runners =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    viewer->unharmed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    viewer->handlers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_strfreev);
    return viewer;
}

void viewer_free(Viewer *viewer) {
    g_hash_table_unref(viewer->apps);
    g_hash_table_unref(viewer->calendars);
    g_hash_table_unref(viewer->stored);
    g_hash_table_unref(viewer->assumed);
    g_hash_table_unref(viewer->runners);
    g_hash_table_unref(viewer->unharmed);
    g_hash_table_unref(viewer->handlers);
    g_free(viewer);
}

void viewer_assume_calendar(Viewer *viewer, NamedCalendar *calendar) {
    g_hash_table_insert(viewer->calendars, g_strdup(calendar->name), named_calendar_ref(calendar));
}

void viewer_assume_workflow(Viewer *viewer, const char *name, const Job *workflow) {
    g_hash_table_add(viewer->assumed, (char *)name);
    for (guint i = 0; workflow && i < workflow->spec->steps->len; i++) {
        char *job = ((Step *)workflow->spec->steps->pdata[i])->job;
        if (!g_hash_table_contains(viewer->runners, job))
            g_hash_table_insert(viewer->runners, job, g_ptr_array_new());
        GPtrArray *runners = g_hash_table_lookup(viewer->runners, job);
        if (runners->len == 0 || runners->pdata[runners->len - 1] != workflow)
            g_ptr_array_add(runners, (Job *)workflow);
    }
}

const NamedCalendar *viewer_calendar_of(Viewer *viewer, const Job *job) {
    if (!job->spec->calendar)
        return NULL;
    if (!g_hash_table_contains(viewer->calendars, job->spec->calendar))
        g_hash_table_insert(viewer->calendars, g_strdup(job->spec->calendar),
                            store_find_calendar(viewer->call->store, job->spec->calendar, NULL));
    return g_hash_table_lookup(viewer->calendars, job->spec->calendar);
}

static const App *app_of(Viewer *viewer, const Job *job) {
    if (!g_hash_table_contains(viewer->apps, job->app))
        g_hash_table_insert(viewer->apps, g_strdup(job->app),
                            store_find_app(viewer->call->store, job->app, NULL));
    return g_hash_table_lookup(viewer->apps, job->app);
}

static const char *const *handlers_of(Viewer *viewer, int32_t app_id) {
    void *key = GINT_TO_POINTER(app_id);
    if (app_id && !g_hash_table_contains(viewer->handlers, key)) {
        g_autoptr(GArray) roster = roster_list(viewer->call->host->roster, app_id);
        bool complete = false;
        g_auto(GStrv) handlers = announced_handlers(roster, &complete);
        g_hash_table_insert(viewer->handlers, key, complete ? g_steal_pointer(&handlers) : NULL);
    }
    return g_hash_table_lookup(viewer->handlers, key);
}

/* Takes the sentences. */
static void warn_of_each(json_t *warnings, const Job *job, GStrv sentences) {
    for (char **sentence = sentences; *sentence; sentence++)
        warn(warnings, "%s/%s: %s", job->app, job->name, *sentence);
    g_strfreev(sentences);
}

static Job *stored_job(Viewer *viewer, const char *name) {
    Job *job = g_hash_table_lookup(viewer->stored, name);
    if (!job && (job = store_find_job(viewer->call->store, name, NULL)))
        g_hash_table_insert(viewer->stored, g_strdup(name), job);
    return job;
}

/* The workflows (borrowed) that run the job as a step. NULL if one cannot be read, or is hidden
 * from the caller. */
static GPtrArray *workflows_of(Viewer *viewer, const Job *job) {
    const Call *call = viewer->call;
    g_autofree char *name = job_full_name(job);
    g_auto(GStrv) users = store_jobs_naming(call->store, DEFINITION_JOB, name, USERS_MAX, NULL);
    if (!users)
        return NULL;
    g_autoptr(GPtrArray) workflows = g_ptr_array_new();
    for (char **user = users; *user; user++) {
        if (g_hash_table_contains(viewer->assumed, *user))
            continue;
        Job *stored = stored_job(viewer, *user);
        if (!stored || (stored->spec->steps && !caller_sees_job(call->caller, *user)))
            return NULL;
        if (stored->spec->steps)
            g_ptr_array_add(workflows, stored);
    }
    GPtrArray *assumed = g_hash_table_lookup(viewer->runners, name);
    if (assumed)
        g_ptr_array_extend(workflows, assumed, NULL, NULL);
    return g_steal_pointer(&workflows);
}

/* A key that is equal for any two jobs with the same instants and calendar. */
static char *schedule_text(const Job *job) {
    const int64_t numbers[] = {
        job->spec->cron_dialect,
        job->spec->calendar_roll,
        job->spec->every_ms,
        job->spec->at_ms,
        job->spec->starts_ms,
        job->spec->ends_ms,
        job->spec->initial_delay_ms,
        job->spec->every_ms || job->spec->initial_delay_ms ? job->scheduled_ms : 0,
    };
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s\n%s\n%s\n", job->spec->calendar, zone_name(job->spec->zone),
                    job->cron ? job->cron : "");
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        g_string_append_printf(text, "%" G_GINT64_FORMAT " ", numbers[i]);
    for (guint i = 0; job->spec->open_day && i < job->spec->open_day->len; i++)
        g_string_append_printf(text, "%d ", g_array_index(job->spec->open_day, int32_t, i));
    return g_string_free(text, false);
}

/* Holding a schedule against a calendar walks through years, and many jobs share both. */
static GStrv warnings_on_calendar(Viewer *viewer, const Job *job, const NamedCalendar *named) {
    int64_t now_ms = viewer->call->now_ms;
    g_auto(GStrv) without = job_warnings(job, NULL, now_ms);
    g_autofree char *schedule = named ? schedule_text(job) : NULL;
    if (!named || g_hash_table_contains(viewer->unharmed, schedule))
        return g_steal_pointer(&without);
    GStrv with = job_warnings(job, named->calendar, now_ms);
    if (g_strv_equal((const char *const *)with, (const char *const *)without))
        g_hash_table_add(viewer->unharmed, g_steal_pointer(&schedule));
    return with;
}

void warn_of_job(Viewer *viewer, const Job *job, json_t *warnings) {
    if (json_array_size(warnings) >= WARNINGS_MAX)
        return;
    const NamedCalendar *named = viewer_calendar_of(viewer, job);
    if (job->unreadable || (named && named->unreadable)) {
        warn(warnings, "%s/%s: %s cannot be read, so it does not run: %s", job->app, job->name,
             job->unreadable ? "it" : "its calendar",
             job->unreadable ? job->unreadable : named->unreadable);
        return;
    }
    const char *const *handlers = job->spec->handler ? handlers_of(viewer, job->app_id) : NULL;
    if (handlers && !g_strv_contains(handlers, job->spec->handler)) {
        const char *nearest = name_nearest(job->spec->handler, handlers);
        warn(warnings, "%s/%s: no executor announces the handler '%s'%s%s%s", job->app, job->name,
             job->spec->handler, nearest ? "; did you mean '" : "", nearest ? nearest : "",
             nearest ? "'?" : "");
    }
    warn_of_each(warnings, job, warnings_on_calendar(viewer, job, named));
    if (job_mentions_secrets(job))
        warn_of_each(warnings, job, job_secret_warnings(job, app_of(viewer, job)));
    g_autoptr(GPtrArray) workflows = job_reads_needs(job) ? workflows_of(viewer, job) : NULL;
    if (workflows)
        warn_of_each(warnings, job, job_warnings_as_step(job, workflows));
}
