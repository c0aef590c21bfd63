/* apply.c: a whole job file, applied or not at all. */
#include "api/apply/group_changes.h"
#include "api/apply/groups.h"
#include "api/apply/imported.h"
#include "api/apply/operations.h"
#include "api/apply/plan.h"
#include "api/view/view.h"
#include "model/file/job_file.h"
#include "model/text/yaml.h"
#include "store/people/access.h"

static const struct {
    const char *key;
    DefinitionKind kind;
} lists[] = {
    { "channels", DEFINITION_CHANNEL }, { "calendars", DEFINITION_CALENDAR },
    { "apps", DEFINITION_APP },         { "jobs", DEFINITION_JOB },
    { "workflows", DEFINITION_JOB },
};

static GPtrArray *names_in(const json_t *list, DefinitionKind kind) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *written = json_array_get(list, i);
        const char *name = json_text_at(written, "name");
        g_ptr_array_add(names, kind == DEFINITION_JOB
                                   ? g_strconcat(json_text_at(written, "app"), "/", name, NULL)
                                   : g_strdup(name));
    }
    return names;
}

/* False if planning cannot go on. It may go on with *error set, to find more problems. */
static bool plan_list(Plan *plan, const json_t *list, const char *key, DefinitionKind kind,
                      GError **error) {
    g_autoptr(GPtrArray) names = names_in(list, kind);
    GError *problem = NULL;
    if (kind == DEFINITION_JOB && !plan_load_jobs(plan, names, &problem))
        return plan_note_problem(plan, NULL, problem, error);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *place = g_strdup_printf("%s[%u]", key, i);
        Entry *entry = plan_entry(plan, kind, names->pdata[i], &problem);
        if (entry && plan_put(plan, entry, json_array_get(list, i), &problem))
            entry->place = g_steal_pointer(&place);
        else if (!plan_note_problem(plan, place, g_steal_pointer(&problem), error))
            return false;
    }
    return true;
}

static bool prune(Plan *plan, DefinitionKind kind, GError **error) {
    g_auto(GStrv) marked = store_marked(plan->call->store, kind, plan->context.set, error);
    if (!marked)
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (char **name = marked; *name; name++)
        g_ptr_array_add(names, *name);
    if (kind == DEFINITION_JOB && !plan_load_jobs(plan, names, error))
        return false;
    for (char **name = marked; *name; name++) {
        Entry *entry = plan_entry(plan, kind, *name, error);
        if (!entry)
            return false;
        if (!entry->before.any || entry->written || entry->renamed)
            continue;
        if (!plan_require_sight(plan, kind, *name, NULL))
            return error_set(error, BELFRY_ERROR_FORBIDDEN,
                             "cannot prune the set '%s': it reaches into an app on which you have "
                             "no role",
                             plan->context.set);
        if (!plan_remove(plan, entry, error)) {
            g_prefix_error(error, "cannot prune the set '%s': ", plan->context.set);
            return false;
        }
    }
    return true;
}

static bool plan_file(Plan *plan, void *given, GError **error) {
    const Call *call = plan->call;
    json_auto_t *file = json_copy(given);
    bool is_import = json_is_integer(json_object_get(file, "run_ids_above"));
    if (is_import &&
        json_object_set_new(file, "apps",
                            yield_app_ids(call, json_object_get(file, "apps"), error)) != 0)
        return false;
    plan->context.set = call_text(call, "set");
    plan->context.start_paused = call_flag(call, "paused");
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (!plan_list(plan, json_object_get(file, lists[i].key), lists[i].key, lists[i].kind,
                       error))
            return false;
    if (*error)
        return false;

    if (!plan_imported(plan, file, error) ||
        !plan_groups(plan, json_object_get(file, "groups"), error))
        return false;
    for (int kind = 0; call_flag(call, "prune") && kind < DEFINITION_KINDS; kind++)
        if (!prune(plan, (DefinitionKind)kind, error))
            return false;
    return true;
}

static json_t *view_changes(const Plan *plan) {
    json_t *changes = json_array();
    for (guint i = 0; i < plan->changes->len; i++) {
        const Entry *entry = plan->changes->pdata[i];
        json_array_append_new(
            changes, json_pack("{ss ss ss sO*}", "action", entry->action, "kind",
                               definition_noun(entry->after.any ? entry->after : entry->before),
                               "name", entry->name, "fields", entry->fields));
    }
    for (guint i = 0; i < plan->users->len; i++)
        json_array_append_new(changes,
                              json_pack("{ss ss ss}", "action", "create", "kind", "user", "name",
                                        ((Principal *)plan->users->pdata[i])->name));
    groups_show(plan, changes);
    return changes;
}

static bool check_request(const Call *call, GError **error) {
    const char *set = call_text(call, "set");
    if (call_flag(call, "prune") && !set)
        return error_set_at(error, "prune", "needs `set`, which says what may be removed");
    if (set && !name_check(set, error))
        return error_at(error, "set");
    return job_file_check(json_object_get(call->input, "file"), error);
}

json_t *file_apply(Call *call, GError **error) {
    if (!check_request(call, error))
        return NULL;
    g_autoptr(Plan) plan =
        plan_perform(call, plan_file, json_object_get(call->input, "file"), error);
    if (!plan)
        return NULL;
    int unchanged = plan->unchanged_groups;
    for (guint i = 0; i < plan->written->len; i++)
        unchanged += !((Entry *)plan->written->pdata[i])->action;
    json_t *warnings = json_array();
    warn_of_yielded_ids(plan, warnings);
    warn_of_plan(plan, warnings);
    return json_pack("{so si so}", "changes", view_changes(plan), "unchanged", unchanged,
                     "warnings", warnings);
}

/* People also paste a list of jobs, or one, with no `jobs:` above. Takes `pasted`. */
static json_t *as_job_file(json_t *pasted) {
    if (json_object_get(pasted, "name"))
        pasted = json_pack("[o]", pasted);
    if (!json_is_array(pasted))
        return pasted;
    bool are_workflows = json_object_get(json_array_get(pasted, 0), "steps") != NULL;
    return json_pack("{so}", are_workflows ? "workflows" : "jobs", pasted);
}

/* A job is pasted into a form that has an app of its own, so it need not name one. */
static bool check_pasted(const json_t *file, GError **error) {
    json_auto_t *whole = json_deep_copy(file);
    json_auto_t *any_app = json_pack("{ss}", "app", "app");
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        json_t *list = json_object_get(whole, lists[i].key);
        for (size_t j = 0; lists[i].kind == DEFINITION_JOB && j < json_array_size(list); j++)
            json_object_update_missing(json_array_get(list, j), any_app);
    }
    return job_file_check(whole, error);
}

json_t *file_parse(Call *call, GError **error) {
    const char *text = call_text(call, "text");
    json_t *pasted = yaml_read(text, strlen(text), error);
    if (!pasted)
        return NULL;
    json_auto_t *written = as_job_file(pasted);
    json_auto_t *file = job_file_expand(written, NULL, NULL, error);
    return file && check_pasted(file, error) ? json_incref(file) : NULL;
}

json_t *file_get_schema(Call *call, GError **error G_GNUC_UNUSED) {
    ReviseContext context = call_revise_context(call);
    return job_file_schema(&context);
}
