/* calendar.c: a calendar with its status. */
#include "api/view/view.h"
#include "schedule/duration.h"
#include "schedule/instant.h"

#define WARN_AHEAD_MS (60 * DAY_MS)

void warn_of_calendar(const Call *call, const NamedCalendar *calendar, json_t *warnings) {
    if (calendar->unreadable) {
        warn(warnings, "calendar '%s' cannot be read, so its jobs do not fire: %s", calendar->name,
             calendar->unreadable);
        return;
    }
    int64_t end_ms = calendar_runs_out_ms(calendar->calendar, call->host->zone);
    if (!end_ms || end_ms > call->now_ms + WARN_AHEAD_MS)
        return;
    g_autofree char *day = instant_strftime(end_ms - 1, call->host->zone, "%Y-%m-%d", NULL);
    warn(warnings, "calendar '%s' %s out: it has no dates after %s", calendar->name,
         end_ms > call->now_ms ? "is running" : "has run", day);
}

json_t *view_calendar(const Call *call, const NamedCalendar *calendar) {
    json_t *warnings = json_array();
    warn_of_calendar(call, calendar, warnings);
    int64_t end_ms =
        calendar->unreadable ? 0 : calendar_runs_out_ms(calendar->calendar, call->host->zone);
    json_t *view = named_calendar_to_json(calendar, VIEW_DEFAULTS);
    json_object_set_new(view, "version", json_integer(calendar->version));
    json_object_set_new(view, "status",
                        json_pack("{so* so}", "runs_out", json_time(end_ms), "warnings", warnings));
    return view;
}
