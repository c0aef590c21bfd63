#include "store/history/output.h"

#include "store/history/output_quota.h"
#include "store/history/output_room.h"
#include "store/schema/tables.h"
#include "store/sql/connection.h"

enum {
    ROW_BYTES = 64, /* What a row counts for beside its text. */
    DROP_WARNING_PAUSE_US = 60 * G_USEC_PER_SEC,
};

/* What one report adds to one run. */
typedef struct {
    int64_t run_id, size, charged;
    const OutputProgress *progress;
} Addition;

static int compare_additions(const void *a, const void *b, void *data) {
    (void)data;
    int64_t left = ((const Addition *)a)->run_id, right = ((const Addition *)b)->run_id;
    return (left > right) - (left < right);
}

static Addition *addition_for(GTree *additions, int64_t run_id) {
    Addition key = { .run_id = run_id };
    Addition *addition = g_tree_lookup(additions, &key);
    if (!addition) {
        addition = g_memdup2(&key, sizeof key);
        g_tree_insert(additions, addition, addition);
    }
    return addition;
}

static void add_chunk(GArray *rows, GTree *additions, int32_t app_id, const OutputChunk *chunk) {
    if (chunk->offset < 0 || chunk->offset >= OUTPUT_RUN_MAX)
        return;
    int64_t length = MIN((int64_t)chunk->length, OUTPUT_RUN_MAX - chunk->offset);
    for (int64_t done = 0; done < length; done += OUTPUT_CHUNK_MAX) {
        int64_t size = MIN(length - done, OUTPUT_CHUNK_MAX);
        sql_values_add(rows, SQL_ARGS(sql_int(chunk->run_id), sql_int(app_id),
                                      sql_int(chunk->offset + done), sql_int(size),
                                      sql_blob(chunk->bytes + done, size)));
        Addition *addition = addition_for(additions, chunk->run_id);
        addition->size = MAX(addition->size, chunk->offset + length);
        addition->charged += size + ROW_BYTES;
    }
}

/* The end of output is marked by an empty chunk past all output, where no reader of text comes. */
static void add_end_mark(GArray *rows, GTree *additions, int32_t app_id, int64_t run_id) {
    sql_values_add(rows, SQL_ARGS(sql_int(run_id), sql_int(app_id), sql_int(OUTPUT_RUN_MAX),
                                  sql_int(0), sql_blob(NULL, 0)));
    addition_for(additions, run_id)->charged += ROW_BYTES;
}

/* BELFRY_ERROR_LIMIT if the disk has no room for the report. */
static bool write_report(Store *store, const OutputReport *report, const int64_t *ended,
                         size_t ended_count, int64_t now_ms, GError **error) {
    g_autoptr(GTree) additions = g_tree_new_full(compare_additions, NULL, g_free, NULL);
    g_autoptr(GArray) chunks = sql_values_new();
    for (size_t i = 0; i < report->chunk_count; i++)
        add_chunk(chunks, additions, report->app_id, &report->chunks[i]);
    for (size_t i = 0; i < ended_count; i++)
        add_end_mark(chunks, additions, report->app_id, ended[i]);
    for (size_t i = 0; i < report->progress_count; i++)
        addition_for(additions, report->progress[i].run_id)->progress = &report->progress[i];
    if (g_tree_nnodes(additions) == 0)
        return true;

    g_autoptr(GArray) outputs = sql_values_new();
    g_autoptr(GArray) progress = sql_values_new();
    int64_t total = 0;
    for (GTreeNode *at = g_tree_node_first(additions); at; at = g_tree_node_next(at)) {
        const Addition *addition = g_tree_node_value(at);
        SqlValue run = sql_int(addition->run_id), app = sql_int(report->app_id);
        sql_values_add(outputs, SQL_ARGS(run, app, sql_int(addition->size),
                                         sql_int(addition->charged + ROW_BYTES), sql_int(now_ms)));
        if (addition->progress)
            sql_values_add(progress, SQL_ARGS(run, app, sql_int(addition->progress->percent),
                                              sql_text(addition->progress->message)));
        total += addition->charged + ROW_BYTES;
    }
    output_make_room_for(store, total);
    store = store_for_output(store);
    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    if (!transaction)
        return false;
    if (!output_fits(store,
                     total)) /* Checked under the write lock, so that nobody else takes the room. */
        return error_set(error, BELFRY_ERROR_LIMIT, "the disk is nearly full");
    sql_defer(transaction);
    return sql_write(store, &outputs_table, SQL_UPSERT, sql_values(outputs), error) &&
           sql_write(store, &output_chunks_table, SQL_INSERT_IF_ABSENT, sql_values(chunks),
                     error) &&
           sql_write(store, &output_progress_table, SQL_UPSERT, sql_values(progress), error) &&
           output_add_usage(store, total, error) && sql_commit(transaction, error);
}

static void warn_of_drop(const GError *cause) {
    static _Atomic int64_t quiet_until_us;
    int64_t now_us = g_get_monotonic_time();
    if (now_us < quiet_until_us)
        return;
    quiet_until_us = now_us + DROP_WARNING_PAUSE_US;
    g_warning("the output of runs is being dropped: %s", cause->message);
}

static bool write_or_drop(Store *store, const OutputReport *report, const int64_t *ended,
                          size_t ended_count, int64_t now_ms, GError **error) {
    g_autoptr(GError) failure = NULL;
    if (write_report(store, report, ended, ended_count, now_ms, &failure))
        return true;
    bool is_dropped = failure->code == BELFRY_ERROR_LIMIT ||
                      failure->code == BELFRY_ERROR_INVALID || !output_fits(store, 0);
    if (is_dropped)
        warn_of_drop(failure);
    else
        g_propagate_error(error, g_steal_pointer(&failure));
    return is_dropped;
}

bool store_write_output(Store *store, const OutputReport *report, int64_t now_ms, GError **error) {
    return write_or_drop(store, report, NULL, 0, now_ms, error);
}

bool store_end_output(Store *store, int32_t app_id, const int64_t *run_ids, size_t count,
                      int64_t now_ms, GError **error) {
    return write_or_drop(store, &(OutputReport){ .app_id = app_id }, run_ids, count, now_ms, error);
}

void output_free(Output *output) {
    if (!output)
        return;
    g_string_free(output->text, TRUE);
    g_free(output->progress_message);
    g_free(output);
}

static Output *read_summary(Store *store, int64_t run_id, int32_t app_id, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store,
                  "SELECT o.size, COALESCE(p.percent, -1), p.message, o.written_ms, m.first_byte"
                  " FROM outputs o"
                  " LEFT JOIN output_progress p ON p.run_id = o.run_id AND p.app_id = o.app_id"
                  " LEFT JOIN output_chunks m ON m.run_id = o.run_id AND m.app_id = o.app_id"
                  " AND m.first_byte = ? WHERE o.run_id = ? AND o.app_id = ?",
                  SQL_ARGS(sql_int(OUTPUT_RUN_MAX), sql_int(run_id), sql_int(app_id)), error);
    if (!rows)
        return NULL;
    Output *output = g_new(Output, 1);
    *output = (Output){ .text = g_string_new(NULL), .percent = -1 };
    if (sql_next(rows)) {
        output->size = sql_int_at(rows, 0);
        output->percent = (int32_t)sql_int_at(rows, 1);
        output->progress_message = g_strdup(sql_text_at(rows, 2));
        output->written_ms = sql_int_at(rows, 3);
        output->ended = sql_int_at(rows, 4) == OUTPUT_RUN_MAX;
    }
    return output;
}

static bool is_continuation(char byte) {
    return (byte & 0xc0) == 0x80;
}

static void drop_front(Output *output, size_t bytes) {
    g_string_erase(output->text, 0, (gssize)bytes);
    output->offset += (int64_t)bytes;
}

static void cut_to_characters(Output *output, size_t max_bytes) {
    GString *text = output->text;
    size_t end = MIN(text->len, max_bytes), start = 0;
    for (int back = 0; back < 3 && end > 1 && is_continuation(text->str[end]); back++)
        end--;
    g_string_truncate(text, end);
    while (output->offset > 0 && start < 3 && is_continuation(text->str[start]))
        start++;
    drop_front(output, start);
}

/* Reads from output->offset up to the first gap; or, for the tail, what follows the last one. */
static bool read_text(Store *store, int64_t run_id, int32_t app_id, size_t max_bytes, bool is_tail,
                      Output *output, GError **error) {
    SqlValue run = sql_int(run_id), app = sql_int(app_id);
    int64_t first = 0;
    if (!sql_query_int(
            store,
            "SELECT first_byte FROM output_chunks WHERE run_id = ? AND app_id = ?"
            " AND first_byte > ? AND first_byte + size > ? AND size > 0 ORDER BY first_byte LIMIT "
            "1",
            SQL_ARGS(run, app, sql_int(output->offset - OUTPUT_CHUNK_MAX), sql_int(output->offset)),
            &first, error))
        return false;
    output->offset = MAX(output->offset, first);
    g_autoptr(SqlRows) rows = sql_query(
        store,
        "SELECT first_byte, bytes FROM output_chunks WHERE run_id = ? AND app_id = ?"
        " AND first_byte >= ? AND first_byte <= ? AND size > 0 ORDER BY first_byte",
        SQL_ARGS(run, app, sql_int(first), sql_int(output->offset + (int64_t)max_bytes)), error);
    while (rows && sql_next(rows)) {
        size_t size = 0;
        const char *bytes = sql_blob_at(rows, 1, &size);
        int64_t known = output->offset + (int64_t)output->text->len - sql_int_at(rows, 0);
        if (known < 0 && !is_tail)
            break;
        if (known < 0) {
            g_string_truncate(output->text, 0);
            output->offset = sql_int_at(rows, 0);
            known = 0;
        }
        if ((size_t)known < size)
            g_string_append_len(output->text, bytes + known, (gssize)size - known);
    }
    cut_to_characters(output, max_bytes);
    return rows;
}

Output *store_read_output(Store *store, int64_t run_id, int32_t app_id, int64_t offset,
                          size_t max_bytes, GError **error) {
    store = store_for_output(store);
    g_autoptr(Output) output = read_summary(store, run_id, app_id, error);
    if (!output)
        return NULL;
    output->offset = MAX(offset, 0);
    if (max_bytes > 0 && output->offset < output->size &&
        !read_text(store, run_id, app_id, MIN(max_bytes, OUTPUT_RUN_MAX), false, output, error))
        return NULL;
    return g_steal_pointer(&output);
}

Output *store_read_output_tail(Store *store, int64_t run_id, int32_t app_id, int lines,
                               size_t max_bytes, GError **error) {
    store = store_for_output(store);
    g_autoptr(Output) output = read_summary(store, run_id, app_id, error);
    if (!output || output->size == 0)
        return g_steal_pointer(&output);
    max_bytes = MIN(max_bytes, (size_t)output->size);
    output->offset = output->size - (int64_t)max_bytes;
    if (!read_text(store, run_id, app_id, max_bytes, true, output, error))
        return NULL;
    size_t start = output->text->len;
    for (int i = 0; i < lines && start > 0; i++)
        do
            start--;
        while (start > 0 && output->text->str[start - 1] != '\n');
    drop_front(output, start);
    return g_steal_pointer(&output);
}
