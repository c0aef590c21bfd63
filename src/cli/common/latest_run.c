#include "cli/common/latest_run.h"

#define TRIED "running,succeeded,failed,timed-out,killed,lost"

static const char *start_of(const json_t *run) {
    return string_at(run, value_at(run, "started") ? "started" : "ended");
}

/* Takes the filter. The matching run with the highest id replaces *latest, if it started later. */
static bool consider(Cli *cli, const char *job, json_t *filter, json_t **latest, GError **error) {
    json_auto_t *query = json_pack("{ss ss ss}", "job", job, "limit", "1", "state", TRIED);
    json_object_update_new(query, filter);
    json_auto_t *page = rest_call(cli, &(RestCall){ .path = "/runs", .query = query }, error);
    json_t *run = json_array_get(value_at(page, "items"), 0);
    if (run && !value_at(run, "cancelled") &&
        (!*latest || strcmp(start_of(run), start_of(*latest)) > 0)) {
        json_decref(*latest);
        *latest = json_incref(run);
    }
    return page;
}

/* The highest id is not enough, since a delayed firing's id dates from its trigger. */
json_t *latest_run_of(Cli *cli, const char *job, GError **error) {
    json_auto_t *latest = NULL;
    if (!consider(cli, job, json_object(), &latest, error) ||
        !consider(cli, job, json_pack("{ss}", "state", "running"), &latest, error))
        return NULL;
    g_autofree char *path = rest_job_path(cli, job, "", NULL);
    json_auto_t *shown = path ? rest_call(cli, &(RestCall){ .path = path }, NULL) : NULL;
    json_int_t firing = json_integer_value(value_at(shown, "status.last_firing"));
    if (firing && !consider(cli, job, json_pack("{so}", "firing", json_sprintf("%lld", firing)),
                            &latest, error))
        return NULL;
    if (!latest)
        error_set(error, BELFRY_ERROR_NOT_FOUND, "%s has not run", job);
    return json_incref(latest);
}
