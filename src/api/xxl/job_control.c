/* Starting, stopping, triggering and removing jobs. */
#include "api/xxl/actions.h"

#include "import/draft.h"

static json_t *post(const Call *call, const Job *job, const char *verb, json_t *input,
                    GError **error) {
    return xxl_invoke(call, "POST", input, error, "/apps/%s/jobs/%s/%s", job->app, job->name, verb);
}

json_t *xxl_start_job(Call *call, json_t *form, GError **error) {
    g_autoptr(Job) job = xxl_find_job(call, form, "id", error);
    if (job && job->when == WHEN_ON_DEMAND) {
        error_set(error, BELFRY_ERROR_CONFLICT, "job %d has no schedule to start", job->id);
        return NULL;
    }
    return job ? post(call, job, "resume", NULL, error) : NULL;
}

json_t *xxl_stop_job(Call *call, json_t *form, GError **error) {
    g_autoptr(Job) job = xxl_find_job(call, form, "id", error);
    if (!job)
        return NULL;
    /* A job with no schedule shows as stopped already, and a pause would keep it from running as a
     * child. */
    if (job->when == WHEN_ON_DEMAND)
        return caller_require(call->caller, job->app, ROLE_OPERATOR, error) ? json_null() : NULL;
    return post(call, job, "pause", NULL, error);
}

json_t *xxl_trigger_job(Call *call, json_t *form, GError **error) {
    g_autoptr(Job) job = xxl_find_job(call, form, "id", error);
    if (!job)
        return NULL;
    g_auto(GStrv) addresses = draft_split(xxl_row_text(form, "addressList"));
    return post(call, job, "trigger",
                json_pack("{ss ss*}", "params", xxl_row_text(form, "executorParam"), "executor",
                          addresses[0]),
                error);
}

json_t *xxl_remove_job(Call *call, json_t *form, GError **error) {
    g_autoptr(Job) job = xxl_find_job(call, form, "id", error);
    if (job)
        return xxl_invoke(call, "DELETE", NULL, error, "/apps/%s/jobs/%s", job->app, job->name);
    if (!g_error_matches(*error, BELFRY_ERROR, BELFRY_ERROR_NOT_FOUND))
        return NULL;
    g_clear_error(error);
    return json_null();
}
