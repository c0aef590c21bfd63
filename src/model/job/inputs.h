/* inputs.h: what a run may be given, by the `inputs` that its job declares. Errors have the path
 * `inputs`. */
#pragma once
#include "model/job/job.h"

bool job_check_input_name(const Job *job, const char *name, GError **error);
bool job_check_given_inputs(const Job *job, const json_t *given, GError **error); /* Or NULL. */
