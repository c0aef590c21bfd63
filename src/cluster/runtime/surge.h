/* surge.h: notices that a surge of work has passed, whose memory the allocator would keep. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Zeroed at first. */
typedef struct {
    int64_t rows;      /* Stored or loaded in the second that ends at until_us. */
    int64_t peak_rows; /* In the busiest second since the last surge passed. */
    int64_t until_us;
} Surge;

static inline void surge_add(Surge *surge, int64_t rows) {
    surge->rows += rows;
}

/* True once for each surge, after the first calm second. Ask at least every second. */
bool surge_has_passed(Surge *surge, int64_t now_us);
