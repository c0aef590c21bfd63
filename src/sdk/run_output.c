/* A run's output: repaired, limited, and handed to the wire in pieces. */
#include "sdk/core/report_parts.h"
#include "sdk/run.h"

#include <string.h>

enum {
    OUTPUT_PIECE = 32 * 1024, /* Below a chunk's limit even if every byte is repaired. */
};

static bool emit(BelfryRun *run, const char *text, size_t size) {
    if (size > 0 && !run->executor->wire->write(run->executor, run, run->output_size, text, size))
        return false;
    run->output_size += (int64_t)size;
    return true;
}

static bool note_dropped_output(BelfryRun *run) {
    if (run->output_dropped == 0)
        return true;
    g_autofree char *note =
        g_strdup_printf("\n[belfry: %" G_GINT64_FORMAT " bytes of output could not be kept]\n",
                        run->output_dropped);
    if (!emit(run, note, strlen(note)))
        return false;
    run->output_dropped = 0;
    return true;
}

static void emit_repaired(BelfryRun *run, const char *bytes, size_t size) {
    g_autofree char *text = g_utf8_make_valid(bytes, (gssize)size);
    size_t fitting = text_fitting_size(text, MAX(run->output_limit - run->output_size, 0));
    /* The note of dropped output waits for real room, or each dropped piece would leave one. */
    bool has_room = run->output_dropped == 0 || outbox_has_room(run->executor->parts->outbox);
    if (!has_room || !note_dropped_output(run) || !emit(run, text, fitting)) {
        run->output_dropped += (int64_t)fitting;
    } else if (text[fitting]) {
        g_autofree char *note =
            g_strdup_printf("\n[belfry: output cut at the limit of %" G_GINT64_FORMAT " bytes]\n",
                            run->output_limit);
        emit(run, note, strlen(note));
        run->output_cut = true;
    }
}

/* How many of the last bytes begin a character that the next write may complete. */
static size_t unfinished_size(const char *bytes, size_t size) {
    for (size_t back = 1; back <= MIN(size, 3); back++) {
        unsigned char byte = bytes[size - back];
        if ((byte & 0xc0) != 0x80)
            return (size_t)g_utf8_skip[byte] > back ? back : 0;
    }
    return 0;
}

void belfry_run_write(BelfryRun *run, const char *bytes, size_t size) {
    pthread_mutex_lock(&run->output_lock);
    for (size_t done = 0; done < size && !run->output_cut; done += OUTPUT_PIECE) {
        g_autoptr(GString) piece = g_string_new_len(run->partial, (gssize)run->partial_size);
        g_string_append_len(piece, bytes + done, (gssize)MIN(size - done, OUTPUT_PIECE));
        run->partial_size = unfinished_size(piece->str, piece->len);
        memcpy(run->partial, piece->str + piece->len - run->partial_size, run->partial_size);
        emit_repaired(run, piece->str, piece->len - run->partial_size);
    }
    pthread_mutex_unlock(&run->output_lock);
}

void belfry_run_log(BelfryRun *run, const char *format, ...) {
    g_autoptr(GString) line = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(line, format, arguments);
    va_end(arguments);
    if (!g_str_has_suffix(line->str, "\n"))
        g_string_append_c(line, '\n');
    belfry_run_write(run, line->str, line->len);
}

void run_end_output(BelfryRun *run) {
    if (run->partial_size > 0 && !run->output_cut)
        emit_repaired(run, run->partial, run->partial_size);
    note_dropped_output(run);
}
