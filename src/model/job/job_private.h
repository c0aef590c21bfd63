/* job_private.h: shared by the files that make jobs. */
#pragma once
#include "model/fields/field.h"
#include "model/job/job.h"

/* Reads the fields and fills in what follows from them, except the schedule. */
Job *job_read(const json_t *json, const Reading *reading, GError **error);

/* The spec of a job that job_read has just made, which nothing else shares yet. */
static inline JobSpec *job_own_spec(Job *job) {
    return (JobSpec *)job->spec;
}

bool job_make_schedule(Job *job, GError **error);
DayRule job_day_rule(const Job *job);
/* Whether both have the same `calendar_roll` and `open_day`, and the same calendar for them. */
bool job_same_days(const Job *a, const Job *b);
json_t *job_write(const void *definition, View view);

/* Rules that span fields, for a job that a user wrote as `json`. */
bool job_check(Job *job, const json_t *json, const ReviseContext *context, GError **error);
bool job_check_steps(Job *job, GError **error);
bool job_check_inputs(Pairs inputs, GError **error); /* Of a job or a step. */

/* Whether the step needs the one of that name, however far back. */
bool step_follows(const Job *workflow, const Step *step, const char *name);

/* The job that a step with work of its own defines, as a user would write it. The caller owns it.
 */
json_t *step_write_job(const Job *workflow, const Step *step);

static inline const Shape *step_shape(void) {
    return shape_find(&job_shape, "steps")->shape;
}

/* Among the steps in a workflow's JSON, the one that defines the job APP/NAME, or NULL. */
json_t *step_defining(const json_t *workflow, const char *job);

/* Changes the pause of a job that is not yet shared. */
bool job_begin_pause(Job *job, const PauseRequest *request, GError **error);
void job_end_pause(Job *job, const PauseRequest *request);

/* The scheme, host and port of an http job's URL, in lower case; "" for a path. The caller owns it.
 */
char *target_origin(const char *url);

/* The parts that job_warnings is made of. */
void job_warn(GStrvBuilder *warnings, const char *format, ...) G_GNUC_PRINTF(2, 3);
void job_warn_of_placeholders(const Job *job, GStrvBuilder *warnings);
