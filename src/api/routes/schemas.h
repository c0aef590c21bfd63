/* schemas.h: every query, body and reply of the routes. */
#pragma once
#include "api/routes/schema.h"

#define ROLE_CHOICES "viewer operator editor admin"
#define STATE_CHOICES "pending running succeeded failed timed-out killed lost skipped missed"

extern const Schema page_query, app_query, executors_query, dry_run_query, jobs_query, runs_query;
extern const Schema export_query, log_query, audit_query, counts_query, user_query, diff_query;

extern const Schema rollback_body, pause_body, bulk_pause_body, bulk_trigger_body;
extern const Schema skip_body;
extern const Schema backfill_body, retry_body, preview_body, rotate_body, drain_body, apply_body;
extern const Schema sign_in_body, password_body, user_body, token_body, parse_body,
    cancel_backfill_body;

/* Definitions as they are written, and as they are shown. */
extern const Schema job_fields, app_fields, channel_fields, calendar_fields, job_file_fields;
extern const Schema job_reply, app_reply, channel_reply, calendar_reply;

extern const Schema problem_schema, any_reply, yaml_reply, version_reply, bulk_pause_reply;
extern const Schema bulk_trigger_reply, backfill_reply, kill_reply, preview_reply;
extern const Schema run_reply, firing_reply, log_reply, app_token_reply, executor_reply,
    drain_reply;
extern const Schema apply_reply, channel_test_reply, caller_reply, user_reply, token_reply;
extern const Schema diff_reply, retry_steps_reply, waiting_reply, cancel_backfill_reply;
extern const Schema audit_reply, info_reply, overview_reply, counts_reply, cluster_reply;
