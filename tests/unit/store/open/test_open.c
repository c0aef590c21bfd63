#include "store/fixture.h"
#include "store/schema/counters.h"
#include "store/schema/tables.h"
#include "store/sql/connection.h"

static void a_newer_format_is_refused(void **state) {
    Fixture *fixture = *state;
    must(counter_raise(fixture->store, COUNTER_FORMAT, 99, &must_error));
    if (!fixture->config.url)
        fixture_disconnect(fixture);
    refused(store_pool_open(&fixture->config, &must_error), BELFRY_ERROR_CONFLICT,
            "format 99, written by a newer Belfry");
}

static void somebody_elses_tables_are_not_adopted(void **state) {
    Fixture *fixture = *state;
    exec(fixture->store, "DROP TABLE belfry");
    if (!fixture->config.url)
        fixture_disconnect(fixture);
    refused(store_pool_open(&fixture->config, &must_error), BELFRY_ERROR_CONFLICT,
            "a table 'definitions' that is not Belfry's");
}

static void a_visitor_checks_beside_a_node_and_creates_nothing(void **state) {
    Fixture *fixture = *state;
    add_app(fixture, "a");
    job_unref(put_job(fixture, "{'app':'a','name':'j','handler':'h'}"));
    StoreConfig config = fixture->config;
    config.is_visitor = true;
    g_autoptr(StorePool) pool = must(store_pool_open(&config, &must_error));
    g_autoptr(Store) store = store_take(pool);
    g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
    must(store_check(store, problems, &must_error));
    assert_int_equal(problems->len, 0);
    exec(fixture->store, "UPDATE jobs SET spec = '{}'");
    must(store_check(store, problems, &must_error));
    assert_contains(problems->pdata[0], "cannot be read here, and so do not run: 1");

    exec(fixture->store, "DROP TABLE belfry");
    refused(store_pool_open(&config, &must_error), BELFRY_ERROR_NOT_FOUND, "no node has set up");
    g_autofree char *absent = g_build_filename(config.data_dir, "absent", NULL);
    config = (StoreConfig){ .data_dir = absent, .is_visitor = true };
    refused(store_pool_open(&config, &must_error), BELFRY_ERROR_NOT_FOUND, absent);
    assert_false(g_file_test(absent, G_FILE_TEST_EXISTS));
}

static void *open_and_close(void *config) {
    GError *error = NULL;
    store_pool_close(store_pool_open(config, &error));
    return error;
}

static void nodes_that_start_at_once_finish_a_migration_that_was_cut_off(void **state) {
    Fixture *fixture = *state;
    skip_unless_kind(fixture, true);
    exec(fixture->store, "DROP TABLE history, partitions, mail");
    exec(fixture->store, "DELETE FROM belfry");
    GThread *nodes[6];
    for (size_t i = 0; i < G_N_ELEMENTS(nodes); i++)
        nodes[i] = g_thread_new(NULL, open_and_close, &fixture->config);
    for (size_t i = 0; i < G_N_ELEMENTS(nodes); i++)
        assert_no_error(g_thread_join(nodes[i]));
    assert_int_equal(number_of(fixture->store, "SELECT COUNT(*) FROM partitions"), PARTITION_COUNT);
}

static void disconnecting_a_node_frees_its_locks_and_it_comes_back(void **state) {
    Fixture *fixture = *state;
    skip_unless_kind(fixture, true);
    StoreConfig config = { .url = fixture->config.url, .node = "two" };
    g_autoptr(StorePool) pool = must(store_pool_open(&config, &must_error));
    g_autoptr(Store) frozen = store_take(pool);
    g_autoptr(Store) bystander = store_take(fixture->pool);
    g_autoptr(SqlTransaction) unharmed = must(sql_begin(bystander, &must_error));
    exec(bystander, "UPDATE partitions SET seq = 5 WHERE id = 1");
    SqlTransaction *held = must(sql_begin(frozen, &must_error));
    exec(frozen, "UPDATE partitions SET seq = 1 WHERE id = 0");

    must(store_disconnect_node(fixture->store, "two", &must_error));
    exec(fixture->store, "UPDATE partitions SET epoch = 1 WHERE id = 0");
    refused(sql_commit(held, &must_error), BELFRY_ERROR_UNAVAILABLE, "store");
    sql_transaction_free(held);
    must(sql_commit(unharmed, &must_error));
    assert_int_equal(number_of(frozen, "SELECT SUM(seq) FROM partitions"), 5);
}

static void a_connection_that_was_lost_unnoticed_keeps_no_locks(void **state) {
    Fixture *fixture = *state;
    skip_unless_kind(fixture, true);
    Store *store = fixture->store;
    g_autoptr(Store) sibling = store_take(fixture->pool);
    g_autoptr(SqlTransaction) unharmed = must(sql_begin(sibling, &must_error));
    exec(sibling, "UPDATE partitions SET seq = 5 WHERE id = 1");
    SqlTransaction *held = must(sql_begin(store, &must_error));
    exec(store, "UPDATE partitions SET seq = 100 WHERE id = 0");
    void *half_open = g_steal_pointer(&store->connection);
    sql_transaction_free(held);

    exec(store, "UPDATE partitions SET seq = seq + 1 WHERE id = 0");
    must(sql_commit(unharmed, &must_error));
    assert_int_equal(number_of(store, "SELECT SUM(seq) FROM partitions"), 6);
    store->driver->disconnect(half_open);
}

static void a_slow_query_ends_at_its_deadline(void **state) {
    Fixture *fixture = *state;
    store_set_deadline(fixture->store, 100);
    refused(sql_query(fixture->store,
                      "SELECT COUNT(*) FROM partitions a, partitions b, partitions c, partitions d,"
                      " partitions e WHERE a.id + b.id + c.id + d.id + e.id = 7",
                      SQL_NO_ARGS, &must_error),
            BELFRY_ERROR_UNAVAILABLE, "store");
    store_set_deadline(fixture->store, STORE_DEADLINE_MS);
    assert_int_equal(number_of(fixture->store, "SELECT 1"), 1);
}

static void the_clock_is_in_unix_milliseconds(void **state) {
    int64_t before_ms = g_get_real_time() / 1000, now_ms = 0;
    must(store_now_ms(((Fixture *)*state)->store, &now_ms, &must_error));
    assert_in_range(now_ms, before_ms, g_get_real_time() / 1000);
}

static void a_bad_url_is_refused_without_its_password(void **state) {
    static const char *const cases[][2] = {
        { "sqlite://u:hunter2@x", "must start with postgres:// or mysql://" },
        { "postgres://u:a@hunter2@127.0.0.1/db", "%40" },
        { "postgres://u:hunter2/x@127.0.0.1/db", "%2F" },
        { "postgres://u:hunter2%zz@127.0.0.1/db", "malformed" },
        { "postgres://u:hunter2@127.0.0.1/db?colour=red", "option" },
        { "mysql://u:hunter2#@127.0.0.1/db", "%23" },
        { "mysql://u:hunter2@127.0.0.1", "DATABASE" },
        { "mysql://u:hunter2@127.0.0.1:port/db", "malformed" },
        { "mysql://u:hunter2@127.0.0.1/db?useSSL=true", "unknown option 'useSSL'" },
        { "mysql://u:hunter2@127.0.0.1/db?sslmode=maybe", "verify-full" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_null(
            store_pool_open(&(StoreConfig){ .url = cases[i][0], .node = "one" }, &must_error));
        assert_null(strstr(must_error->message, "hunter2"));
        refused(false, BELFRY_ERROR_INVALID, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        store_test(a_newer_format_is_refused),
        store_test(somebody_elses_tables_are_not_adopted),
        store_test(a_visitor_checks_beside_a_node_and_creates_nothing),
        store_test(nodes_that_start_at_once_finish_a_migration_that_was_cut_off),
        store_test(disconnecting_a_node_frees_its_locks_and_it_comes_back),
        store_test(a_connection_that_was_lost_unnoticed_keeps_no_locks),
        store_test(a_slow_query_ends_at_its_deadline),
        store_test(the_clock_is_in_unix_milliseconds),
        cmocka_unit_test(a_bad_url_is_refused_without_its_password),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
