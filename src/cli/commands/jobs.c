/* The commands for jobs and workflows. */
#include "cli/commands/jobs.h"

#include "model/job/job.h"

static char *name_text(const json_t *job) {
    return g_strconcat(string_at(job, "app"), "/", string_at(job, "name"), NULL);
}

static char *when_text(const json_t *job) {
    if (json_is_true(value_at(job, "resident")))
        return g_strdup("resident");
    for (const char *const *key = NAMES("every", "fixed_delay", "at"); *key; key++)
        if (value_at(job, *key))
            return g_strconcat(*key, " ", string_at(job, *key), NULL);
    return g_strdup(value_at(job, "cron") ? string_at(job, "cron") : "on demand");
}

static char *last_text(const json_t *job) {
    return value_text(json_array_get(value_at(job, "status.recent"), 0));
}

static bool list(Cli *cli, GError **error) {
    static const Column columns[] = {
        { "NAME", .text = name_text },       { "WHEN", .text = when_text },
        { "STATE", .text = job_state_text }, { "NEXT", "status.next", .is_time = true },
        { "LAST", .text = last_text },       { 0 },
    };
    json_auto_t *query = cli_flags_object(cli, NAMES("app", "tag", "state"));
    json_object_set_new(query, "kind",
                        json_stringn(cli->command->name, strcspn(cli->command->name, " ")));
    if (cli_flag(cli, "search"))
        json_object_set_new(query, "q", json_string(cli_flag(cli, "search")));
    return rest_print_list(cli, &(RestCall){ .path = "/jobs", .query = query }, 0, columns, error);
}

static bool remove_job(Cli *cli, GError **error) {
    g_autofree char *path = rest_job_path(cli, cli_argument(cli, 0), "", error);
    return path && rest_remove(cli, path, cli_argument(cli, 0), error);
}

static const Setting list_flags[] = {
    FLAG_VALUE("app", "NAME", "Only this app's"),
    FLAG_VALUE("tag", "TAG", "Only those with this tag"),
    FLAG_VALUE("state", "STATE", "Only those that are active, paused or failing"),
    FLAG_VALUE("search", "TEXT", "Only those that match"),
    LIMIT_FLAG,
    { 0 },
};

static const Setting pause_flags[] = {
    FLAG_VALUE("app", "NAME", "The whole app; resuming it leaves what was paused by name"),
    FLAG_VALUE("at", "TIME", "Take effect at exactly this time"),
    FLAG_VALUE("reason", "TEXT", "Why, for whoever looks next"),
    { 0 },
};

static const Setting trigger_flags[] = {
    FLAG_VALUE("params", "TEXT", "In place of its params"),
    FLAG_VALUE("input", "NAME=VALUE", "A value for one of its inputs; may be repeated"),
    FLAG_VALUE("at", "TIME", "Wait until then, such as +30m"),
    FLAG_VALUE("key", "KEY", "A repeat with this key gets the same firing"),
    FLAG_VALUE("due", "TIME", "The instant that it stands for; it still runs at once"),
    FLAG_VALUE("executor", "NAME", "Run on this executor"),
    FLAG_SWITCH("wait", "Wait for the outcome, and exit 1 unless it succeeded"),
    { 0 },
};

static const Setting cancel_flags[] = {
    FLAG_VALUE("key", "KEY", "The key that its trigger gave"),
    { 0 },
};

static const Setting delayed_flags[] = {
    FLAG_VALUE("limit", "N", "At most this many (default: 100; 0 for all)"),
    { 0 },
};

static const Setting backfill_flags[] = {
    FLAG_VALUE("from", "TIME", "The first instant to consider"),
    FLAG_VALUE("to", "TIME", "The last; a date alone is that day's start"),
    FLAG_SWITCH("force", "Also those that succeeded, are open or wait"),
    FLAG_SWITCH("dry-run", "Only list them"),
    FLAG_SWITCH("list", "List the instants that wait"),
    FLAG_SWITCH("cancel", "Drop the instants that wait: all, or from --from to --to"),
    { 0 },
};

#define SCRIPT_FILE_FLAG FLAG_VALUE("script-file", "FILE", "Read the script's text from a file")

const Command job_commands[] = {
    { "job list", .run = list, .summary = "List jobs", .flags = list_flags,
      .examples = "job list --app billing --state failing" },
    { "job show", "JOB", 1, 1, cli_job_show, "Show a job, when it is next due, and its latest runs",
      .examples = "job show billing/sweep" },
    { "job add", "JOB [-- COMMAND...]", 1, ARGUMENTS_MANY, cli_job_add, "Create a job",
      .flags = FLAGS(SCRIPT_FILE_FLAG), .shape = &job_shape,
      .examples =
          "job add billing/close --cron '0 2 * * *' --handler closeInvoices --retries 3\n"
          "job add local/disk --every 1m -- df -h\n"
          "job add local/report --cron @daily --script-language python --script-file report.py" },
    { "job edit", "JOB [-- COMMAND...]", 1, ARGUMENTS_MANY, cli_job_edit,
      "Change a job's fields, or with no flag open it in $EDITOR",
      .flags =
          FLAGS(FLAG_VALUE("unset", "FIELD", "Return a field to its default"), SCRIPT_FILE_FLAG),
      .shape = &job_shape, .examples = "job edit billing/close --timeout 30m --unset retries" },
    { "job remove", "JOB", 1, 1, remove_job, "Remove a job",
      .examples = "job remove billing/sweep" },
    { "job versions", "JOB", 1, 1, cli_job_versions,
      "List a job's versions; --json shows each whole", .flags = FLAGS(LIMIT_FLAG),
      .examples = "job versions billing/sweep" },
    { "job diff", "JOB VERSION [VERSION]", 2, 3, cli_job_diff,
      "Show what changed from a version to another, or to the newest",
      .examples = "job diff billing/sweep 3" },
    { "job rollback", "JOB VERSION", 2, 2, cli_job_rollback,
      "Save an earlier version as the newest",
      .flags = FLAGS(FLAG_SWITCH("dry-run", "Show what would change")),
      .examples = "job rollback billing/sweep 3" },
    { "job pause", "JOB... | --app NAME", 0, ARGUMENTS_MANY, cli_jobs_pause,
      "Skip instants until resumed", .flags = pause_flags,
      .examples = "job pause billing/sweep --reason 'ledger audit'" },
    { "job resume", "JOB... | --app NAME", 0, ARGUMENTS_MANY, cli_jobs_resume, "End a pause",
      .flags = pause_flags, .examples = "job resume --app billing --at '2027-02-01 00:00'" },
    { "job trigger", "JOB", 1, 1, cli_job_trigger, "Fire a job, now or later",
      .flags = trigger_flags,
      .examples = "job trigger billing/close --due 2027-01-31 --wait\n"
                  "job trigger shop/expire --at +30m --key order-17 --input order=17" },
    { "job cancel", "JOB", 1, 1, cli_job_cancel, "End a firing that has not started, by its key",
      .flags = cancel_flags, .examples = "job cancel shop/expire --key order-17" },
    { "job delayed", "JOB", 1, 1, cli_job_delayed,
      "List the firings that wait for their time, soonest first", .flags = delayed_flags,
      .examples = "job delayed shop/expire" },
    { "job backfill", "JOB", 1, 1, cli_job_backfill, "Run a job for past instants, oldest first",
      .flags = backfill_flags,
      .examples = "job backfill billing/close --from 2027-01-01 --to '2027-01-07 23:59'\n"
                  "job backfill billing/close --cancel" },
    { "job kill", "JOB", 1, 1, cli_job_kill, "Kill all of a job's open runs",
      .examples = "job kill billing/sweep" },
    { 0 },
};

const Command workflow_commands[] = {
    { "workflow list", .run = list, .summary = "List workflows", .flags = list_flags },
    { "workflow show", "WORKFLOW", 1, 1, cli_job_show, "Show a workflow and its latest runs",
      .examples = "workflow show billing/month-end" },
    { "workflow trigger", "WORKFLOW", 1, 1, cli_job_trigger, "Fire a workflow, now or later",
      .flags = trigger_flags, .examples = "workflow trigger billing/month-end --wait" },
    { "workflow cancel", "WORKFLOW", 1, 1, cli_job_cancel,
      "End a firing that has not started, by its key", .flags = cancel_flags,
      .examples = "workflow cancel billing/month-end --key january" },
    { "workflow delayed", "WORKFLOW", 1, 1, cli_job_delayed,
      "List the firings that wait for their time, soonest first", .flags = delayed_flags,
      .examples = "workflow delayed billing/month-end" },
    { "workflow pause", "WORKFLOW...", 0, ARGUMENTS_MANY, cli_jobs_pause,
      "Skip instants until resumed", .flags = pause_flags,
      .examples = "workflow pause billing/month-end" },
    { "workflow resume", "WORKFLOW...", 0, ARGUMENTS_MANY, cli_jobs_resume, "End a pause",
      .flags = pause_flags, .examples = "workflow resume billing/month-end" },
    { "workflow kill", "WORKFLOW | RUN", 1, 1, cli_job_kill,
      "Kill its open runs, or one, with their steps",
      .examples = "workflow kill billing/month-end" },
    { "workflow retry", "WORKFLOW | RUN", 1, 1, cli_workflow_retry,
      "Go on with its latest run, or with one, from the failed steps",
      .flags = FLAGS(FLAG_VALUE("step", "NAME", "From this step, even if it succeeded"),
                     FLAG_SWITCH("dry-run", "Only list the steps that would run")),
      .examples = "workflow retry billing/month-end\nworkflow retry 901 --step close" },
    { "workflow skip", "WORKFLOW | RUN", 1, 1, cli_workflow_skip,
      "Let its latest run, or one, go on without a step that has failed",
      .flags = FLAGS(FLAG_VALUE("step", "NAME", "The step that has failed")),
      .examples = "workflow skip 901 --step close" },
    { "workflow backfill", "WORKFLOW", 1, 1, cli_job_backfill, "Run a workflow for past instants",
      .flags = backfill_flags,
      .examples = "workflow backfill billing/month-end --from 2027-01-01 --to 2027-04-01" },
    { "workflow remove", "WORKFLOW", 1, 1, remove_job, "Remove a workflow",
      .examples = "workflow remove billing/month-end" },
    { 0 },
};
