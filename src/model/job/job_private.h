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

/* Changes the pause of a job that is not yet shared. */
bool job_begin_pause(Job *job, const PauseRequest *request, GError **error);
void job_end_pause(Job *job, const PauseRequest *request);

/* The scheme, host and port of an http job's URL, in lower case; "" for a path. The caller owns it.
 */
char *target_origin(const char *url);

/* The parts that job_warnings is made of. */
void job_warn(GStrvBuilder *warnings, const char *format, ...) G_GNUC_PRINTF(2, 3);
void job_warn_of_placeholders(const Job *job, GStrvBuilder *warnings);
