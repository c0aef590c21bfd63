/* entries.c: what a plan knows of each name, read from the store when it is first asked for. */
#include "api/apply/plan.h"

static Entry *add_entry(Plan *plan, const char *name, Definition stored) {
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){ .name = g_strdup(name), .before = stored, .after.kind = stored.kind };
    g_hash_table_insert(plan->entries[stored.kind], entry->name, entry);
    return entry;
}

Entry *plan_entry(Plan *plan, DefinitionKind kind, const char *name, GError **error) {
    Entry *entry = g_hash_table_lookup(plan->entries[kind], name);
    if (entry)
        return entry;
    Definition stored;
    return definition_find(plan->call->store, kind, name, &stored, error)
               ? add_entry(plan, name, stored)
               : NULL;
}

Entry *plan_stored_entry(Plan *plan, DefinitionKind kind, const char *name, GError **error) {
    Entry *entry = plan_entry(plan, kind, name, error);
    if (!entry || entry->before.any)
        return entry;
    error_set(error, BELFRY_ERROR_NOT_FOUND, "there is no %s '%s'", definition_noun(entry->before),
              name);
    return NULL;
}

bool plan_load_jobs(Plan *plan, const GPtrArray *names, GError **error) {
    GHashTable *known = plan->entries[DEFINITION_JOB];
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < names->len; i++)
        if (!g_hash_table_contains(known, names->pdata[i]))
            g_hash_table_add(wanted, names->pdata[i]);
    if (g_hash_table_size(wanted) == 0)
        return true;
    g_autofree const char **list = (const char **)g_hash_table_get_keys_as_array(wanted, NULL);
    g_autoptr(GHashTable) found = store_find_jobs(plan->call->store, list, error);
    for (const char **name = list; found && *name; name++) {
        Job *job = g_hash_table_lookup(found, *name);
        add_entry(plan, *name,
                  (Definition){ .kind = DEFINITION_JOB, .job = job ? job_ref(job) : NULL });
    }
    return found != NULL;
}

Entry *plan_add_job(Plan *plan, Job *stored) {
    g_autofree char *name = job_full_name(stored);
    Entry *entry = g_hash_table_lookup(plan->entries[DEFINITION_JOB], name);
    if (entry)
        return entry;
    return add_entry(plan, name, (Definition){ .kind = DEFINITION_JOB, .job = job_ref(stored) });
}

Definition entry_outcome(const Entry *entry) {
    return entry->action || entry->renamed ? entry->after : entry->before;
}

void plan_change(Plan *plan, Entry *entry, const char *action, Definition after) {
    entry->action = action;
    entry->after = after;
    g_ptr_array_add(plan->changes, entry);
}

bool plan_require_sight(const Plan *plan, DefinitionKind kind, const char *name, GError **error) {
    g_autofree char *app = app_of_name(name);
    return (kind != DEFINITION_APP && kind != DEFINITION_JOB) ||
           caller_require(plan->call->caller, app, ROLE_VIEWER, error);
}
