/* holidays.h: the days that one file of holidays lists. Days are counted from 1970-01-01. */
#pragma once
#include "import/draft.h"
#include "schedule/zone.h"

typedef enum {
    DAY_OFF = 1,
    DAY_WORKING, /* A make-up day. */
} DayKind;

typedef struct {
    const char *path;
    const Zone *zone; /* For times in UTC. May be NULL. */
    int this_year;
    Draft *draft; /* For warnings. */
    GTree *days;  /* Each day to its DayKind, both as pointers. */
} Holidays;

DayKind holidays_kind_of(GTree *days, int day); /* 0 for a day that is not listed. */

/* A day that the file lists both ways is a working day, with a warning. */
bool holidays_add(Holidays *holidays, int day, DayKind kind, GError **error);

/* Each takes UTF-8 text. */
bool holidays_read_json(Holidays *holidays, const char *text, GError **error);
bool holidays_read_icalendar(Holidays *holidays, const char *text, GError **error);

/* As 2027-10-01. The caller owns it. */
char *holidays_day_text(int day);
