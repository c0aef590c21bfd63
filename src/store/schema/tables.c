#include "store/schema/tables.h"

const SqlTable counters_table = {
    .name = "belfry",
    .columns = SQL_COLUMNS({ "name", SQL_NAME }, { "number", SQL_PEAK }),
};

/* Definitions. */

/* Apps, channels and calendars. */
const SqlTable definitions_table = {
    .name = "definitions",
    .columns = SQL_COLUMNS({ "kind", SQL_INT }, { "name", SQL_NAME }, { "id", SQL_INT },
                           { "version", SQL_INT }, { "revision", SQL_INT }, { "mark", SQL_NAME },
                           { "spec", SQL_TEXT }),
    .key_count = 2,
    .indexes = { { "kind, id", false } },
};

/* All but the id, the version and the revision is also in `spec`, and is here to be searched. */
const SqlTable jobs_table = {
    .name = "jobs",
    .columns = SQL_COLUMNS(
        { "id", SQL_INT }, { "name", SQL_NAME }, { "app_id", SQL_INT }, { "partition_id", SQL_INT },
        { "version", SQL_INT }, { "revision", SQL_INT }, { "is_workflow", SQL_INT },
        { "pause_from_ms", SQL_INT }, { "pause_until_ms", SQL_INT }, { "mark", SQL_NAME },
        { "owner", SQL_TEXT }, { "tags", SQL_TEXT }, { "words", SQL_TEXT }, { "spec", SQL_TEXT }),
    .indexes = { { "name", true },
                 { "revision, partition_id", false },
                 { "app_id, is_workflow, pause_from_ms, pause_until_ms", false } },
};

const SqlTable job_versions_table = {
    .name = "job_versions",
    .columns = SQL_COLUMNS({ "job_id", SQL_INT }, { "version", SQL_INT }, { "at_ms", SQL_INT },
                           { "changed_by", SQL_TEXT }, { "spec", SQL_TEXT }),
    .key_count = 2,
};

/* The jobs, channels and calendars that each job names. */
const SqlTable job_references_table = {
    .name = "job_references",
    .columns = SQL_COLUMNS({ "kind", SQL_INT }, { "name", SQL_NAME }, { "job_id", SQL_INT }),
    .key_count = 3,
    .indexes = { { "job_id", false } },
};

/* A tombstone stands for a removed app or job. */
const SqlTable tombstones_table = {
    .name = "tombstones",
    .columns = SQL_COLUMNS({ "kind", SQL_INT }, { "id", SQL_INT }, { "name", SQL_NAME },
                           { "revision", SQL_INT }),
    .key_count = 2,
    .indexes = { { "revision", false } },
};

/* What the owners of partitions write. */

/* `owner` is a node's id, or NULL. */
const SqlTable partitions_table = {
    .name = "partitions",
    .columns = SQL_COLUMNS({ "id", SQL_INT }, { "owner", SQL_NAME }, { "epoch", SQL_INT },
                           { "seq", SQL_INT }, { "high_tick", SQL_INT }),
    .is_rewritten = true,
    .transient = true,
};

/* The last batch that each node committed. */
const SqlTable commits_table = {
    .name = "commits",
    .columns = SQL_COLUMNS({ "node", SQL_NAME }, { "batch", SQL_INT }, { "at_ms", SQL_INT }),
    .transient = true,
};

/* Mail is for a partition or, where `partition_id` is -1, for an addressee. */
const SqlTable mail_table = {
    .name = "mail",
    .columns =
        SQL_COLUMNS({ "id", SQL_SERIAL }, { "kind", SQL_INT }, { "partition_id", SQL_INT },
                    { "addressee", SQL_NAME }, { "posted_ms", SQL_INT }, { "body", SQL_TEXT }),
    .transient = true,
};

const SqlTable notices_table = {
    .name = "notices",
    .columns = SQL_COLUMNS({ "id", SQL_SERIAL }, { "kind", SQL_INT }, { "job_id", SQL_INT },
                           { "app_id", SQL_INT }, { "at_ms", SQL_INT }, { "run_id", SQL_INT },
                           { "due_ms", SQL_INT }, { "reason", SQL_INT }),
    .transient = true,
};

/* Each firing rewrites its job's row, so the table has no index but its key. */
const SqlTable job_states_table = {
    .name = "job_states",
    .columns =
        SQL_COLUMNS({ "job_id", SQL_INT }, { "partition_id", SQL_INT }, { "cursor_ms", SQL_INT },
                    { "next_ms", SQL_INT }, { "last_firing", SQL_INT },
                    { "last_ended_ms", SQL_INT }, { "last_success_ms", SQL_INT },
                    { "recent", SQL_INT }, { "failing", SQL_INT }, { "detail", SQL_TEXT }),
    .is_rewritten = true,
};

/* Runs. */

static const SqlColumn run_columns[RUN_WIDTH + 1] = {
    { "id", SQL_INT },         { "firing", SQL_INT },
    { "parent", SQL_INT },     { "job_id", SQL_INT },
    { "app_id", SQL_INT },     { "job_version", SQL_INT },
    { "shard", SQL_INT },      { "shard_count", SQL_INT },
    { "attempt", SQL_INT },    { "state", SQL_INT },
    { "cause", SQL_INT },      { "reason", SQL_INT },
    { "due_ms", SQL_INT },     { "due_until_ms", SQL_INT },
    { "instants", SQL_INT },   { "not_before_ms", SQL_INT },
    { "started_ms", SQL_INT }, { "ended_ms", SQL_INT },
    { "executor", SQL_TEXT },  { "incarnation", SQL_TEXT },
    { "message", SQL_TEXT },   { "params", SQL_TEXT },
    { "step", SQL_TEXT },      { "triggered_by", SQL_TEXT },
    { "detail", SQL_TEXT },    { 0 },
};

const SqlTable open_runs_table = { .name = "open_runs", .columns = run_columns };

const SqlTable history_table = { .name = "history", .columns = run_columns };

/* Firings that wait for their time, each as its one pending run. */
const SqlTable delayed_runs_table = {
    .name = "delayed_runs",
    .columns = run_columns,
    .indexes = { { "job_id, due_ms, id", false } },
};

/* `name` is JOB_ID/KEY. history/firing_keys.h says why it is not unique. */
const SqlTable firing_keys_table = {
    .name = "firing_keys",
    .columns = SQL_COLUMNS({ "firing", SQL_INT }, { "name", SQL_NAME }, { "digest", SQL_INT },
                           { "due_ms", SQL_INT }, { "ended_ms", SQL_INT }),
    .indexes = { { "name", false }, { "ended_ms", false } },
};

/* history/run_index.h explains these three. */
const SqlTable run_index_log_table = {
    .name = "run_index_log",
    .columns = SQL_COLUMNS({ "id", SQL_SERIAL }, { "runs", SQL_INT }, { "growth", SQL_INT },
                           { "entries", SQL_BLOB }),
    .transient = true,
};

const SqlTable run_index_segments_table = {
    .name = "run_index_segments",
    .columns = SQL_COLUMNS({ "id", SQL_SERIAL }, { "low_id", SQL_INT }, { "high_id", SQL_INT },
                           { "first_second", SQL_INT }, { "last_second", SQL_INT }),
    .indexes = { { "high_id", false } },
    .transient = true,
};

const SqlTable run_index_lists_table = {
    .name = "run_index_lists",
    .columns = SQL_COLUMNS({ "segment", SQL_INT }, { "bucket", SQL_INT }, { "lists", SQL_BLOB }),
    .key_count = 2,
    .transient = true,
};

/* A row whose node is "" stands for a whole day. */
const SqlTable run_counts_table = {
    .name = "run_counts",
    .columns = SQL_COLUMNS({ "start_ms", SQL_INT }, { "app_id", SQL_INT }, { "state", SQL_INT },
                           { "node", SQL_NAME }, { "runs", SQL_SUM }, { "lateness_count", SQL_SUM },
                           { "lateness_sum_ms", SQL_SUM }, { "lateness_max_ms", SQL_PEAK },
                           { "duration_count", SQL_SUM }, { "duration_sum_ms", SQL_SUM },
                           { "duration_max_ms", SQL_PEAK }),
    .key_count = 4,
};

/* People. */

const SqlTable principals_table = {
    .name = "principals",
    .columns = SQL_COLUMNS({ "kind", SQL_INT }, { "name", SQL_NAME }, { "hash", SQL_NAME },
                           { "roles", SQL_TEXT }, { "created_by", SQL_TEXT },
                           { "created_ms", SQL_INT }, { "expires_ms", SQL_INT }),
    .key_count = 2,
    .indexes = { { .columns = "hash" } },
};

const SqlTable sessions_table = {
    .name = "sessions",
    .columns = SQL_COLUMNS({ "hash", SQL_NAME }, { "user_name", SQL_NAME },
                           { "created_ms", SQL_INT }, { "expires_ms", SQL_INT }),
    .indexes = { { .columns = "user_name, created_ms" }, { .columns = "expires_ms" } },
    .transient = true,
};

const SqlTable personal_tokens_table = {
    .name = "personal_tokens",
    .columns = SQL_COLUMNS({ "hash", SQL_NAME }, { "user_name", SQL_NAME }, { "label", SQL_TEXT },
                           { "created_ms", SQL_INT }, { "expires_ms", SQL_INT }),
    .indexes = { { .columns = "user_name" } },
    .transient = true,
};

const SqlTable memberships_table = {
    .name = "memberships",
    .columns =
        SQL_COLUMNS({ "user_name", SQL_NAME }, { "method", SQL_NAME }, { "group_names", SQL_TEXT },
                    { "proof", SQL_TEXT }, { "checked_ms", SQL_INT }, { "until_ms", SQL_INT },
                    { "due_ms", SQL_INT }),
    .indexes = { { .columns = "due_ms" } },
    .transient = true,
};

const SqlTable audit_table = {
    .name = "audit",
    .columns = SQL_COLUMNS({ "id", SQL_SERIAL }, { "at_ms", SQL_INT }, { "actor", SQL_NAME },
                           { "action", SQL_TEXT }, { "kind", SQL_TEXT }, { "name", SQL_NAME },
                           { "app", SQL_NAME }, { "fields", SQL_TEXT }),
    .indexes = { { .columns = "app, id" }, { .columns = "name, id" }, { .columns = "actor, id" } },
};

/* Alerts. */

/* Both tables of alerts keep a notice in the same columns, after their own. */
// clang-format off
#define NOTICE_COLUMNS \
    { "app_id", SQL_INT }, { "kind", SQL_INT }, { "reason", SQL_INT }, { "run_id", SQL_INT }, \
    { "due_ms", SQL_INT }, { "noticed_ms", SQL_INT }
// clang-format on

const SqlTable alerts_table = {
    .name = "alerts",
    .columns = SQL_COLUMNS({ "channel", SQL_NAME }, { "job_id", SQL_INT }, { "job", SQL_TEXT },
                           { "since_ms", SQL_INT }, { "told_ms", SQL_INT },
                           { "remind_ms", SQL_INT }, { "recovered_ms", SQL_INT },
                           { "told_levels", SQL_INT }, { "episodes", SQL_INT }, NOTICE_COLUMNS),
    .key_count = 2,
};

const SqlTable outbox_table = {
    .name = "outbox",
    .columns = SQL_COLUMNS({ "channel", SQL_NAME }, { "job_id", SQL_INT }, { "status", SQL_INT },
                           { "job", SQL_TEXT }, { "since_ms", SQL_INT }, { "at_ms", SQL_INT },
                           { "place", SQL_INT }, NOTICE_COLUMNS),
    .key_count = 3,
    .indexes = { { "place", false } },
};

/* A row counts while `success_ms` is still its job's last success. */
const SqlTable acknowledgements_table = {
    .name = "acknowledgements",
    .columns = SQL_COLUMNS({ "job_id", SQL_INT }, { "at_ms", SQL_INT }, { "actor", SQL_TEXT },
                           { "reason", SQL_TEXT }, { "kinds", SQL_INT }, { "success_ms", SQL_INT }),
    .transient = true,
};

const SqlTable silences_table = {
    .name = "silences",
    .columns = SQL_COLUMNS({ "job_id", SQL_INT }, { "at_ms", SQL_INT }, { "actor", SQL_TEXT },
                           { "reason", SQL_TEXT }, { "until_ms", SQL_INT }),
    .transient = true,
};

/* Nodes and executors. */

const SqlTable discovered_table = {
    .name = "discovered",
    .columns =
        SQL_COLUMNS({ "app_id", SQL_INT }, { "service", SQL_TEXT }, { "executors", SQL_TEXT }),
    .transient = true,
};

const SqlTable nodes_table = {
    .name = "nodes",
    .columns =
        SQL_COLUMNS({ "id", SQL_NAME }, { "name", SQL_TEXT }, { "url", SQL_TEXT },
                    { "version", SQL_TEXT }, { "started_ms", SQL_INT }, { "seen_ms", SQL_INT },
                    { "pulses", SQL_INT }, { "skew_ms", SQL_INT }, { "stopping", SQL_INT },
                    { "format", SQL_INT }, { "lease_ms", SQL_INT }, { "key_id", SQL_INT }),
    .transient = true,
};

const SqlTable heartbeats_table = {
    .name = "heartbeats",
    /* `id` is the node, the app and the executor's key. */
    .columns = SQL_COLUMNS({ "id", SQL_NAME }, { "node", SQL_NAME }, { "written_ms", SQL_INT },
                           { "app_id", SQL_INT }, { "executor", SQL_TEXT }, { "presence", SQL_INT },
                           { "beat_order", SQL_INT }, { "seen_ms", SQL_INT },
                           { "fresh_until_ms", SQL_INT }, { "abilities", SQL_TEXT }),
    .indexes = { { "written_ms", false } },
    .transient = true,
};

const SqlTable drains_table = {
    .name = "drains",
    .columns = SQL_COLUMNS({ "executor", SQL_NAME }),
};

/* There are too many jobs to read them all for a list, so their owners note the unreadable ones. A
 * row counts while the job has that revision and that owner, so none has to be deleted. */
const SqlTable unreadable_jobs_table = {
    .name = "unreadable_jobs",
    .columns = SQL_COLUMNS({ "job_id", SQL_INT }, { "revision", SQL_INT }, { "node", SQL_NAME },
                           { "cause", SQL_TEXT }),
    .transient = true,
};

/* Output. */

/* `charged` is what the run has added to output_usage. A chunk that came twice is charged twice. */
const SqlTable outputs_table = {
    .name = "outputs",
    .columns = SQL_COLUMNS({ "run_id", SQL_INT }, { "app_id", SQL_INT }, { "size", SQL_PEAK },
                           { "charged", SQL_SUM }, { "written_ms", SQL_PEAK }),
    .key_count = 2,
    .indexes = { { "written_ms", false } },
};

const SqlTable output_chunks_table = {
    .name = "output_chunks",
    .columns = SQL_COLUMNS({ "run_id", SQL_INT }, { "app_id", SQL_INT }, { "first_byte", SQL_INT },
                           { "size", SQL_INT }, { "bytes", SQL_BLOB }),
    .key_count = 4,
};

const SqlTable output_progress_table = {
    .name = "output_progress",
    .columns = SQL_COLUMNS({ "run_id", SQL_INT }, { "app_id", SQL_INT }, { "percent", SQL_INT },
                           { "message", SQL_TEXT }),
    .key_count = 2,
};

/* The sum of all `charged`, spread over rows so that writers seldom wait for one another. */
const SqlTable output_usage_table = {
    .name = "output_usage",
    .columns = SQL_COLUMNS({ "slot", SQL_INT }, { "bytes", SQL_SUM }),
    .transient = true,
};

const SqlTable *const main_tables[] = {
    &definitions_table,
    &jobs_table,
    &job_versions_table,
    &job_references_table,
    &tombstones_table,
    &partitions_table,
    &commits_table,
    &mail_table,
    &notices_table,
    &job_states_table,
    &open_runs_table,
    &history_table,
    &delayed_runs_table,
    &firing_keys_table,
    &run_index_log_table,
    &run_index_segments_table,
    &run_index_lists_table,
    &run_counts_table,
    &principals_table,
    &sessions_table,
    &personal_tokens_table,
    &memberships_table,
    &audit_table,
    &alerts_table,
    &outbox_table,
    &acknowledgements_table,
    &silences_table,
    &discovered_table,
    &nodes_table,
    &heartbeats_table,
    &drains_table,
    &unreadable_jobs_table,
    NULL,
};

const SqlTable *const output_tables[] = {
    &outputs_table, &output_chunks_table, &output_progress_table, &output_usage_table, NULL,
};

bool schema_is_added_table(const SqlTable *table) {
    return table == &delayed_runs_table || table == &firing_keys_table;
}

bool schema_is_added_column(const SqlTable *table, const SqlColumn *column) {
    static const struct {
        const SqlTable *table;
        const char *name;
    } added[] = {
        { &nodes_table, "format" },
        { &nodes_table, "lease_ms" },
        { &nodes_table, "key_id" },
        { &heartbeats_table, "abilities" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(added); i++)
        if (added[i].table == table && g_str_equal(added[i].name, column->name))
            return true;
    return false;
}
