/* xxl_row.h: between XXL-JOB's description of a job and ours.
 *
 * A row is a JSON object of strings under the names of XXL-JOB's forms, such as `scheduleConf`,
 * whether it came from a form or from a table. Each reader sets fields of `job`, a job as in a job
 * file, so that it behaves as it would there. Errors name the row's key. */
#pragma once
#include "model/job/job.h"

/* The row of an object's strings and integers. The caller owns it. */
json_t *xxl_row_of_json(json_t *object);

/* Borrowed; "" if absent. */
const char *xxl_row_text(const json_t *row, const char *key);
/* 0 if absent or not a number. */
int64_t xxl_row_number(const json_t *row, const char *key);
/* `old_key`, or from 3.5 on `name`. */
const char *xxl_row_title(const json_t *row, const char *old_key);

/* The handler, or else the script's language, as the start of a name. The caller owns it. */
char *xxl_row_name_stem(const json_t *row);

/* As it was typed: the cron expression or the seconds. Borrowed. */
const char *xxl_row_schedule(const json_t *row);
bool xxl_row_read_schedule(const json_t *row, json_t *job, bool *out_rewritten, GError **error);
bool xxl_row_read_work(const json_t *row, json_t *job, GError **error);
/* On failure it has still read all that it could. */
bool xxl_row_read_policies(const json_t *row, json_t *job, GError **error);

/* The other way, for the fields that the readers set; numbers are JSON numbers. A policy that
 * XXL-JOB lacks shows as its nearest. The caller owns the result. */
json_t *xxl_row_from_job(const Job *job);
