/* commit.c: makes a plan, and commits it with its audit entries. */
#include "api/apply/group_changes.h"
#include "api/apply/plan.h"
#include "api/call/audit.h"
#include "store/people/access.h"

enum {
    REHEARSED_MAX = 100
};

static void entry_free(void *pointer) {
    Entry *entry = pointer;
    definition_clear(&entry->before);
    definition_clear(&entry->after);
    json_decref(entry->fields);
    json_decref(entry->written);
    g_free(entry->place);
    g_free(entry->not_from);
    g_free(entry->name);
    g_free(entry);
}

void plan_free(Plan *plan) {
    if (!plan)
        return;
    for (int kind = 0; kind < DEFINITION_KINDS; kind++)
        g_hash_table_unref(plan->entries[kind]);
    g_ptr_array_unref(plan->written);
    g_ptr_array_unref(plan->changes);
    g_ptr_array_unref(plan->users);
    json_decref(plan->groups);
    g_free(plan);
}

static Plan *make_plan(Call *call, Planner planner, void *data, GError **error) {
    g_autoptr(Plan) plan = g_new0(Plan, 1);
    plan->call = call;
    plan->context = call_revise_context(call);
    for (int kind = 0; kind < DEFINITION_KINDS; kind++)
        plan->entries[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
    plan->written = g_ptr_array_new();
    plan->changes = g_ptr_array_new();
    plan->groups = json_array();
    plan->users = g_ptr_array_new_with_free_func((GDestroyNotify)principal_free);

    GError *failure = NULL; /* Problems are collected in it, so it cannot be left out. */
    if (!store_revision(call->store, &plan->revision, &failure) || !planner(plan, data, &failure) ||
        !plan_own_jobs(plan, &failure) || !plan_carry_renames(plan, &failure) ||
        !plan_check(plan, &failure)) {
        g_propagate_error(error, failure);
        return NULL;
    }
    for (guint i = 0; i < MIN(plan->changes->len, DIFFS_MAX); i++) {
        Entry *entry = plan->changes->pdata[i];
        if (!entry->fields)
            entry->fields = definition_diff(entry->before, entry->after);
    }
    return g_steal_pointer(&plan);
}

/* Only the store knows whether a given id is free, or an app has jobs. So a dry run is written and
 * rolled back, unless that would hold others up for nothing. */
static bool needs_writing(const Plan *plan) {
    if (!call_flag(plan->call, "dry_run") || plan->changes->len <= REHEARSED_MAX)
        return plan->changes->len || plan->users->len || json_array_size(plan->groups) ||
               plan->run_ids_above;
    for (guint i = 0; i < plan->changes->len; i++) {
        const Entry *entry = plan->changes->pdata[i];
        Definition after = entry->after;
        if ((after.kind == DEFINITION_APP &&
             (!after.app || (!entry->before.app && after.app->id))) ||
            (after.kind == DEFINITION_JOB && !entry->before.job && after.job->id))
            return true;
    }
    return false;
}

static GArray *audit_plan(const Plan *plan) {
    GArray *trail = audit_array_new();
    for (guint i = 0; i < plan->changes->len; i++) {
        const Entry *entry = plan->changes->pdata[i];
        DefinitionKind kind = entry->before.kind;
        g_autofree char *app =
            kind == DEFINITION_APP || kind == DEFINITION_JOB ? app_of_name(entry->name) : NULL;
        json_t *fields = entry->fields ? json_incref(entry->fields)
                                       : definition_diff(entry->before, entry->after);
        const char *noun = definition_noun(entry->after.any ? entry->after : entry->before);
        audit_append(trail, plan->call, (Act){ entry->action, noun, entry->name, app, fields });
    }
    for (guint i = 0; i < plan->users->len; i++) {
        const Principal *user = plan->users->pdata[i];
        json_t *fields = json_pack("[o]", audit_field("roles", NULL, user->roles));
        audit_append(trail, plan->call, (Act){ "create", "user", user->name, NULL, fields });
    }
    groups_audit(plan, trail);
    return trail;
}

/* Apps that bring their ids go first, so that no other is given one of those. */
static bool put_apps(const Plan *plan, Edit *edit, GError **error) {
    g_autoptr(GQueue) apps = g_queue_new();
    for (guint i = 0; i < plan->changes->len; i++) {
        Entry *entry = plan->changes->pdata[i];
        if (entry->after.kind == DEFINITION_APP && entry->after.app)
            (entry->after.app->id ? g_queue_push_head : g_queue_push_tail)(apps, entry);
    }
    for (const Entry *entry; (entry = g_queue_pop_head(apps));)
        if (!edit_put_app(edit, entry->before.app, entry->after.app, error))
            return false;
    return true;
}

static bool put_all(const Plan *plan, Edit *edit, DefinitionKind kind, GError **error) {
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(JobPut));
    for (guint i = 0; i < plan->changes->len; i++) {
        const Entry *entry = plan->changes->pdata[i];
        if (entry->after.kind != kind || !entry->after.any)
            continue;
        if (kind == DEFINITION_JOB)
            g_array_append_vals(jobs, &(JobPut){ entry->before.job, entry->after.job }, 1);
        else if (!definition_put(edit, entry->before, entry->after, error))
            return false;
    }
    return jobs->len == 0 || edit_put_jobs(edit, (const JobPut *)jobs->data, jobs->len, error);
}

static bool remove_all(const Plan *plan, Edit *edit, DefinitionKind kind, GError **error) {
    for (guint i = 0; i < plan->changes->len; i++) {
        const Entry *entry = plan->changes->pdata[i];
        if (entry->after.kind == kind && !entry->after.any &&
            !edit_remove(edit, kind, entry->name, error))
            return false;
    }
    return true;
}

/* Does what can be done for the jobs before the edit begins, since others wait for that. */
static GHashTable *prepare_jobs(const Plan *plan) {
    GHashTable *prepared = prepared_jobs_new();
    for (guint i = 0; i < plan->changes->len; i++) {
        const Entry *entry = plan->changes->pdata[i];
        if (entry->after.kind == DEFINITION_JOB && entry->after.job)
            prepared_jobs_add(prepared, entry->after.job);
    }
    return prepared;
}

static bool may_name(const char *name, const void *caller) {
    return caller_sees_job(caller, name);
}

static bool write_plan(const Plan *plan, Edit *edit, GError **error) {
    edit_filter_names(edit, may_name, plan->call->caller);
    for (guint i = 0; i < plan->users->len; i++)
        if (!store_put_principal(plan->call->store, plan->users->pdata[i], error))
            return false;
    return groups_write(plan, error) && put_all(plan, edit, DEFINITION_CHANNEL, error) &&
           put_all(plan, edit, DEFINITION_CALENDAR, error) && put_apps(plan, edit, error) &&
           remove_all(plan, edit, DEFINITION_JOB, error) &&
           put_all(plan, edit, DEFINITION_JOB, error) &&
           remove_all(plan, edit, DEFINITION_APP, error) &&
           remove_all(plan, edit, DEFINITION_CALENDAR, error) &&
           remove_all(plan, edit, DEFINITION_CHANNEL, error) &&
           (!plan->run_ids_above || edit_raise_run_ids(edit, plan->run_ids_above, error));
}

/* The plan is made before the edit begins, since other edits wait for that, and on SQLite firings
 * too. If another edit came between, the plan is made again inside this one, where none can. */
Plan *plan_commit(Call *call, Planner planner, void *data, GError **error) {
    g_autoptr(Plan) plan = make_plan(call, planner, data, error);
    if (!plan)
        return NULL;
    /* What is found unchanged may be an earlier try's commit, which a standby still lacks. */
    if (!needs_writing(plan))
        return call_flag(call, "dry_run") || store_confirm(call->store, error)
                   ? g_steal_pointer(&plan)
                   : NULL;
    g_autoptr(GArray) trail = audit_plan(plan);

    g_autoptr(GHashTable) prepared = prepare_jobs(plan);
    g_autoptr(Edit) edit = store_edit(call->store, call->caller->by, call->now_ms, error);
    int64_t revision = 0;
    if (!edit || !store_revision(call->store, &revision, error))
        return NULL;
    if (revision != plan->revision + 1) { /* The edit has raised it. */
        plan_free(plan);
        plan = make_plan(call, planner, data, error);
        if (!plan)
            return NULL;
        g_array_unref(trail);
        trail = audit_plan(plan);
    } else {
        edit_use_prepared(edit, prepared);
    }
    if (!write_plan(plan, edit, error))
        return NULL;
    if (!call_flag(call, "dry_run") &&
        !(edit_add_audit(edit, trail, error) && edit_commit(edit, &plan->revision, error)))
        return NULL;
    return g_steal_pointer(&plan);
}

Plan *plan_perform(Call *call, Planner planner, void *data, GError **error) {
    Plan *plan = plan_commit(call, planner, data, error);
    if (plan && !call_flag(call, "dry_run"))
        owner_await_revision(call->host->owner, plan->revision);
    return plan;
}
