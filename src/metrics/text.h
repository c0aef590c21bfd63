/* text.h: what the writers of metrics share. */
#pragma once
#include <glib.h>
#include <stdint.h>

static inline void write_head(GString *out, const char *name, const char *type, const char *help) {
    g_string_append_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static inline double to_seconds(int64_t duration_ms) {
    return (double)duration_ms / 1000;
}
