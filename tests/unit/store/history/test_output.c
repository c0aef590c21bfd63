#include "store/fixture.h"
#include "store/history/output.h"
#include "store/history/output_quota.h"

static void print(Store *store, int64_t run_id, int64_t offset, const char *text) {
    OutputChunk chunk = { run_id, offset, text, strlen(text) };
    must(store_write_output(store, &(OutputReport){ 1, &chunk, 1, NULL, 0 }, NOW_MS + run_id,
                            &must_error));
}

static void check_read(Store *store, int64_t offset, size_t most, int64_t from, const char *text) {
    g_autoptr(Output) output = must(store_read_output(store, 7, 1, offset, most, &must_error));
    assert_string_equal(output->text->str, text);
    assert_int_equal(output->offset, from);
}

static int64_t size_of(Store *store, int64_t run_id, int32_t app_id) {
    g_autoptr(Output) output = must(store_read_output(store, run_id, app_id, 0, 0, &must_error));
    return output->size;
}

static void chunks_may_repeat_overlap_and_leave_gaps(void **state) {
    Store *store = ((Fixture *)*state)->store;
    print(store, 7, 4, "efgh");
    print(store, 7, 0, "ab");
    print(store, 7, 0, "abcdef");
    print(store, 7, 0, "abcdef");
    print(store, 7, 1, "b");
    print(store, 7, 1000000, "end");
    check_read(store, 0, 100, 0, "abcdefgh");
    check_read(store, 3, 2, 3, "de");
    check_read(store, 8, 100, 1000000, "end");
    check_read(store, 1000003, 100, 1000003, "");
    check_read(store, INT64_MAX, 100, INT64_MAX, "");
}

static void pages_end_on_whole_characters(void **state) {
    Store *store = ((Fixture *)*state)->store;
    g_autoptr(GString) all = g_string_new(NULL);
    while (all->len < 300000)
        g_string_append(all, "钟楼🔔a");
    print(store, 7, 0, all->str);
    g_autoptr(GString) read = g_string_new(NULL);
    while (read->len < all->len) {
        g_autoptr(Output) page =
            must(store_read_output(store, 7, 1, (int64_t)read->len, 16384, &must_error));
        assert_true(page->text->len > 0 && g_utf8_validate(page->text->str, -1, NULL));
        g_string_append(read, page->text->str);
    }
    assert_true(g_string_equal(read, all));
    check_read(store, 1, 6, 3, "楼");
}

static void the_tail_is_the_last_lines(void **state) {
    Store *store = ((Fixture *)*state)->store;
    print(store, 7, 0, "lost\n");
    print(store, 7, 9, "one\ntwo\nthree\n");
    static const struct {
        int lines;
        size_t bytes;
        const char *text;
    } cases[] = { { 2, 100, "two\nthree\n" }, { 9, 100, "one\ntwo\nthree\n" }, { 2, 4, "ree\n" } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Output) tail =
            must(store_read_output_tail(store, 7, 1, cases[i].lines, cases[i].bytes, &must_error));
        assert_string_equal(tail->text->str, cases[i].text);
    }
}

static void an_app_cannot_write_into_anothers_run(void **state) {
    Store *store = ((Fixture *)*state)->store;
    OutputProgress progress[] = { { 7, 10, "early" }, { 7, 40, "copying" } };
    OutputChunk chunk = { 7, 0, "theirs", 6 };
    must(store_write_output(store, &(OutputReport){ 2, &chunk, 1, progress, 2 }, NOW_MS,
                            &must_error));
    print(store, 7, 0, "ours");
    g_autoptr(Output) ours = must(store_read_output(store, 7, 1, 0, 100, &must_error));
    g_autoptr(Output) theirs = must(store_read_output(store, 7, 2, 0, 100, &must_error));
    assert_string_equal(ours->text->str, "ours");
    assert_true(ours->percent == -1 && theirs->percent == 40);
    assert_string_equal(theirs->progress_message, "copying");
}

static void a_run_has_a_limit(void **state) {
    Store *store = ((Fixture *)*state)->store;
    print(store, 7, OUTPUT_RUN_MAX - 2, "abcd");
    print(store, 7, INT64_MAX, "abcd");
    print(store, 7, -1, "abcd");
    check_read(store, 0, 100, OUTPUT_RUN_MAX - 2, "ab");
}

static void the_end_of_a_stopped_run_is_marked_and_is_no_text(void **state) {
    Store *store = ((Fixture *)*state)->store;
    print(store, 7, 0, "one");
    g_autoptr(Output) open = must(store_read_output(store, 7, 1, 0, 0, &must_error));
    must(store_end_output(store, 1, &(int64_t){ 7 }, 1, NOW_MS + 100, &must_error));
    g_autoptr(Output) ended = must(store_read_output(store, 7, 1, 0, OUTPUT_RUN_MAX, &must_error));
    assert_true(!open->ended && ended->ended && ended->written_ms == NOW_MS + 100);
    assert_true(ended->size == 3 && g_str_equal(ended->text->str, "one"));
}

static void the_oldest_output_goes_first(void **state) {
    Store *store = ((Fixture *)*state)->store;
    g_autofree char *text = g_strnfill(10000, 'x');
    for (int64_t run_id = 1; run_id <= 6; run_id++)
        print(store, run_id, 0, text);
    for (bool more = true; more;)
        must(store_trim_output(store, 0, 45000, &more, &must_error));
    assert_true(size_of(store, 2, 1) == 0 && size_of(store, 3, 1) == 10000);
    for (bool more = true; more;)
        must(store_trim_output(store, NOW_MS + 5, 45000, &more, &must_error));
    assert_true(size_of(store, 4, 1) == 0 && size_of(store, 5, 1) == 10000);
}

static void output_does_not_wait_for_other_writes(void **state) {
    Fixture *fixture = *state;
    g_autoptr(Edit) edit = must(store_edit(fixture->store, NULL, NOW_MS, &must_error));
    g_autoptr(Store) other = store_take(fixture->pool);
    print(other, 7, 0, "now");
    check_read(other, 0, 100, 0, "now");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        store_test(chunks_may_repeat_overlap_and_leave_gaps),
        store_test(pages_end_on_whole_characters),
        store_test(the_tail_is_the_last_lines),
        store_test(an_app_cannot_write_into_anothers_run),
        store_test(a_run_has_a_limit),
        store_test(the_end_of_a_stopped_run_is_marked_and_is_no_text),
        store_test(the_oldest_output_goes_first),
        store_test(output_does_not_wait_for_other_writes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
