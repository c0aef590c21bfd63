#include "api/routes/on_call_schemas.h"

#include "api/call/call.h"

/* clang-format off */
#define JOBS { "jobs", TYPE_TEXT, .list = true, .help = "As APP/NAME" }
#define OR_APP { "app", TYPE_TEXT, .help = "In place of `jobs`: all that this app now has" }
#define WARNINGS { "warnings", TYPE_TEXT, .required = true, .list = true }

const Schema alerts_query = { "AlertsQuery", MEMBERS(
    { "app", TYPE_TEXT, .help = "Only this app's" },
    { "job", TYPE_TEXT, .help = "Only this job's, as APP/NAME" },
    { "limit", TYPE_INTEGER, .min = 1, .max = PAGE_MAX },
    { "cursor", TYPE_TEXT, .help = "The `next` of the page before" },
) };

const Schema acknowledge_body = { "AcknowledgeRequest", MEMBERS(
    JOBS,
    OR_APP,
    { "reason", TYPE_TEXT, .help = "For whoever looks next" },
) };

const Schema silence_body = { "SilenceRequest", MEMBERS(
    JOBS,
    OR_APP,
    { "for", TYPE_DURATION, .required = true, .help = "From now; 1s to 30d" },
    { "reason", TYPE_TEXT, .help = "For whoever looks next" },
) };

const Schema chosen_jobs_body = { "ChosenJobs", MEMBERS(
    JOBS,
    OR_APP,
) };

const Schema marked_reply = { "MarkedJobs", MEMBERS(
    { "jobs", TYPE_TEXT, .required = true, .list = true, .help = "Those that it applied to" },
    { "until", TYPE_TIME, .help = "Of a new silence" },
    WARNINGS,
) };

const Schema silence_reply = { "Silence", MEMBERS(
    { "job", TYPE_TEXT, .required = true },
    { "by", TYPE_TEXT, .required = true },
    { "at", TYPE_TIME, .required = true },
    { "until", TYPE_TIME, .required = true },
    { "reason", .type = TYPE_TEXT },
) };

static const Schema acknowledgement = { "Acknowledgement", MEMBERS(
    { "by", TYPE_TEXT, .required = true },
    { "at", TYPE_TIME, .required = true },
    { "reason", .type = TYPE_TEXT },
) };

const Schema alert_reply = { "Alert", MEMBERS(
    { "job", TYPE_TEXT, .required = true },
    { "event", TYPE_TEXT, .required = true,
      .choices = "failed timed-out lost missed stalled slow silent unheard unreadable" },
    { "reason", TYPE_TEXT, .help = "As a run's" },
    { "since", TYPE_TIME, .help = "Known only for a job that has a channel" },
    { "last_success", .type = TYPE_TIME },
    { "run", TYPE_INTEGER, .help = "One that shows the trouble" },
    { "channels", TYPE_TEXT, .required = true, .list = true },
    { "paused", TYPE_BOOLEAN, .required = true },
    { "acknowledged", TYPE_OBJECT, .schema = &acknowledgement },
    { "silenced", TYPE_OBJECT, .schema = &silence_reply },
) };

const Schema retry_runs_body = { "RetryRunsRequest", MEMBERS(
    { "job", TYPE_TEXT, .help = "Only this job's, as APP/NAME" },
    { "app", TYPE_TEXT, .help = "Only this app's. By default, all that the caller operates." },
    { "state", TYPE_TEXT,
      .help = "Of failed (the default), timed-out, lost, killed and missed, with commas between" },
    { "since", TYPE_TIME, .required = true, .help = "Those that were due or ended from this time" },
    { "until", TYPE_TIME, .help = "And before this one" },
    { "dry_run", .type = TYPE_BOOLEAN },
    { "cursor", TYPE_TEXT, .help = "The `next` of the reply before" },
) };

static const Schema retried = { "RetriedRun", MEMBERS(
    { "run", TYPE_INTEGER, .required = true },
    { "job", TYPE_TEXT, .required = true },
    { "state", TYPE_TEXT, .required = true },
    { "action", TYPE_TEXT, .required = true, .choices = "retry backfill" },
    { "due", TYPE_TIME, .required = true },
    { "due_until", TYPE_TIME, .help = "Of a backfill: its last instant" },
    { "count", TYPE_INTEGER, .required = true, .help = "Of a backfill's instants; else 1" },
    { "new_run", TYPE_INTEGER, .help = "The new attempt" },
    { "error", TYPE_TEXT, .help = "Why it was not done" },
) };

const Schema retry_runs_reply = { "RetriedRuns", MEMBERS(
    { "items", TYPE_OBJECT, .required = true, .list = true, .schema = &retried,
      .help = "Oldest first" },
    { "left_out", TYPE_INTEGER, .required = true, .map = true,
      .help = "How many, by cause: succeeded, open, repeated, step, cancelled, paused, "
              "removed, resident, trimmed" },
    { "next", TYPE_TEXT, .help = "More remain: send the same request with this as `cursor`" },
) };

static const Schema problem = { "StatusProblem", MEMBERS(
    { "kind", TYPE_TEXT, .required = true, .choices = "node cluster executors channel jobs" },
    { "text", TYPE_TEXT, .required = true },
) };

const Schema status_reply = { "Status", MEMBERS(
    { "ok", TYPE_BOOLEAN, .required = true, .help = "There is no problem" },
    { "problems", TYPE_OBJECT, .required = true, .list = true, .schema = &problem },
    WARNINGS,
    { "alerts", TYPE_OBJECT, .required = true, .list = true, .schema = &alert_reply,
      .help = "The first 10 of jobs that are not paused" },
    { "jobs", TYPE_INTEGER, .required = true, .map = true,
      .help = "total, paused, alerting (and not paused), silenced" },
    { "runs", TYPE_INTEGER, .required = true, .map = true,
      .help = "By state: those that are open, and those that ended from `runs_since` on" },
    { "runs_since", TYPE_TIME, .required = true },
    { "executors", TYPE_INTEGER, .required = true, .map = true,
      .help = "ready, draining, unreachable" },
    { "nodes", TYPE_INTEGER, .map = true, .help = "live, total. For a viewer of all apps." },
) };
/* clang-format on */
