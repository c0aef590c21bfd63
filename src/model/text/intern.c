/* g_intern_string leaks a copy of its table for each 2,048 texts: 2 GB for a million crons. */
#include "model/text/intern.h"

#include <glib.h>

const char *text_intern(const char *text) {
    static GMutex lock;
    static GStringChunk *texts;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    if (!texts)
        texts = g_string_chunk_new(4096);
    return g_string_chunk_insert_const(texts, text);
}
