/* placeholder.h: {{due}}, {{shard}} and their kin, in `params`, `http` and `inputs`. What other
 * steps and the trigger gave comes from the run's detail: see engine/state/detail.h.
 *
 * A text is read once, and values are only appended. So a placeholder in a value stays as it is. */
#pragma once
#include "model/job/job.h"
#include "model/run/run.h"

#define INPUTS_PREFIX "inputs."
#define NEEDS_PREFIX "needs."
#define OUTPUTS_PREFIX "outputs."
#define SECRET_PREFIX "secret."

typedef enum {
    ESCAPE_NONE,
    ESCAPE_URL,
    ESCAPE_JSON,
    ESCAPE_HEADER
} Escape;

bool placeholders_check(const char *text, GError **error);
int placeholders_since(const char *text); /* For a field's text_since. */

/* The caller owns the results of all these. NULL text gives "". What is no placeholder, or names
 * nothing, stays as it is. Open days are those of job_on_calendar, or else Monday to Friday.
 * `secrets` are names and values, and may be NULL. */
char *placeholders_expand(const char *text, const Job *job, const Run *run, Escape escape);

/* Also fills in {{secret.NAME}}, so it is only for a text of the job's stored definition. */
char *placeholders_expand_stored(const char *text, const Job *job, const Run *run,
                                 char *const *secrets, Escape escape);

/* job_task with inputs, outputs and secrets filled into `env` and `properties`, or NULL if it names
 * none. Other placeholders are plain text there, as they were in the first release. */
char *placeholders_expand_task(const char *task, const Job *job, const Run *run,
                               char *const *secrets);

/* The run's params, or else the job's. Secrets are filled in only where the text is that of a
 * stored definition of the job's app, and nothing is where it is a hook's body. */
char *placeholders_expand_params(const Job *job, const Run *run, char *const *secrets);

/* Each input that the job declares, with the run's value or else the default. NULL if none. */
json_t *placeholders_expand_inputs(const Job *job, const Run *run);

/* The run's item of `for_each`, or else its shard's params. NULL if it has neither. */
char *placeholders_shard_param(const Job *job, const Run *run);

/* A step's params with the shifts by open days filled in, if the workflow has a calendar: the
 * step's job, which expands the rest, does not know it. The caller owns it; NULL gives NULL. */
char *placeholders_for_step(const char *params, const Job *workflow, int64_t due_ms);

/* Of const char *, borrowed from the job: its own texts that take values, not its steps'. */
GPtrArray *placeholder_texts_of(const Job *job);

/* Finds the next {{NAME}} from *text on, known or not, and moves past its first brace. Gives NAME,
 * which the caller owns, or NULL if there is none. */
char *placeholder_find(const char **text);
bool placeholder_is_known(const char *name);    /* Whether every run has a value for it. */
bool placeholder_names_value(const char *name); /* An input, an output or a secret. */
bool placeholder_counts_open_days(const char *name);

/* Of "outputs.STEP.NAME", gives STEP, which the caller owns, and NAME in *out_output. Else NULL. */
char *placeholder_output_step(const char *name, const char **out_output);
