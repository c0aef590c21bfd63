/* trigger_tokens.h: the `jobs` of a token that may only start those. They are held by id, so the
 * token follows a rename, and a new job of an old name gets nothing. The caller owns the results.
 */
#pragma once
#include "api/call/call.h"

/* From a list of APP/NAME to a Principal's `jobs`. */
json_t *trigger_jobs_find(const Call *call, const json_t *names, GError **error);

/* The names that the jobs had when the token was made. */
json_t *trigger_jobs_names(const json_t *jobs);

/* Adds `jobs`, by their present names, and `removed_jobs` to a token's view. */
bool trigger_jobs_show(Store *store, const json_t *jobs, json_t *view, GError **error);
