/* zone.h: time zones. A Zone is interned, immutable and never freed, so any thread may keep a
 * pointer to one, and equal names give equal pointers. */
#pragma once
#include <stdint.h>

#include "schedule/error.h"

typedef struct Zone Zone;

/* Takes an IANA name in any letter case (Asia/Shanghai), or an offset: +08:00, +0800, GMT+8 and
 * UTC+8 are all east of Greenwich, as in Java. Reads the zone's file the first time. On failure,
 * NULL with error set. */
const Zone *zone_find(const char *name, GError **error);
/* The same for a value of TZ, in which CST-8 and UTC-8 lie east of Greenwich. */
const Zone *zone_find_posix(const char *setting, GError **error);
const Zone *zone_utc(void);

/* The zone whose clocks are those of the C library, and so of `date`. If no name or offset
 * describes them, NULL with an error that asks for --zone. */
const Zone *zone_of_machine(GError **error);
/* The same, or else UTC. Only for showing times with their offset. */
const Zone *zone_system(void);
/* Where the zone files are. */
const char *zone_folder(void);

/* The IANA spelling, or an offset as +08:00. */
const char *zone_name(const Zone *zone);

/* A stretch of time, in Unix seconds, through which a zone keeps one offset. */
typedef struct {
    int64_t start_s;
    int64_t end_s;           /* The first second after it. */
    int32_t offset_s;        /* East of Greenwich. */
    int32_t offset_before_s; /* Of the period that ends at start_s. */
    char abbreviation[8];
} ZonePeriod;

/* The period that holds an instant. Periods lie in order in one array, so unless end_s is
 * INT64_MAX the next is at period + 1. */
const ZonePeriod *zone_period(const Zone *zone, int64_t unix_s);

/* The instant at which the zone's clocks first read wall_s (seconds since 1970-01-01 00:00 on
 * those clocks), or jump over it. */
int64_t zone_instant_s(const Zone *zone, int64_t wall_s);

/* The day (since 1970-01-01) that the zone's clocks show at an instant, and a day's first instant.
 */
int zone_day(const Zone *zone, int64_t instant_ms);
int64_t zone_day_start_ms(const Zone *zone, int day);
