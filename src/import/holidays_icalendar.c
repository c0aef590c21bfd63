/* Reads the events of an iCalendar file as days off. Times are taken on the clocks that they are
 * written in, since a holiday is a date and not an instant. */
#include "import/holidays.h"
#include "import/libical.h"
#include "schedule/cron.h"
#include "schedule/date.h"

enum {
    YEARS_AHEAD = 20, /* For which an event with no end is repeated. */
    YEARS_BACK = 10,
    DAYS_VISITED_MAX = 1000000,
    EVENTS_NAMED_MAX = 5, /* In one warning. */
};

/* Why an event is not simply a day off. Each gets one warning for all such events. */
typedef enum {
    NOTE_WORKING,
    NOTE_WORKING_WEEKDAY,
    NOTE_NO_WORK,
    NOTE_OBSERVANCE,
    NOTE_PARTIAL,
    NOTE_COUNT
} Note;

static const char *const notes[NOTE_COUNT] = {
    [NOTE_WORKING] = "taken as make-up working days, by their names",
    [NOTE_WORKING_WEEKDAY] = "named like working days but not on a weekend, so taken as days off",
    [NOTE_NO_WORK] = "taken as days off, since their names deny work or put it on another day",
    [NOTE_OBSERVANCE] = "left out, since the file does not mark them as days off",
    [NOTE_PARTIAL] = "left out where they take only part of a day",
};

typedef struct {
    Holidays *holidays;
    GPtrArray *events;    /* Of icalcomponent. */
    GHashTable *replaced; /* "UID DAY" of each repeat that another event stands in for. */
    const Zone *zone;     /* For times in UTC. May be NULL. */
    bool marks_days_off;  /* As Apple's files do, which list festivals too. */
    int visited;
    int last_single_year, last_endless_year;
    json_t *noted; /* For each Note, an object whose keys are the events' names. */
} Reader;

typedef struct {
    icalcomponent *component;
    const char *name;
    int64_t length_s;
    bool marked_working, sounds_working;
    GHashTable *exceptions; /* Its EXDATE days. */
} Event;

#define EACH_PROPERTY(property, component, kind)                                                   \
    for (icalproperty * (property) = ical.component_get_first_property((component), (kind));       \
         (property); (property) = ical.component_get_next_property((component), (kind)))

static bool matches(const char *pattern, const char *text) {
    return text && g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static const char *x_value(icalcomponent *component, const char *name) {
    EACH_PROPERTY(property, component, ICAL_X_PROPERTY) {
        const char *found = ical.property_get_x_name(property);
        if (found && g_ascii_strcasecmp(found, name) == 0)
            return ical.property_get_x(property);
    }
    return NULL;
}

static const char *name_of(icalcomponent *event) {
    const char *summary = ical.component_get_summary(event);
    return summary ? summary : "";
}

/* Cut short, for a message. The caller owns it. */
static char *shown(const char *text) {
    return g_utf8_make_valid(text, (gssize)strnlen(text, 90));
}

static void note(Reader *reader, Note kind, const char *name) {
    g_autofree char *key = shown(name);
    json_object_set_new(json_array_get(reader->noted, kind), key, json_true());
}

static icaltimetype time_of(icalproperty *property) {
    icalvalue *value = ical.property_get_value(property);
    return value ? ical.value_get_datetime(value) : (icaltimetype){ 0 };
}

/* Seconds since 1970-01-01 00:00 on the event's clocks. */
static bool wall_time(const Reader *reader, icaltimetype time, int64_t *out_s, GError **error) {
    if (time.year < 1 || time.month < 1 || time.month > 12 || time.day < 1 ||
        time.day > date_month_length(time.year, time.month) || time.hour < 0 || time.hour > 24 ||
        time.minute < 0 || time.minute > 59 || time.second < 0 || time.second > 60)
        return error_set(error, BELFRY_ERROR_INVALID,
                         "%04d-%02d-%02d is no date, or its time is no time", time.year, time.month,
                         time.day);
    *out_s = (int64_t)date_to_day((Date){ time.year, time.month, time.day }) * DAY_S;
    if (time.is_date)
        return true;
    int time_s = time.hour * 3600 + time.minute * 60 + time.second;
    *out_s += time_s;
    if (!ical.time_is_utc(time))
        return true;
    if (reader->zone)
        *out_s += zone_period(reader->zone, *out_s)->offset_s;
    return reader->zone || time_s == 0 || time_s >= DAY_S - 60 ||
           error_set(error, BELFRY_ERROR_INVALID,
                     "its time is in UTC, so its day depends on the place: give --zone");
}

static bool day_of(const Reader *reader, icalproperty *property, int *out, GError **error) {
    int64_t wall_s = 0;
    bool read = wall_time(reader, time_of(property), &wall_s, error);
    *out = (int)floor_divide(wall_s, DAY_S);
    return read;
}

static char *repeat_key(icalcomponent *event, int day) {
    const char *uid = ical.component_get_uid(event);
    return g_strdup_printf("%s %d", uid ? uid : "", day);
}

static bool visit(Reader *reader, GError **error) {
    return ++reader->visited <= DAYS_VISITED_MAX ||
           error_set(error, BELFRY_ERROR_LIMIT, "the events cover more than %d days in all",
                     DAYS_VISITED_MAX);
}

static bool add_occurrence(Reader *reader, const Event *event, int64_t start_s, GError **error) {
    int start_day = (int)floor_divide(start_s, DAY_S);
    g_autofree char *key = repeat_key(event->component, start_day);
    bool stands_in =
        ical.component_get_first_property(event->component, ICAL_RECURRENCEID_PROPERTY);
    if (g_hash_table_contains(event->exceptions, GINT_TO_POINTER(start_day)) ||
        (!stands_in && g_hash_table_contains(reader->replaced, key)))
        return true;
    bool on_weekend = date_weekday(start_day) % 6 == 0;
    bool working = event->marked_working || (event->sounds_working && on_weekend);
    if (working || event->sounds_working)
        note(reader, working ? NOTE_WORKING : NOTE_WORKING_WEEKDAY, event->name);

    /* An end at 23:59 is that of the day, and so is one at 23:00 when the clocks have changed. */
    int64_t end_s = start_s + event->length_s;
    int64_t first = working ? start_day : -floor_divide(-start_s, DAY_S);
    int64_t end = MAX(floor_divide(end_s + 3600, DAY_S), start_day + working);
    if (!working && (first * DAY_S > start_s || end_s - end * DAY_S > 3600 || end <= first))
        note(reader, NOTE_PARTIAL, event->name);
    for (int64_t day = MAX(first, 0); day < end; day++)
        if (!visit(reader, error) ||
            !holidays_add(reader->holidays, (int)day, working ? DAY_WORKING : DAY_OFF, error))
            return false;
    return true;
}

static const Zone *zone_of_start(icalcomponent *event) {
    icalparameter *tzid = ical.property_get_first_parameter(
        ical.component_get_first_property(event, ICAL_DTSTART_PROPERTY), ICAL_TZID_PARAMETER);
    const char *name = tzid ? ical.parameter_get_tzid(tzid) : NULL;
    return name ? zone_find(name, NULL) : NULL;
}

/* UNTIL is in UTC also where the repeats, which libical compares it with, are on other clocks. */
static bool put_on_event_clocks(const Reader *reader, const Event *event, icaltimetype start,
                                icaltimetype *until, GError **error) {
    if (until->year == 0 || !ical.time_is_utc(*until) || ical.time_is_utc(start))
        return true;
    Reader on_clocks = { .zone = zone_of_start(event->component) };
    /* For an event that has only dates, a day's first or last second in UTC stands for that date.
     */
    bool is_a_date = start.is_date && ((until->hour == 0 && until->minute == 0) ||
                                       (until->hour == 23 && until->minute == 59));
    if (!on_clocks.zone && !is_a_date)
        on_clocks.zone = reader->zone;
    int64_t wall_s = 0;
    if (!wall_time(&on_clocks, *until, &wall_s, error))
        return false;
    int day = (int)floor_divide(wall_s, DAY_S);
    int time_s = (int)(wall_s - (int64_t)day * DAY_S);
    Date date = date_from_day(day);
    *until = (icaltimetype){ .year = date.year,
                             .month = date.month,
                             .day = date.day,
                             .hour = time_s / 3600,
                             .minute = time_s / 60 % 60,
                             .second = time_s % 60 };
    return true;
}

static bool add_repeats(Reader *reader, const Event *event, icalproperty *property,
                        icaltimetype start, GError **error) {
    struct icalrecurrencetype rule = ical.property_get_rrule(property);
    if (rule.rscale && g_ascii_strcasecmp(rule.rscale, "GREGORIAN") != 0)
        return error_set(error, BELFRY_ERROR_INVALID,
                         "an RSCALE other than GREGORIAN is not read; list the days with RDATE");
    if (rule.freq < ICAL_DAILY_RECURRENCE) {
        note(reader, NOTE_PARTIAL, event->name);
        return true;
    }
    if (!put_on_event_clocks(reader, event, start, &rule.until, error))
        return false;
    int this_year = reader->holidays->this_year;
    bool endless = rule.count == 0 && rule.until.year == 0;
    int last_year =
        MIN(endless ? MAX(this_year, start.year) + YEARS_AHEAD : INT_MAX, CRON_LAST_YEAR);
    if (endless)
        reader->last_endless_year = MAX(reader->last_endless_year, last_year);
    icalrecur_iterator *repeats = ical.recur_iterator_new(rule, start);
    bool added = repeats || error_set(error, BELFRY_ERROR_INVALID, "its RRULE gives no day");
    while (added) {
        icaltimetype time = ical.recur_iterator_next(repeats);
        if (time.year == 0 || time.year > last_year)
            break;
        int64_t start_s = 0;
        added = visit(reader, error) && ((endless && time.year < this_year - YEARS_BACK) ||
                                         (wall_time(reader, time, &start_s, error) &&
                                          add_occurrence(reader, event, start_s, error)));
    }
    if (repeats)
        ical.recur_iterator_free(repeats);
    return added;
}

/* An event with no end, or with one that is its start, has the day that it begins with. */
static bool read_length(const Reader *reader, Event *event, int64_t start_s, GError **error) {
    icalproperty *end = ical.component_get_first_property(event->component, ICAL_DTEND_PROPERTY);
    icalproperty *span =
        ical.component_get_first_property(event->component, ICAL_DURATION_PROPERTY);
    int64_t end_s = start_s;
    if (end && !wall_time(reader, time_of(end), &end_s, error))
        return false;
    if (!end && span) {
        struct icaldurationtype length = ical.property_get_duration(span);
        int64_t length_s = ((int64_t)length.weeks * 7 + length.days) * DAY_S +
                           (int64_t)length.hours * 3600 + (int64_t)length.minutes * 60 +
                           length.seconds;
        end_s += length.is_neg ? -length_s : length_s;
    }
    event->length_s = end_s == start_s && start_s % DAY_S == 0 ? DAY_S : end_s - start_s;
    return end_s >= start_s || error_set(error, BELFRY_ERROR_INVALID, "it ends before it starts");
}

/* libical drops what it cannot read and leaves a remark, which matters if that decides the days. */
static bool check_whole(icalcomponent *event, GError **error) {
    EACH_PROPERTY(property, event, ICAL_XLICERROR_PROPERTY) {
        const char *remark = ical.property_get_xlicerror(property);
        g_autofree char *text = g_utf8_make_valid(remark ? remark : "", -1);
        if (matches("DTSTART|DTEND|DURATION|RRULE|RDATE|EXDATE|RECURRENCE-ID", remark))
            return error_set(error, BELFRY_ERROR_INVALID, "%s", text);
    }
    icalproperty *stand_in = ical.component_get_first_property(event, ICAL_RECURRENCEID_PROPERTY);
    if (ical.component_get_first_property(event, ICAL_EXRULE_PROPERTY) ||
        (stand_in && ical.property_get_first_parameter(stand_in, ICAL_RANGE_PARAMETER)))
        return error_set(error, BELFRY_ERROR_INVALID,
                         "EXRULE and RANGE are not read; list the days with EXDATE");
    return ical.component_get_first_property(event, ICAL_DTSTART_PROPERTY) ||
           error_set(error, BELFRY_ERROR_INVALID, "it has no DTSTART");
}

#define WORK "(?:补班|補班|上班)"

/* A name without the work that it denies, or puts on another day than `day` of the month. The
 * caller owns it. */
static char *without_other_work(const char *name, int day) {
    g_autofree char *pattern = g_strdup_printf(
        "(?:不|无|無|毋|免|停|勿)(?:用|需|需要|须|須|必|要|止)?" WORK "|"
        /* These stay: the day that is made up for, and a list that has the event's own day. */
        "(?:补|補)\\d+月\\d+(*SKIP)(*FAIL)|"
        "(?<!\\d)0?%d(?:日|号|號)(?:、|和|至|月|日|号|號|[-\\d])*+(*SKIP)(*FAIL)|"
        "(?<!\\d)\\d++(?:日|号|號)(?:(?!假|\\d).){0,40}?" WORK "|"
        "放假.{0,60}?(?:周|週|星期|后|後)(?:(?!\\d).){0,20}?" WORK,
        day);
    g_autoptr(GRegex) other_work = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    char *rest = g_regex_replace_literal(other_work, name, -1, 0, " ", 0, NULL);
    return rest ? rest : g_strdup(name);
}

static bool is_marked_working(icalcomponent *event, const char *name) {
    return matches("WORKDAY", x_value(event, "X-APPLE-SPECIAL-DAY")) ||
           matches(WORK "|(（|[(\\[]|【)班|^班|([-_: ]|　|：|·)班( |$)", name);
}

/* A day off may be named after the working day that makes up for it. */
static bool sounds_working(const char *name) {
    return matches("(?<!non-|non )work(ing)? ?day|make-?up (work|day)|(?<!非)工作日", name);
}

/* Google's files tell an observance from a public holiday only in its description, which goes on
 * to say, in the file's language, how Google's settings hide it. */
static bool is_observance(const Reader *reader, icalcomponent *event) {
    if (reader->marks_days_off)
        return !x_value(event, "X-APPLE-SPECIAL-DAY");
    return matches("^Observance$|^[^\\n]*\\n[^\\n]*Google[^\\n]*(>|Settings)",
                   ical.component_get_description(event));
}

static bool add_event(Reader *reader, icalcomponent *component, GError **error) {
    g_autoptr(GHashTable) exceptions = g_hash_table_new(NULL, NULL);
    icaltimetype start =
        time_of(ical.component_get_first_property(component, ICAL_DTSTART_PROPERTY));
    g_autofree char *own_name = without_other_work(name_of(component), start.day);
    Event event = { component, name_of(component),
                    .marked_working = is_marked_working(component, own_name),
                    .sounds_working = sounds_working(own_name), .exceptions = exceptions };
    if (ical.component_get_status(component) == ICAL_STATUS_CANCELLED)
        return true;
    if (!event.marked_working && is_observance(reader, component)) {
        note(reader, NOTE_OBSERVANCE, event.name);
        return true;
    }
    if (!event.marked_working && !event.sounds_working && !g_str_equal(own_name, event.name))
        note(reader, NOTE_NO_WORK, event.name);
    int64_t start_s = 0;
    if (!wall_time(reader, start, &start_s, error) || !read_length(reader, &event, start_s, error))
        return false;
    EACH_PROPERTY(property, component, ICAL_EXDATE_PROPERTY) {
        int day;
        if (!day_of(reader, property, &day, error))
            return false;
        g_hash_table_add(exceptions, GINT_TO_POINTER(day));
    }

    /* The steps below walk the event's properties too, and libical has one cursor for that. */
    g_autoptr(GPtrArray) rules = g_ptr_array_new();
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(icaltimetype));
    EACH_PROPERTY(property, component, ICAL_RRULE_PROPERTY)
    g_ptr_array_add(rules, property);
    EACH_PROPERTY(property, component, ICAL_RDATE_PROPERTY) {
        struct icaldatetimeperiodtype date = ical.property_get_rdate(property);
        g_array_append_vals(starts, date.time.year ? &date.time : &date.period.start, 1);
    }
    if (rules->len == 0)
        g_array_append_val(starts, start);
    for (unsigned i = 0; i < starts->len; i++) {
        icaltimetype time = g_array_index(starts, icaltimetype, i);
        reader->last_single_year = MAX(reader->last_single_year, time.year);
        if (!wall_time(reader, time, &start_s, error) ||
            !add_occurrence(reader, &event, start_s, error))
            return false;
    }
    for (unsigned i = 0; i < rules->len; i++)
        if (!add_repeats(reader, &event, rules->pdata[i], start, error))
            return false;
    return true;
}

static bool survey_event(Reader *reader, icalcomponent *event, GError **error) {
    if (!check_whole(event, error))
        return false;
    reader->marks_days_off |= matches("HOLIDAY", x_value(event, "X-APPLE-SPECIAL-DAY"));
    icalproperty *stand_in = ical.component_get_first_property(event, ICAL_RECURRENCEID_PROPERTY);
    int day = 0;
    if (stand_in && !day_of(reader, stand_in, &day, error))
        return false;
    if (stand_in)
        g_hash_table_add(reader->replaced, repeat_key(event, day));
    return true;
}

static bool for_each_event(Reader *reader, bool (*step)(Reader *, icalcomponent *, GError **),
                           GError **error) {
    for (unsigned i = 0; i < reader->events->len; i++) {
        if (step(reader, reader->events->pdata[i], error))
            continue;
        g_autofree char *name = shown(name_of(reader->events->pdata[i]));
        g_prefix_error(error, "event %u, '%s': ", i + 1, name);
        return false;
    }
    return true;
}

static void gather_events(Reader *reader, icalcomponent *calendar) {
    const char *zone = x_value(calendar, "X-WR-TIMEZONE");
    if (!reader->zone && zone)
        reader->zone = zone_find(zone, NULL);
    for (icalcomponent *event = ical.component_get_first_component(calendar, ICAL_VEVENT_COMPONENT);
         event; event = ical.component_get_next_component(calendar, ICAL_VEVENT_COMPONENT))
        g_ptr_array_add(reader->events, event);
}

static unsigned count_lines(const char *text, const char *start) {
    unsigned count = 0;
    for (; *text; text += strcspn(text, "\n"), text += *text != '\0')
        count += g_ascii_strncasecmp(text, start, strlen(start)) == 0;
    return count;
}

/* libical leaves out what is not closed, in silence. */
static bool check_closed(const char *text, GError **error) {
    if (count_lines(text, "END:VCALENDAR") == 0 ||
        count_lines(text, "BEGIN:") != count_lines(text, "END:"))
        return error_set(
            error, BELFRY_ERROR_INVALID,
            "a BEGIN lacks its END, or an END its BEGIN; the file may be cut short, or "
            "its lines indented");
    return true;
}

static void warn_of_notes(const Reader *reader) {
    Holidays *holidays = reader->holidays;
    for (Note kind = 0; kind < NOTE_COUNT; kind++) {
        json_t *names = json_array_get(reader->noted, kind), *unused;
        g_autoptr(GString) list = g_string_new(NULL);
        size_t count = 0;
        const char *name;
        json_object_foreach(names, name, unused)
            if (++count <= EVENTS_NAMED_MAX)
                g_string_append_printf(list, "%s'%s'", count > 1 ? ", " : "", name);
        if (count > EVENTS_NAMED_MAX)
            g_string_append_printf(list, " and %zu more", count - EVENTS_NAMED_MAX);
        if (count > 0)
            draft_warn(holidays->draft, "%s: these events are %s: %s", holidays->path, notes[kind],
                       list->str);
    }
    if (reader->last_endless_year)
        draft_warn(holidays->draft, "%s: events that repeat with no end are listed up to %d",
                   holidays->path, reader->last_endless_year);
    if (reader->last_single_year && reader->last_single_year < reader->last_endless_year)
        draft_warn(holidays->draft,
                   "%s: its other events end in %d, and nothing will say that those have run out",
                   holidays->path, reader->last_single_year);
}

static bool read_root(Holidays *holidays, icalcomponent *root, unsigned event_count,
                      GError **error) {
    g_autoptr(GPtrArray) events = g_ptr_array_new();
    g_autoptr(GHashTable) replaced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_auto_t *noted = json_array();
    for (Note kind = 0; kind < NOTE_COUNT; kind++)
        json_array_append_new(noted, json_object());
    Reader reader = { holidays, events, replaced, holidays->zone, .noted = noted };
    gather_events(&reader, root);
    for (icalcomponent *calendar =
             ical.component_get_first_component(root, ICAL_VCALENDAR_COMPONENT);
         calendar; calendar = ical.component_get_next_component(root, ICAL_VCALENDAR_COMPONENT))
        gather_events(&reader, calendar); /* Of files that were joined. */
    if (events->len != event_count)
        return error_set(error, BELFRY_ERROR_INVALID,
                         "only %u of its %u events can be read; check each BEGIN and END",
                         events->len, event_count);
    if (!for_each_event(&reader, survey_event, error) || !for_each_event(&reader, add_event, error))
        return false;
    warn_of_notes(&reader);
    return true;
}

bool holidays_read_icalendar(Holidays *holidays, const char *text, GError **error) {
    g_autoptr(GRegex) line_end = g_regex_new("(?<![ \\t])[ \\t]*+[\\r\\n]++", G_REGEX_RAW, 0, NULL);
    const char *begin = strcasestr(text, "BEGIN:VCALENDAR");
    g_autofree char *lines =
        g_regex_replace_literal(line_end, begin ? begin : text, -1, 0, "\n", 0, NULL);
    if (!check_closed(lines, error) || !libical_load(error))
        return false;
    icalcomponent *root = ical.parser_parse_string(lines);
    if (!root)
        return error_set(error, BELFRY_ERROR_INVALID,
                         "cannot be read as iCalendar; check each BEGIN and END");
    bool read = read_root(holidays, root, count_lines(lines, "BEGIN:VEVENT"), error);
    ical.component_free(root);
    return read;
}
