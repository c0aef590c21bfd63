#include "import/holidays.h"

#include "schedule/calendar.h"
#include "schedule/date.h"
#include "schedule/pasted.h"

char *holidays_day_text(int day) {
    Date date = date_from_day(day);
    return g_strdup_printf("%04d-%02d-%02d", date.year, date.month, date.day);
}

DayKind holidays_kind_of(GTree *days, int day) {
    return GPOINTER_TO_INT(g_tree_lookup(days, GINT_TO_POINTER(day)));
}

bool holidays_add(Holidays *holidays, int day, DayKind kind, GError **error) {
    DayKind before = holidays_kind_of(holidays->days, day);
    if (day < 0 || before == kind)
        return true;
    if (before) {
        g_autofree char *text = holidays_day_text(day);
        draft_warn(holidays->draft,
                   "%s: %s is both a day off and a working day; it is taken as open",
                   holidays->path, text);
    }
    g_tree_insert(holidays->days, GINT_TO_POINTER(day), GINT_TO_POINTER(MAX(before, kind)));
    return g_tree_nnodes(holidays->days) <= CALENDAR_DATES_MAX ||
           error_set(error, BELFRY_ERROR_LIMIT, "a calendar may list at most %d dates",
                     CALENDAR_DATES_MAX);
}

static bool read_json_day(Holidays *holidays, const json_t *entry, GError **error) {
    const char *text = json_string_value(json_object_get(entry, "date"));
    const char *end = text ? text : "";
    Date date;
    if (!date_scan(&end, &date) || *end)
        return error_set_at(error, "date", "must be a date such as \"2027-10-01\"");
    const json_t *off = json_object_get(entry, "isOffDay");
    if (!json_is_boolean(off))
        return error_set_at(error, "isOffDay", "must be true or false, with no quotes");
    return holidays_add(holidays, date_to_day(date), json_is_true(off) ? DAY_OFF : DAY_WORKING,
                        error);
}

bool holidays_read_json(Holidays *holidays, const char *text, GError **error) {
    json_error_t fault;
    json_auto_t *file = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
    if (!file) {
        const char *line = g_strrstr_len(text, MAX(fault.position - 1, 0), "\n");
        g_autofree char *near =
            g_utf8_make_valid(line ? line : text, fault.position - (line ? line - text : 0));
        g_autofree char *lookalike = pasted_find_lookalike(near);
        g_autofree char *cause = g_utf8_make_valid(fault.text, -1);
        return error_set(error, BELFRY_ERROR_INVALID, "line %d: %s%s%s", fault.line, cause,
                         lookalike ? "; it has " : "", lookalike ? lookalike : "");
    }
    const json_t *days = json_object_get(file, "days");
    if (!json_is_array(days))
        return error_set(
            error, BELFRY_ERROR_INVALID,
            "is not holiday-cn's JSON, which has \"days\": a list of {date, isOffDay}");
    for (size_t i = 0; i < json_array_size(days); i++)
        if (!read_json_day(holidays, json_array_get(days, i), error))
            return error_at(error, "days[%zu]", i);
    return true;
}
