#include "store/driver/sqlite_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    PAGE_BYTES = 4096,
    CHECKPOINT_BYTES_MIN = 1 << 20,
    CHECKPOINT_BYTES_MAX = 16 << 20,
    CHECKPOINTS_TO_A_DISK = 32, /* With fewer, the two logs alone could fill a small disk. */
    LIMIT_PAGES = SQLITE_WAL_LIMIT_BYTES / PAGE_BYTES,
    CHECKPOINT_PAUSE_US = 50000,
    OTHER_PROCESS_WAIT_MS = 2000,
    STEPS_BETWEEN_CHECKS = 10000,
};

/* The files that make up a database. */
static const char *const suffixes[] = { "", "-wal", "-shm" };
#define PART_COUNT G_N_ELEMENTS(suffixes)

struct SqliteFile {
    char *path;
    bool synced;
    int checkpoint_pages;
    sqlite3 *checkpointer;
    sqlite3 *pinner; /* Reads while the checkpointer works beside the writers. */
    GThread *thread;
    int copied_pages; /* How much of the log the last checkpoint had copied. */

    GMutex attaching; /* Held to open or add a handle, to remove one, and to start afresh. */

    GMutex lock;              /* Guards the rest. */
    ino_t inodes[PART_COUNT]; /* As they were opened; 0 while they are not. */
    GCond turn_changed, log_grew;
    GQueue writers; /* Those who want to write. The first has the turn. */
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

static void ask_for_checkpoint(SqliteFile *file) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    file->wants_checkpoint = true;
    g_cond_signal(&file->log_grew);
}

static int on_commit(void *data, sqlite3 *database, const char *name, int log_pages) {
    (void)database, (void)name;
    SqliteFile *file = data;
    if (log_pages >= file->checkpoint_pages)
        ask_for_checkpoint(file);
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
        if (handle->database && !sqlite3_get_autocommit(handle->database))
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
    if (pages < file->checkpoint_pages || (held_by_reader && pages < LIMIT_PAGES))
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

/* 0 if the file is absent, and `unknown` if that cannot be told. */
static ino_t inode_of(const char *path, const char *suffix, ino_t unknown) {
    g_autofree char *name = g_strconcat(path, suffix, NULL);
    struct stat status;
    if (stat(name, &status) == 0)
        return status.st_ino;
    return errno == ENOENT ? 0 : unknown;
}

static bool is_empty(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_size == 0;
}

/* Whether a file can shrink is settled before its first page. Debian's SQLite overwrites what is
 * deleted, so that deleting output would take as much room as the output itself. */
static sqlite3 *connect_to(SqliteFile *file, GError **error) {
    g_autofree char *settings = g_strdup_printf(
        "%s PRAGMA journal_mode = WAL; %s PRAGMA journal_size_limit = %d;"
        " PRAGMA temp_store = MEMORY; PRAGMA mmap_size = 0",
        !file->synced && is_empty(file->path) ? "PRAGMA auto_vacuum = INCREMENTAL;" : "",
        file->synced ? "PRAGMA synchronous = FULL;"
                     : "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST;",
        2 * file->checkpoint_pages * PAGE_BYTES);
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

/* SQLite would make the file readable by all. Its logs take this file's mode. */
bool sqlite_file_create(const char *path, GError **error) {
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return error_set(error, BELFRY_ERROR_FAILED, "cannot write to %s: %s", path,
                         g_strerror(errno));
    close(descriptor);
    return true;
}

/* The database is removed first: SQLite ignores a log that lies beside an empty database, but a
 * database that has lost its log is damaged. */
bool sqlite_file_empty(const char *path, GError **error) {
    for (size_t i = 0; i < PART_COUNT; i++) {
        g_autofree char *name = g_strconcat(path, suffixes[i], NULL);
        if (unlink(name) != 0 && errno != ENOENT)
            return error_set(error, BELFRY_ERROR_FAILED, "cannot remove %s: %s", name,
                             g_strerror(errno));
    }
    return sqlite_file_create(path, error);
}

static bool start(SqliteFile *file, GError **error) {
    file->checkpointer = connect_to(file, error);
    file->pinner = file->checkpointer ? connect_to(file, error) : NULL;
    if (!file->pinner)
        return false;
    /* A connection opens the log, and so can checkpoint it, only once it has read. */
    sqlite3_exec(file->checkpointer, "PRAGMA schema_version", NULL, NULL, NULL);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    for (size_t i = 0; i < PART_COUNT; i++)
        file->inodes[i] = inode_of(file->path, suffixes[i], 0);
    file->closing = false;
    file->thread = g_thread_new("checkpoint", keep_log_short, file);
    return true;
}

static void stop(SqliteFile *file) {
    g_mutex_lock(&file->lock);
    file->closing = true;
    memset(file->inodes, 0, sizeof file->inodes);
    g_cond_signal(&file->log_grew);
    g_mutex_unlock(&file->lock);
    if (file->thread)
        g_thread_join(g_steal_pointer(&file->thread));
    sqlite3_close(g_steal_pointer(&file->pinner));
    sqlite3_close(g_steal_pointer(&file->checkpointer));
}

static int checkpoint_pages_for(const char *path) {
    struct statvfs disk;
    uint64_t bytes = CHECKPOINT_BYTES_MAX;
    if (statvfs(path, &disk) == 0 && disk.f_blocks > 0)
        bytes = disk.f_blocks * disk.f_frsize / CHECKPOINTS_TO_A_DISK;
    return (int)(CLAMP(bytes, CHECKPOINT_BYTES_MIN, CHECKPOINT_BYTES_MAX) / PAGE_BYTES);
}

SqliteFile *sqlite_file_open(const char *path, bool synced, GError **error) {
    SqliteFile *file = g_new(SqliteFile, 1);
    *file = (SqliteFile){ .path = g_strdup(path),
                          .synced = synced,
                          .checkpoint_pages = checkpoint_pages_for(path),
                          .handles = g_ptr_array_new() };
    g_mutex_init(&file->attaching);
    g_mutex_init(&file->lock);
    g_cond_init(&file->turn_changed);
    g_cond_init(&file->log_grew);
    if (start(file, error))
        return file;
    sqlite_file_close(file);
    return NULL;
}

void sqlite_file_close(SqliteFile *file) {
    if (!file)
        return;
    stop(file);
    g_ptr_array_unref(file->handles);
    g_cond_clear(&file->log_grew);
    g_cond_clear(&file->turn_changed);
    g_mutex_clear(&file->lock);
    g_mutex_clear(&file->attaching);
    g_free(file->path);
    g_free(file);
}

bool sqlite_file_is_in_place(SqliteFile *file, GError **error) {
    ino_t inodes[PART_COUNT];
    g_mutex_lock(&file->lock);
    memcpy(inodes, file->inodes, sizeof inodes);
    g_mutex_unlock(&file->lock);
    for (size_t i = 0; i < PART_COUNT; i++)
        if (!inodes[0] ||
            (inodes[i] && inode_of(file->path, suffixes[i], inodes[i]) != inodes[i])) {
            ask_for_checkpoint(
                file); /* A checkpoint saves the commits of a log that was removed. */
            return error_set(error, BELFRY_ERROR_UNAVAILABLE,
                             "store: %s%s was removed or replaced while in use; put it back, or "
                             "restart the node",
                             file->path, suffixes[i]);
        }
    return true;
}

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

void sqlite_handle_close(SqliteHandle *handle) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&handle->in_use);
    if (!handle->database)
        return;
    g_clear_pointer(&handle->statements, g_hash_table_unref);
    sqlite3_close(g_steal_pointer(&handle->database));
}

bool sqlite_file_start_afresh(SqliteFile *file, GError **error) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->attaching);
    for (guint i = 0; i < file->handles->len; i++)
        sqlite_handle_close(file->handles->pdata[i]);
    stop(file);
    return sqlite_file_empty(file->path, error) && start(file, error);
}

bool sqlite_file_attach(SqliteFile *file, SqliteHandle *handle, GError **error) {
    g_autoptr(GMutexLocker) attaching = g_mutex_locker_new(&file->attaching);
    handle->database = sqlite_file_is_in_place(file, error) ? connect_to(file, error) : NULL;
    if (!handle->database)
        return false;
    sqlite3_progress_handler(handle->database, STEPS_BETWEEN_CHECKS, handle->should_stop,
                             handle->data);
    handle->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize);
    g_mutex_init(&handle->in_use);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    g_ptr_array_add(file->handles, handle);
    return true;
}

void sqlite_file_detach(SqliteFile *file, SqliteHandle *handle) {
    sqlite_handle_close(handle);
    g_autoptr(GMutexLocker) attaching = g_mutex_locker_new(&file->attaching);
    g_mutex_lock(&file->lock);
    g_ptr_array_remove_fast(file->handles, handle);
    g_mutex_unlock(&file->lock);
    g_mutex_clear(&handle->in_use);
}
