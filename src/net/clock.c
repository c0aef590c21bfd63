#include "net/clock.h"

#include <glib.h>
#include <stdlib.h>

enum {
    STEP_US = 250 * 1000
};

void clock_init(Clock *clock) {
    clock->offset_us = g_get_real_time() - g_get_monotonic_time();
}

int64_t clock_now_ms(const Clock *clock) {
    return (g_get_monotonic_time() + clock->offset_us) / 1000;
}

int64_t clock_follow(Clock *clock, int64_t reference_us, int64_t from_us, int64_t until_us) {
    /* Move only as far as the reading proves, so that a slow answer cannot shift the clock. */
    int64_t offset_us = clock->offset_us;
    int64_t proven_us = CLAMP(offset_us, reference_us - until_us, reference_us - from_us);
    clock->offset_us = proven_us;
    return llabs(proven_us - offset_us) >= STEP_US ? (proven_us - offset_us) / 1000 : 0;
}
