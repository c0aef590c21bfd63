/* store.h: connections to the database: SQLite, PostgreSQL, or MySQL and MariaDB. docs/store.md
 * says what each sub-folder does. Every function of the store blocks, so the loop's thread must
 * call none. Errors are BELFRY_ERROR, with UNAVAILABLE for an outage, a missed deadline or a full
 * disk. No error holds a password. */
#pragma once
#include <stdint.h>

#include "model/error.h"

typedef struct StorePool StorePool; /* One for each process; threads share it. */
typedef struct Store Store;         /* One connection, for one thread at a time. */

#define STORE_KEY_NONE "none" /* As the key, with an old one: decrypt the store. */

typedef struct {
    const char *url;      /* postgres://... or mysql://...; NULL for SQLite in data_dir. */
    const char *password; /* For a URL that has none; may be NULL. */
    const char *data_dir; /* Made if it is absent. */
    const char *node;     /* This process's id, at most 40 bytes. It marks the connections. */
    /* What the store is to be encrypted with, and what it may still be. Either may be NULL. */
    const char *key, *old_key;
    /* A visitor only looks, so it works beside a running node: it locks, creates and migrates
     * nothing. BELFRY_ERROR_NOT_FOUND if there is no store yet. */
    bool is_visitor;
} StoreConfig;

/* Connects, and creates or migrates the tables; several nodes may do so at once. Refuses a newer
 * format, a missing or wrong key, a data folder in use and a read-only database. Borrows config. */
StorePool *store_pool_open(const StoreConfig *config, GError **error);
void store_pool_close(StorePool *pool); /* Accepts NULL. Every Store must have been released. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StorePool, store_pool_close)

/* A setting of the database, or a trait of the data folder, that the promises do not allow for. */
typedef struct {
    enum {
        STORE_FLAW_MINOR,
        STORE_FLAW_GRAVE, /* A promise does not hold, or nothing can be stored. */
    } weight;
    const char *text, *advice; /* Static. */
} StoreFlaw;

/* Checks the database's settings, even if it has no store yet. Of StoreFlaw; the caller owns it. */
GArray *store_review(const StoreConfig *config, GError **error);

bool store_pool_is_shared(const StorePool *pool);   /* Whether other nodes may use it too. */
const char *store_pool_kind(const StorePool *pool); /* "sqlite", "postgres" or "mysql" */

/* Never blocks or fails: a Store connects when it is first used, and again after it has lost its
 * connection. Keep it for one request, or for the life of a thread. */
Store *store_take(StorePool *pool);
void store_release(Store *store); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_release)

#define STORE_DEADLINE_MS 15000

/* How long connecting, or one statement, may take, until the Store is released. */
void store_set_deadline(Store *store, int64_t deadline_ms);

bool store_now_ms(Store *store, int64_t *out_ms, GError **error); /* The database's clock. */

/* A server can show a commit that its synchronous replica lacks, and a failover would undo. This
 * succeeds only once the replica has all that was read before. Whoever answers or acts on what they
 * read, with no commit of their own after it, calls this first. */
bool store_confirm(Store *store, GError **error);

/* Adds a text, which the array must free, for each fault: a damaged file,
 * jobs that cannot be read. It reads all of a SQLite store, which can take minutes. */
bool store_check(Store *store, GPtrArray *problems, GError **error);

/* Ends every connection of another node, which frees its locks. */
bool store_disconnect_node(Store *store, const char *node, GError **error);
