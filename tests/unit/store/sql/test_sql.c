#include "store/fixture.h"
#include "store/schema/counters.h"
#include "store/schema/create.h"
#include "store/schema/tables.h"
#include "store/sql/connection.h"

static const SqlTable samples = {
    .name = "samples",
    .columns = SQL_COLUMNS({ "id", SQL_SERIAL }, { "name", SQL_NAME }, { "number", SQL_INT },
                           { "text", SQL_TEXT }, { "bytes", SQL_BLOB }),
    .indexes = { { "name", true } },
};

static const SqlTable pairs = {
    .name = "pairs",
    .columns = SQL_COLUMNS({ "name", SQL_NAME }, { "id", SQL_INT }, { "total", SQL_SUM },
                           { "peak", SQL_PEAK }, { "note", SQL_TEXT }),
    .key_count = 2,
};

static Store *store_with_tables(void **state) {
    Store *store = ((Fixture *)*state)->store;
    must(schema_create_table(store, &samples, &must_error));
    must(schema_create_table(store, &pairs, &must_error));
    return store;
}

static bool add_sample(Store *store, const char *name, int64_t number) {
    return sql_write(store, &samples, SQL_INSERT,
                     SQL_ARGS(sql_text(name), sql_int(number), sql_text(NULL), sql_text(NULL)),
                     &must_error);
}

static void values_come_back_as_they_went(void **state) {
    Store *store = store_with_tables(state);
    const char text[] = "it's \"?\" \\ ; -- $1 IN ?? 钟楼 🔔\r\n ", bytes[] = "\0\xff'\\\x80";
    int64_t first = 0, second = 0;
    must(sql_insert_numbered(
        store, &samples,
        SQL_ARGS(sql_text(""), sql_int(INT64_MIN), sql_text(text), sql_blob(bytes, sizeof bytes)),
        &first, &must_error));
    must(sql_insert_numbered(store, &samples,
                             SQL_ARGS(sql_text(NULL), sql_int(INT64_MAX),
                                      sql_text("bad \xff\xed\xa0\x80"), sql_blob("", 0)),
                             &second, &must_error));
    assert_true(second > first);

    g_autoptr(SqlRows) rows =
        must(sql_query(store, "SELECT * FROM samples WHERE id >= ? ORDER BY id",
                       SQL_ARGS(sql_int(first)), &must_error));
    size_t length = 0;
    assert_true(sql_next(rows));
    assert_string_equal(sql_text_at(rows, 1), "");
    assert_true(sql_int_at(rows, 2) == INT64_MIN);
    assert_string_equal(sql_text_at(rows, 3), text);
    assert_memory_equal(sql_blob_at(rows, 4, &length), bytes, sizeof bytes);
    assert_int_equal(length, sizeof bytes);
    assert_true(sql_next(rows));
    assert_null(sql_text_at(rows, 1));
    assert_true(sql_int_at(rows, 2) == INT64_MAX);
    assert_string_equal(sql_text_at(rows, 3), "bad ����");
    assert_non_null(sql_blob_at(rows, 4, &length));
    assert_int_equal(length, 0);
    assert_false(sql_next(rows));
}

/* The counts lie on both sides of where the drivers change to their bulk paths. */
static void many_rows_keep_their_values_and_order(void **state) {
    Store *store = store_with_tables(state);
    const char *const texts[] = { NULL, "", "tab\t\\N\n\\.\n钟楼" }, bytes[] = "\0\xff\n\\";
    const int counts[] = { 15, 16, 17, 99, 100, 333 };
    for (size_t round = 0; round < G_N_ELEMENTS(counts); round++) {
        exec(store, "DELETE FROM samples");
        g_autoptr(GArray) values = sql_values_new();
        for (int i = 0; i < counts[round]; i++)
            sql_values_add(values, SQL_ARGS(sql_text(NULL), sql_int(INT64_MIN + i),
                                            sql_text(texts[i % 3]), sql_blob(bytes, i % 5)));
        must(sql_write(store, &samples, SQL_INSERT, sql_values(values), &must_error));
        g_autoptr(SqlRows) rows =
            must(sql_query(store, "SELECT number, text, bytes FROM samples ORDER BY id",
                           SQL_NO_ARGS, &must_error));
        assert_int_equal(sql_row_count(rows), counts[round]);
        for (int i = 0; sql_next(rows); i++) {
            size_t length = 0;
            assert_true(sql_int_at(rows, 0) == INT64_MIN + i);
            assert_int_equal(g_strcmp0(sql_text_at(rows, 1), texts[i % 3]), 0);
            assert_memory_equal(sql_blob_at(rows, 2, &length), bytes, i % 5);
            assert_int_equal(length, i % 5);
        }
    }
}

static void a_bulk_write_waits_only_until_the_deadline(void **state) {
    Store *store = store_with_tables(state);
    g_autoptr(Store) other = store_take(((Fixture *)*state)->pool);
    g_autoptr(GArray) rows = sql_values_new();
    for (int i = 0; i < 300; i++)
        sql_values_add(rows,
                       SQL_ARGS(sql_text("a"), sql_int(i), sql_int(1), sql_int(0), sql_text(NULL)));
    g_autoptr(SqlTransaction) holder = must(sql_begin(store, &must_error));
    must(sql_write(store, &pairs, SQL_INSERT, sql_values(rows), &must_error));
    assert_int_equal(number_of(other, "SELECT 1"), 1);
    store_set_deadline(other, 200);
    refused(sql_write(other, &pairs, SQL_INSERT, sql_values(rows), &must_error),
            BELFRY_ERROR_UNAVAILABLE, "store");
    must(sql_commit(holder, &must_error));
    store_set_deadline(other, STORE_DEADLINE_MS);
    refused(sql_write(other, &pairs, SQL_INSERT, sql_values(rows), &must_error),
            BELFRY_ERROR_CONFLICT, "store");
    assert_int_equal(number_of(other, "SELECT COUNT(*) FROM pairs"), 300);
}

static void names_compare_bytewise(void **state) {
    Store *store = store_with_tables(state);
    const char *const names[] = { "B", "a", "a ", "a-b", "a/a", "b", "é", NULL };
    for (int i = 6; i >= 0; i--)
        must(add_sample(store, names[i], 0));
    g_auto(GStrv) sorted = must(
        sql_query_texts(store, "SELECT name FROM samples ORDER BY name", SQL_NO_ARGS, &must_error));
    assert_true(g_strv_equal((const char *const *)sorted, names));
    refused(add_sample(store, "a", 0), BELFRY_ERROR_CONFLICT, "store");
}

static void sums_and_lists_work(void **state) {
    Store *store = store_with_tables(state);
    const int64_t numbers[] = { -700000000000, 20000, 3 };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        must(add_sample(store, NULL, numbers[i]));
    const int64_t sums[] = { 0, -700000000000, -699999980000, -699999979997 };
    for (size_t count = 0; count < G_N_ELEMENTS(sums); count++) {
        int64_t sum = 1;
        must(sql_query_int(store, "SELECT SUM(number) FROM samples WHERE number IN ?? AND id > ?",
                           SQL_ARGS(sql_list(numbers, count), sql_int(0)), &sum, &must_error));
        assert_int_equal(sum, sums[count]);
    }
    exec(store, "UPDATE samples SET number = number WHERE number > 0");
    assert_int_equal(sql_changed(store), 2);
}

static void upserts_merge_by_column(void **state) {
    Store *store = store_with_tables(state);
    SqlValue name = sql_text("a"), id = sql_int(1);
    must(sql_write(store, &pairs, SQL_UPSERT,
                   SQL_ARGS(name, id, sql_int(5), sql_int(9), sql_text("old")), &must_error));
    must(sql_write(store, &pairs, SQL_UPSERT,
                   SQL_ARGS(name, id, sql_int(2), sql_int(4), sql_text("new")), &must_error));
    must(sql_write(store, &pairs, SQL_INSERT_IF_ABSENT,
                   SQL_ARGS(name, id, sql_int(0), sql_int(0), sql_text("ignored")), &must_error));
    assert_int_equal(
        number_of(store,
                  "SELECT COUNT(*) FROM pairs WHERE total = 7 AND peak = 9 AND note = 'new'"),
        1);
}

static void a_write_larger_than_a_packet_is_all_or_nothing(void **state) {
    Store *store = store_with_tables(state);
    g_autofree char *note = g_strnfill(10000, '\'');
    g_autoptr(GArray) rows = sql_values_new();
    for (int i = 0; i <= 1000; i++)
        sql_values_add(rows, SQL_ARGS(sql_text("a"), sql_int(i % 1000), sql_int(1), sql_int(0),
                                      sql_text(note)));
    refused(sql_write(store, &pairs, SQL_INSERT, sql_values(rows), &must_error),
            BELFRY_ERROR_CONFLICT, "store");
    assert_int_equal(number_of(store, "SELECT COUNT(*) FROM pairs"), 0);
    g_array_set_size(rows, rows->len - 5);
    must(sql_write(store, &pairs, SQL_INSERT, sql_values(rows), &must_error));
    assert_int_equal(number_of(store, "SELECT SUM(total) FROM pairs"), 1000);
}

static void a_transaction_with_a_failed_part_never_commits(void **state) {
    Store *store = store_with_tables(state);
    for (int way = 0; way < 3; way++) {
        g_autoptr(SqlTransaction) outer = must(sql_begin(store, &must_error));
        must(add_sample(store, "a", 0));
        if (way == 2)
            sql_defer(outer);
        if (way == 0)
            sql_transaction_free(must(sql_begin(store, &must_error)));
        else if (!add_sample(store, "a", 0))
            g_clear_error(&must_error);
        assert_false(sql_commit(outer, NULL));
    }
    assert_int_equal(number_of(store, "SELECT COUNT(*) FROM samples"), 0);
}

static void a_transaction_never_goes_on_over_a_new_connection(void **state) {
    Store *store = store_with_tables(state);
    SqlTransaction *transaction = must(sql_begin(store, &must_error));
    must(add_sample(store, "a", 0));
    store_disconnect(store);
    refused(add_sample(store, "b", 0), BELFRY_ERROR_UNAVAILABLE, "cut off");
    sql_transaction_free(transaction);
    assert_int_equal(number_of(store, "SELECT COUNT(*) FROM samples"), 0);
}

static void only_a_snapshot_stands_still(void **state) {
    Store *store = store_with_tables(state);
    g_autoptr(Store) other = store_take(((Fixture *)*state)->pool);
    SqlTransaction *snapshot = must(sql_begin_snapshot(store, &must_error));
    assert_int_equal(number_of(store, "SELECT COUNT(*) FROM samples"), 0);
    must(add_sample(other, "a", 0));
    assert_int_equal(number_of(store, "SELECT COUNT(*) FROM samples"), 0);
    sql_transaction_free(snapshot);
    assert_int_equal(number_of(store, "SELECT COUNT(*) FROM samples"), 1);
}

static void a_lock_is_waited_for_only_until_the_deadline(void **state) {
    Fixture *fixture = *state;
    g_autoptr(Store) other = store_take(fixture->pool);
    Edit *edit = must(store_edit(fixture->store, NULL, NOW_MS, &must_error));
    assert_int_equal(number_of(other, "SELECT 1"), 1);
    store_set_deadline(other, 200);
    refused(counter_add(other, COUNTER_REVISION, 0, &must_error), BELFRY_ERROR_UNAVAILABLE,
            "store");
    edit_free(edit);
    store_set_deadline(other, STORE_DEADLINE_MS);
    must(counter_add(other, COUNTER_REVISION, 0, &must_error));
}

static void more_statements_than_the_cache_holds_still_run(void **state) {
    for (int i = 0; i < 600; i++) {
        g_autofree char *query = g_strdup_printf("SELECT %d", i % 300);
        assert_int_equal(number_of(((Fixture *)*state)->store, query), i % 300);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        store_test(values_come_back_as_they_went),
        store_test(many_rows_keep_their_values_and_order),
        store_test(a_bulk_write_waits_only_until_the_deadline),
        store_test(names_compare_bytewise),
        store_test(sums_and_lists_work),
        store_test(upserts_merge_by_column),
        store_test(a_write_larger_than_a_packet_is_all_or_nothing),
        store_test(a_transaction_with_a_failed_part_never_commits),
        store_test(a_transaction_never_goes_on_over_a_new_connection),
        store_test(only_a_snapshot_stands_still),
        store_test(a_lock_is_waited_for_only_until_the_deadline),
        store_test(more_statements_than_the_cache_holds_still_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
