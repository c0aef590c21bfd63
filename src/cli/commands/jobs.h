/* jobs.h: the commands that jobs and workflows share, and what they print. */
#pragma once
#include "cli/common/rest.h"

extern const Column run_columns[];

/* "active", "ended", or "paused" or "pauses TIME" with any " until TIME". The caller owns it. */
char *job_state_text(const json_t *job);
/* The steps of a workflow's run, as a table. */
void print_steps(const json_t *run);

/* Posts to a route of the job that the first argument names. The caller owns the reply. */
json_t *post_to_job(Cli *cli, const char *suffix, const json_t *body, GError **error);

bool cli_job_show(Cli *cli, GError **error);
bool cli_job_add(Cli *cli, GError **error);
bool cli_job_edit(Cli *cli, GError **error);

bool cli_job_versions(Cli *cli, GError **error);
bool cli_job_diff(Cli *cli, GError **error);
bool cli_job_rollback(Cli *cli, GError **error);

bool cli_job_trigger(Cli *cli, GError **error);
bool cli_job_cancel(Cli *cli, GError **error);
bool cli_job_delayed(Cli *cli, GError **error);

bool cli_job_backfill(Cli *cli, GError **error);
bool cli_jobs_pause(Cli *cli, GError **error);
bool cli_jobs_resume(Cli *cli, GError **error);
bool cli_job_kill(Cli *cli, GError **error);
bool cli_workflow_retry(Cli *cli, GError **error);
bool cli_workflow_skip(Cli *cli, GError **error);

/* On the run whose id is the first argument. */
bool cli_run_kill(Cli *cli, GError **error);
bool cli_run_skip_step(Cli *cli, GError **error);
bool cli_run_retry(Cli *cli, GError **error);
