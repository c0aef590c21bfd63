/* steps.h: the steps of a workflow's run, as its record lists them. */
#pragma once
#include <jansson.h>

/* A copy in which those that a retry decides again are "pending": each that has not succeeded,
 * `from_step` (which may be NULL), and all that follow those. The caller owns it. */
json_t *steps_for_retry(const json_t *steps, const char *from_step);
