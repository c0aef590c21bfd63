/* tables.h: every table of the store. The three dialects, migrations, backup and restore are all
 * made from these declarations. Rows are written and read by the position of their columns. */
#pragma once
#include "store/sql/sql.h"

extern const SqlTable counters_table;
extern const SqlTable definitions_table, jobs_table, job_versions_table, job_references_table,
    tombstones_table;
extern const SqlTable partitions_table, commits_table, mail_table, notices_table, job_states_table;
extern const SqlTable open_runs_table, history_table, run_index_log_table, run_index_segments_table,
    run_index_lists_table, run_counts_table;
extern const SqlTable delayed_runs_table, firing_keys_table;
extern const SqlTable principals_table, sessions_table, personal_tokens_table, memberships_table,
    audit_table;
extern const SqlTable alerts_table, outbox_table, acknowledgements_table, silences_table;
extern const SqlTable discovered_table, nodes_table, heartbeats_table, drains_table,
    unreadable_jobs_table;
extern const SqlTable outputs_table, output_chunks_table, output_progress_table, output_usage_table;

#define RUN_WIDTH 25 /* The columns of `open_runs`, and of `history`. */

/* Both lists end with NULL. The first has all tables but `counters_table` and those of output,
 * which SQLite keeps in a file of their own. */
extern const SqlTable *const main_tables[], *const output_tables[];

/* Whether backups hold the table, and dbf48ea lacks it. It is empty while the format is 1. */
bool schema_is_added_table(const SqlTable *table);

/* Whether dbf48ea's table lacks the column. It is then among the last, and that release's nodes
 * leave it 0 or NULL. */
bool schema_is_added_column(const SqlTable *table, const SqlColumn *column);
