/* warnings.c: where a plan that is valid may not do what its sender meant. */
#include "model/job/warnings.h"
#include "api/apply/plan.h"
#include "api/view/view.h"
#include "model/text/pasted_values.h"
#include "schedule/instant.h"
#include "store/history/delayed_runs.h"

enum {
    CALENDAR_USERS_MAX = 1000
};

static void warn_of_pasted_text(const Entry *entry, json_t *warnings) {
    g_auto(GStrv) doubts = pasted_doubts(entry->written);
    for (char **doubt = doubts; *doubt; doubt++)
        warn(warnings, "%s: %s, unless it is meant", entry->name, *doubt);
}

static void warn_of_idle_rename(const Plan *plan, const Entry *entry, json_t *warnings) {
    const Entry *old = entry->not_from
                           ? g_hash_table_lookup(plan->entries[DEFINITION_JOB], entry->not_from)
                           : NULL;
    if (old && !old->written && entry_outcome(old).any)
        warn(warnings, "%s exists already, so %s was not renamed to it, and stays as it is",
             entry->name, old->name);
}

static void warn_of_last_day(const Plan *plan, const Entry *entry, json_t *warnings) {
    const char *ends = json_text_at(entry->written, "ends");
    if (!ends)
        return;
    json_auto_t *written = job_to_json(entry_outcome(entry).job, VIEW_SECRETS);
    json_object_del(written, "ends");
    bool changed = false;
    g_autoptr(Job) endless =
        job_revise(entry_outcome(entry).job, written, &plan->context, &changed, NULL);
    int64_t missed_ms = endless ? instant_later_that_day(endless, NULL, ends) : 0;
    char text[INSTANT_TEXT_SIZE];
    if (missed_ms)
        warn(warnings,
             "%s: ends: is the start of %s, so %s does not fire; for the whole day, write '%s "
             "23:59:59'",
             entry->name, ends, instant_format_in(missed_ms, endless->spec->zone, text), ends);
}

static void warn_of_removed_input(const Plan *plan, const Entry *entry, json_t *warnings) {
    const Job *before = entry->before.job, *after = entry->after.job;
    for (Pairs input = before && after ? before->spec->inputs : NULL; input && *input; input += 2) {
        int64_t delayed = 0;
        if (!pairs_find(after->spec->inputs, input[0]) &&
            store_count_delayed(plan->call->store, before->id, 1, &delayed, NULL) && delayed)
            warn(warnings,
                 "%s: inputs: delayed firings that were given '%s' will fail; keep it until they "
                 "have run",
                 entry->name, input[0]);
    }
}

static void warn_of_idle_include(const Entry *entry, json_t *warnings) {
    const char *doubt = named_calendar_doubt(entry_outcome(entry).calendar);
    if (doubt)
        warn(warnings, "calendar '%s': %s", entry->name, doubt);
}

/* Next year's holidays may remove an instant of a job that the request does not hold. */
static void warn_of_calendar_users(const Plan *plan, const Entry *entry, json_t *warnings) {
    const Call *call = plan->call;
    g_auto(GStrv) names =
        store_jobs_naming(call->store, DEFINITION_CALENDAR, entry->name, CALENDAR_USERS_MAX, NULL);
    g_autoptr(GHashTable) jobs =
        names ? store_find_jobs(call->store, (const char *const *)names, NULL) : NULL;
    for (char **name = names; jobs && *name; name++) {
        const Job *job = g_hash_table_lookup(jobs, *name);
        const Entry *own = g_hash_table_lookup(plan->entries[DEFINITION_JOB], *name);
        if (!job || job->unreadable || (own && (own->written || own->action)))
            continue;
        g_auto(GStrv) before = job_warnings(job, entry->before.calendar->calendar, call->now_ms);
        g_auto(GStrv) after = job_warnings(job, entry->after.calendar->calendar, call->now_ms);
        for (char **sentence = after; *sentence; sentence++)
            if (!g_strv_contains((const char *const *)before, *sentence))
                warn(warnings, "%s: %s", *name, *sentence);
    }
}

void warn_of_request(const Plan *plan, json_t *warnings) {
    for (guint i = 0; i < plan->written->len && json_array_size(warnings) < WARNINGS_MAX; i++) {
        const Entry *entry = plan->written->pdata[i];
        DefinitionKind kind = entry->before.kind;
        bool is_update = entry->before.any && entry->after.any;
        warn_of_pasted_text(entry, warnings);
        if (kind == DEFINITION_JOB) {
            warn_of_idle_rename(plan, entry, warnings);
            warn_of_last_day(plan, entry, warnings);
            warn_of_removed_input(plan, entry, warnings);
        } else if (kind == DEFINITION_APP && is_update) {
            json_decref(warn_of_cut_off(plan->call, entry->before.app, entry->after.app, warnings));
        } else if (kind == DEFINITION_CALENDAR) {
            warn_of_idle_include(entry, warnings);
            if (is_update)
                warn_of_calendar_users(plan, entry, warnings);
        }
    }
}

/* An import names its app so, only in order that it exists. */
static void warn_of_bare_app(const Entry *entry, json_t *warnings) {
    if (!entry->before.app || !entry->after.app || json_object_size(entry->written) > 1)
        return;
    json_auto_t *before = app_to_json(entry->before.app, VIEW_BRIEF);
    json_auto_t *after = app_to_json(entry->after.app, VIEW_BRIEF);
    if (!json_equal(before, after))
        warn(warnings,
             "app '%s' has only its name in the file, which resets its other fields; to keep "
             "them, leave it out of `apps`",
             entry->name);
}

/* A viewer that sees the definitions as the plan leaves them, also in a dry run. */
static Viewer *viewer_after(const Plan *plan) {
    Viewer *viewer = viewer_new(plan->call);
    for (guint i = 0; i < plan->changes->len; i++) {
        const Entry *entry = plan->changes->pdata[i];
        Definition either = entry->after.any ? entry->after : entry->before;
        if (either.kind == DEFINITION_CALENDAR && entry->after.calendar)
            viewer_assume_calendar(viewer, entry->after.calendar);
        if (either.kind == DEFINITION_JOB && either.job->spec->steps)
            viewer_assume_workflow(viewer, entry->name, entry->after.job);
    }
    return viewer;
}

void warn_of_plan(const Plan *plan, json_t *warnings) {
    warn_of_request(plan, warnings);
    g_autoptr(Viewer) viewer = viewer_after(plan);
    for (guint i = 0; i < plan->written->len; i++) {
        Definition outcome = entry_outcome(plan->written->pdata[i]);
        if (outcome.kind == DEFINITION_APP) {
            warn_of_bare_app(plan->written->pdata[i], warnings);
            warn_of_app(plan->call, outcome.app, warnings);
        } else if (outcome.kind == DEFINITION_JOB) {
            warn_of_job(viewer, outcome.job, warnings);
        }
    }
    for (guint i = 0; i < plan->changes->len; i++) {
        Definition after = ((const Entry *)plan->changes->pdata[i])->after;
        if (after.kind == DEFINITION_JOB && after.job && after.job->spec->workflow)
            warn_of_job(viewer, after.job, warnings);
    }
    GHashTableIter calendars; /* Those in the file, and those that its changed jobs name. */
    void *entry = NULL;
    g_hash_table_iter_init(&calendars, plan->entries[DEFINITION_CALENDAR]);
    while (g_hash_table_iter_next(&calendars, NULL, &entry))
        if (entry_outcome(entry).calendar)
            warn_of_calendar(plan->call, entry_outcome(entry).calendar, warnings);
}
