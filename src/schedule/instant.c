#include "schedule/instant.h"

#include <stdlib.h>
#include <string.h>

#include "schedule/date.h"
#include "schedule/duration.h"

enum {
    INSTANT_INPUT_MAX = 64,
    FORMAT_MAX = 256
};

#define LAST_INSTANT_MS INT64_C(253402300799999) /* The end of the year 9999. */

/* Reads 18:00, 18:00:05 or 18:00:05.250 as milliseconds into the day. */
static bool scan_time(const char **text, int64_t *out_ms) {
    const char *at = *text;
    int hour;
    int minute;
    int second = 0;
    int millisecond = 0;
    if (!digits_scan(&at, 1, 2, &hour) || *at++ != ':' || !digits_scan(&at, 2, 2, &minute))
        return false;
    if (*at == ':') {
        at++;
        if (!digits_scan(&at, 2, 2, &second))
            return false;
        if (*at == '.' && g_ascii_isdigit(at[1]))
            for (int worth = 100; g_ascii_isdigit(*++at); worth /= 10)
                millisecond += worth * g_ascii_digit_value(*at);
    }
    *text = at;
    *out_ms = hour * HOUR_MS + minute * MINUTE_MS + second * SECOND_MS + millisecond;
    return hour < 24 && minute < 60 && second < 60;
}

static int64_t instant_from_wall(const Zone *zone, int64_t wall_ms) {
    int64_t wall_s = floor_divide(wall_ms, SECOND_MS);
    return wall_ms + (zone_instant_s(zone, wall_s) - wall_s) * SECOND_MS;
}

static int32_t offset_at(const Zone *zone, int64_t instant_ms) {
    return zone_period(zone, floor_divide(instant_ms, SECOND_MS))->offset_s;
}

static bool refuse_time(const char *text, GError **error) {
    return schedule_refuse(error,
                           "'%.*s' is not a time such as 2027-01-31T18:00:00Z, "
                           "2027-02-01T02:00:00+08:00 or 2027-02-01 02:00",
                           INSTANT_INPUT_MAX, text);
}

static bool accept_instant(const char *text, int64_t instant_ms, int64_t *out_ms, GError **error) {
    if (instant_ms < 0 || instant_ms > LAST_INSTANT_MS)
        return schedule_refuse(error, "'%s' is outside the years 1970 to 9999", text);
    *out_ms = instant_ms;
    return true;
}

static bool copy_stripped(const char *text, char copy[static INSTANT_INPUT_MAX]) {
    bool fits = g_strlcpy(copy, text, INSTANT_INPUT_MAX) < INSTANT_INPUT_MAX;
    g_strstrip(copy);
    return fits;
}

bool instant_parse(const char *text, const Zone *zone, int64_t *out_ms, GError **error) {
    char copy[INSTANT_INPUT_MAX];
    const char *at = copy;
    Date date;
    int64_t time_ms = 0;
    if (!copy_stripped(text, copy) || !date_scan(&at, &date))
        return refuse_time(text, error);
    if (*at && (!strchr("Tt ", *at++) || !scan_time(&at, &time_ms)))
        return refuse_time(text, error);
    if (*at)
        zone = zone_find(at + (*at == ' '), NULL);
    if (*at && !zone)
        return refuse_time(text, error);
    if (!zone)
        return schedule_refuse(error, "'%s' needs an offset, such as Z or +08:00", copy);
    int64_t wall_ms = date_to_day(date) * DAY_MS + time_ms;
    return accept_instant(copy, instant_from_wall(zone, wall_ms), out_ms, error);
}

bool instant_parse_relative(const char *text, const Zone *zone, int64_t now_ms, int64_t *out_ms,
                            GError **error) {
    char copy[INSTANT_INPUT_MAX];
    if (!copy_stripped(text, copy))
        return refuse_time(text, error);
    char *length = copy;
    if (g_ascii_strncasecmp(copy, "now", 3) == 0) {
        length = g_strchug(copy + 3);
        if (!*length)
            return accept_instant(text, now_ms, out_ms, error);
    }
    int sign = -1;
    if (*length == '+' || *length == '-')
        sign = *length++ == '+' ? 1 : -1;
    else if (length == copy && g_str_has_suffix(copy, " ago"))
        *strrchr(copy, ' ') = '\0';
    else
        return instant_parse(text, zone, out_ms, error);
    int64_t length_ms;
    return duration_parse(length, &length_ms, error) &&
           accept_instant(text, now_ms + sign * length_ms, out_ms, error);
}

/* Every run record holds three instants, and printf would take most of the time to write one. */
static char *put_number(char *at, int value, int width, char after) {
    for (int i = width - 1; i >= 0; i--, value /= 10)
        at[i] = (char)('0' + value % 10);
    at[width] = after;
    return at + width + 1;
}

/* Returns the place after the last digit. */
static char *put_wall_time(char *at, int64_t wall_ms, bool with_ms) {
    wall_ms = CLAMP(wall_ms, -DAY_MS, LAST_INSTANT_MS);
    int64_t day = floor_divide(wall_ms, DAY_MS);
    int time_ms = (int)(wall_ms - day * DAY_MS);
    Date date = date_from_day((int)day);
    at = put_number(at, date.year, 4, '-');
    at = put_number(at, date.month, 2, '-');
    at = put_number(at, date.day, 2, 'T');
    at = put_number(at, time_ms / 3600000, 2, ':');
    at = put_number(at, time_ms / 60000 % 60, 2, ':');
    at = put_number(at, time_ms / 1000 % 60, 2, '.');
    if (with_ms)
        at = put_number(at, time_ms % 1000, 3, '\0');
    return at - 1;
}

char *instant_format(int64_t instant_ms, char text[static INSTANT_TEXT_SIZE]) {
    memcpy(put_wall_time(text, instant_ms, true), "Z", sizeof "Z");
    return text;
}

char *instant_format_in(int64_t instant_ms, const Zone *zone, char text[static INSTANT_TEXT_SIZE]) {
    instant_ms = CLAMP(instant_ms, 0, LAST_INSTANT_MS);
    int offset_minutes = offset_at(zone, instant_ms) / 60;
    char *at = put_wall_time(text, instant_ms + offset_minutes * MINUTE_MS, instant_ms % 1000 != 0);
    *at++ = offset_minutes < 0 ? '-' : '+';
    at = put_number(at, abs(offset_minutes) / 60, 2, ':');
    put_number(at, abs(offset_minutes) % 60, 2, '\0');
    return text;
}

char *instant_strftime(int64_t instant_ms, const Zone *zone, const char *format, GError **error) {
    if (strlen(format) > FORMAT_MAX) {
        schedule_refuse(error, "a time format may have at most %d bytes", FORMAT_MAX);
        return NULL;
    }
    instant_ms = CLAMP(instant_ms, 0, LAST_INSTANT_MS - DAY_MS);
    const ZonePeriod *period = zone_period(zone, instant_ms / SECOND_MS);
    /* A POSIX rule without daylight saving carries both the offset and its name. */
    int offset_s = abs(period->offset_s);
    g_autofree char *rule = g_strdup_printf("<%s>%c%d:%02d:%02d", period->abbreviation,
                                            period->offset_s > 0 ? '-' : '+', offset_s / 3600,
                                            offset_s / 60 % 60, offset_s % 60);
    g_autoptr(GTimeZone) clocks = g_time_zone_new_identifier(rule);
    if (!clocks)
        clocks = g_time_zone_new_offset(period->offset_s);
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) universal = g_date_time_add(epoch, instant_ms * G_TIME_SPAN_MILLISECOND);
    g_autoptr(GDateTime) local = g_date_time_to_timezone(universal, clocks);
    char *text = g_utf8_validate(format, -1, NULL) ? g_date_time_format(local, format) : NULL;
    if (!text)
        schedule_refuse(error, "'%s' is not a time format such as %%Y-%%m-%%d or %%H:%%M:%%S",
                        format);
    return text;
}

int64_t instant_add_days(int64_t instant_ms, const Zone *zone, int days) {
    if (days == 0)
        return instant_ms;
    int64_t wall_ms = instant_ms + offset_at(zone, instant_ms) * SECOND_MS;
    return instant_from_wall(zone, wall_ms + days * DAY_MS);
}

int64_t instant_add_months(int64_t instant_ms, const Zone *zone, int months) {
    int day = zone_day(zone, instant_ms);
    int moved = date_to_day(date_add_months(date_from_day(day), months));
    return instant_add_days(instant_ms, zone, moved - day);
}
