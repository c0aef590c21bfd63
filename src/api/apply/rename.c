/* rename.c: a job takes another name, and the jobs that name it follow. */
#include "api/apply/plan.h"

/* A file may keep its `renamed_from` for good, while the old name is given to a new job. Any other
 * request means the rename, and must not overwrite the job that has the name. */
static bool check_not_taken(const Plan *plan, const Entry *entry, const Entry *old,
                            const json_t *written, GError **error) {
    json_int_t id = json_integer_value(json_object_get(written, "id"));
    bool is_file = json_object_get(plan->call->input, "file") != NULL;
    if (id ? id == entry->before.job->id : is_file || !old->before.job)
        return true;
    return error_set(error, BELFRY_ERROR_CONFLICT,
                     "cannot rename '%s' to '%s': that name is taken by another %s", old->name,
                     entry->name, definition_noun(entry->before));
}

/* Where the old name is not stored either, as on a new installation, the job is simply created. */
bool plan_follow_rename(Plan *plan, Entry *entry, const json_t *written, GError **error) {
    g_autofree char *old_name = job_renamed_from(written);
    if (!old_name || g_str_equal(old_name, entry->name) ||
        (entry->before.job && !caller_sees_job(plan->call->caller, old_name)))
        return true;
    Entry *old = plan_require_sight(plan, DEFINITION_JOB, old_name, error)
                     ? plan_entry(plan, DEFINITION_JOB, old_name, error)
                     : NULL;
    if (!old)
        return false;
    if (entry->before.job) {
        g_free(entry->not_from);
        entry->not_from = g_steal_pointer(&old_name);
        return check_not_taken(plan, entry, old, written, error);
    }
    if (!old->before.job)
        return true;
    if (old->written || old->renamed)
        return error_set_at(error, "renamed_from", "another entry also stands for '%s'", old_name);
    old->renamed = true;
    entry->before.job = job_ref(old->before.job);
    return true;
}

static json_t *name_now(const json_t *renames, const char *name) {
    json_t *renamed = json_object_get(renames, name);
    return renamed ? json_incref(renamed) : json_string(name);
}

/* A step keeps its name, by which `needs`, placeholders and earlier runs know it. */
static json_t *with_new_names(const Job *job, const json_t *renames) {
    json_t *written = job_to_json(job, VIEW_SECRETS);
    for (size_t i = 0; job->spec->then && job->spec->then[i]; i++)
        json_array_set_new(json_object_get(written, "then"), i,
                           name_now(renames, job->spec->then[i]));
    for (guint i = 0; job->spec->steps && i < job->spec->steps->len; i++) {
        const Step *step = job->spec->steps->pdata[i];
        json_object_update_new(
            json_array_get(json_object_get(written, "steps"), i),
            json_pack("{ss so}", "name", step->name, "job", name_now(renames, step->job)));
    }
    return written;
}

/* What the request itself holds is left as written, and what the caller may not edit is left
 * alone: plan_check refuses both, if they name a job that has moved. */
static bool carry(Plan *plan, const char *name, const json_t *renames, GError **error) {
    Entry *entry = plan_entry(plan, DEFINITION_JOB, name, error);
    if (!entry)
        return false;
    const Job *job = entry->before.job;
    if (!job || entry->written || entry->action || entry->renamed ||
        !caller_require(plan->call->caller, job->app, ROLE_EDITOR, NULL))
        return true;
    json_auto_t *written = with_new_names(job, renames);
    ReviseContext context = { .now_ms = plan->context.now_ms, .by = plan->context.by };
    bool changed = false;
    Definition after = definition_revise(entry->before, written, &context, &changed, error);
    if (!after.job) {
        g_prefix_error(error, "%s, which names the renamed job: ", name);
        return false;
    }
    plan_change(plan, entry, "update", after);
    return true;
}

bool plan_carry_renames(Plan *plan, GError **error) {
    json_auto_t *renames = json_object(); /* Old name to new. */
    for (guint i = 0; i < plan->changes->len; i++) {
        const Entry *entry = plan->changes->pdata[i];
        if (entry->before.kind != DEFINITION_JOB || !entry->before.job || !entry->after.job ||
            g_str_equal(entry->before.job->name, entry->after.job->name))
            continue;
        g_autofree char *old_name = job_full_name(entry->before.job);
        json_object_set_new(renames, old_name, json_string(entry->name));
    }
    const char *old_name = NULL;
    json_t *new_name = NULL;
    json_object_foreach(renames, old_name, new_name) {
        g_auto(GStrv) users =
            store_jobs_naming(plan->call->store, DEFINITION_JOB, old_name, INT_MAX, error);
        if (!users)
            return false;
        for (char **user = users; *user; user++)
            if (!carry(plan, *user, renames, error))
                return false;
    }
    return true;
}
