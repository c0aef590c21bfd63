/* pause.c: pausing and resuming one job, several, or all of an app's. */
#include "api/apply/plan.h"
#include "api/call/audit.h"
#include "api/resources/operations.h"
#include "api/view/view.h"
#include "schedule/duration.h"
#include "schedule/instant.h"

typedef struct {
    const char *action;
    Job *(*change)(const Job *stored, const PauseRequest *request, bool *changed, GError **error);
} Switch;

static const Switch pause_switch = { "pause", job_pause };
static const Switch resume_switch = { "resume", job_resume };

typedef struct {
    const Switch *how;
    GPtrArray *entries; /* Of Entry: all that were asked for. */
    int64_t at_ms;
    json_t *warnings;
    json_t *fields; /* For the audit trail: the same for each job. */
} Request;

static bool switch_job(Plan *plan, Request *request, Entry *entry, GError **error) {
    if (entry->action)
        return true; /* The request names the job twice. */
    const Call *call = plan->call;
    const Job *stored = entry->before.job;
    if (stored->unreadable)
        return error_set(error, BELFRY_ERROR_CONFLICT, "%s cannot be read: %s", entry->name,
                         stored->unreadable);
    PauseRequest asked = {
        .now_ms = call->now_ms,
        .reason = call_text(call, "reason"),
        .by = call->caller->by,
        .with_app = call_text(call, "app") != NULL,
    };
    if (!call_time(call, "at", stored->spec->zone, &asked.at_ms, error))
        return false;
    if (request->entries->len && asked.at_ms != request->at_ms)
        return error_set_at(error, "at",
                            "these jobs are in different zones, so give the time with its offset");
    request->at_ms = asked.at_ms;
    bool changed = false;
    g_autoptr(Job) job = request->how->change(stored, &asked, &changed, error);
    if (!job) {
        g_prefix_error(error, "%s: ", entry->name);
        return false;
    }
    g_ptr_array_add(request->entries, entry);
    if (!changed)
        return true;
    Definition after = { .kind = DEFINITION_JOB, .job = g_steal_pointer(&job) };
    plan_change(plan, entry, request->how->action, after);
    if (!request->fields)
        request->fields = audit_input(call);
    entry->fields = json_incref(request->fields);
    return true;
}

static bool switch_app(Plan *plan, Request *request, GError **error) {
    const Call *call = plan->call;
    g_autoptr(GArray) app_ids = NULL;
    if (!caller_require(call->caller, call_text(call, "app"), ROLE_OPERATOR, error) ||
        !call_app_ids(call, &app_ids, error))
        return false;
    JobQuery query = { .app_ids = app_ids, .now_ms = call->now_ms, .limit = PAGE_MAX };
    for (;;) {
        g_autoptr(GArray) page = store_query_jobs(call->store, &query, error);
        if (!page || page->len == 0)
            return page != NULL;
        for (guint i = 0; i < page->len; i++) {
            Entry *entry = plan_add_job(plan, g_array_index(page, JobEntry, i).job);
            if (entry->before.job->unreadable)
                warn(request->warnings, "%s cannot be read, so it is left as it is", entry->name);
            else if (!switch_job(plan, request, entry, error))
                return false;
            query.after_name = entry->name;
        }
    }
}

static bool switch_named(Plan *plan, Request *request, const GPtrArray *names, GError **error) {
    if (!plan_load_jobs(plan, names, error))
        return false;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *app = app_of_name(names->pdata[i]);
        if (!caller_require(plan->call->caller, app, ROLE_OPERATOR, error))
            return false;
        Entry *entry = plan_stored_entry(plan, DEFINITION_JOB, names->pdata[i], error);
        if (!entry || !switch_job(plan, request, entry, error))
            return false;
    }
    return true;
}

static bool plan_switch(Plan *plan, void *data, GError **error) {
    Request *request = data;
    const Call *call = plan->call;
    g_ptr_array_set_size(request->entries, 0);
    json_array_clear(request->warnings);
    json_t *jobs = json_object_get(call->input, "jobs");
    if (!call->name && !jobs == !call_text(call, "app"))
        return error_set(error, BELFRY_ERROR_INVALID, "give either `jobs` or `app`");
    if (call_text(call, "app"))
        return switch_app(plan, request, error);

    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (call->name)
        g_ptr_array_add(names, call_job_name(call));
    for (size_t i = 0; i < json_array_size(jobs); i++)
        g_ptr_array_add(names, g_strdup(json_string_value(json_array_get(jobs, i))));
    return switch_named(plan, request, names, error);
}

static json_t *perform(Call *call, const Switch *how, GError **error) {
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    json_auto_t *warnings = json_array();
    Request request = { .how = how, .entries = entries, .warnings = warnings };
    g_autoptr(Plan) plan = plan_perform(call, plan_switch, &request, error);
    json_decref(request.fields);
    if (!plan)
        return NULL;
    if (call->name)
        return view_job(call, entry_outcome(entries->pdata[0]).job, error);
    json_t *changed = json_array();
    json_t *unchanged = json_array();
    json_t *paused = json_array();
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = entries->pdata[i];
        json_array_append_new(entry->action ? changed : unchanged, json_string(entry->name));
        if (how == &resume_switch && entry_outcome(entry).job->paused)
            json_array_append_new(paused, json_string(entry->name));
    }
    char at[INSTANT_TEXT_SIZE];
    if (how == &pause_switch && request.at_ms && request.at_ms < call->now_ms - SECOND_MS) {
        warn(warnings, "%s has passed, so the pause begins now",
             instant_format_in(request.at_ms, call->host->zone, at));
        request.at_ms = call->now_ms;
    }
    json_t *reply = json_pack("{so* so so so}", "at", json_time(request.at_ms), "changed", changed,
                              "unchanged", unchanged, "left_paused", paused);
    json_set_unless_empty(reply, "warnings", warnings);
    return reply;
}

json_t *jobs_pause(Call *call, GError **error) {
    return perform(call, &pause_switch, error);
}

json_t *jobs_resume(Call *call, GError **error) {
    return perform(call, &resume_switch, error);
}
