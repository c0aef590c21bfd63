/* output.h: what runs print, and how far they have come.
 *
 * It is written under the app that reported it, unchecked, and read under the run's own app, so no
 * app can write into another's logs. On SQLite it has a file of its own. */
#pragma once
#include "store/store.h"

#define OUTPUT_RUN_MAX (INT64_C(1) << 30) /* Bytes; what lies beyond is dropped. */

/* Of a stored chunk, so a reader knows how far before an offset its chunk may start. */
#define OUTPUT_CHUNK_MAX (INT64_C(64) << 10)

typedef struct {
    int64_t run_id;
    int64_t offset; /* Of its first byte in the run's output. */
    const char *bytes;
    size_t length;
} OutputChunk;

typedef struct {
    int64_t run_id;
    int32_t percent;
    const char *message; /* May be NULL. */
} OutputProgress;

typedef struct {
    int32_t app_id;
    const OutputChunk *chunks;
    size_t chunk_count;
    const OutputProgress *progress;
    size_t progress_count;
} OutputReport;

/* One transaction. Chunks may come again, overlap, or come out of order. A report that there is no
 * room for, or that the database refuses, is dropped with a warning, and counts as written. */
bool store_write_output(Store *store, const OutputReport *report, int64_t now_ms, GError **error);

/* Marks runs that were stopped, and will print no more. Call it after their last output. A mark
 * is dropped where a report would be. */
bool store_end_output(Store *store, int32_t app_id, const int64_t *run_ids, size_t count,
                      int64_t now_ms, GError **error);

typedef struct {
    GString *text;
    int64_t offset;  /* Where `text` starts: past the offset asked for, if output was dropped. */
    int64_t size;    /* The end of all that is stored; 0 if nothing is. */
    int32_t percent; /* -1 if it has reported no progress. */
    char *progress_message;
    bool ended;         /* Its executor has reported that it was stopped. */
    int64_t written_ms; /* 0 if nothing is stored. */
} Output;

void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

/* Up to max_bytes from `offset` on, ending on a whole character; 0 for only size and progress.
 * Read on from offset + text->len. The caller owns the result. */
Output *store_read_output(Store *store, int64_t run_id, int32_t app_id, int64_t offset,
                          size_t max_bytes, GError **error);

/* The last lines, within max_bytes. */
Output *store_read_output_tail(Store *store, int64_t run_id, int32_t app_id, int lines,
                               size_t max_bytes, GError **error);
