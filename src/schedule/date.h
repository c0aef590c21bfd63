/* date.h: Gregorian dates and day numbers (days since 1970-01-01), inside this layer. GDate would
 * do, but costs more than all the rest of finding a cron expression's next instant. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum {
    DAY_S = 24 * 60 * 60
};

typedef struct {
    int year;
    int month; /* 1 to 12 */
    int day;   /* 1 to 31 */
} Date;

/* Rounds down, also below zero. The divisor is positive. */
static inline int64_t floor_divide(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

static inline int date_month_length(int year, int month) {
    static const int lengths[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    bool leap_day = month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return lengths[month - 1] + leap_day;
}

/* Both conversions count years from 1 March, which puts the leap day last, and hold from year 1. */
enum {
    DAYS_BEFORE_1970 = 719468,
    DAYS_IN_400_YEARS = 146097,
    DAYS_IN_4_YEARS = 1461
};

static inline int date_to_day(Date date) {
    int year = date.year - (date.month <= 2);
    int month = date.month <= 2 ? date.month + 9 : date.month - 3;
    int day_of_year = (153 * month + 2) / 5 + date.day - 1;
    return year * 365 + year / 4 - year / 100 + year / 400 + day_of_year - DAYS_BEFORE_1970;
}

static inline Date date_from_day(int day) {
    int quarters = 4 * (day + DAYS_BEFORE_1970) + 3;
    int quarters_of_century = quarters % DAYS_IN_400_YEARS | 3;
    int year = quarters / DAYS_IN_400_YEARS * 100 + quarters_of_century / DAYS_IN_4_YEARS;
    int day_of_year = quarters_of_century % DAYS_IN_4_YEARS / 4;
    int month = (5 * day_of_year + 2) / 153;
    return (Date){ .year = year + (month >= 10),
                   .month = month >= 10 ? month - 9 : month + 3,
                   .day = day_of_year - (153 * month + 2) / 5 + 1 };
}

/* The same day of another month, or the last day of that month if it is too short. */
static inline Date date_add_months(Date date, int months) {
    int index = date.year * 12 + date.month - 1 + months;
    Date moved = { .year = index / 12, .month = index % 12 + 1 };
    int length = date_month_length(moved.year, moved.month);
    moved.day = date.day < length ? date.day : length;
    return moved;
}

/* 0 is Sunday. */
static inline int date_weekday(int day) {
    return (day % 7 + 11) % 7;
}

/* Reads 2027-01-31 or 2027/1/31 and moves past it. False if it is no date from 1970 on. */
bool date_scan(const char **text, Date *out);

/* Reads from min to max digits and moves past them. */
bool digits_scan(const char **text, int min, int max, int *out);

extern const char *const date_weekday_names[]; /* From Sunday. */

/* Takes a name in full or its first three letters, in any case. -1 if there is none such. */
int date_find_weekday(const char *name, int length); /* 0 is Sunday. */
int date_find_month(const char *name, int length);   /* 1 is January. */
