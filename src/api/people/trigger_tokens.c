#include "api/people/trigger_tokens.h"

#include "store/definitions/definitions.h"

enum {
    JOBS_MAX = 100 /* Each request of the token reads the whole list. */
};

json_t *trigger_jobs_find(const Call *call, const json_t *names, GError **error) {
    if (json_array_size(names) == 0 || json_array_size(names) > JOBS_MAX) {
        error_set_at(error, "jobs", "must name 1 to %d jobs", JOBS_MAX);
        return NULL;
    }
    json_auto_t *jobs = json_array();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        g_autoptr(Job) job = call_find_job(call, name, ROLE_OPERATOR, error);
        if (!job) {
            error_at(error, "jobs[%zu]", i);
            return NULL;
        }
        if (g_hash_table_add(seen, GINT_TO_POINTER(job->id)))
            json_array_append_new(
                jobs, json_pack("{si si ss}", "id", job->id, "app_id", job->app_id, "name", name));
    }
    return json_incref(jobs);
}

json_t *trigger_jobs_names(const json_t *jobs) {
    json_t *names = json_array();
    for (size_t i = 0; i < json_array_size(jobs); i++)
        json_array_append(names, json_object_get(json_array_get(jobs, i), "name"));
    return names;
}

bool trigger_jobs_show(Store *store, const json_t *jobs, json_t *view, GError **error) {
    json_auto_t *present = json_array();
    json_auto_t *removed = json_array();
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *held = json_array_get(jobs, i);
        g_autoptr(GError) failure = NULL;
        g_autoptr(Job) job = store_find_job_id(
            store, (int32_t)json_integer_value(json_object_get(held, "id")), &failure);
        if (!job && failure->code != BELFRY_ERROR_NOT_FOUND) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        if (job && job->app_id == json_integer_value(json_object_get(held, "app_id")))
            json_array_append_new(present, json_sprintf("%s/%s", job->app, job->name));
        else
            json_array_append(removed, json_object_get(held, "name"));
    }
    json_object_set(view, "jobs", present);
    json_set_unless_empty(view, "removed_jobs", removed);
    return true;
}
