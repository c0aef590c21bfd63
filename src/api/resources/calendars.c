/* calendars.c: reading calendars, and the instants that a schedule has on their open days. */
#include "api/resources/operations.h"
#include "api/view/view.h"
#include "model/job/warnings.h"
#include "schedule/instant.h"

enum {
    PREVIEW_DEFAULT = 5
};

json_t *calendars_list(Call *call, GError **error) {
    g_autoptr(GPtrArray) calendars = store_list_calendars(call->store, error);
    if (!calendars)
        return NULL;
    json_t *items = json_array();
    for (guint i = 0; i < calendars->len; i++) {
        const NamedCalendar *calendar = calendars->pdata[i];
        if (call_page_wants(call, items, calendar->name))
            json_array_append_new(items, view_calendar(call, calendar));
    }
    return call_page(call, items, NULL, "name");
}

json_t *calendar_get(Call *call, GError **error) {
    g_autoptr(NamedCalendar) calendar = store_find_calendar(call->store, call->name, error);
    return calendar ? view_calendar(call, calendar) : NULL;
}

/* The input becomes a job, so that it is checked and timed exactly as a saved one would be. */
static Job *job_to_preview(const Call *call, GError **error) {
    const char *name = json_string_value(json_object_get(call->input, "job"));
    g_autoptr(Job) stored = name ? call_find_job(call, name, ROLE_VIEWER, error) : NULL;
    if (name && !stored)
        return NULL;
    json_auto_t *written = json_pack("{ss ss}", "app", stored ? stored->app : "a", "name", "a");
    if (stored && stored->spec->steps)
        json_object_set_new(written, "steps", json_pack("[{ss}]", "job", "a"));
    else
        json_object_set_new(written, "handler", json_string("a"));
    json_object_update(written, call->input);
    json_object_del(written, "job");
    json_object_del(written, "after");
    json_object_del(written, "count");
    ReviseContext context = call_revise_context(call);
    bool changed = false;
    return job_revise(stored, written, &context, &changed, error);
}

json_t *schedule_preview(Call *call, GError **error) {
    g_autoptr(Job) job = job_to_preview(call, error);
    int64_t due_ms = call->now_ms;
    if (!job || !call_time(call, "after", job->spec->zone, &due_ms, error))
        return NULL;
    g_autoptr(NamedCalendar) named =
        job->spec->calendar ? store_find_calendar(call->store, job->spec->calendar, error) : NULL;
    if (named && named->unreadable)
        error_set(error, BELFRY_ERROR_INVALID, "'%s' cannot be read: %s", named->name,
                  named->unreadable);
    if (job->spec->calendar && (!named || named->unreadable)) {
        error_at(error, "calendar");
        return NULL;
    }
    const Calendar *calendar = named ? named->calendar : NULL;
    json_t *warnings = json_array();
    g_auto(GStrv) doubts = job_warnings(job, calendar, due_ms);
    for (char **doubt = doubts; *doubt; doubt++)
        warn(warnings, "%s", *doubt);
    if (named)
        warn_of_calendar(call, named, warnings);

    json_t *instants = json_array();
    size_t count = job->schedule ? (size_t)call_integer(call, "count", PREVIEW_DEFAULT) : 0;
    while (json_array_size(instants) < count &&
           schedule_next_open(job->schedule, calendar, due_ms, &due_ms)) {
        char text[INSTANT_TEXT_SIZE];
        json_array_append_new(instants,
                              json_string(instant_format_in(due_ms, job->spec->zone, text)));
    }
    return json_pack("{ss so so}", "zone", zone_name(job->spec->zone), "instants", instants,
                     "warnings", warnings);
}
