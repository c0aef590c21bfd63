/* instant.h: instants (Unix ms) to and from text. Never reads the clock. */
#pragma once
#include "schedule/zone.h"

/* Room for any text of instant_format or instant_format_in, with its NUL. */
enum {
    INSTANT_TEXT_SIZE = 40
};

/* Reads RFC 3339 (2027-01-31T18:00:00Z, 2027-02-01T02:00:00.250+08:00), or a time on the clocks of
 * zone: 2027-01-31 18:00[:00], or 2027-01-31 for that day's start. With a NULL zone the text must
 * carry an offset. Years run from 1970 to 9999. */
bool instant_parse(const char *text, const Zone *zone, int64_t *out_ms, GError **error);

/* As instant_parse, and also "now", "now+5m", "now-2h", "+5m", "-2h" and "2h ago". */
bool instant_parse_relative(const char *text, const Zone *zone, int64_t now_ms, int64_t *out_ms,
                            GError **error);

/* As in a run record: 2027-01-31T18:00:00.000Z. Returns text. */
char *instant_format(int64_t instant_ms, char text[static INSTANT_TEXT_SIZE]);

/* With the zone's offset: 2027-02-01T02:00:00+08:00 (+00:00 in UTC). Milliseconds appear only
 * when there are some. Returns text. */
char *instant_format_in(int64_t instant_ms, const Zone *zone, char text[static INSTANT_TEXT_SIZE]);

/* Formats as strftime does, on the zone's clocks. The caller owns the result; for an unknown
 * conversion, NULL with error set. */
char *instant_strftime(int64_t instant_ms, const Zone *zone, const char *format, GError **error);

/* The same time on the zone's clocks, some days later (or earlier), however long those days are. */
int64_t instant_add_days(int64_t instant_ms, const Zone *zone, int days);
/* Likewise by months. A day that the month lacks becomes its last. */
int64_t instant_add_months(int64_t instant_ms, const Zone *zone, int months);
