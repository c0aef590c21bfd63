/* schema.h: every table of the store. Each list stands beside the code that uses its tables, and
 * ends with NULL. */
#pragma once
#include "store/format.h"
#include "store/sql/sql.h"

extern const SqlTable *const definition_tables[];
extern const SqlTable *const ownership_tables[];
extern const SqlTable *const run_tables[];
extern const SqlTable *const run_index_tables[];
extern const SqlTable *const count_tables[];
extern const SqlTable *const output_tables[];
extern const SqlTable *const access_tables[];
extern const SqlTable *const audit_tables[];
extern const SqlTable *const alert_tables[];
extern const SqlTable *const cluster_tables[];

/* id, owner (a node's id, or NULL), epoch, seq, high_tick: a row for each partition. */
extern const SqlTable partitions_table;
extern const SqlTable nodes_table;
/* id, kind, partition_id (-1 with an addressee), addressee, posted_ms, body */
extern const SqlTable mail_table;
/* id, kind, job_id, app_id, at_ms, run_id, due_ms, reason */
extern const SqlTable notices_table;

/* Of SqlTable: all but those of output. The caller owns the array. */
GPtrArray *schema_tables(void);

bool schema_create_table(Store *store, const SqlTable *table, GError **error); /* If absent. */

/* The table `belfry` has a row for each of these numbers. */
#define COUNTER_FORMAT "format"
#define COUNTER_REVISION "revision"
#define COUNTER_CALENDARS "calendars_revision"
#define COUNTER_TARGETS "targets_revision"
#define COUNTER_TICK_FLOOR "tick_floor"
#define COUNTER_APP_ID "last_app_id"
#define COUNTER_JOB_ID "last_job_id"
#define COUNTER_HISTORY "indexed_history_rows"

extern const SqlTable counters_table;

bool counter_read(Store *store, const char *name, int64_t *out, GError **error);
bool counter_add(Store *store, const char *name, int64_t amount, GError **error); /* Locks it. */
bool counter_raise(Store *store, const char *name, int64_t number, GError **error);
