/* replies.c: the schemas of all replies but definitions. */
#include "api/routes/schemas.h"

#define CAUSE_CHOICES "schedule manual backfill then workflow resident"

static json_t *describe_anything(void) {
    return json_pack("{ss}", "type", "object");
}

const Schema any_reply = { "Document", .fields = describe_anything };

/* clang-format off */
static const Schema field_problem = { "FieldProblem", MEMBERS(
    { "path", TYPE_TEXT, .required = true, .help = "Such as jobs[3].cron" },
    { "message", TYPE_TEXT, .required = true },
) };

const Schema problem_schema = { "Problem", MEMBERS(
    { "title", TYPE_TEXT, .required = true },
    { "status", TYPE_INTEGER, .required = true },
    { "detail", TYPE_TEXT, .required = true },
    { "errors", TYPE_OBJECT, .list = true, .schema = &field_problem },
) };

const Schema bulk_pause_reply = { "BulkPaused", MEMBERS(
    { "at", TYPE_TIME, .help = "As the request's was read" },
    { "changed", TYPE_TEXT, .required = true, .list = true },
    { "unchanged", TYPE_TEXT, .required = true, .list = true },
    { "left_paused", TYPE_TEXT, .required = true, .list = true,
      .help = "After resuming an app: jobs paused on their own" },
    { "warnings", TYPE_TEXT, .list = true },
) };

static const Schema one_trigger = { "TriggerOutcome", MEMBERS(
    { "job", TYPE_TEXT, .required = true },
    { "firing", .type = TYPE_INTEGER },
    { "error", .type = TYPE_TEXT },
) };

const Schema bulk_trigger_reply = { "BulkTriggered", MEMBERS(
    { "items", TYPE_OBJECT, .required = true, .list = true, .schema = &one_trigger },
) };

const Schema backfill_reply = { "Backfill", MEMBERS(
    { "instants", TYPE_TIME, .required = true, .list = true, .help = "Those that were queued" },
    { "succeeded", TYPE_INTEGER, .required = true, .help = "How many were left out for that" },
    { "open", TYPE_INTEGER, .required = true, .help = "Left out: running, or about to" },
    { "waiting", TYPE_INTEGER, .required = true, .help = "Left out: an earlier backfill has them" },
    { "warnings", TYPE_TEXT, .required = true, .list = true },
) };

const Schema waiting_reply = { "WaitingInstants", MEMBERS(
    { "instants", TYPE_TIME, .required = true, .list = true,
      .help = "In the order in which they run" },
) };

const Schema cancel_backfill_reply = { "BackfillCancelled", MEMBERS(
    { "cancelled", TYPE_INTEGER, .required = true },
    { "warnings", TYPE_TEXT, .required = true, .list = true },
) };

const Schema kill_reply = { "Killed", MEMBERS(
    { "killed", TYPE_INTEGER, .required = true, .list = true },
    { "more", TYPE_BOOLEAN, .required = true, .help = "Others may still be open" },
) };

const Schema preview_reply = { "Preview", MEMBERS(
    { "zone", TYPE_TEXT, .required = true },
    { "instants", TYPE_TIME, .required = true, .list = true },
    { "warnings", TYPE_TEXT, .list = true },
) };

static const Schema step_state = { "StepState", MEMBERS(
    { "name", TYPE_TEXT, .required = true },
    { "job", TYPE_TEXT, .required = true },
    { "needs", TYPE_TEXT, .required = true, .list = true },
    { "when", TYPE_TEXT, .required = true, .choices = "success failure always" },
    { "params", .type = TYPE_TEXT },
    { "state", TYPE_TEXT, .required = true, .choices = STATE_CHOICES },
    { "inputs", TYPE_TEXT, .map = true, .help = "For its job, as written" },
    { "for_each", .type = TYPE_TEXT },
    { "max_parallel", .type = TYPE_INTEGER },
    { "items", TYPE_INTEGER, .help = "Of `for_each`, once it has begun" },
    { "items_succeeded", TYPE_INTEGER, .help = "As it began, and again as it ended" },
    { "skipped_by", TYPE_TEXT, .help = "Who let the workflow go on without it" },
    { "firing", TYPE_INTEGER, .help = "Of the step's job, once it has begun" },
    { "reason", .type = TYPE_TEXT },
    { "message", .type = TYPE_TEXT },
) };

const Schema run_reply = { "Run", MEMBERS(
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
    { "waits_for", TYPE_TEXT, .choices = "turn executor room retry-delay time",
      .help = "Why it is pending" },
    { "key", TYPE_TEXT, .help = "The one that its trigger gave" },
    { "executor", .type = TYPE_TEXT },
    { "params", .type = TYPE_TEXT },
    { "message", .type = TYPE_TEXT },
    { "cancelled", TYPE_BOOLEAN, .help = "By its key, or by a kill while it was delayed" },
    { "inputs", TYPE_TEXT, .map = true,
      .help = "Those that it was given; of a workflow that has started, all" },
    { "item", TYPE_TEXT, .help = "Its item of `for_each`" },
    { "outputs", TYPE_TEXT, .map = true },
    { "not_before", .type = TYPE_TIME },
    { "started", .type = TYPE_TIME },
    { "ended", .type = TYPE_TIME },
    { "steps", TYPE_OBJECT, .list = true, .schema = &step_state, .help = "Of a workflow's run" },
) };

const Schema firing_reply = { "Firing", MEMBERS(
    { "id", TYPE_INTEGER, .required = true },
    { "job", TYPE_TEXT, .required = true },
    { "due", TYPE_TIME, .required = true },
    { "cause", TYPE_TEXT, .required = true, .choices = CAUSE_CHOICES },
    { "state", TYPE_TEXT, .required = true, .choices = STATE_CHOICES },
    { "deciding_run", TYPE_INTEGER, .required = true, .help = "The run that explains the state" },
    { "runs", TYPE_OBJECT, .required = true, .list = true, .schema = &run_reply },
) };

const Schema retry_steps_reply = { "RetrySteps", MEMBERS(
    { "steps", TYPE_TEXT, .required = true, .list = true, .help = "Those that run if none fails" },
    { "on_failure", TYPE_TEXT, .required = true, .list = true,
      .help = "Those that run only after a failure" },
) };

static const Schema progress = { "Progress", MEMBERS(
    { "percent", TYPE_INTEGER, .required = true },
    { "message", .type = TYPE_TEXT },
) };

const Schema log_reply = { "Log", MEMBERS(
    { "text", TYPE_TEXT, .required = true },
    { "next", TYPE_INTEGER, .required = true },
    { "more", TYPE_BOOLEAN, .required = true, .help = "Ask again at once" },
    { "ended", TYPE_BOOLEAN, .required = true, .help = "Nothing more will come" },
    { "stopping", TYPE_BOOLEAN, .help = "The run has ended, but its work may still print" },
    { "size", TYPE_INTEGER, .help = "In bytes, where the node keeps the log" },
    { "notice", TYPE_TEXT, .help = "Why some of it cannot be shown" },
    { "unavailable", TYPE_BOOLEAN, .help = "The executor that keeps the log gave no answer" },
    { "progress", TYPE_OBJECT, .schema = &progress },
) };

const Schema app_token_reply = { "AppToken", MEMBERS(
    { "auth", TYPE_TEXT, .required = true, .choices = "token shared none" },
    { "token", .type = TYPE_TEXT },
    { "old_token_until", .type = TYPE_TIME },
    { "cut_off", TYPE_TEXT, .list = true,
      .help = "Of a rotation: executors whose token stops working at once" },
    { "warnings", TYPE_TEXT, .list = true },
) };

const Schema executor_reply = { "Executor", MEMBERS(
    { "app", TYPE_TEXT, .required = true },
    { "name", TYPE_TEXT, .required = true },
    { "incarnation", .type = TYPE_TEXT },
    { "kind", TYPE_TEXT, .required = true, .choices = "stock linked" },
    { "source", TYPE_TEXT, .required = true, .choices = "registered fixed discovered" },
    { "dialect", TYPE_TEXT, .required = true, .choices = "xxl-job xxl-job-3.5 agent sdk" },
    { "labels", TYPE_TEXT, .required = true, .map = true },
    { "handlers", TYPE_TEXT, .required = true, .list = true },
    { "abilities", TYPE_TEXT, .list = true,
      .help = "What a linked one understands, such as inputs, artifact, sandbox and image" },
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
) };

const Schema drain_reply = { "Drain", MEMBERS(
    { "name", TYPE_TEXT, .required = true },
    { "draining", TYPE_BOOLEAN, .required = true },
    { "open_runs", TYPE_INTEGER, .required = true },
) };

const Schema channel_test_reply = { "ChannelTest", MEMBERS(
    { "delivered", TYPE_BOOLEAN, .required = true },
    { "answer", TYPE_TEXT, .required = true },
) };

const Schema caller_reply = { "Caller", MEMBERS(
    { "name", TYPE_TEXT, .required = true },
    { "kind", TYPE_TEXT, .required = true, .choices = "user token" },
    { "roles", TYPE_TEXT, .required = true, .map = true, .choices = ROLE_CHOICES },
    { "provider", TYPE_TEXT, .help = "The method of signing in, unless the user is local" },
    { "csrf_token", TYPE_TEXT, .help = "To send as X-CSRF-Token" },
) };

const Schema user_reply = { "User", MEMBERS(
    { "name", TYPE_TEXT, .required = true },
    { "roles", TYPE_TEXT, .required = true, .map = true, .choices = ROLE_CHOICES },
    { "created", TYPE_TIME, .required = true },
    { "by", .type = TYPE_TEXT },
    { "version", TYPE_INTEGER, .required = true, .help = "For If-Match; it does not count up" },
    { "provider", TYPE_TEXT, .help = "The method of signing in. Such a user cannot be edited." },
    { "groups", TYPE_TEXT, .list = true, .help = "Of a provider's user, while signed in" },
    { "checked", TYPE_TIME, .help = "When the provider last confirmed them" },
    { "last_admin", TYPE_BOOLEAN, .help = "No other user is an admin of all apps" },
    { "removed_apps", TYPE_TEXT, .list = true, .help = "Those of `roles` that are gone" },
    { "password", TYPE_TEXT, .help = "Only when one has just been made" },
    { "warnings", TYPE_TEXT, .list = true },
) };

const Schema token_reply = { "Token", MEMBERS(
    { "name", TYPE_TEXT, .required = true },
    { "roles", TYPE_TEXT, .required = true, .map = true, .choices = ROLE_CHOICES },
    { "created", TYPE_TIME, .required = true },
    { "by", .type = TYPE_TEXT },
    { "expires", .type = TYPE_TIME },
    { "expired", .type = TYPE_BOOLEAN },
    { "removed_apps", TYPE_TEXT, .list = true, .help = "Those of `roles` that are gone" },
    { "jobs", TYPE_TEXT, .list = true, .help = "Of a trigger token, whose `roles` is empty" },
    { "removed_jobs", TYPE_TEXT, .list = true, .help = "Those that it had, and that are gone" },
    { "token", TYPE_TEXT, .help = "Only when it has just been made" },
) };

const Schema info_reply = { "Info", MEMBERS(
    { "version", TYPE_TEXT, .required = true },
    { "now", TYPE_TIME, .required = true },
    { "zone", TYPE_TEXT, .required = true },
    { "shared_token", TYPE_BOOLEAN, .required = true },
    { "routes", TYPE_TEXT, .required = true, .list = true },
    { "strategies", TYPE_TEXT, .required = true, .list = true },
) };

static const Schema job_totals = { "JobTotals", MEMBERS(
    { "total", TYPE_INTEGER, .required = true },
    { "paused", TYPE_INTEGER, .required = true },
    { "failing", TYPE_INTEGER, .required = true },
) };

const Schema overview_reply = { "Overview", MEMBERS(
    { "jobs", TYPE_OBJECT, .required = true, .schema = &job_totals },
    { "attention", TYPE_OBJECT, .required = true, .list = true, .schema = &job_reply,
      .help = "Up to 50 that are failing or stalled" },
    { "upcoming", TYPE_OBJECT, .required = true, .list = true, .schema = &job_reply },
    { "idle_apps", TYPE_TEXT, .required = true, .list = true,
      .help = "Those with jobs and no executor" },
    { "warnings", TYPE_TEXT, .required = true, .list = true },
) };

static const Schema spread = { "Spread", MEMBERS(
    { "count", TYPE_INTEGER, .required = true },
    { "mean_ms", TYPE_INTEGER, .required = true },
    { "max_ms", TYPE_INTEGER, .required = true },
) };

static const Schema count = { "RunCount", MEMBERS(
    { "at", TYPE_TIME, .required = true },
    { "states", TYPE_INTEGER, .required = true, .map = true },
    { "lateness", TYPE_OBJECT, .schema = &spread },
    { "duration", TYPE_OBJECT, .schema = &spread },
) };

const Schema counts_reply = { "RunCounts", MEMBERS(
    { "items", TYPE_OBJECT, .required = true, .list = true, .schema = &count,
      .help = "Without the steps that had no run" },
) };

static const Schema node = { "Node", MEMBERS(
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
) };

const Schema cluster_reply = { "Cluster", MEMBERS(
    { "store", TYPE_TEXT, .required = true, .choices = "sqlite postgres mysql" },
    { "format", TYPE_INTEGER, .required = true, .help = "Of the store" },
    { "partitions", TYPE_INTEGER, .required = true },
    { "unowned", TYPE_INTEGER, .required = true },
    { "nodes", TYPE_OBJECT, .required = true, .list = true, .schema = &node },
) };
/* clang-format on */
