/* written.h: definitions for tests, from YAML. */
#pragma once
#include "check.h"
#include "model/job/job.h"

#define NOW_MS INT64_C(1801418400000) /* 2027-01-31T18:00:00Z */

json_t *yaml(const char *text);
ReviseContext context_at(int64_t now_ms);

/* Revises the job a/j to the fields, written as inside { }. */
Job *try_job(const Job *stored, const char *fields, const ReviseContext *context, bool *changed,
             GError **error);
Job *revised(const Job *stored, const char *fields, int64_t now_ms);

/* Takes the value. */
void assert_json(json_t *actual, const char *expected_yaml);
