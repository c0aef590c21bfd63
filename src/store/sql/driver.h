/* driver.h: what the SQL layer needs of a database. The folder driver/ has one for each. */
#pragma once
#include "store/sql/sql.h"

typedef enum {
    STORE_FILE_MAIN,
    STORE_FILE_OUTPUT, /* Only where the driver has `output_apart`. */
    STORE_FILE_COUNT,
} StoreFile;

/* One statement, with its results. */
typedef struct {
    const char *text;
    SqlArgs args;
    int64_t deadline_ms; /* How long the statement may take. */
    bool deferred;       /* The driver need not wait: a later call may report its failure. */
    SqlRows *rows;       /* To fill, or NULL. */
    int64_t changed;
    int64_t serial;
    bool broken; /* The statement failed, and the connection is of no more use. */
} SqlCall;

/* The rows of a write. Their values are the call's arguments. */
typedef struct {
    const SqlTable *table;
    SqlWrite how;
    const SqlColumn *columns; /* The table's columns, from the first that has a value. */
    size_t width;
    bool wants_serial;
} SqlInsert;

typedef struct {
    StoreFile file;
    int64_t deadline_ms;
    const char *node;
    int32_t mark; /* Tells this connection from the node's others. */
} ConnectOptions;

/* The disk, as output sees it. */
typedef struct {
    int64_t used_bytes, free_bytes;
    int64_t spare_bytes;  /* Free beyond the reserve for scheduling; may be negative. */
    int64_t wanted_bytes; /* How much should be kept spare. */
    bool is_wedged;       /* Output takes room, and too little is left for deleting it. */
    bool is_gone;         /* The file of output is not where it was opened. */
} OutputRoom;

#define OUTPUT_DISCARDED "the disk is too full to delete old output, so all output is discarded"

/* A `site` is what the connections of a pool share: a data folder, or a server's address. A
 * member that a database has no need of is NULL. */
typedef struct {
    const char *name;
    bool shared, output_apart;

    const char *types[SQL_BLOB + 1];
    bool indexes_inline;
    const char *(*table_options)(const SqlTable *table);
    const char *now_query;
    const char *read_only_query; /* Gives 1 if the database is read-only. */
    const char *damage_query;    /* Gives a sentence for each fault. */
    const char *lock_schema;     /* Gives 1, and holds until the connection ends. */
    const char *reset_serial;    /* Takes the table, the column and its highest value. */
    const char *begin, *begin_snapshot;

    void *(*open)(const StoreConfig *config, GError **error);
    void (*close)(void *site);
    void *(*connect)(void *site, const ConnectOptions *options, GError **error);
    void (*disconnect)(void *connection);
    /* Called between transactions. False if the connection has ended meanwhile. */
    bool (*refresh)(void *connection, int64_t deadline_ms);
    bool (*run)(void *connection, SqlCall *call, GError **error);
    bool (*insert)(void *connection, const SqlInsert *insert, SqlCall *call, GError **error);
    /* Called after each commit, with a call that has only a deadline. Fails if the commit may not
     * last: a server's synchronous replica lacks it, or SQLite's file is gone. */
    bool (*confirm)(void *connection, SqlCall *call, GError **error);
    bool (*review)(Store *store, GArray *flaws, GError **error); /* Adds StoreFlaw entries. */
    /* Removes from the files every trace of what was changed or deleted. */
    bool (*scrub)(Store *store, GError **error);
    /* Ends the node's connection that has this mark, or all of them for 0. */
    bool (*end_connections)(Store *store, const char *node, int32_t mark, GError **error);

    /* Only with `output_apart`. Shrinking gives the disk back some of what was deleted; discarding
     * leaves a file with no tables. */
    OutputRoom (*output_room)(void *site);
    bool (*shrink_output)(Store *output, bool *out_shrank, GError **error);
    bool (*discard_output)(void *site, GError **error);
} Driver;

/* For drivers, to fill a result cell by cell. */
SqlRows *sql_rows_new(void);
void sql_rows_start(SqlRows *rows, int width);
void sql_rows_add(SqlRows *rows, SqlValue value);

#define ONLY_LOCAL "store: the database has a commit that a failover could undo: "
