/* placeholder.h: {{due}}, {{shard}} and their kin, in `params` and `http`. {{needs.STEP}} is the
 * result message of a step that a workflow step needs, from the run's detail. */
#pragma once
#include "model/job/job.h"
#include "model/run/run.h"

typedef enum {
    ESCAPE_NONE,
    ESCAPE_URL,
    ESCAPE_JSON,
    ESCAPE_HEADER
} Escape;

bool placeholders_check(const char *text, GError **error);
int placeholders_since(const char *text); /* For a field's text_since. */

/* The caller owns the result. NULL text gives "". What is no placeholder stays as it is.
 * Open days are those of job_on_calendar, or else Monday to Friday. */
char *placeholders_expand(const char *text, const Job *job, const Run *run, Escape escape);

/* A step's params with the shifts by open days filled in, if the workflow has a calendar: the
 * step's job, which expands the rest, does not know it. The caller owns it; NULL gives NULL. */
char *placeholders_for_step(const char *params, const Job *workflow, int64_t due_ms);

/* Finds the next {{NAME}} from *text on, known or not, and moves past its first brace. Gives NAME,
 * which the caller owns, or NULL if there is none. */
char *placeholder_find(const char **text);
bool placeholder_is_known(const char *name);
bool placeholder_counts_open_days(const char *name);
