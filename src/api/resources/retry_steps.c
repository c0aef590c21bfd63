/* retry_steps.c: which steps of a workflow's run a retry would run, and going on without one. */
#include <inttypes.h>

#include "api/call/audit.h"
#include "api/resources/operations.h"
#include "api/resources/shared.h"
#include "engine/retry_steps.h"
#include "model/partition.h"
#include "store/format.h"

static bool is_pending(const json_t *step) {
    return g_strcmp0(json_text_at(step, "state"), run_state_name(RUN_PENDING)) == 0;
}

/* While no step fails, one that waits for a failure is skipped, and so is one that waits for the
 * success of a skipped one. */
static bool is_skipped(const json_t *step, const json_t *skipped) {
    const char *when = json_text_at(step, "when");
    const json_t *needs = json_object_get(step, "needs");
    for (size_t i = 0; g_str_equal(when, "success") && i < json_array_size(needs); i++)
        if (json_object_get(skipped, json_string_value(json_array_get(needs, i))))
            return true;
    return g_str_equal(when, "failure");
}

/* The steps that are skipped if none fails, as a set of names. */
static json_t *skipped_if_all_succeed(const json_t *steps) {
    json_t *skipped = json_object();
    for (size_t known = SIZE_MAX; known != json_object_size(skipped);) {
        known = json_object_size(skipped);
        for (size_t i = 0; i < json_array_size(steps); i++) {
            const json_t *step = json_array_get(steps, i);
            if (is_pending(step) && is_skipped(step, skipped))
                json_object_set_new(skipped, json_text_at(step, "name"), json_true());
        }
    }
    return skipped;
}

static bool check_retry(const Run *run, const json_t *steps, const char *from, GError **error) {
    if (!steps)
        return error_set(error, BELFRY_ERROR_CONFLICT, "run %" PRId64 " has no steps", run->id);
    if (!run_state_is_final(run->state))
        return error_set(error, BELFRY_ERROR_CONFLICT, "run %" PRId64 " has not ended", run->id);
    for (size_t i = 0; from && i < json_array_size(steps); i++)
        if (g_str_equal(json_text_at(json_array_get(steps, i), "name"), from))
            return true;
    return !from || error_set_at(error, "step", "run %" PRId64 " has no step '%s'", run->id, from);
}

json_t *run_get_retry_steps(Call *call, GError **error) {
    g_auto(Run) run = { 0 };
    g_autofree char *job = NULL;
    if (!find_run(call, ROLE_VIEWER, &run, &job, error))
        return NULL;
    json_auto_t *view = run_to_json(&run, job);
    const json_t *ended = json_object_get(view, "steps");
    if (!check_retry(&run, ended, call_text(call, "step"), error))
        return NULL;
    json_auto_t *steps = workflows_steps_for_retry(ended, call_text(call, "step"));
    json_auto_t *skipped = skipped_if_all_succeed(steps);
    json_t *certain = json_array();
    json_t *on_failure = json_array();
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        const char *name = json_text_at(step, "name");
        if (is_pending(step))
            json_array_append_new(json_object_get(skipped, name) ? on_failure : certain,
                                  json_string(name));
    }
    return json_pack("{so so}", "steps", certain, "on_failure", on_failure);
}

json_t *run_skip_step(Call *call, GError **error) {
    g_auto(Run) run = { 0 };
    g_autofree char *job = NULL;
    if (!find_run(call, ROLE_OPERATOR, &run, &job, error))
        return NULL;
    json_auto_t *view = run_to_json(&run, job);
    if (!json_object_get(view, "steps")) {
        error_set(error, BELFRY_ERROR_CONFLICT, "run %" PRId64 " has no steps", run.id);
        return NULL;
    }
    Command command = {
        .kind = COMMAND_SKIP,
        .job_id = run.job_id,
        .partition = run_id_partition(run.id),
        .run_id = run.id,
        .by = call->caller->by,
        .step = call_text(call, "step"),
    };
    int64_t going_on = 0;
    /* The first release would pass over all that follows the step, and report a success. */
    if (!store_raise_format(call->store, 2, "skipping a step", error) ||
        !owner_command(call->host->owner, &command, &going_on, error))
        return NULL;
    audit_command(call, "skip", job, run.id);
    return view_run(call, going_on, error);
}
