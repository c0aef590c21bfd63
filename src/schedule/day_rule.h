/* day_rule.h: how a calendar moves a schedule's instants (`calendar_roll`), and chooses among them
 * (`open_day`). Days are counted from 1970-01-01. */
#pragma once
#include "schedule/calendar.h"

enum {
    ROLL_DAYS_MAX = 366, /* An instant with no open day this near is dropped. */
    OPEN_DAY_MAX = 31,
};

typedef enum {
    ROLL_SKIP,
    ROLL_PREVIOUS,
    ROLL_NEXT
} CalendarRoll;

extern const char *const calendar_roll_names[]; /* Ends with NULL. */

/* Instants are first moved, and then chosen. A plain value; all zero does nothing. */
typedef struct {
    CalendarRoll roll;
    uint32_t from_start; /* Bit n chooses the month's nth open day, */
    uint32_t from_end;   /* or the nth from its end. With no bit in either, all are chosen. */
} DayRule;

/* Chooses the month's nth open day: from 1 to 31, or from -1, the last, to -31. */
void day_rule_choose(DayRule *rule, int nth);

static inline bool day_rule_acts(const DayRule *rule) {
    return rule->roll != ROLL_SKIP || rule->from_start || rule->from_end;
}

/* Moves *day forward, if need be, to an open day that the rule chooses. False if there is none
 * before 2200. */
bool day_rule_find_day(const DayRule *rule, const Calendar *calendar, int *day);

/* The days whose instants land on an open day: itself, and the closed ones on one side. */
typedef struct {
    int first, last;
} DaySpan;

DaySpan day_rule_sources(const DayRule *rule, const Calendar *calendar, int open_day);
