/* connection.h: the inside of a Store, for the store's files that need its driver. */
#pragma once
#include "model/text/seal.h"
#include "store/sql/driver.h"

struct Keyring {
    SealKey wanted, old;
    _Atomic bool is_settled; /* All of the store has been seen to be under the wanted key. */
};

struct Store {
    StorePool *pool;
    const Driver *driver;
    void *site;
    struct Keyring *keyring; /* The pool's. */
    StoreFile file;
    const char *node;
    int32_t mark;     /* Identifies its latest connection to the server; 0 if it has had none. */
    void *connection; /* NULL until it is needed. */
    int64_t deadline_ms;
    int64_t changed;
    int depth;      /* How many transactions are open, one inside the other. */
    bool deferring; /* See sql_defer. */
    bool doomed;    /* A part of the transaction failed, so the rest must not commit. */
    Store *output;
    bool lacks_output_tables; /* The file of output is being replaced, and has no tables yet. */
};

/* Connects to nothing yet, and checks no table. The caller owns the result. */
StorePool *store_pool_new(const Driver *driver, const StoreConfig *config, GError **error);

/* The connection that has the output tables: on a server, `store` itself. Borrowed from it. */
Store *store_for_output(Store *store);

void store_disconnect(Store *store);

/* As SQL_INSERT, but with a value for a SQL_SERIAL too. */
bool sql_write_numbered(Store *store, const SqlTable *table, SqlArgs rows, GError **error);
