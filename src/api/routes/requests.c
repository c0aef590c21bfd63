/* requests.c: the queries and bodies that routes take. */
#include "api/auth/secret.h"
#include "api/call/call.h"
#include "api/routes/schemas.h"

enum {
    PASTED_MAX = 2 << 20,
};

/* clang-format off */
#define LIMIT { "limit", TYPE_INTEGER, .min = 1, .max = PAGE_MAX, .help = "By default 100" }
#define CURSOR { "cursor", TYPE_TEXT, .help = "The `next` of the page before" }
#define APP { "app", TYPE_TEXT, .help = "Only this app" }

const Schema page_query = { "PageQuery", MEMBERS(
    LIMIT,
    CURSOR,
) };

const Schema app_query = { "AppQuery", MEMBERS(
    APP,
) };

const Schema executors_query = { "ExecutorsQuery", MEMBERS(
    APP,
    { "q", TYPE_TEXT, .help = "Part of the name" },
    LIMIT,
    CURSOR,
) };

const Schema export_query = { "ExportQuery", MEMBERS(
    APP,
    { "ids", TYPE_BOOLEAN, .help = "With the ids of apps and jobs" },
) };

const Schema dry_run_query = { "DryRunQuery", MEMBERS(
    { "dry_run", TYPE_BOOLEAN, .help = "Check it, and change nothing" },
) };

const Schema user_query = { "UserQuery", MEMBERS(
    { "keep_admin", TYPE_BOOLEAN, .help = "Refuse to leave no user who is an admin of all apps" },
) };

const Schema diff_query = { "DiffQuery", MEMBERS(
    { "from", TYPE_INTEGER, .min = 1, .max = INT32_MAX - 1, .help = "By default the newest" },
    { "to", TYPE_INTEGER, .min = 1, .max = INT32_MAX - 1, .help = "By default the newest" },
    { "rollback", TYPE_BOOLEAN, .help = "Without what a rollback leaves alone, such as the name" },
) };

const Schema jobs_query = { "JobsQuery", MEMBERS(
    APP,
    { "q", TYPE_TEXT, .help = "Part of the name, handler, description, owner or a tag" },
    { "id", TYPE_INTEGER, .min = 1, .max = INT32_MAX, .help = "Only this one, whatever its name" },
    { "kind", TYPE_TEXT, .choices = "job workflow" },
    { "state", TYPE_TEXT, .choices = "paused active failing" },
    { "tag", .type = TYPE_TEXT },
    { "owner", .type = TYPE_TEXT },
    LIMIT,
    CURSOR,
) };

const Schema runs_query = { "RunsQuery", MEMBERS(
    APP,
    { "job", TYPE_TEXT, .help = "APP/NAME" },
    { "state", TYPE_TEXT, .help = "One state, or several with commas" },
    { "since", TYPE_TIME, .help = "Due at or after this" },
    { "until", TYPE_TIME, .help = "Due before this" },
    { "ended_since", TYPE_TIME, .help = "Ended at or after this, as /counts counts" },
    { "ended_until", TYPE_TIME, .help = "Ended before this" },
    { "firing", TYPE_INTEGER, .min = 1 },
    { "key", TYPE_TEXT, .help = "With `job`: of the firing that has this key" },
    { "parent", TYPE_INTEGER, .min = 1,
      .help = "The workflow's run or the firing that caused them" },
    { "executor", .type = TYPE_TEXT },
    LIMIT,
    CURSOR,
) };

const Schema log_query = { "LogQuery", MEMBERS(
    { "from", TYPE_INTEGER, .help = "The `next` of the reply before; 0 at first" },
) };

const Schema audit_query = { "AuditQuery", MEMBERS(
    APP,
    { "by", TYPE_TEXT, .help = "A user's name, or token:NAME" },
    { "name", TYPE_TEXT, .help = "Of what was changed" },
    { "since", .type = TYPE_TIME },
    { "until", .type = TYPE_TIME },
    LIMIT,
    CURSOR,
) };

const Schema counts_query = { "CountsQuery", MEMBERS(
    APP,
    { "since", TYPE_TIME, .help = "By default 24 hours or 30 days ago" },
    { "until", .type = TYPE_TIME },
    { "step", TYPE_TEXT, .choices = "hour day" },
) };

const Schema rollback_body = { "RollbackRequest", MEMBERS(
    { "version", TYPE_INTEGER, .required = true, .min = 1, .max = INT32_MAX - 1 },
) };

const Schema pause_body = { "PauseRequest", MEMBERS(
    { "at", TYPE_TIME, .help = "The exact instant; by default now" },
    { "reason", .type = TYPE_TEXT },
) };

const Schema bulk_pause_body = { "BulkPauseRequest", MEMBERS(
    { "jobs", TYPE_TEXT, .list = true, .help = "Each as APP/NAME" },
    { "app", TYPE_TEXT, .help = "In place of `jobs`: all of its jobs" },
    { "at", TYPE_TIME, .help = "The exact instant; by default now" },
    { "reason", .type = TYPE_TEXT },
) };

const Schema bulk_trigger_body = { "BulkTriggerRequest", MEMBERS(
    { "jobs", TYPE_TEXT, .required = true, .list = true, .help = "Up to 1,000, as APP/NAME" },
) };

const Schema backfill_body = { "BackfillRequest", MEMBERS(
    { "from", TYPE_TIME, .required = true },
    { "to", TYPE_TIME, .required = true, .help = "Included" },
    { "force", TYPE_BOOLEAN, .help = "Also the instants that succeeded, are open or wait" },
    { "dry_run", .type = TYPE_BOOLEAN },
) };

const Schema cancel_backfill_body = { "CancelBackfillRequest", MEMBERS(
    { "from", TYPE_TIME, .help = "By default the first" },
    { "to", TYPE_TIME, .help = "Included; by default the last" },
) };

const Schema retry_body = { "RetryRequest", MEMBERS(
    { "step", TYPE_TEXT, .help = "Of a workflow: run again from this one" },
) };

const Schema skip_body = { "SkipRequest", MEMBERS(
    { "step", TYPE_TEXT, .required = true, .help = "The step that has failed" },
) };

const Schema preview_body = { "PreviewRequest", MEMBERS(
    { "cron", .type = TYPE_TEXT },
    { "every", .type = TYPE_DURATION },
    { "at", .type = TYPE_TIME },
    { "zone", .type = TYPE_TEXT },
    { "starts", .type = TYPE_TIME },
    { "ends", .type = TYPE_TIME },
    { "initial_delay", .type = TYPE_DURATION },
    { "calendar", .type = TYPE_TEXT },
    { "cron_dialect", TYPE_TEXT, .choices = "quartz spring unix" },
    { "calendar_roll", TYPE_TEXT, .choices = "skip previous next" },
    { "open_day", TYPE_INTEGER, .list = true, .min = -31, .max = 31 },
    { "job", TYPE_TEXT, .help = "APP/NAME: as an edit of this job, with its zone and its rhythm" },
    { "after", TYPE_TIME, .help = "By default now" },
    { "count", TYPE_INTEGER, .min = 1, .max = 100, .help = "By default 5" },
) };

const Schema rotate_body = { "RotateTokenRequest", MEMBERS(
    { "grace", TYPE_DURATION, .help = "How long the old token still works; by default 1h" },
    { "token", TYPE_TEXT, .help = "The new one; by default it is generated" },
    { "dry_run", .type = TYPE_BOOLEAN },
) };

const Schema drain_body = { "DrainRequest", MEMBERS(
    { "name", TYPE_TEXT, .required = true, .max = 255,
      .help = "A stock executor's is its address" },
) };

const Schema apply_body = { "ApplyRequest", MEMBERS(
    { "file", TYPE_OBJECT, .required = true, .schema = &job_file_fields },
    { "dry_run", .type = TYPE_BOOLEAN },
    { "paused", TYPE_BOOLEAN, .help = "New jobs start paused, until their app is resumed" },
    { "set", TYPE_TEXT, .help = "A mark for all that the file holds" },
    { "prune", TYPE_BOOLEAN, .help = "Remove what has the mark and is not in the file" },
) };

const Schema parse_body = { "ParseRequest", MEMBERS(
    { "text", TYPE_TEXT, .required = true, .max = PASTED_MAX,
      .help = "YAML or JSON: a job file, a list of jobs or one job" },
) };

const Schema sign_in_body = { "SignInRequest", MEMBERS(
    { "name", TYPE_TEXT, .required = true },
    { "password", TYPE_TEXT, .required = true, .max = PASSWORD_MAX },
) };

const Schema password_body = { "PasswordRequest", MEMBERS(
    { "old_password", TYPE_TEXT, .required = true, .max = PASSWORD_MAX },
    { "password", TYPE_TEXT, .required = true, .min = PASSWORD_MIN, .max = PASSWORD_MAX },
) };

const Schema user_body = { "UserRequest", MEMBERS(
    { "roles", TYPE_TEXT, .map = true, .choices = ROLE_CHOICES,
      .help = "By app, or * for all apps; by default those that the user has" },
    { "password", TYPE_TEXT, .min = PASSWORD_MIN, .max = PASSWORD_MAX },
) };

const Schema token_body = { "TokenRequest", MEMBERS(
    { "name", TYPE_TEXT, .required = true },
    { "roles", TYPE_TEXT, .map = true, .choices = ROLE_CHOICES,
      .help = "By app, or * for all apps" },
    { "jobs", TYPE_TEXT, .list = true,
      .help = "In place of `roles`: the token may only trigger and cancel these, as APP/NAME" },
    { "expires", .type = TYPE_TIME },
) };
/* clang-format on */
