/* replies.c: the schemas of all replies but definitions. */
#include "api/routes/schemas.h"

#define CAUSE_CHOICES "schedule manual backfill then workflow"

static json_t *describe_anything(void) {
    return json_pack("{ss}", "type", "object");
}

const Schema any_reply = { "Document", .fields = describe_anything };

static const Member field_problem_members[] = {
    { "path", TYPE_TEXT, .required = true, .help = "Such as jobs[3].cron" },
    { "message", TYPE_TEXT, .required = true },
    { 0 },
};
static const Schema field_problem = { "FieldProblem", .members = field_problem_members };

static const Member problem_schema_members[] = {
    { "title", TYPE_TEXT, .required = true },
    { "status", TYPE_INTEGER, .required = true },
    { "detail", TYPE_TEXT, .required = true },
    { "errors", TYPE_OBJECT, .list = true, .schema = &field_problem },
    { 0 },
};
const Schema problem_schema = { "Problem", .members = problem_schema_members };

static const Member bulk_pause_reply_members[] = {
    { "at", TYPE_TIME, .help = "As the request's was read" },
    { "changed", TYPE_TEXT, .required = true, .list = true },
    { "unchanged", TYPE_TEXT, .required = true, .list = true },
    { "left_paused", TYPE_TEXT, .required = true, .list = true,
      .help = "After resuming an app: jobs paused on their own" },
    { "warnings", TYPE_TEXT, .list = true },
    { 0 },
};
const Schema bulk_pause_reply = { "BulkPaused", .members = bulk_pause_reply_members };

static const Member trigger_reply_members[] = {
    { "firing", TYPE_INTEGER, .required = true },
    { "warnings", TYPE_TEXT, .list = true },
    { 0 },
};
const Schema trigger_reply = { "Triggered", .members = trigger_reply_members };

static const Member one_trigger_members[] = {
    { "job", TYPE_TEXT, .required = true },
    { "firing", .type = TYPE_INTEGER },
    { "error", .type = TYPE_TEXT },
    { 0 },
};
static const Schema one_trigger = { "TriggerOutcome", .members = one_trigger_members };

static const Member bulk_trigger_reply_members[] = {
    { "items", TYPE_OBJECT, .required = true, .list = true, .schema = &one_trigger },
    { 0 },
};
const Schema bulk_trigger_reply = { "BulkTriggered", .members = bulk_trigger_reply_members };

static const Member backfill_reply_members[] = {
    { "instants", TYPE_TIME, .required = true, .list = true, .help = "Those that were queued" },
    { "succeeded", TYPE_INTEGER, .required = true, .help = "How many were left out for that" },
    { "open", TYPE_INTEGER, .required = true, .help = "Left out: running, or about to" },
    { "waiting", TYPE_INTEGER, .required = true, .help = "Left out: an earlier backfill has them" },
    { "warnings", TYPE_TEXT, .required = true, .list = true },
    { 0 },
};
const Schema backfill_reply = { "Backfill", .members = backfill_reply_members };

static const Member waiting_reply_members[] = {
    { "instants", TYPE_TIME, .required = true, .list = true,
      .help = "In the order in which they run" },
    { 0 },
};
const Schema waiting_reply = { "WaitingInstants", .members = waiting_reply_members };

static const Member cancel_backfill_reply_members[] = {
    { "cancelled", TYPE_INTEGER, .required = true },
    { "warnings", TYPE_TEXT, .required = true, .list = true },
    { 0 },
};
const Schema cancel_backfill_reply = { "BackfillCancelled",
                                       .members = cancel_backfill_reply_members };

static const Member kill_reply_members[] = {
    { "killed", TYPE_INTEGER, .required = true, .list = true },
    { "more", TYPE_BOOLEAN, .required = true, .help = "Others may still be open" },
    { 0 },
};
const Schema kill_reply = { "Killed", .members = kill_reply_members };

static const Member preview_reply_members[] = {
    { "zone", TYPE_TEXT, .required = true },
    { "instants", TYPE_TIME, .required = true, .list = true },
    { "warnings", TYPE_TEXT, .list = true },
    { 0 },
};
const Schema preview_reply = { "Preview", .members = preview_reply_members };

static const Member step_state_members[] = {
    { "name", TYPE_TEXT, .required = true },
    { "job", TYPE_TEXT, .required = true },
    { "needs", TYPE_TEXT, .required = true, .list = true },
    { "when", TYPE_TEXT, .required = true, .choices = "success failure always" },
    { "params", .type = TYPE_TEXT },
    { "state", TYPE_TEXT, .required = true, .choices = STATE_CHOICES },
    { "firing", TYPE_INTEGER, .help = "Of the step's job, once it has begun" },
    { "reason", .type = TYPE_TEXT },
    { "message", .type = TYPE_TEXT },
    { 0 },
};
static const Schema step_state = { "StepState", .members = step_state_members };

static const Member run_reply_members[] = {
    { "id", TYPE_INTEGER, .required = true },
    { "job", TYPE_TEXT, .required = true, .help = "APP/NAME" },
    { "job_id", TYPE_INTEGER, .required = true },
    { "job_version", TYPE_INTEGER, .required = true },
    { "firing", TYPE_INTEGER, .required = true },
    { "parent", TYPE_INTEGER, .help = "The workflow's run, or the firing whose `then` caused it" },
    { "cause", TYPE_TEXT, .required = true, .choices = CAUSE_CHOICES },
    { "by", .type = TYPE_TEXT },
    { "step", .type = TYPE_TEXT },
    { "due", TYPE_TIME, .required = true },
    { "due_until", TYPE_TIME, .help = "The last of the instants that the record covers" },
    { "count", .type = TYPE_INTEGER },
    { "shard", TYPE_INTEGER, .required = true },
    { "shard_count", TYPE_INTEGER, .required = true },
    { "attempt", TYPE_INTEGER, .required = true },
    { "state", TYPE_TEXT, .required = true, .choices = STATE_CHOICES },
    { "reason", TYPE_TEXT, .help = "Why, where the node decided the state" },
    { "waits_for", TYPE_TEXT, .choices = "turn executor room retry-delay",
      .help = "Why it is pending" },
    { "executor", .type = TYPE_TEXT },
    { "params", .type = TYPE_TEXT },
    { "message", .type = TYPE_TEXT },
    { "not_before", .type = TYPE_TIME },
    { "started", .type = TYPE_TIME },
    { "ended", .type = TYPE_TIME },
    { "steps", TYPE_OBJECT, .list = true, .schema = &step_state, .help = "Of a workflow's run" },
    { 0 },
};
const Schema run_reply = { "Run", .members = run_reply_members };

static const Member firing_reply_members[] = {
    { "id", TYPE_INTEGER, .required = true },
    { "job", TYPE_TEXT, .required = true },
    { "due", TYPE_TIME, .required = true },
    { "cause", TYPE_TEXT, .required = true, .choices = CAUSE_CHOICES },
    { "state", TYPE_TEXT, .required = true, .choices = STATE_CHOICES },
    { "deciding_run", TYPE_INTEGER, .required = true, .help = "The run that explains the state" },
    { "runs", TYPE_OBJECT, .required = true, .list = true, .schema = &run_reply },
    { 0 },
};
const Schema firing_reply = { "Firing", .members = firing_reply_members };

static const Member retry_steps_reply_members[] = {
    { "steps", TYPE_TEXT, .required = true, .list = true, .help = "Those that run if none fails" },
    { "on_failure", TYPE_TEXT, .required = true, .list = true,
      .help = "Those that run only after a failure" },
    { 0 },
};
const Schema retry_steps_reply = { "RetrySteps", .members = retry_steps_reply_members };

static const Member progress_members[] = {
    { "percent", TYPE_INTEGER, .required = true },
    { "message", .type = TYPE_TEXT },
    { 0 },
};
static const Schema progress = { "Progress", .members = progress_members };

static const Member log_reply_members[] = {
    { "text", TYPE_TEXT, .required = true },
    { "next", TYPE_INTEGER, .required = true },
    { "more", TYPE_BOOLEAN, .required = true, .help = "Ask again at once" },
    { "ended", TYPE_BOOLEAN, .required = true, .help = "Nothing more will come" },
    { "stopping", TYPE_BOOLEAN, .help = "The run has ended, but its work may still print" },
    { "size", TYPE_INTEGER, .help = "In bytes, where the node keeps the log" },
    { "notice", TYPE_TEXT, .help = "Why some of it cannot be shown" },
    { "unavailable", TYPE_BOOLEAN, .help = "The executor that keeps the log gave no answer" },
    { "progress", TYPE_OBJECT, .schema = &progress },
    { 0 },
};
const Schema log_reply = { "Log", .members = log_reply_members };

static const Member app_token_reply_members[] = {
    { "auth", TYPE_TEXT, .required = true, .choices = "token shared none" },
    { "token", .type = TYPE_TEXT },
    { "old_token_until", .type = TYPE_TIME },
    { "cut_off", TYPE_TEXT, .list = true,
      .help = "Of a rotation: executors whose token stops working at once" },
    { "warnings", TYPE_TEXT, .list = true },
    { 0 },
};
const Schema app_token_reply = { "AppToken", .members = app_token_reply_members };

static const Member executor_reply_members[] = {
    { "app", TYPE_TEXT, .required = true },
    { "name", TYPE_TEXT, .required = true },
    { "incarnation", .type = TYPE_TEXT },
    { "kind", TYPE_TEXT, .required = true, .choices = "stock linked" },
    { "source", TYPE_TEXT, .required = true, .choices = "registered fixed discovered" },
    { "dialect", TYPE_TEXT, .required = true, .choices = "xxl-job xxl-job-3.5 agent sdk" },
    { "labels", TYPE_TEXT, .required = true, .map = true },
    { "handlers", TYPE_TEXT, .required = true, .list = true },
    { "capacity", .type = TYPE_INTEGER },
    { "cpu", TYPE_NUMBER, .help = "Cores" },
    { "memory", TYPE_INTEGER, .help = "Bytes" },
    { "weight", .type = TYPE_NUMBER },
    { "draining", TYPE_BOOLEAN, .required = true },
    { "unreachable", TYPE_BOOLEAN, .required = true },
    { "old_token", TYPE_BOOLEAN, .required = true,
      .help = "It has yet to take up the rotated token" },
    { "seen", .type = TYPE_TIME },
    { "open_runs", TYPE_INTEGER, .required = true },
    { 0 },
};
const Schema executor_reply = { "Executor", .members = executor_reply_members };

static const Member drain_reply_members[] = {
    { "name", TYPE_TEXT, .required = true },
    { "draining", TYPE_BOOLEAN, .required = true },
    { "open_runs", TYPE_INTEGER, .required = true },
    { 0 },
};
const Schema drain_reply = { "Drain", .members = drain_reply_members };

static const Member channel_test_reply_members[] = {
    { "delivered", TYPE_BOOLEAN, .required = true },
    { "answer", TYPE_TEXT, .required = true },
    { 0 },
};
const Schema channel_test_reply = { "ChannelTest", .members = channel_test_reply_members };

static const Member caller_reply_members[] = {
    { "name", TYPE_TEXT, .required = true },
    { "kind", TYPE_TEXT, .required = true, .choices = "user token" },
    { "roles", TYPE_TEXT, .required = true, .map = true, .choices = ROLE_CHOICES },
    { "csrf_token", TYPE_TEXT, .help = "To send as X-CSRF-Token" },
    { 0 },
};
const Schema caller_reply = { "Caller", .members = caller_reply_members };

static const Member user_reply_members[] = {
    { "name", TYPE_TEXT, .required = true },
    { "roles", TYPE_TEXT, .required = true, .map = true, .choices = ROLE_CHOICES },
    { "created", TYPE_TIME, .required = true },
    { "by", .type = TYPE_TEXT },
    { "version", TYPE_INTEGER, .required = true, .help = "For If-Match; it does not count up" },
    { "last_admin", TYPE_BOOLEAN, .help = "No other user is an admin of all apps" },
    { "removed_apps", TYPE_TEXT, .list = true, .help = "Those of `roles` that are gone" },
    { "password", TYPE_TEXT, .help = "Only when one has just been made" },
    { "warnings", TYPE_TEXT, .list = true },
    { 0 },
};
const Schema user_reply = { "User", .members = user_reply_members };

static const Member token_reply_members[] = {
    { "name", TYPE_TEXT, .required = true },
    { "roles", TYPE_TEXT, .required = true, .map = true, .choices = ROLE_CHOICES },
    { "created", TYPE_TIME, .required = true },
    { "by", .type = TYPE_TEXT },
    { "expires", .type = TYPE_TIME },
    { "expired", .type = TYPE_BOOLEAN },
    { "removed_apps", TYPE_TEXT, .list = true, .help = "Those of `roles` that are gone" },
    { "token", TYPE_TEXT, .help = "Only when it has just been made" },
    { 0 },
};
const Schema token_reply = { "Token", .members = token_reply_members };

static const Member info_reply_members[] = {
    { "version", TYPE_TEXT, .required = true },
    { "now", TYPE_TIME, .required = true },
    { "zone", TYPE_TEXT, .required = true },
    { "shared_token", TYPE_BOOLEAN, .required = true },
    { "routes", TYPE_TEXT, .required = true, .list = true },
    { "strategies", TYPE_TEXT, .required = true, .list = true },
    { 0 },
};
const Schema info_reply = { "Info", .members = info_reply_members };

static const Member job_totals_members[] = {
    { "total", TYPE_INTEGER, .required = true },
    { "paused", TYPE_INTEGER, .required = true },
    { "failing", TYPE_INTEGER, .required = true },
    { 0 },
};
static const Schema job_totals = { "JobTotals", .members = job_totals_members };

static const Member overview_reply_members[] = {
    { "jobs", TYPE_OBJECT, .required = true, .schema = &job_totals },
    { "attention", TYPE_OBJECT, .required = true, .list = true, .schema = &job_reply,
      .help = "Up to 50 that are failing or stalled" },
    { "upcoming", TYPE_OBJECT, .required = true, .list = true, .schema = &job_reply },
    { "idle_apps", TYPE_TEXT, .required = true, .list = true,
      .help = "Those with jobs and no executor" },
    { "warnings", TYPE_TEXT, .required = true, .list = true },
    { 0 },
};
const Schema overview_reply = { "Overview", .members = overview_reply_members };

static const Member spread_members[] = {
    { "count", TYPE_INTEGER, .required = true },
    { "mean_ms", TYPE_INTEGER, .required = true },
    { "max_ms", TYPE_INTEGER, .required = true },
    { 0 },
};
static const Schema spread = { "Spread", .members = spread_members };

static const Member count_members[] = {
    { "at", TYPE_TIME, .required = true },
    { "states", TYPE_INTEGER, .required = true, .map = true },
    { "lateness", TYPE_OBJECT, .schema = &spread },
    { "duration", TYPE_OBJECT, .schema = &spread },
    { 0 },
};
static const Schema count = { "RunCount", .members = count_members };

static const Member counts_reply_members[] = {
    { "items", TYPE_OBJECT, .required = true, .list = true, .schema = &count,
      .help = "Without the steps that had no run" },
    { 0 },
};
const Schema counts_reply = { "RunCounts", .members = counts_reply_members };

static const Member node_members[] = {
    { "id", TYPE_TEXT, .required = true },
    { "name", TYPE_TEXT, .required = true },
    { "url", .type = TYPE_TEXT },
    { "version", TYPE_TEXT, .required = true },
    { "started", TYPE_TIME, .required = true },
    { "seen", TYPE_TIME, .required = true },
    { "live", TYPE_BOOLEAN, .required = true },
    { "stopping", TYPE_BOOLEAN, .required = true },
    { "format", TYPE_INTEGER, .required = true, .help = "The latest of a store that it reads" },
    { "lease_ms", TYPE_INTEGER, .required = true },
    { "skew_ms", TYPE_INTEGER, .required = true },
    { "partitions", TYPE_INTEGER, .required = true, .list = true },
    { 0 },
};
static const Schema node = { "Node", .members = node_members };

static const Member cluster_reply_members[] = {
    { "store", TYPE_TEXT, .required = true, .choices = "sqlite postgres mysql" },
    { "format", TYPE_INTEGER, .required = true, .help = "Of the store" },
    { "partitions", TYPE_INTEGER, .required = true },
    { "unowned", TYPE_INTEGER, .required = true },
    { "nodes", TYPE_OBJECT, .required = true, .list = true, .schema = &node },
    { 0 },
};
const Schema cluster_reply = { "Cluster", .members = cluster_reply_members };
