#include "cluster/runtime/surge.h"

#include <glib.h>

enum {
    SURGE_ROWS = 50 * 1000, /* Less is not worth the page faults of the next burst. */
    CALM_SHARE = 10,
};

bool surge_has_passed(Surge *surge, int64_t now_us) {
    if (now_us < surge->until_us)
        return false;
    bool has_passed = surge->peak_rows >= SURGE_ROWS && surge->rows < surge->peak_rows / CALM_SHARE;
    *surge = (Surge){ .peak_rows = has_passed ? 0 : MAX(surge->peak_rows, surge->rows),
                      .until_us = now_us + G_USEC_PER_SEC };
    return has_passed;
}
