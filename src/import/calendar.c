/* Makes a calendar of files of holidays. */
#include "import/holidays.h"
#include "import/import.h"
#include "model/job/named_calendar.h"
#include "schedule/date.h"
#include "schedule/pasted.h"

static int compare_days(const void *a, const void *b) {
    return GPOINTER_TO_INT(a) - GPOINTER_TO_INT(b);
}

/* iCalendar may fold a line in the middle of a character, so it is unfolded before it is checked.
 */
static char *unfolded(const char *text) {
    g_autoptr(GRegex) fold =
        g_regex_new("(?<![\\r\\n])[\\r\\n]++([ \\t]|\\xc2\\xa0)", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(fold, text, -1, 0, "", 0, NULL);
}

static bool read_file(Holidays *holidays, const GString *file, GError **error) {
    if (file->len > HOLIDAYS_BYTES_MAX)
        return error_set(error, BELFRY_ERROR_LIMIT, "has more than %d bytes", HOLIDAYS_BYTES_MAX);
    bool is_icalendar = strcasestr(file->str, "BEGIN:VCALENDAR");
    g_autofree char *whole = is_icalendar ? unfolded(file->str) : g_strdup(file->str);
    if (strlen(file->str) != file->len || !g_utf8_validate(whole, -1, NULL))
        return error_set(error, BELFRY_ERROR_INVALID, "is not UTF-8 text; save it as UTF-8");
    g_autofree char *text = pasted_tidy(whole);
    if (is_icalendar)
        return holidays_read_icalendar(holidays, text, error);
    char first = text[strspn(text, " \t\r\n")];
    if (first == '{' || first == '[')
        return holidays_read_json(holidays, text, error);
    const char *hint = "";
    if (first == '<')
        hint = "; it looks like a web page, so download the raw file";
    else if (first == '`' || first == '/')
        hint = "; remove the code fence or comment around it";
    return error_set(
        error, BELFRY_ERROR_INVALID,
        "is neither iCalendar, which has BEGIN:VCALENDAR, nor holiday-cn's JSON, which "
        "begins with {%s",
        hint);
}

/* A later file overrules an earlier one, as a year's notice may change the December before it. */
static void merge(GTree *days, const Holidays *holidays) {
    for (GTreeNode *node = g_tree_node_first(holidays->days); node; node = g_tree_node_next(node)) {
        int day = GPOINTER_TO_INT(g_tree_node_key(node));
        DayKind before = holidays_kind_of(days, day);
        if (before && before != holidays_kind_of(holidays->days, day)) {
            g_autofree char *text = holidays_day_text(day);
            draft_warn(holidays->draft, "%s overrules an earlier file about %s", holidays->path,
                       text);
        }
        g_tree_insert(days, g_tree_node_key(node), g_tree_node_value(node));
    }
}

static void set_days(json_t *calendar, GTree *days, Draft *draft) {
    json_auto_t *exclude = json_array();
    json_auto_t *include = json_array();
    int last_year = 0;
    for (GTreeNode *node = g_tree_node_first(days); node; node = g_tree_node_next(node)) {
        int day = GPOINTER_TO_INT(g_tree_node_key(node));
        int year = date_from_day(day).year;
        if (last_year && year > last_year + 1)
            draft_warn(draft,
                       "no day is listed between %d and %d, so only the weekdays apply there",
                       last_year, year);
        last_year = year;
        g_autofree char *text = holidays_day_text(day);
        json_array_append_new(holidays_kind_of(days, day) == DAY_OFF ? exclude : include,
                              json_string(text));
    }
    if (json_array_size(exclude) > 0)
        json_object_set(calendar, "exclude", exclude);
    if (json_array_size(include) > 0)
        json_object_set(calendar, "include", include);
}

json_t *import_calendar(const CalendarImport *options, GPtrArray *warnings, GError **error) {
    g_auto(Draft) draft = draft_new(warnings);
    g_autoptr(GTree) days = g_tree_new(compare_days);
    for (size_t i = 0; i < options->file_count; i++) {
        g_autoptr(GTree) listed = g_tree_new(compare_days);
        Holidays holidays = { .path = options->files[i].path,
                              .zone = options->zone,
                              .this_year =
                                  date_from_day(zone_day(zone_utc(), options->now_ms)).year,
                              .draft = &draft,
                              .days = listed };
        if (!read_file(&holidays, options->files[i].text, error)) {
            g_prefix_error(error, "%s: ", holidays.path);
            return NULL;
        }
        if (g_tree_nnodes(listed) == 0)
            draft_warn(&draft, "%s lists no day; its holidays may not be published yet",
                       holidays.path);
        merge(days, &holidays);
    }
    if (g_tree_nnodes(days) == 0) {
        error_set(error, BELFRY_ERROR_INVALID, "found no day to put in a calendar");
        return NULL;
    }
    g_auto(GStrv) weekdays =
        draft_split(options->weekdays ? options->weekdays : "mon,tue,wed,thu,fri");
    json_auto_t *calendar = json_pack("{ss s[]}", "name", options->name, "weekdays");
    for (char **weekday = weekdays; *weekday; weekday++)
        json_array_append_new(json_object_get(calendar, "weekdays"), json_string(*weekday));
    set_days(calendar, days, &draft);
    bool changed;
    g_autoptr(NamedCalendar) checked =
        named_calendar_revise(NULL, calendar, &(ReviseContext){ 0 }, &changed, error);
    return checked ? json_pack("{s[O]}", "calendars", calendar) : NULL;
}
