#include "model/job/named_calendar.h"

#include "model/fields/field.h"
#include "schedule/pasted.h"

#define AT(key, kind, member) FIELD_OF(NamedCalendar, key, kind, member)

static bool spec_check(const CalendarSpec *spec, GError **error) {
    g_autoptr(Calendar) calendar = calendar_new(spec, error);
    return calendar;
}

static bool weekday_check(const char *day, GError **error) {
    return spec_check(&(CalendarSpec){ .weekdays = (const char *[]){ day, NULL } }, error);
}

static bool date_check(const char *date, GError **error) {
    if (spec_check(&(CalendarSpec){ .include = (const char *[]){ date, NULL } }, NULL))
        return true;
    g_autofree char *lookalike = pasted_find_lookalike(date);
    return error_set(error, BELFRY_ERROR_INVALID, "'%s' is not a date such as 2027-10-01%s%s", date,
                     lookalike ? "; it has " : "", lookalike ? lookalike : "");
}

static const Field fields[] = {
    { AT("name", FIELD_TEXT, name), .flags = FIELD_REQUIRED, .max = NAME_BYTES_MAX,
      .check = name_check, .help = "What jobs call it" },
    { AT("description", FIELD_TEXT, description), .max = LINE_BYTES_MAX, .help = "What it is for" },
    { AT("weekdays", FIELD_LIST, weekdays), .flags = FIELD_MAY_BE_EMPTY, .max = 32, .max_items = 7,
      .check = weekday_check, .help = "The days that are open, such as mon; all if omitted" },
    { AT("exclude", FIELD_LIST, exclude), .max = 32, .max_items = CALENDAR_DATES_MAX,
      .check = date_check, .help = "Holidays, such as 2027-10-01" },
    { AT("include", FIELD_LIST, include), .max = 32, .max_items = CALENDAR_DATES_MAX,
      .check = date_check, .help = "Dates that are open whatever their weekday" },
    FIELDS_KEPT_BY_STORE(NamedCalendar),
    { 0 },
};

const Shape named_calendar_shape = { .fields = fields, .size = sizeof(NamedCalendar) };

NamedCalendar *named_calendar_ref(NamedCalendar *calendar) {
    return g_atomic_rc_box_acquire(calendar);
}

static void named_calendar_clear(void *calendar) {
    calendar_unref(((NamedCalendar *)calendar)->calendar);
    shape_clear(&named_calendar_shape, calendar);
}

void named_calendar_unref(NamedCalendar *calendar) {
    if (calendar)
        g_atomic_rc_box_release_full(calendar, named_calendar_clear);
}

static NamedCalendar *named_calendar_read(const json_t *json, bool stored, GError **error) {
    g_autoptr(NamedCalendar) named = g_atomic_rc_box_new0(NamedCalendar);
    if (!shape_read(&named_calendar_shape, json, &(Reading){ .stored = stored }, named, error))
        return NULL;
    CalendarSpec spec = { .weekdays = (const char *const *)named->weekdays,
                          .exclude = (const char *const *)named->exclude,
                          .include = (const char *const *)named->include };
    g_autoptr(GError) fault = NULL;
    named->calendar = calendar_new(&spec, &fault);
    if (!named->calendar) {
        error_set(error, BELFRY_ERROR_INVALID, "%s", fault->message);
        return NULL;
    }
    return g_steal_pointer(&named);
}

NamedCalendar *named_calendar_from_json(const json_t *stored, GError **error) {
    return named_calendar_read(stored, true, error);
}

static json_t *write_calendar(const void *calendar, View view) {
    return shape_write(&named_calendar_shape, calendar, &(Writing){ .view = view });
}

json_t *named_calendar_to_json(const NamedCalendar *calendar, View view) {
    return write_calendar(calendar, view);
}

json_t *named_calendar_diff(const NamedCalendar *before, const NamedCalendar *after) {
    return fields_diff(write_calendar, before, after);
}

NamedCalendar *named_calendar_revise(const NamedCalendar *stored, const json_t *written,
                                     const ReviseContext *context, bool *changed, GError **error) {
    NamedCalendar *calendar = named_calendar_read(written, false, error);
    if (!calendar)
        return NULL;
    const NamedCalendar *base = stored ? stored : &(NamedCalendar){ 0 };
    calendar->set = g_strdup(context->set ? context->set : base->set);
    *changed = fields_differ(write_calendar, stored, calendar);
    calendar->version = base->version + *changed;
    calendar->revision = base->revision;
    return calendar;
}

const char *named_calendar_doubt(const NamedCalendar *calendar) {
    if (!calendar->include || calendar->weekdays)
        return NULL;
    return "include: has no effect, since without weekdays all seven are open; to open only those "
           "dates, write `weekdays: []`";
}
