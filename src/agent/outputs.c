#include "agent/outputs.h"

#include "json/json_text.h"

#include <string.h>

/* Takes the lines up to the one that is `end`. NULL if there is none. */
static char *take_block(char ***line, const char *end) {
    g_autoptr(GString) block = g_string_new(NULL);
    for (char **first = ++*line; **line; ++*line) {
        g_autofree char *bare = g_strstrip(g_strdup(**line));
        if (g_str_equal(bare, end))
            return g_strdup(block->str);
        g_string_append_printf(block, "%s%s", *line == first ? "" : "\n", **line);
    }
    return NULL;
}

/* Moves `line` to the entry's last. */
static bool take_entry(char ***line, json_t *outputs, GError **error) {
    char *name = g_strchug(**line);
    if (!*name || *name == '#')
        return true;
    char *equals = strchr(name, '='), *arrows = strstr(name, "<<");
    g_autofree char *value = NULL;
    if (arrows && (!equals || arrows < equals)) {
        *arrows = '\0';
        value = take_block(line, g_strstrip(arrows + 2));
        if (!value)
            return error_set(error, BELFRY_ERROR_INVALID, "no later line is '%.64s'", arrows + 2);
    } else if (equals) {
        /* In `name = value` the spaces are layout, and in `name= value` they are the value's. */
        bool is_spaced = equals > name && g_ascii_isspace(equals[-1]);
        value = g_strdup(is_spaced ? g_strchug(equals + 1) : equals + 1);
        *equals = '\0';
    } else {
        return error_set(error, BELFRY_ERROR_INVALID,
                         "must be NAME=VALUE; put a value of several lines between NAME<<END and "
                         "END");
    }
    if (g_str_has_prefix(g_strchomp(name), "export "))
        name = g_strchug(name + strlen("export "));
    json_object_set_new(outputs, name, json_string(value));
    return true;
}

json_t *outputs_file_parse(const char *text, size_t size, GError **error) {
    const char *bad;
    if (!g_utf8_validate_len(text, size, &bad)) {
        int number = 1;
        for (const char *at = text; at < bad; at++)
            number += *at == '\n';
        error_set(error, BELFRY_ERROR_INVALID, "line %d: must be UTF-8 text", number);
        return NULL;
    }
    g_autofree char *copy = g_strndup(text, size);
    g_auto(GStrv) lines = g_strsplit(copy + byte_order_mark_size(copy), "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_suffix(*line, "\r"))
            (*line)[strlen(*line) - 1] = '\0';
    json_auto_t *outputs = json_object();
    for (char **line = lines; *line; line++) {
        ptrdiff_t number = line - lines + 1;
        if (!take_entry(&line, outputs, error)) {
            g_prefix_error(error, "line %td: ", number);
            return NULL;
        }
    }
    return json_incref(outputs);
}
