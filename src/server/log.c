#include "server/log.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "schedule/instant.h"
#include "json/json_text.h"

typedef struct {
    const char *name;
    GLogLevelFlags least_severe; /* Severity falls as the flag rises. */
} Level;

static const Level levels[] = {
    { "error", G_LOG_LEVEL_CRITICAL },
    { "warning", G_LOG_LEVEL_WARNING },
    { "info", G_LOG_LEVEL_INFO },
    { "debug", G_LOG_LEVEL_DEBUG },
};

static const Level *threshold = &levels[2];
static bool is_terminal;

static const Level *level_of(GLogLevelFlags flags) {
    const Level *level = levels;
    while (level < &levels[G_N_ELEMENTS(levels) - 1] &&
           (flags & G_LOG_LEVEL_MASK) > level->least_severe)
        level++;
    return level;
}

static bool is_shown(const GLogField *field) {
    return field->length < 0 && !g_str_has_prefix(field->key, "CODE_") &&
           !g_str_has_prefix(field->key, "GLIB_") && !g_str_equal(field->key, "PRIORITY");
}

static void write_json(GString *line, const char *time, const Level *level, const GLogField *fields,
                       size_t count) {
    g_string_printf(line, "{\"time\":\"%s\",\"level\":\"%s\"", time, level->name);
    for (size_t i = 0; i < count; i++) {
        if (!is_shown(&fields[i]))
            continue;
        g_autofree char *key = g_ascii_strdown(fields[i].key, -1);
        g_string_append_printf(line, ",\"%s\":", key);
        json_text_append_string(line, fields[i].value);
    }
    g_string_append_c(line, '}');
}

static void write_text(GString *line, const char *time, const Level *level, const GLogField *fields,
                       size_t count) {
    g_autoptr(GString) rest = g_string_new(NULL);
    g_string_printf(line, "%s %-7s ", time, level->name);
    for (size_t i = 0; i < count; i++) {
        if (g_str_equal(fields[i].key, "MESSAGE"))
            g_string_append(line, fields[i].value);
        else if (is_shown(&fields[i]))
            g_string_append_printf(rest, " %s", (const char *)fields[i].value);
    }
    g_string_append(line, rest->str);
    for (char *c = line->str; *c; c++) /* Users' text must not steer the terminal. */
        if (g_ascii_iscntrl(*c))
            *c = ' ';
}

static GLogWriterOutput write_line(GLogLevelFlags flags, const GLogField *fields, gsize count,
                                   void *data G_GNUC_UNUSED) {
    const Level *level = level_of(flags);
    if (level > threshold)
        return G_LOG_WRITER_HANDLED;
    char time[INSTANT_TEXT_SIZE];
    instant_format(g_get_real_time() / 1000, time);
    g_autoptr(GString) line = g_string_new(NULL);
    (is_terminal ? write_text : write_json)(line, time, level, fields, count);
    g_string_append_c(line, '\n');
    fputs(line->str, stderr);
    return G_LOG_WRITER_HANDLED;
}

void log_start(void) {
    is_terminal = isatty(STDERR_FILENO);
    g_log_set_writer_func(write_line, NULL, NULL);
}

bool log_set_level(const char *level, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        if (g_ascii_strcasecmp(level, levels[i].name) == 0) {
            threshold = &levels[i];
            return true;
        }
    }
    return error_set(error, BELFRY_ERROR_INVALID,
                     "--log-level: '%s' is not one of debug, info, warning and error", level);
}
