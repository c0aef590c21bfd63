/* connection.h: the inside of a Store, for the pool, the SQL layer, the schema and backups. */
#pragma once
#include "store/driver/driver.h"

struct Store {
    StorePool *pool;
    const Driver *driver;
    void *site;
    StoreFile file;
    const char *node;
    int32_t mark;     /* Of its latest connection; 0 if it has had none. */
    void *connection; /* NULL until it is needed. */
    int64_t deadline_ms;
    int64_t changed;
    int depth;      /* Of the open transactions. */
    bool deferring; /* See sql_defer. */
    bool doomed;    /* A part of the transaction failed, so the rest must not commit. */
    Store *output;
    bool lacks_output_tables; /* It has begun to replace the file of output, and must finish. */
};

/* The connection that has the output tables: on a server, `store` itself. Borrowed from it. */
Store *store_for_output(Store *store);

void store_disconnect(Store *store);

/* As SQL_INSERT, but with a value for a SQL_SERIAL too. */
bool sql_write_numbered(Store *store, const SqlTable *table, SqlArgs rows, GError **error);

/* Checks the format of the tables, and creates or migrates them. */
bool schema_prepare(Store *store, GError **error);
bool schema_inspect(Store *store, GError **error); /* Only checks. */
