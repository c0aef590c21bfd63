/* definitions.c: creating, replacing and removing one app, job, channel or calendar. */
#include "api/apply/plan.h"
#include "api/resources/operations.h"
#include "api/resources/shared.h"
#include "api/view/view.h"

static char *name_in_path(const Call *call, DefinitionKind kind) {
    if (kind == DEFINITION_JOB)
        return call_job_name(call);
    return g_strdup(kind == DEFINITION_APP ? call->app : call->name);
}

/* The body may repeat what the path says, but not contradict it. */
static bool take_from_path(json_t *written, const char *key, const char *value, GError **error) {
    const json_t *given = json_object_get(written, key);
    if (given && !json_is_null(given) && g_strcmp0(json_string_value(given), value) != 0)
        return error_set_at(error, key, "differs from the path's '%s'", value);
    json_object_set_new(written, key, json_string(value));
    return true;
}

static bool plan_put_one(Plan *plan, void *data, GError **error) {
    DefinitionKind kind = *(DefinitionKind *)data;
    const Call *call = plan->call;
    json_auto_t *written = json_copy(call->definition);
    json_object_del(written, "version");
    json_object_del(written, "status");
    if (!take_from_path(written, "name", kind == DEFINITION_APP ? call->app : call->name, error) ||
        (kind == DEFINITION_JOB && !take_from_path(written, "app", call->app, error)))
        return false;
    if (kind == DEFINITION_JOB && !plan_stored_entry(plan, DEFINITION_APP, call->app, error))
        return false;
    g_autofree char *name = name_in_path(call, kind);
    Entry *entry = plan_entry(plan, kind, name, error);
    if (!entry)
        return false;
    /* The version is checked after plan_put, which finds the job that a rename is about. A body
     * made for another version may be invalid for this one, so "stale" comes before "invalid". */
    g_autoptr(GError) refusal = NULL;
    bool is_put = plan_put(plan, entry, written, &refusal);
    if ((is_put || refusal->code == BELFRY_ERROR_INVALID) &&
        !call_check_version(call, definition_version(entry->before), error))
        return false;
    if (!is_put)
        g_propagate_error(error, g_steal_pointer(&refusal));
    return is_put;
}

static json_t *view_definition(const Call *call, Definition definition, GError **error) {
    switch (definition.kind) {
    case DEFINITION_APP:
        return view_app(call, definition.app, error);
    case DEFINITION_JOB:
        return view_job(call, definition.job, error);
    case DEFINITION_CHANNEL:
        return view_channel(definition.channel);
    case DEFINITION_CALENDAR:
        return view_calendar(call, definition.calendar);
    }
    g_assert_not_reached();
}

static json_t *put(Call *call, DefinitionKind kind, GError **error) {
    g_autoptr(Plan) plan = plan_perform(call, plan_put_one, &kind, error);
    if (!plan)
        return NULL;
    const Entry *entry = plan->written->pdata[0];
    call->created = !entry->before.any && !call_flag(call, "dry_run");
    json_t *view = view_definition(call, entry_outcome(entry), error);
    json_t *warnings = json_object_get(json_object_get(view, "status"), "warnings");
    if (warnings)
        warn_of_request(plan, warnings);
    return view;
}

static bool plan_remove_one(Plan *plan, void *data, GError **error) {
    DefinitionKind kind = *(DefinitionKind *)data;
    g_autofree char *name = name_in_path(plan->call, kind);
    Entry *entry = plan_stored_entry(plan, kind, name, error);
    return entry && call_check_version(plan->call, definition_version(entry->before), error) &&
           plan_remove(plan, entry, error);
}

static json_t *remove_one(Call *call, DefinitionKind kind, GError **error) {
    g_autoptr(Plan) plan = plan_perform(call, plan_remove_one, &kind, error);
    return plan ? json_object() : NULL;
}

json_t *app_put(Call *call, GError **error) {
    return put(call, DEFINITION_APP, error);
}

json_t *job_put(Call *call, GError **error) {
    return put(call, DEFINITION_JOB, error);
}

json_t *channel_put(Call *call, GError **error) {
    return put(call, DEFINITION_CHANNEL, error);
}

json_t *calendar_put(Call *call, GError **error) {
    return put(call, DEFINITION_CALENDAR, error);
}

json_t *app_delete(Call *call, GError **error) {
    return remove_one(call, DEFINITION_APP, error);
}

json_t *job_delete(Call *call, GError **error) {
    return remove_one(call, DEFINITION_JOB, error);
}

json_t *channel_delete(Call *call, GError **error) {
    return remove_one(call, DEFINITION_CHANNEL, error);
}

json_t *calendar_delete(Call *call, GError **error) {
    return remove_one(call, DEFINITION_CALENDAR, error);
}
