/* Reads a cron expression into its sets, without allocating. */
#include "schedule/cron.h"

#include <string.h>

#include "schedule/date.h"
#include "schedule/pasted.h"

const char *const cron_dialect_names[] = { "quartz", "spring", "unix", NULL };

typedef enum {
    SECOND,
    MINUTE,
    HOUR,
    DAY,
    MONTH,
    WEEKDAY,
    YEAR,
    FIELD_COUNT
} FieldKind;

typedef struct {
    const char *name;
    int low;
    int high;
} FieldRule;

static const FieldRule rules[FIELD_COUNT] = {
    [SECOND] = { "second", 0, 59 },
    [MINUTE] = { "minute", 0, 59 },
    [HOUR] = { "hour", 0, 23 },
    [DAY] = { "day", 1, 31 },
    [MONTH] = { "month", 1, 12 },
    [WEEKDAY] = { "weekday", 0, 7 },
    [YEAR] = { "year", CRON_FIRST_YEAR, CRON_LAST_YEAR },
};
static const FieldRule quartz_weekday = { "weekday", 1, 7 };

static const struct {
    const char *name;
    const char *expression;
} macros[] = {
    { "@yearly", "0 0 1 1 *" }, { "@annually", "0 0 1 1 *" }, { "@monthly", "0 0 1 * *" },
    { "@weekly", "0 0 * * 0" }, { "@daily", "0 0 * * *" },    { "@midnight", "0 0 * * *" },
    { "@hourly", "0 * * * *" },
};

typedef struct {
    const char *start;
    int length;
} Word;

/* The reading of one field. */
typedef struct {
    Cron *cron;
    FieldKind kind;
    const FieldRule *rule;
    Word word;
    const char *at;
    bool named; /* The last value was a name. */
    GError **error;
} Reader;

G_GNUC_PRINTF(2, 3) static bool refuse(const Reader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return schedule_refuse(reader->error, "%s field '%.*s': %s", reader->rule->name,
                           reader->word.length, reader->word.start, cause);
}

/* An expression that only looks like Spring's keeps to what the dialects have in common. */
static bool is_declared_spring(const Cron *cron) {
    return cron->declared && cron->dialect == CRON_SPRING;
}

/* Spring's week runs from Monday, 1, to Sunday, 7; it takes 0 as well. */
static bool is_spring_weekday(const Reader *reader) {
    return reader->kind == WEEKDAY && is_declared_spring(reader->cron);
}

static bool at_end(const Reader *reader) {
    return reader->at == reader->word.start + reader->word.length;
}

static bool refuse_character(const Reader *reader) {
    if (at_end(reader) || *reader->at == ',')
        return refuse(reader, "a value is missing");
    if (*reader->at == '?')
        return refuse(reader, "'?' stands alone, in the day or weekday field of 6 or 7 fields");
    g_autofree char *stray = g_ascii_isprint(*reader->at) ? NULL : pasted_find_stray(reader->at);
    if (stray)
        return refuse(reader, "it has %s", stray);
    return refuse(reader, "unexpected '%c'", *reader->at);
}

static bool take(Reader *reader, char wanted) {
    if (g_ascii_toupper(*reader->at) != wanted)
        return false;
    reader->at++;
    return true;
}

static bool read_number(Reader *reader, const char *what, int low, int high, int *out) {
    const char *start = reader->at;
    int value = 0;
    for (; g_ascii_isdigit(*reader->at); reader->at++)
        value = MIN(value * 10 + (*reader->at - '0'), high + 1);
    if (reader->at == start)
        return refuse_character(reader);
    if (value < low || value > high)
        return refuse(reader, "%s%.*s is not between %d and %d", what, (int)(reader->at - start),
                      start, low, high);
    *out = value;
    return true;
}

static bool read_name(Reader *reader, int *out) {
    int length = 0;
    while (g_ascii_isalpha(reader->at[length]))
        length++;
    /* No weekday's name ends in L, so that of FRIL is a suffix. */
    if (reader->kind == WEEKDAY && length > 3 && g_ascii_toupper(reader->at[length - 1]) == 'L')
        length--;
    int value = reader->kind == MONTH ? date_find_month(reader->at, length)
                                      : date_find_weekday(reader->at, length);
    if (value < 0)
        return refuse(reader, "'%.*s' is not the name of a %s", length, reader->at,
                      reader->rule->name);
    reader->at += length;
    if (value == 0 && is_spring_weekday(reader))
        value = 7;
    *out = reader->kind == MONTH ? value : value + reader->rule->low;
    return true;
}

static bool read_value(Reader *reader, int *out) {
    reader->named =
        (reader->kind == MONTH || reader->kind == WEEKDAY) && g_ascii_isalpha(*reader->at);
    if (reader->named)
        return read_name(reader, out);
    return read_number(reader, "", reader->rule->low, reader->rule->high, out);
}

static void add_value(const Reader *reader, int value) {
    Cron *cron = reader->cron;
    switch (reader->kind) {
    case SECOND:
        cron->seconds |= UINT64_C(1) << value;
        break;
    case MINUTE:
        cron->minutes |= UINT64_C(1) << value;
        break;
    case HOUR:
        cron->hours |= 1U << value;
        break;
    case DAY:
        cron->days |= 1U << value;
        break;
    case MONTH:
        cron->months |= 1U << value;
        break;
    case WEEKDAY:
        cron->weekdays |= 1U << (value - reader->rule->low) % 7;
        break;
    default:
        cron->years[(value - CRON_FIRST_YEAR) / 64] |= UINT64_C(1)
                                                       << (value - CRON_FIRST_YEAR) % 64;
    }
}

static bool add_range(const Reader *reader, int from, int to, int step) {
    const FieldRule *rule = reader->rule;
    if (to < from && reader->kind == YEAR)
        return refuse(reader, "the range runs backwards");
    int turn = reader->kind == WEEKDAY ? 7 : rule->high - rule->low + 1;
    if (to < from)
        to += turn;
    for (int value = from; value <= to; value += step)
        add_value(reader, value > rule->high ? value - turn : value);
    return true;
}

static bool read_step(Reader *reader, int *out) {
    /* Quartz ignores a step after a name, so neither reading suits all who write one. */
    if (reader->named && reader->cron->dialect == CRON_QUARTZ)
        return refuse(reader, "a step cannot follow a name; use numbers");
    /* Crontabs in the wild step by a whole turn, as in every 60 minutes. */
    bool whole_turn = reader->cron->dialect == CRON_UNIX && reader->rule->low == 0;
    return read_number(reader, "the step ", 1, reader->rule->high + whole_turn, out);
}

static bool read_last_day(Reader *reader) {
    int offset = 0;
    if (take(reader, '-') && !read_number(reader, "the offset ", 0, 30, &offset))
        return false;
    if (take(reader, 'W'))
        reader->cron->workdays_from_end |= 1U << offset;
    else
        reader->cron->days_from_end |= 1U << offset;
    return true;
}

static bool read_week(Reader *reader, int weekday) {
    int week = -1;
    if (take(reader, '#')) {
        if (!read_number(reader, "the count ", 1, 5, &week))
            return false;
    } else if (reader->cron->dialect != CRON_QUARTZ && !is_declared_spring(reader->cron)) {
        return refuse(reader, "'L' needs the Quartz dialect, with '?' in the day field");
    } else {
        reader->at++;
    }
    if (memchr(reader->word.start, ',', reader->word.length))
        return refuse(reader, "'#' and 'L' cannot be part of a list");
    reader->cron->week = (int8_t)week;
    add_value(reader, weekday);
    return true;
}

static bool read_range(Reader *reader, int from) {
    int to = from;
    int step = 1;
    bool named = reader->named;
    if (take(reader, '-')) {
        if (!read_value(reader, &to))
            return false;
        if (named != reader->named && reader->cron->dialect == CRON_QUARTZ)
            return refuse(reader, "the range mixes a name and a number");
        if (from == 7 && is_spring_weekday(reader))
            from = 0;
    } else if (*reader->at == '/') {
        to = reader->rule->high;
    }
    return (!take(reader, '/') || read_step(reader, &step)) && add_range(reader, from, to, step);
}

static bool read_item(Reader *reader) {
    CronDialect dialect = reader->cron->dialect;
    reader->named = false;
    if (take(reader, '*') || (dialect == CRON_QUARTZ && *reader->at == '/')) {
        int first = is_spring_weekday(reader) ? 1 : reader->rule->low;
        int step = 1;
        return (!take(reader, '/') || read_step(reader, &step)) &&
               add_range(reader, first, reader->rule->high, step);
    }
    bool special_days = reader->kind == DAY && dialect != CRON_UNIX;
    if (special_days && take(reader, 'L'))
        return read_last_day(reader);
    if (reader->rule == &quartz_weekday && reader->word.length == 1 && take(reader, 'L'))
        return add_range(reader, 7, 7, 1);

    int value = 0;
    if (!read_value(reader, &value))
        return false;
    if (special_days && take(reader, 'W')) {
        reader->cron->workdays |= 1U << value;
        return true;
    }
    if (reader->kind == WEEKDAY && (*reader->at == '#' || g_ascii_toupper(*reader->at) == 'L'))
        return read_week(reader, value);
    return read_range(reader, value);
}

static bool is(Word word, char character) {
    return word.length == 1 && *word.start == character;
}

static bool read_field(Cron *cron, FieldKind kind, Word word, GError **error) {
    bool quartz = cron->dialect == CRON_QUARTZ;
    if (cron->dialect != CRON_UNIX && (kind == DAY || kind == WEEKDAY) && is(word, '?'))
        word.start = "*";
    Reader reader = { .cron = cron,
                      .kind = kind,
                      .rule = quartz && kind == WEEKDAY ? &quartz_weekday : &rules[kind],
                      .word = word,
                      .at = word.start,
                      .error = error };
    if (kind == YEAR && is(word, '*')) {
        memset(cron->years, 0xff, sizeof cron->years);
        return true;
    }
    do {
        if (!read_item(&reader))
            return false;
    } while (take(&reader, ','));
    return at_end(&reader) || refuse_character(&reader);
}

/* Keeps the first FIELD_COUNT words, and counts them all. */
static int split(const char *text, Word words[static FIELD_COUNT]) {
    for (int count = 0;; count++) {
        while (g_ascii_isspace(*text))
            text++;
        if (!*text)
            return count;
        const char *start = text;
        while (*text && !g_ascii_isspace(*text))
            text++;
        if (count < FIELD_COUNT)
            words[count] = (Word){ start, (int)(text - start) };
    }
}

static bool follows_real_time(Word word) {
    return memchr(word.start, '*', word.length) || memchr(word.start, '/', word.length);
}

static bool check_day_fields(const Cron *cron, Word day, Word weekday, GError **error) {
    if (is_declared_spring(cron))
        return true;
    if (cron->dialect == CRON_QUARTZ && !is(day, '?') && !is(weekday, '?'))
        return schedule_refuse(error, "day and weekday fields: Quartz needs '?' in one of them");
    if (is(day, '?') && is(weekday, '?'))
        return schedule_refuse(error, "day and weekday fields: only one of them may be '?'");
    if (cron->dialect == CRON_SPRING && !is(day, '*') && !is(weekday, '*'))
        return schedule_refuse(error,
                               "day and weekday fields '%.*s' and '%.*s': restricting both is "
                               "ambiguous; write '?' in one",
                               day.length, day.start, weekday.length, weekday.start);
    return true;
}

static CronDialect recognise(const Word words[static FIELD_COUNT], int count) {
    if (count == 5)
        return CRON_UNIX;
    return is(words[DAY], '?') || is(words[WEEKDAY], '?') ? CRON_QUARTZ : CRON_SPRING;
}

static bool parse_fields(Word words[static FIELD_COUNT], int count, CronDialect dialect, Cron *out,
                         GError **error) {
    Cron cron = { .dialect = dialect ? dialect : recognise(words, count), .declared = dialect };
    if ((cron.dialect == CRON_UNIX) != (count == 5))
        return schedule_refuse(error, "found %d fields, but the %s dialect takes %s", count,
                               cron_dialect_names[dialect - CRON_QUARTZ],
                               count == 5 ? "6 (second first) or 7 (year last)"
                                          : "5 (minute hour day month weekday)");
    if (count == 5) {
        memmove(&words[MINUTE], words, 5 * sizeof(Word));
        words[SECOND] = (Word){ "0", 1 };
        cron.either_day = *words[DAY].start != '*' && *words[WEEKDAY].start != '*';
    }
    if (count < FIELD_COUNT)
        words[YEAR] = (Word){ "*", 1 };
    for (FieldKind kind = SECOND; kind < FIELD_COUNT; kind++)
        if (!read_field(&cron, kind, words[kind], error))
            return false;
    if (!check_day_fields(&cron, words[DAY], words[WEEKDAY], error))
        return false;
    cron.fixed = !follows_real_time(words[MINUTE]) && !follows_real_time(words[HOUR]);
    *out = cron;
    return true;
}

static bool parse_macro(Word word, int word_count, Cron *out, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(macros); i++) {
        if (g_ascii_strncasecmp(macros[i].name, word.start, word.length) != 0 ||
            macros[i].name[word.length])
            continue;
        if (word_count > 1)
            return schedule_refuse(error, "nothing may follow the macro %s", macros[i].name);
        Word words[FIELD_COUNT];
        return parse_fields(words, split(macros[i].expression, words), CRON_UNIX, out, error);
    }
    return schedule_refuse(
        error, "unknown macro '%.*s': use @yearly, @monthly, @weekly, @daily or @hourly",
        word.length, word.start);
}

static bool refuse_count(const char *text, int count, GError **error) {
    g_autofree char *stray = pasted_find_stray(text);
    return schedule_refuse(error,
                           "found %d field%s, but cron takes 5 (minute hour day month weekday), 6 "
                           "(second first) or 7 (year last)%s%s",
                           count, count == 1 ? "" : "s", stray ? "; it has " : "",
                           stray ? stray : "");
}

static bool parse(const char *text, CronDialect dialect, Cron *out, GError **error) {
    if (strnlen(text, CRON_TEXT_MAX + 1) > CRON_TEXT_MAX)
        return schedule_refuse(error, "a cron expression may have at most %d bytes", CRON_TEXT_MAX);
    Word words[FIELD_COUNT];
    int count = split(text, words);
    if (count > 0 && *words[0].start == '@')
        return parse_macro(words[0], count, out, error);
    if (count < 5 || count > FIELD_COUNT)
        return refuse_count(text, count, error);
    return parse_fields(words, count, dialect, out, error);
}

bool cron_parse_as(const char *text, CronDialect dialect, Cron *out, GError **error) {
    if (parse(text, dialect, out, error))
        return true;
    if (error && !dialect && parse(text, CRON_SPRING, &(Cron){ 0 }, NULL)) {
        g_autoptr(GError) cause = g_steal_pointer(error);
        schedule_refuse(error, "%s; if it is Spring's, give the dialect as spring", cause->message);
    }
    return false;
}

bool cron_parse(const char *text, Cron *out, GError **error) {
    return parse(text, CRON_RECOGNISED, out, error);
}
