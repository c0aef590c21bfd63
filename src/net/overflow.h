/* overflow.h: counts what the process gave up to stay within a bound, for the metrics. The bounds
 * are on what all its parts share, such as descriptors, so the counts are global. For any thread.
 */
#pragma once
#include <stdint.h>

typedef enum {
    OVERFLOW_LOG_LINES,
    OVERFLOW_CALLS,
    OVERFLOW_CONNECTIONS,
    OVERFLOW_REPLIES,
    OVERFLOW_KIND_COUNT,
} Overflow;

/* Adds to a count, and logs a warning at most once a minute for each kind. Dropped log lines get no
 * warning here: the log reports them itself, once it is being read again. */
void overflow_note(Overflow kind, int64_t count);
int64_t overflow_count(Overflow kind);
