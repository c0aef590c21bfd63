/* retry_steps.h: which steps of a workflow's run a retry decides again. */
#pragma once
#include <jansson.h>

/* A copy of the run's "steps" in which those are "pending". `from_step` may be NULL. The caller
 * owns it. */
json_t *workflows_steps_for_retry(const json_t *ended_steps, const char *from_step);
