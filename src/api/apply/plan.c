/* plan.c: puts and removes definitions in a plan, if its caller has the right. */
#include "api/apply/plan.h"

#include "model/fields/secret.h"
#include "model/text/pasted_values.h"

enum {
    PROBLEMS_MAX = 20
};

/* Whether the change to an app could send its token to a new address. */
static bool changes_reach(Definition before, Definition after) {
    json_auto_t *fields = definition_diff(before, after);
    size_t index = 0;
    json_t *change = NULL;
    json_array_foreach(fields, index, change) {
        const char *field = json_string_value(json_object_get(change, "field"));
        if (g_str_has_prefix(field, "addresses") || g_str_has_prefix(field, "discovery"))
            return true;
    }
    return before.app->auth != after.app->auth;
}

/* Nothing but the node's own agent may become an executor of `local`. */
static bool check_local_app(const App *before, const App *after, const json_t *written,
                            GError **error) {
    bool sets_token = before ? g_strcmp0(before->token, after->token) != 0
                             : json_is_string(json_object_get(written, "token"));
    if (after->auth == APP_AUTH_TOKEN && !sets_token && !after->addresses &&
        after->discovery.kind == DISCOVERY_NONE)
        return true;
    return error_set(error, BELFRY_ERROR_INVALID,
                     "the app '" APP_LOCAL "' is for the agent of `belfry serve --agent`, so it "
                     "takes no auth, token, addresses or discovery");
}

static bool require_right_to_change(const Plan *plan, const Entry *entry, Definition after,
                                    GError **error) {
    const Caller *caller = plan->call->caller;
    Definition before = entry->before;
    if (before.kind == DEFINITION_JOB)
        return (!before.job || caller_require(caller, before.job->app, ROLE_EDITOR, error)) &&
               (!after.job || caller_require(caller, after.job->app, ROLE_EDITOR, error));
    if (before.kind != DEFINITION_APP || !before.app || !after.app)
        return caller_require(caller, ALL_APPS, ROLE_ADMIN, error);
    if (!caller_require(caller, entry->name, ROLE_ADMIN, error))
        return false;
    return caller_has(caller, ALL_APPS, ROLE_ADMIN) || !changes_reach(before, after) ||
           error_set(error, BELFRY_ERROR_FORBIDDEN,
                     "changing auth, addresses or discovery needs the role admin on all apps");
}

static bool check_masks(const Plan *plan, const Entry *entry, GError **error) {
    if (plan->restores || !entry->before.any || !has_edited_mask(entry->written))
        return true;
    json_auto_t *plain = definition_to_json(entry->before, VIEW_SECRETS);
    json_auto_t *masked = definition_to_json(entry->before, VIEW_BRIEF);
    return check_masks_whole(entry->written, plain, masked, error);
}

bool plan_put(Plan *plan, Entry *entry, const json_t *written, GError **error) {
    DefinitionKind kind = entry->before.kind;
    if (!plan_require_sight(plan, kind, entry->name, error) ||
        (kind == DEFINITION_JOB && !plan_follow_rename(plan, entry, written, error)))
        return false;
    if (entry->written || entry->renamed)
        return error_set_at(error, "name", "another entry also stands for '%s'", entry->name);
    entry->written = json_incref((json_t *)written);
    g_ptr_array_add(plan->written, entry);
    if (!check_masks(plan, entry, error))
        return false;

    bool is_local = kind == DEFINITION_APP && g_str_equal(entry->name, APP_LOCAL);
    ReviseContext context = plan->context;
    context.has_shared_token &= !is_local;
    bool changed = false;
    Definition after = definition_revise(entry->before, written, &context, &changed, error);
    if (!after.any)
        pasted_explain(written, error);
    bool allowed = after.any && (!changed || require_right_to_change(plan, entry, after, error)) &&
                   (!is_local || check_local_app(entry->before.app, after.app, written, error));
    if (allowed && changed)
        plan_change(plan, entry, entry->before.any ? "update" : "create", after);
    else
        definition_clear(&after);
    return allowed;
}

bool plan_remove(Plan *plan, Entry *entry, GError **error) {
    Definition nothing = { .kind = entry->before.kind };
    if (!require_right_to_change(plan, entry, nothing, error))
        return false;
    plan_change(plan, entry, "remove", nothing);
    return true;
}

bool plan_note_problem(Plan *plan, const char *place, GError *problem, GError **error) {
    if (!g_error_matches(problem, BELFRY_ERROR, BELFRY_ERROR_INVALID)) {
        g_clear_error(error);
        g_clear_pointer(&plan->call->problems, json_decref);
        if (place)
            error_at(&problem, "%s", place);
        g_propagate_error(error, problem);
        return false;
    }
    if (place)
        error_at(&problem, "%s", place);
    if (!plan->call->problems)
        plan->call->problems = json_array();
    json_array_append_new(plan->call->problems, problem_of_error(problem));
    if (*error)
        g_error_free(problem);
    else
        *error = problem;
    return json_array_size(plan->call->problems) < PROBLEMS_MAX;
}
