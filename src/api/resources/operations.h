/* operations.h: what the routes of definitions, runs and the installation do, by file. Call one
 * through route_invoke, which checks its rule and its input. */
#pragma once
#include "api/call/call.h"

/* jobs.c, versions.c */
Operation jobs_list, job_get, job_get_yaml, job_list_versions, job_get_diff, job_rollback;
/* definitions.c */
Operation app_put, app_delete, job_put, job_delete;
Operation channel_put, channel_delete, calendar_put, calendar_delete;
/* pause.c */
Operation jobs_pause, jobs_resume;
/* commands.c, backfill.c */
Operation jobs_trigger, job_kill, run_kill, run_retry;
Operation job_backfill, job_get_backfill, job_cancel_backfill;
/* runs.c, log.c, retry_steps.c */
Operation runs_list, run_get, firing_get, run_get_log, run_get_retry_steps, run_skip_step;
/* apps.c, executors.c */
Operation apps_list, app_get, app_get_token, app_rotate;
Operation executors_list, executor_drain, executor_resume;
/* channels.c, calendars.c */
Operation channels_list, channel_get, channel_test;
Operation calendars_list, calendar_get, schedule_preview;
/* overview.c, installation.c */
Operation overview_get, counts_list;
Operation info_get, cluster_get, backup_get;
