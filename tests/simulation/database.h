/* database.h: the store, in memory. Each function is one transaction, and does what the function of
 * src/store with the like name does. */
#pragma once
#include "world.h"

typedef struct Row {
    Run run;
    RunPlace place;
    struct Row *next; /* In its firing. */
} Row;

struct Database {
    World *world;
    int64_t down_until_at;    /* Statements are refused. */
    int64_t stalled_until_at; /* Statements wait. */
    bool stalls_only_commits; /* As behind a lock on the runs. */

    int64_t revision;
    GPtrArray *apps, *jobs; /* At id - 1. */

    GHashTable *rows, *open_rows; /* By run id. */
    GHashTable *states;           /* By job id. */
    GHashTable *delayed_runs;     /* By id: the runs of those rows that are delayed. */
    GArray *keys;                 /* Of FiringKey, oldest first. */
    GArray *mail;
    int64_t mail_key, high_tick;
    GHashTable *serials; /* A node's id to its last batch. */
    int64_t firing_count;

    GArray *nodes; /* Of NodeRecord, which borrow their ids. */
    const char *owners[PARTITION_COUNT];
    int64_t epochs[PARTITION_COUNT];
    GPtrArray *heartbeats;
};

/* database.c: runs and mail. */

Database *database_new(World *world);
void database_free(Database *database);
void database_commit(Database *database, const Batch *batch, const Fence *fence, GError **error);
GArray *database_recall(const Database *database, const Batch *batch);
GArray *database_read_mail(const Database *database, PartitionSet partitions, GStrv addressees);
Takeover *database_read_takeover(const Database *database, PartitionSet partitions);
GPtrArray *database_runs(const Database *database); /* Of Run, borrowed, by id. */

static inline const Run *database_run(const Database *database, int64_t run_id) {
    const Row *row = g_hash_table_lookup(database->rows, id_key(run_id));
    return row ? &row->run : NULL;
}

/* database_triggers.c */

void database_write_keys(Database *database, const Batch *batch);
void database_look_up_keys(const Database *database, GArray *keys);
void database_draw(const Database *database, const DelayedDraw *draw, GArray *runs);
void database_survey(const Database *database, PartitionSet partitions, GArray *delays);

/* database_definitions.c. JSON is written with single quotes. */

const App *database_add_app(Database *database, const char *name, const char *fields);
Job *database_add_job(Database *database, const App *app, const char *name, const char *fields);
void database_touch_job(Database *database, int32_t job_id); /* A new version, just the same. */
void database_pause_job(Database *database, int32_t job_id, bool paused);
Definitions *database_read_definitions(const Database *database, int64_t revision,
                                       PartitionSet partitions);

static inline const Job *database_job(const Database *database, int32_t job_id) {
    return database->jobs->pdata[job_id - 1];
}

/* database_nodes.c */

void database_write_node(Database *database, const NodeRecord *record);
GArray *database_read_nodes(const Database *database);
void database_remove_node(Database *database, const char *id, int64_t pulses);
void database_read_partitions(const Database *database, PartitionTable *out);
void database_take(Database *database, PartitionSet partitions, const int64_t *epochs,
                   const char *node);
void database_give(Database *database, PartitionSet partitions, const int64_t *epochs,
                   char *const *heirs);
void database_write_heartbeats(Database *database, const Node *node, const GArray *beats);
GArray *database_read_heartbeats(const Database *database, const Node *node, int64_t since_ms);
