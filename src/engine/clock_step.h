/* clock_step.h: a jump of the clock that schedules follow. */
#pragma once
#include <stdint.h>

#define CLOCK_STEP_TOLD_MS 10000 /* A smaller step is only logged. */

typedef struct {
    int64_t by_ms; /* Negative: back. */
    int64_t at_ms; /* By the clock after the step. */
} ClockStep;
