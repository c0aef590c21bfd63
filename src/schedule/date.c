#include "schedule/date.h"

#include <glib.h>

bool digits_scan(const char **text, int min, int max, int *out) {
    int value = 0;
    int length = 0;
    for (; length < max && g_ascii_isdigit((*text)[length]); length++)
        value = value * 10 + g_ascii_digit_value((*text)[length]);
    if (length < min)
        return false;
    *text += length;
    *out = value;
    return true;
}

bool date_scan(const char **text, Date *out) {
    const char *at = *text;
    Date date;
    if (!digits_scan(&at, 4, 4, &date.year))
        return false;
    char separator = *at++;
    if ((separator != '-' && separator != '/') || !digits_scan(&at, 1, 2, &date.month) ||
        *at++ != separator || !digits_scan(&at, 1, 2, &date.day))
        return false;
    if (date.year < 1970 || date.month < 1 || date.month > 12 || date.day < 1 ||
        date.day > date_month_length(date.year, date.month))
        return false;
    *text = at;
    *out = date;
    return true;
}

static int find_name(const char *const *names, const char *name, int length) {
    for (int i = 0; length >= 3 && names[i]; i++)
        if (g_ascii_strncasecmp(names[i], name, length) == 0 && (length == 3 || !names[i][length]))
            return i;
    return -1;
}

const char *const date_weekday_names[] = { "Sunday",   "Monday", "Tuesday",  "Wednesday",
                                           "Thursday", "Friday", "Saturday", NULL };

int date_find_weekday(const char *name, int length) {
    return find_name(date_weekday_names, name, length);
}

int date_find_month(const char *name, int length) {
    static const char *const names[] = { "january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", NULL };
    int index = find_name(names, name, length);
    return index < 0 ? -1 : index + 1;
}
