#include "store/history/output_mask.h"

#include "model/app/mask.h"
#include "store/history/output_room.h"
#include "store/sql/connection.h"

/* A part of a run's output, from the report or from the store. */
typedef struct {
    int64_t run_id, offset, size;
    char *bytes;
    bool is_changed;
} Piece;

static void piece_clear(void *piece) {
    g_free(((Piece *)piece)->bytes);
}

static GArray *piece_array_new(void) {
    GArray *pieces = g_array_new(false, false, sizeof(Piece));
    g_array_set_clear_func(pieces, piece_clear);
    return pieces;
}

static void add_piece(GArray *pieces, int64_t run_id, int64_t offset, const char *bytes,
                      size_t size) {
    Piece piece = { run_id, offset, (int64_t)size, g_memdup2(bytes, size), false };
    g_array_append_val(pieces, piece);
}

typedef void (*ByteVisitor)(Piece *piece, char *own, char *in_window);

/* Visits each byte that a piece and the window have in common. */
static void visit_common(GArray *pieces, Piece *window, ByteVisitor visit) {
    for (guint i = 0; i < pieces->len; i++) {
        Piece *piece = &g_array_index(pieces, Piece, i);
        if (piece->run_id != window->run_id)
            continue;
        int64_t end = MIN(piece->offset + piece->size, window->offset + window->size);
        for (int64_t at = MAX(piece->offset, window->offset); at < end; at++)
            visit(piece, &piece->bytes[at - piece->offset], &window->bytes[at - window->offset]);
    }
}

/* A star wins, since a chunk that is sent again may begin inside a value. */
static void gather(Piece *piece G_GNUC_UNUSED, char *own, char *in_window) {
    if (*in_window != '*')
        *in_window = *own;
}

static void hand_back(Piece *piece, char *own, char *in_window) {
    if (*in_window != '*' || *own == '*')
        return;
    *own = '*';
    piece->is_changed = true;
}

static GArray *read_around(Store *output, int32_t app_id, const Piece *window, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(output,
                  "SELECT first_byte, bytes FROM output_chunks WHERE run_id = ? AND app_id = ?"
                  " AND first_byte > ? AND first_byte < ? AND first_byte + size > ? AND size > 0",
                  SQL_ARGS(sql_int(window->run_id), sql_int(app_id),
                           sql_int(window->offset - OUTPUT_CHUNK_MAX),
                           sql_int(window->offset + window->size), sql_int(window->offset)),
                  error);
    GArray *pieces = rows ? piece_array_new() : NULL;
    while (rows && sql_next(rows)) {
        size_t size = 0;
        const char *bytes = sql_blob_at(rows, 1, &size);
        add_piece(pieces, window->run_id, sql_int_at(rows, 0), bytes, size);
    }
    return pieces;
}

static bool rewrite_changed(Store *output, int32_t app_id, const GArray *stored, GError **error) {
    g_autoptr(SqlTransaction) transaction = NULL;
    for (guint i = 0; i < stored->len; i++) {
        const Piece *piece = &g_array_index(stored, Piece, i);
        if (!piece->is_changed)
            continue;
        if (!transaction && !(transaction = sql_begin(output, error)))
            return false;
        if (!sql_exec(output,
                      "UPDATE output_chunks SET bytes = ?"
                      " WHERE run_id = ? AND app_id = ? AND first_byte = ? AND size = ?",
                      SQL_ARGS(sql_blob(piece->bytes, (size_t)piece->size), sql_int(piece->run_id),
                               sql_int(app_id), sql_int(piece->offset), sql_int(piece->size)),
                      error))
            return false;
    }
    return !transaction || sql_commit(transaction, error);
}

/* What has not come yet is NUL in the window, which no form holds. */
static bool mask_around(Store *output, int32_t app_id, const Piece *chunk, GArray *reported,
                        char *const *forms, GError **error) {
    int64_t reach = (int64_t)mask_longest(forms) - 1, before = MIN(reach, chunk->offset);
    Piece window = { chunk->run_id, chunk->offset - before, before + chunk->size + reach, NULL,
                     false };
    g_autofree char *bytes = window.bytes = g_malloc0((size_t)window.size);
    g_autoptr(GArray) stored = read_around(output, app_id, &window, error);
    if (!stored)
        return false;
    visit_common(stored, &window, gather);
    visit_common(reported, &window, gather);
    mask_bytes(forms, bytes, (size_t)window.size, (size_t)before);
    visit_common(stored, &window, hand_back);
    visit_common(reported, &window, hand_back);
    return rewrite_changed(output, app_id, stored, error);
}

static bool mask_chunks(Store *store, int32_t app_id, GArray *reported, char *const *forms,
                        GError **error) {
    for (guint i = 0; i < reported->len; i++)
        if (!mask_around(store_for_output(store), app_id, &g_array_index(reported, Piece, i),
                         reported, forms, error))
            return false;
    return true;
}

bool store_write_masked_output(Store *store, const OutputReport *report, char *const *forms,
                               int64_t now_ms, GError **error) {
    if (!forms)
        return store_write_output(store, report, now_ms, error);
    g_autoptr(GArray) reported = piece_array_new();
    for (size_t i = 0; i < report->chunk_count; i++) {
        const OutputChunk *chunk = &report->chunks[i];
        if (chunk->offset >= 0 && chunk->offset < OUTPUT_RUN_MAX)
            add_piece(reported, chunk->run_id, chunk->offset, chunk->bytes, chunk->length);
    }
    g_autoptr(GError) failure = NULL;
    if (!mask_chunks(store, report->app_id, reported, forms, &failure)) {
        /* As ever, output that there is no room for is dropped. */
        if (!output_fits(store, 0))
            return true;
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_autofree OutputChunk *chunks = g_new(OutputChunk, reported->len);
    for (guint i = 0; i < reported->len; i++) {
        const Piece *piece = &g_array_index(reported, Piece, i);
        chunks[i] =
            (OutputChunk){ piece->run_id, piece->offset, piece->bytes, (size_t)piece->size };
    }
    g_autoptr(GPtrArray) messages = g_ptr_array_new_with_free_func(g_free);
    g_autofree OutputProgress *progress = g_new(OutputProgress, report->progress_count);
    for (size_t i = 0; i < report->progress_count; i++) {
        g_ptr_array_add(messages, mask_text(forms, report->progress[i].message));
        progress[i] = report->progress[i];
        progress[i].message = messages->pdata[i];
    }
    OutputReport masked = { report->app_id, chunks, reported->len, progress,
                            report->progress_count };
    return store_write_output(store, &masked, now_ms, error);
}
