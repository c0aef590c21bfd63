/* cron.h: cron expressions in the Quartz, Spring and Unix dialects. Never reads the clock. */
#pragma once
#include "schedule/zone.h"

enum {
    CRON_TEXT_MAX = 1024,
    CRON_FIRST_YEAR = 1970,
    CRON_LAST_YEAR = 2199,
};

typedef enum {
    CRON_RECOGNISED, /* Whichever the expression looks like. */
    CRON_QUARTZ,
    CRON_SPRING,
    CRON_UNIX,
} CronDialect;

extern const char *const cron_dialect_names[]; /* From CRON_QUARTZ on; ends with NULL. */

/* A plain value that owns nothing. In each set, bit n stands for the value n. */
typedef struct {
    uint64_t seconds;
    uint64_t minutes;
    uint64_t years[4]; /* Counted from CRON_FIRST_YEAR. */
    uint32_t hours;
    uint32_t days;
    uint32_t days_from_end;     /* L-n */
    uint32_t workdays;          /* nW */
    uint32_t workdays_from_end; /* L-nW */
    uint16_t months;
    uint8_t weekdays; /* 0 is Sunday. */
    int8_t week;      /* Which of the month's such weekdays: 1 to 5, -1 the last, 0 all. */
    uint8_t dialect;  /* A CronDialect. */
    bool declared;    /* The dialect was given, and not recognised. */
    bool either_day;  /* One of the two day fields is enough. */
    bool fixed;       /* Keeps to wall times when the clocks change, and not to real time. */
} Cron;

/* The error names the bad field. */
bool cron_parse(const char *text, Cron *out, GError **error);
bool cron_parse_as(const char *text, CronDialect dialect, Cron *out, GError **error);

/* If Spring would take other weekdays from the text than cron_parse does, a sentence that names
 * both readings, and `setting` as the way to choose. Else NULL. The caller owns it. */
char *cron_weekday_doubt(const char *text, const char *setting);

/* The first day (since 1970-01-01) that matches and is at least from_day, or -1. */
int cron_next_day(const Cron *cron, int from_day);

/* The same times of day, on every day. */
Cron cron_on_every_day(const Cron *cron);

/* Finds the first instant later than after_ms. If none remains: false, *out_ms untouched. */
bool cron_next(const Cron *cron, const Zone *zone, int64_t after_ms, int64_t *out_ms);

/* Counts the instants in (after_ms, until_ms], a day at a time. If there are any, *last_ms is the
 * latest. */
int64_t cron_count(const Cron *cron, const Zone *zone, int64_t after_ms, int64_t until_ms,
                   int64_t *last_ms);
