/* named_calendar.h: a calendar as users define it. Immutable once shared. */
#pragma once
#include "model/fields/definition.h"
#include "schedule/calendar.h"

typedef struct NamedCalendar {
    int32_t version;
    int64_t revision;
    char *name, *description;
    GStrv weekdays, exclude, include;
    Calendar *calendar; /* Made from those three. */
    char *set;          /* The mark of `apply --set`. */
    char *unreadable;   /* Why this is only a stand-in: see definition.h. */
} NamedCalendar;

NamedCalendar *named_calendar_ref(NamedCalendar *calendar);
void named_calendar_unref(NamedCalendar *calendar);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NamedCalendar, named_calendar_unref)

/* See definition.h. */
extern const Shape named_calendar_shape;
NamedCalendar *named_calendar_from_json(const json_t *stored, GError **error);
json_t *named_calendar_to_json(const NamedCalendar *calendar, View view);
NamedCalendar *named_calendar_revise(const NamedCalendar *stored, const json_t *written,
                                     const ReviseContext *context, bool *changed, GError **error);
json_t *named_calendar_diff(const NamedCalendar *before, const NamedCalendar *after);

/* Where it may not do what its author meant, as a sentence that begins with a field. Or NULL. */
const char *named_calendar_doubt(const NamedCalendar *calendar);
