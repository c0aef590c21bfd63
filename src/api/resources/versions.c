/* versions.c: a job's versions: listing and comparing them, and going back to one. */
#include "api/apply/plan.h"
#include "api/resources/operations.h"
#include "api/view/view.h"
#include "model/fields/secret.h"

json_t *job_list_versions(Call *call, GError **error) {
    g_autoptr(Job) job = call_job(call, error);
    int64_t before = 0;
    if (!job || !call_cursor_number(call, &before, error))
        return NULL;
    g_autoptr(GArray) versions = store_job_versions(
        call->store, job->id, (int32_t)MIN(before, G_MAXINT32), call_limit(call) + 1, error);
    if (!versions)
        return NULL;
    json_t *items = json_array();
    for (guint i = 0; i < versions->len; i++) {
        const JobVersion *version = &g_array_index(versions, JobVersion, i);
        json_array_append_new(items, json_pack("{si so* ss* so}", "version", version->job->version,
                                               "at", json_time(version->at_ms), "by", version->by,
                                               "job", job_to_json(version->job, VIEW_BRIEF)));
    }
    return call_page(call, items, NULL, "version");
}

/* The version that a member of the input names, or else the newest. The caller owns it. */
static Job *find_version(const Call *call, const Job *job, const char *member, GError **error) {
    int32_t wanted = (int32_t)call_integer(call, member, job->version);
    g_autoptr(GArray) versions = store_job_versions(call->store, job->id, wanted + 1, 1, error);
    if (!versions)
        return NULL;
    Job *found = versions->len ? g_array_index(versions, JobVersion, 0).job : NULL;
    if (found && found->version == wanted)
        return job_ref(found);
    error_set(error, BELFRY_ERROR_NOT_FOUND,
              "%s/%s has no version %d: it is at %d, and the last %d are kept", job->app, job->name,
              wanted, job->version, JOB_VERSIONS_KEPT);
    return NULL;
}

/* A pause makes no version, so it is no difference between two. */
json_t *job_get_diff(Call *call, GError **error) {
    g_autoptr(Job) job = call_job(call, error);
    g_autoptr(Job) from = job ? find_version(call, job, "from", error) : NULL;
    g_autoptr(Job) to = from ? find_version(call, job, "to", error) : NULL;
    if (!to)
        return NULL;
    json_auto_t *all = job_diff_versions(from, to, job);
    json_t *fields = json_array();
    for (size_t i = 0; i < json_array_size(all); i++) {
        const char *field = json_text_at(json_array_get(all, i), "field");
        bool stays = g_strv_contains((const char *[]){ "name", "set", "secret_keys", NULL }, field);
        if (!g_str_equal(field, "paused") && !(stays && call_flag(call, "rollback")))
            json_array_append(fields, json_array_get(all, i));
    }
    return json_pack("{so}", "fields", fields);
}

/* The job keeps its present name and pause, and what is secret now stays so. */
static bool plan_rollback(Plan *plan, void *name, GError **error) {
    Entry *entry = plan_stored_entry(plan, DEFINITION_JOB, name, error);
    if (!entry || !call_check_version(plan->call, entry->before.job->version, error))
        return false;
    const Job *job = entry->before.job;
    g_autoptr(Job) old = find_version(plan->call, job, "version", error);
    if (!old)
        return false;
    json_auto_t *written = job_to_json(old, VIEW_SECRETS);
    json_object_set_new(written, "app", json_string(job->app));
    json_object_set_new(written, "name", json_string(job->name));
    json_object_del(written, "paused");
    json_array_insert_new(json_object_get(written, "secret_keys"), 0,
                          json_string(SECRET_KEYS_STORED));
    plan->restores = true;
    if (!plan_put(plan, entry, written, error))
        return false;
    if (entry->action)
        entry->action = "rollback";
    return true;
}

json_t *job_rollback(Call *call, GError **error) {
    g_autofree char *name = call_job_name(call);
    g_autoptr(Plan) plan = plan_perform(call, plan_rollback, name, error);
    return plan ? view_job(call, entry_outcome(plan->written->pdata[0]).job, error) : NULL;
}
