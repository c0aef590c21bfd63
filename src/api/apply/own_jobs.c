/* own_jobs.c: the jobs that steps define. They come, change and go with their workflow. */
#include "api/apply/plan.h"

static bool is_edited_by_request(const Entry *entry) {
    return entry->renamed || (entry->action && (entry->written || !entry->after.any));
}

/* The workflow that owns a stored job, and of which the request changes nothing. *out is NULL if
 * there is none, so that the request decides what becomes of the job. */
static bool find_keeper(Plan *plan, const Job *job, const Entry **out, GError **error) {
    *out = NULL;
    if (!job || !job->spec->workflow)
        return true;
    g_autofree char *name = g_strconcat(job->app, "/", job->spec->workflow, NULL);
    const Entry *owner = plan_entry(plan, DEFINITION_JOB, name, error);
    if (owner && owner->before.job && owner->before.job->spec->steps &&
        !is_edited_by_request(owner))
        *out = owner;
    return owner != NULL;
}

static bool check_not_owned(Plan *plan, const Entry *entry, GError **error) {
    const Entry *keeper = NULL;
    if (!find_keeper(plan, entry->before.job, &keeper, error))
        return false;
    return !keeper ||
           error_set(error, BELFRY_ERROR_CONFLICT,
                     "job '%s/%s' is defined by a step of the workflow '%s'; change that",
                     entry->before.job->app, entry->before.job->name, keeper->name);
}

/* A job that the request would remove may become a step's, and then keeps its id and history. */
static bool claim(Plan *plan, Entry *entry, GHashTable *claimed, GError **error) {
    const Job *stored = entry->before.job;
    const Entry *keeper = NULL;
    if (!find_keeper(plan, stored, &keeper, error))
        return false;
    bool is_removed = entry->action && !entry->after.any;
    bool is_free = !stored || is_removed || (stored->spec->workflow && !keeper);
    if (!is_free || entry->written || entry->renamed || !g_hash_table_add(claimed, entry))
        return error_set_at(error, "job",
                            "the name '%s' is taken; a step with work of its own needs a new one",
                            entry->name);
    if (is_removed) {
        entry->action = NULL;
        g_ptr_array_remove(plan->changes, entry);
    }
    return true;
}

static bool put_own_job(Plan *plan, const Job *workflow, const Step *step, GHashTable *claimed,
                        GError **error) {
    Entry *entry = plan_entry(plan, DEFINITION_JOB, step->job, error);
    if (!entry || !claim(plan, entry, claimed, error))
        return false;
    bool changed = false;
    g_autoptr(Job) job =
        job_of_step(entry->before.job, workflow, step, &plan->context, &changed, error);
    if (job && changed)
        plan_change(plan, entry, entry->before.job ? "update" : "create",
                    (Definition){ .kind = DEFINITION_JOB, .job = job_ref(job) });
    return job != NULL;
}

static bool put_own_jobs(Plan *plan, const Job *workflow, GHashTable *claimed, GError **error) {
    for (guint i = 0; workflow && workflow->spec->steps && i < workflow->spec->steps->len; i++) {
        const Step *step = workflow->spec->steps->pdata[i];
        if (step_has_work(step) && !put_own_job(plan, workflow, step, claimed, error))
            return error_at(error, "steps[%u]", i);
    }
    return true;
}

/* One that the request writes as a job of its own stays. */
static bool remove_own_jobs(Plan *plan, const Job *workflow, GHashTable *claimed, GError **error) {
    for (guint i = 0; workflow && workflow->spec->steps && i < workflow->spec->steps->len; i++) {
        const Step *step = workflow->spec->steps->pdata[i];
        if (!step_has_work(step))
            continue;
        Entry *entry = plan_entry(plan, DEFINITION_JOB, step->job, error);
        if (!entry)
            return false;
        bool is_left = entry->before.job && !entry->action && !entry->renamed &&
                       !g_hash_table_contains(claimed, entry);
        if (is_left && !plan_remove(plan, entry, error))
            return false;
    }
    return true;
}

bool plan_own_jobs(Plan *plan, GError **error) {
    g_autoptr(GPtrArray) edited = g_ptr_array_new();
    for (guint i = 0; i < plan->changes->len; i++) {
        Entry *entry = plan->changes->pdata[i];
        if (entry->before.kind == DEFINITION_JOB && is_edited_by_request(entry))
            g_ptr_array_add(edited, entry);
    }
    g_autoptr(GHashTable) claimed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < edited->len; i++) {
        const Entry *entry = edited->pdata[i];
        GError *problem = NULL;
        bool good = g_hash_table_contains(claimed, entry) ||
                    (check_not_owned(plan, entry, &problem) &&
                     put_own_jobs(plan, entry->after.job, claimed, &problem));
        if (!good && !plan_note_problem(plan, entry->place, problem, error))
            break;
    }
    for (guint i = 0; !*error && i < edited->len; i++)
        remove_own_jobs(plan, ((const Entry *)edited->pdata[i])->before.job, claimed, error);
    return !*error;
}
