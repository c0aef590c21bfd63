/* check.c: the names by which definitions refer to each other. */
#include "api/apply/plan.h"

#define HIDDEN_JOB "another app's job"

/* Of const char *, borrowed from the job: those of `then` and of its steps. */
static GPtrArray *job_targets(const Job *job) {
    GPtrArray *targets = g_ptr_array_new();
    for (char **name = job->spec->then; name && *name; name++)
        g_ptr_array_add(targets, *name);
    for (guint i = 0; job->spec->steps && i < job->spec->steps->len; i++)
        g_ptr_array_add(targets, ((Step *)job->spec->steps->pdata[i])->job);
    return targets;
}

static bool check_exists(Plan *plan, DefinitionKind kind, const char *name, GError **error) {
    Entry *entry = plan_entry(plan, kind, name, error);
    if (!entry || entry_outcome(entry).any)
        return entry != NULL;
    if (entry->before.any)
        return error_set(error, BELFRY_ERROR_INVALID, "%s '%s' is being %s",
                         definition_noun(entry->before), name,
                         entry->renamed ? "renamed" : "removed");
    return error_set(error, BELFRY_ERROR_INVALID, "there is no %s '%s'",
                     definition_noun(entry->before), name);
}

static bool check_channels(Plan *plan, GStrv names, GError **error) {
    for (size_t i = 0; names && names[i]; i++)
        if (!check_exists(plan, DEFINITION_CHANNEL, names[i], error))
            return error_at(error, "alert[%zu]", i);
    return true;
}

/* Naming a job in `then` or a step triggers it, so that needs an operator of its app. */
static bool check_target(Plan *plan, const char *name, GError **error) {
    g_autofree char *app = app_of_name(name);
    return caller_require(plan->call->caller, app, ROLE_OPERATOR, error) &&
           check_exists(plan, DEFINITION_JOB, name, error);
}

static bool check_step(Plan *plan, const Step *step, GError **error) {
    if (!check_target(plan, step->job, error))
        return error_at(error, "job");
    const Entry *target = g_hash_table_lookup(plan->entries[DEFINITION_JOB], step->job);
    for (Pairs input = step->inputs; input && *input; input += 2)
        if (!job_check_input_name(entry_outcome(target).job, input[0], error))
            return false;
    return true;
}

static bool check_job(Plan *plan, const Job *job, GError **error) {
    if (!check_exists(plan, DEFINITION_APP, job->app, error))
        return error_at(error, "app");
    if (job->spec->calendar && !check_exists(plan, DEFINITION_CALENDAR, job->spec->calendar, error))
        return error_at(error, "calendar");
    for (size_t i = 0; job->spec->then && job->spec->then[i]; i++)
        if (!check_target(plan, job->spec->then[i], error))
            return error_at(error, "then[%zu]", i);
    for (guint i = 0; job->spec->steps && i < job->spec->steps->len; i++)
        if (!check_step(plan, job->spec->steps->pdata[i], error))
            return error_at(error, "steps[%u]", i);
    return check_channels(plan, job->spec->alert, error);
}

/* A definition that the plan changes is checked by its own references. */
static bool is_replaced(const Plan *plan, DefinitionKind kind, const char *name) {
    const Entry *entry = g_hash_table_lookup(plan->entries[kind], name);
    return entry && (entry->action || entry->renamed);
}

static bool check_no_app_names(Plan *plan, const char *channel, GError **error) {
    g_autoptr(GPtrArray) apps = store_list_apps(plan->call->store, error);
    for (guint i = 0; apps && i < apps->len; i++) {
        const App *app = apps->pdata[i];
        if (app->alert && g_strv_contains((const char *const *)app->alert, channel) &&
            !is_replaced(plan, DEFINITION_APP, app->name))
            return error_set(error, BELFRY_ERROR_CONFLICT, "channel '%s' is named by app '%s'",
                             channel, app->name);
    }
    return apps != NULL;
}

static bool check_unused(Plan *plan, Definition gone, const char *name, GError **error) {
    if (gone.kind == DEFINITION_APP)
        return true; /* The store refuses to remove an app that has jobs. */
    int enough = (int)plan->changes->len + 1;
    g_auto(GStrv) jobs = store_jobs_naming(plan->call->store, gone.kind, name, enough, error);
    for (char **job = jobs; job && *job; job++) {
        if (is_replaced(plan, DEFINITION_JOB, *job))
            continue;
        return error_set(error, BELFRY_ERROR_CONFLICT, "%s '%s' is named by %s",
                         definition_noun(gone), name,
                         caller_sees_job(plan->call->caller, *job) ? *job : HIDDEN_JOB);
    }
    return jobs && (gone.kind != DEFINITION_CHANNEL || check_no_app_names(plan, name, error));
}

static bool check_entry(Plan *plan, const Entry *entry, GError **error) {
    if (!entry->after.any)
        return check_unused(plan, entry->before, entry->name, error);
    if (!entry->written)
        return true;
    if (entry->after.kind == DEFINITION_APP)
        return check_channels(plan, entry->after.app->alert, error);
    if (entry->after.kind != DEFINITION_JOB)
        return true;
    g_autofree char *old_name = entry->before.job ? job_full_name(entry->before.job) : NULL;
    if (old_name && !g_str_equal(old_name, entry->name) &&
        !check_unused(plan, entry->before, old_name, error))
        return false;
    return check_job(plan, entry->after.job, error);
}

typedef struct {
    Plan *plan;
    GError *error; /* Of the store. */
} Search;

static Job *find_job(const char *name, void *data) {
    Search *search = data;
    Entry *entry =
        search->error ? NULL : plan_entry(search->plan, DEFINITION_JOB, name, &search->error);
    Job *job = entry ? entry_outcome(entry).job : NULL;
    return job ? job_ref(job) : NULL;
}

/* A cycle may lead through apps that the caller cannot see. Its words with a / are jobs' names. */
static void hide_unseen_jobs(const Caller *caller, GError *cycle) {
    g_auto(GStrv) words = g_strsplit(cycle->message, " ", -1);
    for (char **word = words; *word; word++)
        if (strchr(*word, '/') && !caller_sees_job(caller, *word)) {
            g_free(*word);
            *word = g_strdup(HIDDEN_JOB);
        }
    g_free(cycle->message);
    cycle->message = g_strjoinv(" ", words);
}

static bool check_cycles(Plan *plan, const GPtrArray *jobs, GError **error) {
    Search search = { .plan = plan };
    if (!job_check_cycles((const Job *const *)jobs->pdata, jobs->len, find_job, &search, error)) {
        g_clear_error(&search.error);
        hide_unseen_jobs(plan->call->caller, *error);
        return false;
    }
    if (search.error)
        g_propagate_error(error, search.error);
    return !search.error;
}

bool plan_check(Plan *plan, GError **error) {
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    for (guint i = 0; i < plan->changes->len; i++) {
        const Entry *entry = plan->changes->pdata[i];
        Job *job = entry->written && entry->after.kind == DEFINITION_JOB ? entry->after.job : NULL;
        if (job && (job->spec->then || job->spec->steps)) {
            g_ptr_array_add(jobs, job);
            g_ptr_array_extend_and_steal(targets, job_targets(job));
        }
    }
    if (!plan_load_jobs(plan, targets, error))
        return false;
    for (guint i = 0; i < plan->changes->len; i++) {
        const Entry *entry = plan->changes->pdata[i];
        GError *problem = NULL;
        if (!check_entry(plan, entry, &problem) &&
            !plan_note_problem(plan, entry->place, problem, error))
            break;
    }
    return !*error && check_cycles(plan, jobs, error);
}
