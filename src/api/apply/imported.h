/* imported.h: what `apply` does for a job file that an import made. */
#pragma once
#include "api/apply/plan.h"

/* An import's app may exist already, or its id be taken, since an executor can register first. Only
 * old scripts care for that id, so the import goes on without it. The caller owns the new list. */
json_t *yield_app_ids(const Call *call, const json_t *apps, GError **error);
void warn_of_yielded_ids(const Plan *plan, json_t *warnings);

/* The file's `users` and `run_ids_above`. */
bool plan_imported(Plan *plan, const json_t *file, GError **error);
