/* sqlite_file.h: what the connections to one SQLite file share: the turn to write, and a thread
 * that checkpoints, so that no commit has to. */
#pragma once
#include <sqlite3.h>
#include <stdint.h>

#include "model/error.h"

/* Past this, readers that keep the write-ahead log from starting over are interrupted. */
#define SQLITE_WAL_LIMIT_BYTES (128 << 20)

typedef struct SqliteFile SqliteFile;

typedef struct {
    sqlite3 *database;              /* NULL once it is closed, which another thread may do. */
    GHashTable *statements;         /* Text to sqlite3_stmt. */
    GMutex in_use;                  /* Held during each statement. */
    gint interrupted;               /* Atomic. Set when the log is at its limit. */
    int (*should_stop)(void *data); /* Asked now and then during a statement; may be NULL. */
    void *data;
} SqliteHandle;

/* Neither may be called for a file that this process has open, whose locks that would undo. */
bool sqlite_file_create(const char *path, GError **error); /* If it is absent. */
bool sqlite_file_empty(const char *path, GError **error);  /* Works on a full disk too. */

/* The file must exist, and its path have no link in it. Without `synced` it is the file of output:
 * it can shrink, and a power cut can lose its latest commits, but not damage it. */
SqliteFile *sqlite_file_open(const char *path, bool synced, GError **error);
void sqlite_file_close(SqliteFile *file); /* Accepts NULL. */

/* False once the file or its log was removed, moved or replaced. SQLite would go on committing to
 * what no later start will find. */
bool sqlite_file_is_in_place(SqliteFile *file, GError **error);

/* Closes every handle, and empties the file. For one thread at a time. If it fails, the file is not
 * in place. */
bool sqlite_file_start_afresh(SqliteFile *file, GError **error);

/* The handle must stay where it is until it is detached. */
bool sqlite_file_attach(SqliteFile *file, SqliteHandle *handle, GError **error);
void sqlite_file_detach(SqliteFile *file, SqliteHandle *handle);
void sqlite_handle_close(SqliteHandle *handle); /* With its statements. Detaching does it too. */

/* Writers take turns in order of arrival: with SQLite's own lock, a busy one starves the others. */
bool sqlite_file_take_turn(SqliteFile *file, int64_t until_us);
void sqlite_file_end_turn(SqliteFile *file);

/* Sets the error from the last call on `database`, and returns false. */
bool sqlite_fail(sqlite3 *database, GError **error);
