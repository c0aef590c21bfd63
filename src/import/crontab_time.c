/* Belfry's own Unix dialect is more lenient than cron. It wraps ranges, which cron leaves empty,
 * and it takes any step as a reason to follow real time when the clocks change. So an expression is
 * not copied but respelled, until Belfry reads in it what Debian's cron and cronie do. */
#include "import/crontab_time.h"

#include <string.h>

#include "schedule/cron.h"
#include "schedule/date.h"
#include "schedule/duration.h"

typedef enum {
    SECOND,
    MINUTE,
    HOUR,
    DAY,
    MONTH,
    WEEKDAY,
    YEAR,
    FIELD_COUNT
} Kind;

/* Changes of the clocks are looked for from 2026 to 2037. */
#define CHANGES_FROM_S INT64_C(1767225600)
#define CHANGES_UNTIL_S INT64_C(2145916800)

typedef struct {
    Draft *draft;
    json_t *job;
    const char *place;
    char *fields[FIELD_COUNT];
    bool foreign; /* It has something that Debian's cron and cronie do not. */
} Time;

static void time_clear(Time *time) {
    for (Kind kind = SECOND; kind < FIELD_COUNT; kind++)
        g_free(time->fields[kind]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Time, time_clear)

static void set_field(Time *time, Kind kind, const char *text) {
    char *copy = g_strdup(text);
    g_free(time->fields[kind]);
    time->fields[kind] = copy;
}

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

const char *crontab_skip_words(const char *text, int count) {
    for (; count > 0; count--) {
        text += strcspn(text, CRONTAB_BLANKS);
        text += strspn(text, CRONTAB_BLANKS);
    }
    return text;
}

int crontab_time_words(const char *line, bool has_user) {
    if (*line == '@')
        return g_str_has_prefix(line, "@every ") ? 2 : 1;
    const char *sixth = crontab_skip_words(line, 5);
    /* A user may well be called mon, but no program is. */
    bool named = !has_user &&
                 date_find_weekday(sixth, (int)strcspn(sixth, "-,/#" CRONTAB_BLANKS)) >= 0 &&
                 matches("^[a-z]{3,9}([-,/#]([a-z]{3}|\\d))*\\s+\\S", sixth);
    if (!named &&
        !(*sixth && strchr("*?0123456789", *sixth) && matches("^[-*?\\d,/#]+L?(\\s|$)", sixth)))
        return 5;
    return matches("^(\\*|\\d{4})[-\\d,/]*(\\s|$)", crontab_skip_words(sixth, 1)) ? 7 : 6;
}

/* A number or a name, or -1. */
static int value_of(Time *time, Kind kind, const char *text) {
    int length = (int)strcspn(text, "-/");
    if (length > 0 && (int)strspn(text, G_CSET_DIGITS) == length)
        return (int)MIN(g_ascii_strtoull(text, NULL, 10), INT16_MAX);
    time->foreign |= length != 3;
    return kind == MONTH ? date_find_month(text, length) : date_find_weekday(text, length);
}

/* One item of a field's list, for Belfry; NULL if it matches nothing in cron. */
static char *respell_item(Time *time, Kind kind, const char *item) {
    static const int widest_step[FIELD_COUNT] = { 0, 60, 24, 31, 12, 8 };
    const char *dash = strchr(item, '-');
    const char *slash = strchr(item, '/');
    int from = *item == '*' ? 0 : value_of(time, kind, item);
    int to = dash ? value_of(time, kind, dash + 1) : from;
    if (from < 0 || to < 0 || (slash && !dash && *item != '*')) {
        time->foreign = true;
        return g_strdup(item);
    }
    if (to < from && kind == WEEKDAY && to == 0 && !slash) {
        draft_warn(
            time->draft,
            "%s: '%s' runs through Sunday, as in cronie; Debian's cron matches no day with it",
            time->place, item);
    } else if (to < from) {
        return NULL;
    } else if (slash && g_ascii_strtoull(slash + 1, NULL, 10) > (unsigned)widest_step[kind]) {
        draft_warn(time->draft,
                   "%s: as in cron, '%s' matches only its first value, since steps start again in "
                   "each larger unit; for a true rate use `every`",
                   time->place, item);
        return g_strdup_printf("%.*s/%d", (int)(slash - item), item, widest_step[kind]);
    }
    return g_strdup(item);
}

/* False, with the field as it was, if it matches nothing in cron. */
static bool respell_field(Time *time, Kind kind) {
    g_auto(GStrv) items = g_strsplit(time->fields[kind], ",", -1);
    g_autoptr(GString) kept = g_string_new(NULL);
    const char *dropped = NULL;
    int count = 0;
    for (char **item = items; *item; item++) {
        g_autofree char *spelled = respell_item(time, kind, *item);
        if (spelled)
            g_string_append_printf(kept, "%s%s", count++ ? "," : "", spelled);
        else
            dropped = *item;
    }
    if (count == 0)
        return false;
    if (dropped)
        draft_warn(time->draft,
                   "%s: '%s' is left out, since cron matches nothing with a range that runs "
                   "backwards; Belfry would, so put it back if it was meant",
                   time->place, dropped);
    /* A star that came first only now would change how the day fields combine. */
    if (*kept->str == '*' && *time->fields[kind] != '*' && (kind == DAY || kind == WEEKDAY))
        g_string_prepend(kept, kind == DAY ? "1," : "0,");
    set_field(time, kind, kept->str);
    return true;
}

/* Gives a field that keeps cron from ever running the line, or NULL. */
static const char *respell_fields(Time *time) {
    bool either_day = *time->fields[DAY] != '*' && *time->fields[WEEKDAY] != '*';
    bool lives[FIELD_COUNT];
    for (Kind kind = MINUTE; kind <= WEEKDAY; kind++)
        lives[kind] = respell_field(time, kind);
    if (either_day && lives[DAY] != lives[WEEKDAY]) {
        Kind dead = lives[DAY] ? WEEKDAY : DAY;
        draft_warn(time->draft,
                   "%s: '%s' is left out, since it runs backwards and so matches nothing in cron",
                   time->place, time->fields[dead]);
        set_field(time, dead, "*");
        lives[dead] = true;
    }
    for (Kind kind = MINUTE; kind <= WEEKDAY; kind++)
        if (!lives[kind])
            return time->fields[kind];
    return NULL;
}

static char *join_fields(const Time *time, Kind first, Kind last) {
    GString *text = g_string_new(time->fields[first]);
    for (Kind kind = first + 1; kind <= last; kind++)
        g_string_append_printf(text, " %s", time->fields[kind]);
    return g_string_free(text, false);
}

static bool differ_when_clocks_change(const Cron *a, const Cron *b, const Zone *zone) {
    for (const ZonePeriod *period = zone_period(zone, CHANGES_FROM_S);
         period->end_s < CHANGES_UNTIL_S; period++) {
        int64_t from_ms = period->end_s * SECOND_MS - DAY_MS, last_ms;
        if (cron_count(a, zone, from_ms, from_ms + 2 * DAY_MS, &last_ms) !=
            cron_count(b, zone, from_ms, from_ms + 2 * DAY_MS, &last_ms))
            return true;
    }
    return false;
}

static void list_values(Time *time, Kind kind, uint64_t set) {
    if (!strpbrk(time->fields[kind], "*/"))
        return;
    g_autoptr(GString) list = g_string_new(NULL);
    for (int value = 0; value < 60; value++)
        if (set >> value & 1)
            g_string_append_printf(list, "%s%d", list->len ? "," : "", value);
    set_field(time, kind, list->str);
}

/* For cron a time is fixed unless its minute or hour begins with a star, so 1-23/2 is fixed. */
static void keep_fixed(Time *time, const Zone *zone) {
    g_autofree char *text = join_fields(time, MINUTE, WEEKDAY);
    Cron cron;
    if (*time->fields[MINUTE] == '*' || *time->fields[HOUR] == '*' ||
        !cron_parse(text, &cron, NULL) || cron.fixed)
        return;
    Cron fixed = cron;
    fixed.fixed = true;
    if (!differ_when_clocks_change(&cron, &fixed, zone))
        return;
    list_values(time, MINUTE, cron.minutes);
    list_values(time, HOUR, cron.hours);
}

static bool is_any(const Time *time, Kind kind) {
    return g_str_equal(time->fields[kind], "*");
}

/* Supercronic's weekdays are cron's, and it takes '?' for '*'. */
static char *spell_as_supercronic(Time *time) {
    for (Kind kind = SECOND; kind < FIELD_COUNT; kind++)
        if (g_str_equal(time->fields[kind], "?"))
            set_field(time, kind, "*");
    char *weekday = time->fields[WEEKDAY];
    if (matches("^[0-6]/\\d+$", weekday)) { /* Its week ends at 6, and not at 7. */
        g_autofree char *range = g_strdup_printf("%c-6%s", *weekday, weekday + 1);
        set_field(time, WEEKDAY, range);
    } else if (is_any(time, DAY) && matches("^([0-7]|[a-z]{3})L$", weekday)) { /* Only in Quartz. */
        g_autofree char *last = g_strdup_printf(
            "%.3sL",
            g_ascii_isdigit(*weekday) ? date_weekday_names[(*weekday - '0') % 7] : weekday);
        set_field(time, WEEKDAY, last);
        set_field(time, DAY, "?");
    }
    g_autofree char *five = join_fields(time, MINUTE, WEEKDAY);
    if (g_str_equal(time->fields[SECOND], "0") && is_any(time, YEAR) &&
        cron_parse(five, &(Cron){ 0 }, NULL))
        return g_steal_pointer(&five);
    return join_fields(time, SECOND, is_any(time, YEAR) ? WEEKDAY : YEAR);
}

G_GNUC_PRINTF(2, 3) static void hold(const Time *time, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    draft_hold(time->draft, time->job, time->place, cause);
}

static bool set_cron(const Time *time, const char *words, const char *cron) {
    g_autoptr(GError) error = NULL;
    if (cron_parse(cron, &(Cron){ 0 }, &error)) {
        draft_set_text(time->job, "cron", cron);
        return true;
    }
    hold(time, "'%.200s' has no equal: %s", words, error->message);
    return false;
}

static void set_foreign_cron(const Time *time, const char *words, const char *cron) {
    if (set_cron(time, words, cron))
        draft_warn(time->draft,
                   "%s: '%s' is read as supercronic would; Debian's cron and cronie refuse or "
                   "misread it, so if one of them had this line, it did not run like this",
                   time->place, words);
}

static void set_macro(const Time *time, const char *words) {
    if (g_str_has_prefix(words, "@every "))
        draft_set_text(time->job, "every", crontab_skip_words(words, 1));
    else if (set_cron(time, words, words) && strpbrk(words, G_CSET_A_2_Z))
        draft_warn(time->draft, "%s: cron knows '%s' only in lower case, so it never ran this line",
                   time->place, words);
}

void crontab_set_time(Draft *draft, json_t *job, const char *place, const char *words,
                      const Zone *zone) {
    g_auto(Time) time = { .draft = draft, .job = job, .place = place };
    if (*words == '@' || strlen(words) > CRON_TEXT_MAX) {
        set_macro(&time, words);
        return;
    }
    g_auto(GStrv) given = g_regex_split_simple("[ \\t]+", words, G_REGEX_RAW, 0);
    unsigned count = g_strv_length(given);
    if (count == 6 && !matches("^\\d{4}", given[5])) {
        if (set_cron(&time, words, words))
            hold(&time,
                 "'%s' has six time fields, which cron refuses; the first is taken as seconds, but "
                 "supercronic takes the last as the year",
                 words);
        return;
    }
    set_field(&time, SECOND, "0");
    set_field(&time, YEAR, "*");
    for (unsigned i = 0; i < count; i++)
        set_field(&time, count == FIELD_COUNT ? i : MINUTE + i, given[i]);

    const char *dead = count == 5 ? respell_fields(&time) : NULL;
    if (!dead && !strchr(words, '~') && (count > 5 || time.foreign)) {
        g_autofree char *cron = spell_as_supercronic(&time);
        set_foreign_cron(&time, words, cron);
        return;
    }
    keep_fixed(&time, zone);
    g_autofree char *cron = join_fields(&time, count == FIELD_COUNT ? SECOND : MINUTE, WEEKDAY);
    if (set_cron(&time, words, cron) && dead)
        hold(&time,
             "cron never ran it, since it matches nothing with '%s', which runs backwards; "
             "Belfry would run it",
             dead);
}
