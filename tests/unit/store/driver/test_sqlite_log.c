/* Before 3.51.3, SQLite loses commits if a writer starts the write-ahead log over just after a
 * checkpoint has read the log's header. A checkpoint calls xUnfetch at that point, so these tests
 * hold it there and commit meanwhile. */
#include <sqlite3.h>

#include "store/driver/sqlite_file.h"
#include "store/fixture.h"

enum {
    HOLD_US = 300000, /* A writer that waits for the checkpoint cannot end the hold. */
    QUIET_US = 500000,
};

static sqlite3_vfs *usual_vfs;
static const sqlite3_io_methods *usual_methods;
static sqlite3_io_methods holding_methods;
static GThread *test_thread;
static GAsyncQueue *holds, *releases;

static int hold_checkpoint(sqlite3_file *file, sqlite3_int64 offset, void *page) {
    if (g_thread_self() != test_thread) {
        g_async_queue_push(holds, file);
        g_async_queue_timeout_pop(releases, HOLD_US);
    }
    return usual_methods->xUnfetch(file, offset, page);
}

static int open_holding(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                        int *out_flags) {
    int status = usual_vfs->xOpen(usual_vfs, name, file, flags, out_flags);
    if (status != SQLITE_OK || !(flags & SQLITE_OPEN_MAIN_DB))
        return status;
    if (!usual_methods) {
        usual_methods = file->pMethods;
        holding_methods = *usual_methods;
        holding_methods.xUnfetch = hold_checkpoint;
    }
    file->pMethods = &holding_methods;
    return status;
}

static int install_holding_vfs(void **state) {
    static sqlite3_vfs vfs;
    test_thread = g_thread_self();
    holds = g_async_queue_new();
    releases = g_async_queue_new();
    usual_vfs = sqlite3_vfs_find(NULL);
    vfs = *usual_vfs;
    vfs.zName = "holding";
    vfs.xOpen = open_holding;
    return sqlite3_vfs_register(&vfs, true);
}

static void write_in_turn(SqliteFile *file, SqliteHandle *handle, const char *statement) {
    assert_true(sqlite_file_take_turn(file, INT64_MAX));
    assert_int_equal(sqlite3_exec(handle->database, statement, NULL, NULL, NULL), SQLITE_OK);
    sqlite_file_end_turn(file);
}

static int count_rows(sqlite3 *database) {
    sqlite3_stmt *count = NULL;
    sqlite3_prepare_v2(database, "SELECT COUNT(*) FROM kept", -1, &count, NULL);
    int rows = sqlite3_step(count) == SQLITE_ROW ? sqlite3_column_int(count, 0) : -1;
    sqlite3_finalize(count);
    return rows;
}

/* The first `idle_holds` pass without a commit, so that the log is copied whole. */
static void commit_during_holds(const char *path, bool synced, int idle_holds) {
    assert_true(g_file_set_contents(path, "", 0, NULL));
    SqliteFile *file = must(sqlite_file_open(path, synced, &must_error));
    SqliteHandle handle = { 0 };
    must(sqlite_file_attach(file, &handle, &must_error));
    write_in_turn(file, &handle,
                  "CREATE TABLE kept (bytes); CREATE TABLE filler AS SELECT zeroblob(17 << 20)");
    const char *add_row = "INSERT INTO kept VALUES (zeroblob(5000))";
    int rows = 0;
    for (int hold = 0; hold <= idle_holds; hold++) {
        assert_non_null(g_async_queue_timeout_pop(holds, UINT64_C(60) * G_USEC_PER_SEC));
        for (; hold == idle_holds && rows < 5; rows++)
            write_in_turn(file, &handle, add_row);
        g_async_queue_push(releases, file);
    }
    while (g_async_queue_timeout_pop(holds, QUIET_US))
        g_async_queue_push(releases, file);
    for (; rows < 20; rows++)
        write_in_turn(file, &handle, add_row);
    sqlite_file_detach(file, &handle);
    sqlite_file_close(file);
    while (g_async_queue_try_pop(holds) || g_async_queue_try_pop(releases)) {
    }

    sqlite3 *reopened = NULL;
    assert_int_equal(sqlite3_open(path, &reopened), SQLITE_OK);
    int stored = count_rows(reopened);
    sqlite3_close(reopened);
    assert_int_equal(stored, rows);
}

static void no_commit_is_lost_to_a_checkpoint_that_is_held_up(void **state) {
    g_autoptr(Fixture) fixture = fixture_new(NULL);
    g_autofree char *path = g_build_filename(fixture->config.data_dir, "held.db", NULL);
    for (int synced = 0; synced <= 1; synced++)
        for (int idle_holds = 0; idle_holds <= 2; idle_holds++)
            commit_during_holds(path, synced, idle_holds);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_commit_is_lost_to_a_checkpoint_that_is_held_up),
    };
    return cmocka_run_group_tests(tests, install_holding_vfs, NULL);
}
