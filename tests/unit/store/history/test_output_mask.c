#include "store/fixture.h"
#include "store/history/output_mask.h"
#include "store/sql/connection.h"

#define PRINTED "a opensesame b sesam opensesameopensesame c 12121212 d"
#define MASKED "a ********** b sesam ******************** c ******** d"

static char *const forms[] = { "opensesame", "12121212", NULL };

static GArray *cut_at_random(GRand *random, int64_t run_id) {
    GArray *chunks = g_array_new(false, false, sizeof(OutputChunk));
    for (size_t at = 0; at < strlen(PRINTED);) {
        size_t length = (size_t)g_rand_int_range(random, 1, 14);
        OutputChunk chunk = { run_id, (int64_t)at, &PRINTED[at],
                              MIN(length, strlen(PRINTED) - at) };
        g_array_append_val(chunks, chunk);
        at += chunk.length;
    }
    return chunks;
}

static void write_in_reports(Store *store, GRand *random, const GArray *chunks) {
    for (guint at = 0; at < chunks->len;) {
        guint count = (guint)g_rand_int_range(random, 1, 4);
        OutputReport report = { .app_id = 1,
                                .chunks = &g_array_index(chunks, OutputChunk, at),
                                .chunk_count = MIN(count, chunks->len - at) };
        must(store_write_masked_output(store, &report, forms, NOW_MS, &must_error));
        at += count;
    }
}

static void shuffle(GRand *random, GArray *chunks) {
    OutputChunk *all = (OutputChunk *)chunks->data;
    for (int i = (int)chunks->len - 1; i > 0; i--) {
        int other = g_rand_int_range(random, 0, i + 1);
        OutputChunk kept = all[i];
        all[i] = all[other];
        all[other] = kept;
    }
}

static void assert_every_row_is_masked(Store *store, int64_t run_id) {
    g_autoptr(SqlRows) rows = must(sql_query(
        store_for_output(store), "SELECT first_byte, bytes FROM output_chunks WHERE run_id = ?",
        SQL_ARGS(sql_int(run_id)), &must_error));
    assert_true(sql_row_count(rows) > 0);
    while (sql_next(rows)) {
        size_t size = 0;
        const char *bytes = sql_blob_at(rows, 1, &size);
        assert_memory_equal(bytes, &MASKED[sql_int_at(rows, 0)], size);
    }
}

static void no_row_keeps_a_part_of_a_value_however_it_is_cut_sent_and_repeated(void **state) {
    Store *store = ((Fixture *)*state)->store;
    for (int seed = 1; seed <= 60; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
        for (int sending = 0; sending < 2; sending++) {
            g_autoptr(GArray) chunks = cut_at_random(random, seed);
            if (seed % 2)
                shuffle(random, chunks);
            write_in_reports(store, random, chunks);
            assert_every_row_is_masked(store, seed);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        store_test(no_row_keeps_a_part_of_a_value_however_it_is_cut_sent_and_repeated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
