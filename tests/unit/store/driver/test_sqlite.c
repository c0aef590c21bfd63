#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>

#include "store/driver/sqlite_file.h"
#include "store/fixture.h"

static GStatBuf status_of(const Fixture *fixture, const char *name) {
    g_autofree char *path = g_build_filename(fixture->config.data_dir, name, NULL);
    GStatBuf status;
    assert_int_equal(g_stat(path, &status), 0);
    return status;
}

static void a_data_folder_is_private_and_for_one_process(void **state) {
    g_autoptr(Fixture) fixture = fixture_new(NULL);
    refused(store_pool_open(&fixture->config, &must_error), BELFRY_ERROR_CONFLICT, "is in use");
    static const char *const files[] = { "belfry.db", "belfry.db-wal", "output.db" };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_int_equal(status_of(fixture, files[i]).st_mode & 0777, 0600);
    assert_int_equal(number_of(fixture->store, "PRAGMA synchronous"), 2);
}

static void a_file_that_is_no_database_is_named(void **state) {
    g_autoptr(Fixture) fixture = fixture_new(NULL);
    fixture_disconnect(fixture);
    g_autofree char *path = g_build_filename(fixture->config.data_dir, "belfry.db", NULL);
    assert_true(g_file_set_contents(path, "these are notes, and no database at all", -1, NULL));
    refused(store_pool_open(&fixture->config, &must_error), BELFRY_ERROR_FAILED,
            "belfry.db: store: file is not a database");
}

static void a_check_finds_a_damaged_page(void **state) {
    g_autoptr(Fixture) fixture = fixture_new(NULL);
    int64_t page =
        number_of(fixture->store, "SELECT rootpage FROM sqlite_schema WHERE name = 'history'");
    fixture_disconnect(fixture);
    g_autofree char *path = g_build_filename(fixture->config.data_dir, "belfry.db", NULL);
    FILE *file = fopen(path, "r+");
    fseek(file, (page - 1) * 4096, SEEK_SET);
    fputs("scribbled", file);
    fclose(file);
    fixture_connect(fixture);
    g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
    must(store_check(fixture->store, problems, &must_error));
    assert_contains(problems->pdata[0], "the store is damaged");
}

static void a_held_reader_cannot_grow_the_log_without_bound(void **state) {
    g_autoptr(Fixture) fixture = fixture_new(NULL);
    exec(fixture->store, "CREATE TABLE filler (bytes BLOB)");
    g_autoptr(Store) reader = store_take(fixture->pool);
    SqlTransaction *snapshot = must(sql_begin_snapshot(reader, &must_error));
    assert_int_equal(number_of(reader, "SELECT COUNT(*) FROM filler"), 0);

    /* The file shrinks only once the log has started over. */
    for (int64_t longest = 0, size = 0; size >= longest;) {
        longest = size;
        exec(fixture->store, "REPLACE INTO filler (rowid, bytes) VALUES (1, randomblob(1 << 20))");
        size = status_of(fixture, "belfry.db-wal").st_size;
        assert_true(size < INT64_C(8) * SQLITE_WAL_LIMIT_BYTES);
    }
    refused(sql_query(reader, "SELECT COUNT(*) FROM filler", SQL_NO_ARGS, &must_error),
            BELFRY_ERROR_UNAVAILABLE, "took too long");
    sql_transaction_free(snapshot);
    assert_int_equal(number_of(reader, "SELECT COUNT(*) FROM filler"), 1);
}

typedef struct {
    StorePool *pool;
    gint stopping;
} Writer;

static void *write_without_pause(void *data) {
    Writer *writer = data;
    g_autoptr(Store) store = store_take(writer->pool);
    while (!g_atomic_int_get(&writer->stopping)) {
        g_autoptr(SqlTransaction) transaction = must(sql_begin(store, &must_error));
        exec(store, "UPDATE partitions SET seq = seq + 1");
        g_usleep(20000); /* So that the lock is hardly ever free. */
        must(sql_commit(transaction, &must_error));
    }
    return NULL;
}

static void an_edit_gets_its_turn_beside_a_busy_writer(void **state) {
    g_autoptr(Fixture) fixture = fixture_new(NULL);
    Writer writer = { .pool = fixture->pool };
    GThread *thread = g_thread_new(NULL, write_without_pause, &writer);
    while (number_of(fixture->store, "SELECT MAX(seq) FROM partitions") == 0)
        g_thread_yield();
    for (char name[] = "a"; name[0] <= 'j'; name[0]++)
        add_app(fixture, name);
    g_atomic_int_set(&writer.stopping, true);
    g_thread_join(thread);
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM definitions"), 10);
}

static void a_commit_on_a_full_disk_is_unavailable_and_can_be_repeated(void **state) {
    g_autoptr(Fixture) fixture = fixture_new(NULL);
    g_autoptr(Batch) batch = batch_new();
    for (int i = 0; i < 50000; i++) {
        Run run = new_run(fixture, 1, RUN_SUCCEEDED, NOW_MS);
        add_change(batch, &run, PLACE_HISTORY, NULL, PLACE_NOWHERE);
    }
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1 << 20, usual.rlim_max });
    bool committed = store_commit(fixture->store, batch, &fixture->fence, &must_error);
    setrlimit(RLIMIT_FSIZE, &usual);
    refused(committed, BELFRY_ERROR_UNAVAILABLE, "disk");
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM history"), 0);
    must(store_commit(fixture->store, batch, &fixture->fence, &must_error));
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM history"), 50000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_data_folder_is_private_and_for_one_process),
        cmocka_unit_test(a_file_that_is_no_database_is_named),
        cmocka_unit_test(a_check_finds_a_damaged_page),
        cmocka_unit_test(a_held_reader_cannot_grow_the_log_without_bound),
        cmocka_unit_test(an_edit_gets_its_turn_beside_a_busy_writer),
        cmocka_unit_test(a_commit_on_a_full_disk_is_unavailable_and_can_be_repeated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
