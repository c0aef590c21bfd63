#include "store/driver/sqlite_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "store/sql/connection.h"

#if SQLITE_VERSION_NUMBER < 3037002
#error "SQLite before 3.37.2 can damage a file when it goes back to a savepoint"
#endif

enum {
    RESERVE_BYTES = 64 << 20, /* What output leaves free for scheduling; less on a small disk. */
    WORKING_BYTES = 1 << 20,  /* What deleting and shrinking need, a step at a time. */
    LOG_PATIENCE_US = 200000,
};

typedef struct {
    int file_lock, folder_lock;
    char *paths[STORE_FILE_COUNT]; /* With links resolved. */
    SqliteFile *files[STORE_FILE_COUNT];
} Folder;

SqliteFile *sqlite_folder_file(void *site, StoreFile file) {
    return ((Folder *)site)->files[file];
}

void sqlite_folder_close(void *site) {
    Folder *folder = site;
    for (int i = 0; i < STORE_FILE_COUNT; i++) {
        sqlite_file_close(folder->files[i]);
        free(folder->paths[i]);
    }
    if (folder->file_lock >= 0)
        close(folder->file_lock);
    if (folder->folder_lock >= 0)
        close(folder->folder_lock);
    g_free(folder);
}

/* The folder itself is locked too, where the file system can: people delete lock files. */
static bool take_lock(Folder *folder, const char *directory, GError **error) {
    g_autofree char *path = g_build_filename(directory, "belfry.lock", NULL);
    if (g_mkdir_with_parents(directory, 0700) == 0) {
        folder->folder_lock = open(directory, O_RDONLY | O_CLOEXEC);
        folder->file_lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    }
    if (folder->file_lock >= 0 && flock(folder->file_lock, LOCK_EX | LOCK_NB) == 0 &&
        (flock(folder->folder_lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK))
        return true;
    if (errno == EWOULDBLOCK)
        return error_set(error, BELFRY_ERROR_CONFLICT,
                         "the data folder %s is in use by another belfry process", directory);
    return error_set(error, BELFRY_ERROR_FAILED, "cannot write to the data folder %s: %s",
                     directory, g_strerror(errno));
}

static bool find_file(Folder *folder, const StoreConfig *config, StoreFile file, GError **error) {
    g_autofree char *path = g_build_filename(
        config->data_dir, file == STORE_FILE_MAIN ? "belfry.db" : "output.db", NULL);
    if (!config->is_visitor && !sqlite_file_create(path, error))
        return false;
    folder->paths[file] = realpath(path, NULL);
    if (!folder->paths[file] && errno == ENOENT)
        return error_set(error, BELFRY_ERROR_NOT_FOUND, "no node has set up a store in %s yet",
                         config->data_dir);
    return folder->paths[file] ||
           error_set(error, BELFRY_ERROR_FAILED, "cannot open %s: %s", path, g_strerror(errno));
}

static int64_t size_of(const char *path, const char *suffix) {
    g_autofree char *name = g_strconcat(path, suffix, NULL);
    struct stat status;
    return stat(name, &status) == 0 ? status.st_size : 0;
}

/* The log counts twice: the file may grow by as much when the log is copied into it. */
static OutputRoom measure_room(const char *path) {
    struct statvfs disk;
    if (statvfs(path, &disk) != 0 || disk.f_blocks == 0)
        return (OutputRoom){ .spare_bytes = INT64_MAX };
    int64_t available = (int64_t)(disk.f_bavail * disk.f_frsize), log = size_of(path, "-wal");
    int64_t reserve = MIN((int64_t)(disk.f_blocks * disk.f_frsize / 4), RESERVE_BYTES);
    int64_t used = size_of(path, "") + log;
    return (OutputRoom){
        .used_bytes = used,
        .free_bytes = available,
        .spare_bytes = available - reserve - log,
        .wanted_bytes = reserve / 2,
        .is_wedged = available < MIN(reserve, log + WORKING_BYTES) && used >= WORKING_BYTES,
    };
}

OutputRoom sqlite_folder_output_room(void *site) {
    Folder *folder = site;
    OutputRoom room = measure_room(folder->paths[STORE_FILE_OUTPUT]);
    /* If the whole folder was moved, it may come back. */
    room.is_gone = sqlite_file_is_in_place(folder->files[STORE_FILE_MAIN], NULL) &&
                   !sqlite_file_is_in_place(folder->files[STORE_FILE_OUTPUT], NULL);
    return room;
}

static bool open_files(Folder *folder, const StoreConfig *config, GError **error) {
    const char *output = folder->paths[STORE_FILE_OUTPUT];
    if (!config->is_visitor && measure_room(output).is_wedged) {
        g_warning(OUTPUT_DISCARDED);
        if (!sqlite_file_empty(output, error))
            return false;
    }
    for (int i = 0; i < STORE_FILE_COUNT; i++)
        if (!(folder->files[i] = sqlite_file_open(folder->paths[i], i == STORE_FILE_MAIN, error)))
            return false;
    return true;
}

void *sqlite_folder_open(const StoreConfig *config, GError **error) {
    /* SQLite's statistics would put one lock around every allocation of every thread. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    Folder *folder = g_new(Folder, 1);
    *folder = (Folder){ .file_lock = -1, .folder_lock = -1 };
    if ((config->is_visitor || take_lock(folder, config->data_dir, error)) &&
        find_file(folder, config, STORE_FILE_MAIN, error) &&
        find_file(folder, config, STORE_FILE_OUTPUT, error) && open_files(folder, config, error))
        return folder;
    sqlite_folder_close(folder);
    return NULL;
}

bool sqlite_folder_discard_output(void *site, GError **error) {
    return sqlite_file_start_afresh(sqlite_folder_file(site, STORE_FILE_OUTPUT), error);
}

/* Empties the write-ahead log. The checkpoint thread may hold it for a moment, so this retries. */
static bool empty_log(Store *store, GError **error) {
    int64_t until_us = g_get_monotonic_time() + LOG_PATIENCE_US, is_busy = 0;
    while (sql_query_int(store, "PRAGMA wal_checkpoint(TRUNCATE)", SQL_NO_ARGS, &is_busy, error)) {
        if (!is_busy)
            return true;
        if (g_get_monotonic_time() > until_us)
            return error_set(error, BELFRY_ERROR_UNAVAILABLE,
                             "store: a read holds up the write-ahead log");
        g_usleep(LOG_PATIENCE_US / 20);
    }
    return false;
}

/* VACUUM goes through a copy, which may be too large for memory and for /tmp. */
bool sqlite_folder_scrub(Store *store, GError **error) {
    g_autofree char *folder = g_path_get_dirname(((Folder *)store->site)->paths[STORE_FILE_MAIN]);
    sqlite3_temp_directory = folder;
    bool done = sql_exec(store, "PRAGMA temp_store = FILE", SQL_NO_ARGS, error) &&
                sql_exec(store, "VACUUM", SQL_NO_ARGS, error) && empty_log(store, error);
    sqlite3_temp_directory = NULL;
    store_disconnect(store);
    return done;
}

/* A file that dbf48ea made cannot give pages back until it is written anew, which takes room. */
bool sqlite_folder_shrink_output(Store *output, bool *out_shrank, GError **error) {
    g_autoptr(SqlRows) file =
        empty_log(output, error)
            ? sql_query(output,
                        "SELECT freelist_count, (page_count - freelist_count) * page_size,"
                        " auto_vacuum FROM pragma_freelist_count, pragma_page_count,"
                        " pragma_page_size, pragma_auto_vacuum",
                        SQL_NO_ARGS, error)
            : NULL;
    if (!file || !sql_next(file))
        return false;
    bool has_free_pages = sql_int_at(file, 0) > 0, can_shrink = sql_int_at(file, 2);
    bool fits_twice = 2 * sql_int_at(file, 1) < sqlite_folder_output_room(output->site).free_bytes;
    *out_shrank = has_free_pages && (can_shrink || fits_twice);
    if (!*out_shrank)
        return true;
    bool done = can_shrink
                    ? sql_exec(output, "PRAGMA incremental_vacuum(128)", SQL_NO_ARGS, error)
                    : sql_exec(output, "PRAGMA auto_vacuum = INCREMENTAL", SQL_NO_ARGS, error) &&
                          sql_exec(output, "VACUUM", SQL_NO_ARGS, error);
    return done && empty_log(output, error);
}

static bool is_on_network(const char *path) {
    static const uint32_t kinds[] = { NFS_SUPER_MAGIC,  SMB_SUPER_MAGIC,  CIFS_SUPER_MAGIC,
                                      SMB2_SUPER_MAGIC, CEPH_SUPER_MAGIC, AFS_SUPER_MAGIC,
                                      V9FS_MAGIC };
    struct statfs disk = { 0 };
    statfs(path, &disk);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if ((uint32_t)disk.f_type == kinds[i])
            return true;
    return false;
}

bool sqlite_folder_review(Store *store, GArray *flaws, GError **error) {
    (void)error;
    static const StoreFlaw on_network = {
        STORE_FLAW_GRAVE,
        "belfry.db is on a network file system, whose locks and syncs SQLite cannot rely on",
        "Move the data folder to a local disk, or use --store.",
    }, linked = {
        STORE_FLAW_MINOR,
        "belfry.db has a second name, a hard link, and opening it by that name damages it",
        "Remove the link, and make copies with `belfry backup`.",
    };
    const char *path = ((Folder *)store->site)->paths[STORE_FILE_MAIN];
    struct stat status;
    if (is_on_network(path))
        g_array_append_vals(flaws, &on_network, 1);
    if (stat(path, &status) == 0 && status.st_nlink > 1)
        g_array_append_vals(flaws, &linked, 1);
    return true;
}
