/* jobs.c: reading jobs. */
#include "api/resources/operations.h"
#include "api/view/view.h"
#include "model/file/job_file.h"
#include "model/text/yaml.h"

static Filter filter_of(const Call *call, const char *member, const char *only,
                        const char *without) {
    const char *value = call_text(call, member);
    if (!value)
        return FILTER_ANY;
    if (g_str_equal(value, only))
        return FILTER_ONLY;
    return g_strcmp0(value, without) == 0 ? FILTER_WITHOUT : FILTER_ANY;
}

json_t *jobs_list(Call *call, GError **error) {
    g_autoptr(GArray) app_ids = NULL;
    if (!call_app_ids(call, &app_ids, error))
        return NULL;
    JobQuery query = {
        .app_ids = app_ids,
        .search = call_text(call, "q"),
        .tag = call_text(call, "tag"),
        .owner = call_text(call, "owner"),
        .workflows = filter_of(call, "kind", "workflow", "job"),
        .paused = filter_of(call, "state", "paused", "active"),
        .failing = filter_of(call, "state", "failing", NULL),
        .now_ms = call->now_ms,
        .after_name = call_text(call, "cursor"),
        .limit = call_limit(call) + 1,
    };
    int32_t id = (int32_t)call_integer(call, "id", 0);
    if (id) {
        query.order = JOBS_BY_ID;
        query.after_id = id - 1;
        query.limit = 1;
    }
    json_t *items = view_jobs(call, &query, error);
    if (id && json_integer_value(json_object_get(json_array_get(items, 0), "id")) != id)
        json_array_clear(items);
    return items ? call_page(call, items, "app", "name") : NULL;
}

json_t *job_get(Call *call, GError **error) {
    g_autoptr(Job) job = call_job(call, error);
    return job ? view_job(call, job, error) : NULL;
}

json_t *job_get_yaml(Call *call, GError **error) {
    g_autoptr(Job) job = call_job(call, error);
    if (!job)
        return NULL;
    json_t *written = view_job_for_file(call, job);
    json_object_del(written, "id");
    json_auto_t *file = json_pack("{s[o]}", job->spec->steps ? "workflows" : "jobs", written);
    json_auto_t *escaped = job_file_escape(file);
    g_autofree char *yaml = yaml_write(escaped);
    return json_pack("{ss}", "yaml", yaml);
}
