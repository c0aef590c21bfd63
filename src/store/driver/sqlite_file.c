#include "store/driver/sqlite_file.h"

enum {
    PAGE_BYTES = 4096,
    CHECKPOINT_PAGES = (16 << 20) / PAGE_BYTES,
    LIMIT_PAGES = SQLITE_WAL_LIMIT_BYTES / PAGE_BYTES,
    CHECKPOINT_PAUSE_US = 50000,
    OTHER_PROCESS_WAIT_MS = 2000,
};

struct SqliteFile {
    char *path;
    bool synced;
    sqlite3 *checkpointer;
    sqlite3 *pinner; /* Reads while the checkpointer works beside the writers. */
    GThread *thread;
    int copied_pages; /* As of the thread's last attempt. */

    GMutex lock; /* Guards the rest. */
    GCond turn_changed, log_grew;
    GQueue writers; /* The first has the turn. */
    GPtrArray *handles;
    bool wants_checkpoint, closing;
};

bool sqlite_fail(sqlite3 *database, GError **error) {
    int code = sqlite3_extended_errcode(database);
    const char *message = sqlite3_errmsg(database);
    if (code == SQLITE_CONSTRAINT_PRIMARYKEY || code == SQLITE_CONSTRAINT_UNIQUE)
        return error_set(error, BELFRY_ERROR_CONFLICT, "store: %s", message);
    switch (code & 0xff) {
    case SQLITE_CONSTRAINT:
    case SQLITE_TOOBIG:
    case SQLITE_MISMATCH:
        return error_set(error, BELFRY_ERROR_INVALID, "store: %s", message);
    case SQLITE_INTERRUPT:
        return error_set(error, BELFRY_ERROR_UNAVAILABLE, "store: a query took too long");
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        if (sqlite3_system_errno(database))
            return error_set(error, BELFRY_ERROR_UNAVAILABLE, "store: %s: %s", message,
                             g_strerror(sqlite3_system_errno(database)));
        G_GNUC_FALLTHROUGH;
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
    case SQLITE_FULL:
    case SQLITE_READONLY:
    case SQLITE_NOMEM:
    case SQLITE_PROTOCOL:
        return error_set(error, BELFRY_ERROR_UNAVAILABLE, "store: %s", message);
    default:
        return error_set(error, BELFRY_ERROR_FAILED, "store: %s", message);
    }
}

bool sqlite_file_take_turn(SqliteFile *file, int64_t until_us) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    int place = 0; /* Its address stands for this waiter. */
    g_queue_push_tail(&file->writers, &place);
    bool in_time = true;
    while (in_time && g_queue_peek_head(&file->writers) != &place)
        in_time = g_cond_wait_until(&file->turn_changed, &file->lock, until_us);
    if (g_queue_peek_head(&file->writers) != &place) {
        g_queue_remove(&file->writers, &place);
        return false;
    }
    file->writers.head->data = file;
    return true;
}

void sqlite_file_end_turn(SqliteFile *file) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    g_queue_pop_head(&file->writers);
    g_cond_broadcast(&file->turn_changed);
}

static int on_commit(void *data, sqlite3 *database, const char *name, int log_pages) {
    (void)database, (void)name;
    SqliteFile *file = data;
    if (log_pages >= CHECKPOINT_PAGES) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
        file->wants_checkpoint = true;
        g_cond_signal(&file->log_grew);
    }
    return SQLITE_OK;
}

/* The caller has the turn, so any open transaction is a reader's. */
static void interrupt_readers(SqliteFile *file) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    for (guint i = 0; i < file->handles->len; i++) {
        SqliteHandle *handle = file->handles->pdata[i];
        g_atomic_int_set(&handle->interrupted, true);
        if (!g_mutex_trylock(&handle->in_use))
            continue;
        if (!sqlite3_get_autocommit(handle->database))
            sqlite3_exec(handle->database, "ROLLBACK", NULL, NULL, NULL);
        g_mutex_unlock(&handle->in_use);
    }
}

/* Before 3.51.3, SQLite takes new frames for copied, and so loses commits, if a writer starts the
 * log over just as a checkpoint begins. An open read rules that out on every version: either it
 * reads the log, which then cannot start over, or it reads only the file, which then cannot be
 * written. */
static void copy_beside_writers(SqliteFile *file, int *out_pages, int *out_copied) {
    if (sqlite3_exec(file->pinner, "BEGIN; PRAGMA schema_version", NULL, NULL, NULL) == SQLITE_OK)
        sqlite3_wal_checkpoint_v2(file->checkpointer, NULL, SQLITE_CHECKPOINT_PASSIVE, out_pages,
                                  out_copied);
    sqlite3_exec(file->pinner, "ROLLBACK", NULL, NULL, NULL);
}

/* The log starts over only at a moment when all of it is copied and nobody reads it. Most is copied
 * beside the writers, who wait only for what they added meanwhile. */
static void checkpoint(SqliteFile *file) {
    int pages = 0, copied = 0;
    for (int pass = 0; pass < 3; pass++)
        copy_beside_writers(file, &pages, &copied);
    bool held_by_reader = copied < pages && copied == file->copied_pages;
    file->copied_pages = copied;
    if (pages < CHECKPOINT_PAGES || (held_by_reader && pages < LIMIT_PAGES))
        return;
    if (!sqlite_file_take_turn(file, g_get_monotonic_time() + G_USEC_PER_SEC))
        return;
    if (pages >= LIMIT_PAGES)
        interrupt_readers(file);
    /* Readers that overlap without a gap are waited for, but only once the log is long. */
    sqlite3_busy_timeout(file->checkpointer, pages >= LIMIT_PAGES / 2 && !held_by_reader ? 100 : 2);
    sqlite3_wal_checkpoint_v2(file->checkpointer, NULL, SQLITE_CHECKPOINT_RESTART, NULL, NULL);
    sqlite_file_end_turn(file);
}

static bool await_checkpoint(SqliteFile *file) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    file->wants_checkpoint = false;
    int64_t not_before_us = g_get_monotonic_time() + CHECKPOINT_PAUSE_US;
    while (!file->closing && g_get_monotonic_time() < not_before_us)
        g_cond_wait_until(&file->log_grew, &file->lock, not_before_us);
    while (!file->closing && !file->wants_checkpoint)
        g_cond_wait(&file->log_grew, &file->lock);
    return !file->closing;
}

static void *keep_log_short(void *data) {
    while (await_checkpoint(data))
        checkpoint(data);
    return NULL;
}

static sqlite3 *connect_to(SqliteFile *file, GError **error) {
    g_autofree char *settings =
        g_strdup_printf("PRAGMA journal_mode = WAL; PRAGMA synchronous = %s;"
                        "PRAGMA journal_size_limit = %d; PRAGMA temp_store = MEMORY",
                        file->synced ? "FULL" : "NORMAL", 2 * CHECKPOINT_PAGES * PAGE_BYTES);
    sqlite3 *database = NULL;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(file->path, &database, flags, NULL) != SQLITE_OK ||
        sqlite3_busy_timeout(database, OTHER_PROCESS_WAIT_MS) != SQLITE_OK ||
        sqlite3_exec(database, settings, NULL, NULL, NULL) != SQLITE_OK) {
        sqlite_fail(database, error);
        g_prefix_error(error, "%s: ", file->path);
        sqlite3_close(database);
        return NULL;
    }
    sqlite3_wal_hook(database, on_commit, file); /* In place of SQLite's own checkpoints. */
    return database;
}

SqliteFile *sqlite_file_open(const char *path, bool synced, GError **error) {
    SqliteFile *file = g_new(SqliteFile, 1);
    *file = (SqliteFile){ .path = g_strdup(path), .synced = synced, .handles = g_ptr_array_new() };
    g_mutex_init(&file->lock);
    g_cond_init(&file->turn_changed);
    g_cond_init(&file->log_grew);
    file->checkpointer = connect_to(file, error);
    file->pinner = file->checkpointer ? connect_to(file, error) : NULL;
    if (!file->pinner) {
        sqlite_file_close(file);
        return NULL;
    }
    /* A connection opens the log, and so can checkpoint it, only once it has read. */
    sqlite3_exec(file->checkpointer, "PRAGMA schema_version", NULL, NULL, NULL);
    file->thread = g_thread_new("checkpoint", keep_log_short, file);
    return file;
}

void sqlite_file_close(SqliteFile *file) {
    if (!file)
        return;
    g_mutex_lock(&file->lock);
    file->closing = true;
    g_cond_signal(&file->log_grew);
    g_mutex_unlock(&file->lock);
    if (file->thread)
        g_thread_join(file->thread);
    sqlite3_close(file->pinner);
    sqlite3_close(file->checkpointer);
    g_ptr_array_unref(file->handles);
    g_cond_clear(&file->log_grew);
    g_cond_clear(&file->turn_changed);
    g_mutex_clear(&file->lock);
    g_free(file->path);
    g_free(file);
}

bool sqlite_file_attach(SqliteFile *file, SqliteHandle *handle, GError **error) {
    handle->database = connect_to(file, error);
    if (!handle->database)
        return false;
    g_mutex_init(&handle->in_use);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    g_ptr_array_add(file->handles, handle);
    return true;
}

void sqlite_file_detach(SqliteFile *file, SqliteHandle *handle) {
    g_mutex_lock(&file->lock);
    g_ptr_array_remove_fast(file->handles, handle);
    g_mutex_unlock(&file->lock);
    sqlite3_close(handle->database);
    g_mutex_clear(&handle->in_use);
}
