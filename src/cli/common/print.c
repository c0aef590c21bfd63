#include "cli/common/print.h"

#include "model/text/yaml.h"
#include "schedule/instant.h"

enum {
    CELL_CHARACTERS_MAX = 200,
    JSON_FORMAT = JSON_REAL_PRECISION(15),
};

json_t *value_at(const json_t *json, const char *path) {
    size_t length = strcspn(path, ".");
    json_t *value = json_object_getn(json, path, length);
    return path[length] ? value_at(value, path + length + 1) : value;
}

const char *string_at(const json_t *json, const char *path) {
    const char *text = json_string_value(value_at(json, path));
    return text ? text : "";
}

char *value_text(const json_t *value) {
    if (json_is_string(value))
        return g_strdup(json_string_value(value));
    if (json_is_number(value) || json_is_boolean(value))
        return json_dumps(value, JSON_ENCODE_ANY | JSON_FORMAT);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(value); i++) {
        g_autofree char *item = value_text(json_array_get(value, i));
        g_string_append_printf(text, "%s%s", i ? "," : "", item);
    }
    const char *key;
    json_t *inner;
    json_object_foreach((json_t *)value, key, inner) {
        g_autofree char *item = value_text(inner);
        g_string_append_printf(text, "%s%s=%s", text->len ? "," : "", key, item);
    }
    return g_string_free(text, false);
}

/* Controls, and the marks that reverse the text after them. */
static bool is_unsafe(gunichar c) {
    return (g_unichar_iscntrl(c) && c != '\n' && c != '\t') || (c >= 0x202A && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069);
}

char *terminal_safe(const char *text, size_t size) {
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)size);
    GString *safe = g_string_sized_new(size);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (!is_unsafe(c))
            g_string_append_unichar(safe, c);
        else if (c != '\r' || at[1] != '\n')
            g_string_append_printf(safe, c > UINT8_MAX ? "\\u%04x" : "\\x%02x", c);
    }
    return g_string_free(safe, false);
}

G_GNUC_PRINTF(2, 0) static void print_to(FILE *stream, const char *format, va_list args) {
    g_autofree char *line = g_strdup_vprintf(format, args);
    g_autofree char *safe = terminal_safe(line, strlen(line));
    (void)fprintf(stream, "%s\n", safe);
}

void print_line(const char *format, ...) {
    va_list args;
    va_start(args, format);
    print_to(stdout, format, args);
    va_end(args);
}

void print_error(const char *format, ...) {
    (void)fflush(stdout);
    va_list args;
    va_start(args, format);
    print_to(stderr, format, args);
    va_end(args);
}

void print_warnings(const json_t *warnings) {
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        g_autofree char *text = value_text(json_array_get(warnings, i));
        print_error("warning: %s", text);
    }
}

bool print_json(const json_t *json) {
    json_dumpf(json, stdout, JSON_INDENT(2) | JSON_FORMAT);
    putchar('\n');
    return true;
}

bool print_yaml(const json_t *json) {
    g_autofree char *yaml = yaml_write(json); /* It escapes control characters itself. */
    (void)fputs(yaml, stdout);
    return true;
}

bool print_object(const Cli *cli, const json_t *json) {
    return cli->json ? print_json(json) : print_yaml(json);
}

bool print_result(const Cli *cli, const json_t *json, const char *format, ...) {
    if (cli->json)
        return print_json(json);
    va_list args;
    va_start(args, format);
    print_to(stdout, format, args);
    va_end(args);
    return true;
}

char *local_time(const char *instant) {
    int64_t instant_ms;
    char local[INSTANT_TEXT_SIZE];
    if (!instant_parse(instant, NULL, &instant_ms, NULL))
        return g_strdup("");
    return g_strdup(instant_format_in(instant_ms - instant_ms % 1000, zone_system(), local));
}

static char *cell_text(const Column *column, const json_t *item) {
    if (column->is_time && value_at(item, column->path))
        return local_time(string_at(item, column->path));
    g_autofree char *text =
        column->text ? column->text(item) : value_text(value_at(item, column->path));
    g_autofree char *safe = terminal_safe(text, strlen(text));
    g_strstrip(g_strdelimit(safe, "\n\t", ' '));
    if (g_utf8_strlen(safe, -1) <= CELL_CHARACTERS_MAX)
        return g_strdup(*safe ? safe : "-");
    *g_utf8_offset_to_pointer(safe, CELL_CHARACTERS_MAX) = '\0';
    return g_strconcat(safe, "...", NULL);
}

static size_t width_of(const char *text) {
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(c) ? 0 : 1 + (size_t)g_unichar_iswide(c);
    }
    return width;
}

static void add_rows(Table *table, const json_t *items) {
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    size_t count = 0;
    for (; table->columns[count].title; count++)
        if (table->rows == 0)
            g_ptr_array_add(cells, g_strdup(table->columns[count].title));
    g_assert(count > 0 && count <= TABLE_COLUMNS_MAX);
    for (size_t row = 0; row < json_array_size(items); row++)
        for (size_t i = 0; i < count; i++)
            g_ptr_array_add(cells, cell_text(&table->columns[i], json_array_get(items, row)));

    for (unsigned i = 0; i < cells->len; i++)
        table->widths[i % count] = MAX(table->widths[i % count], width_of(cells->pdata[i]));
    for (unsigned i = 0; i < cells->len; i++) {
        const char *cell = cells->pdata[i];
        if ((i + 1) % count == 0)
            puts(cell);
        else
            printf("%s%*s", cell, (int)(table->widths[i % count] - width_of(cell) + 2), "");
    }
}

void table_add(Table *table, const json_t *items) {
    if (!table->json && json_array_size(items))
        add_rows(table, items);
    for (size_t i = 0; table->json && i < json_array_size(items); i++) {
        (void)fputs(table->rows + i ? ",\n  " : "[\n  ", stdout);
        json_dumpf(json_array_get(items, i), stdout, JSON_ENCODE_ANY | JSON_FORMAT);
    }
    table->rows += json_array_size(items);
}

void table_end(const Table *table) {
    if (table->json)
        puts(table->rows ? "\n]" : "[]");
    else if (table->rows == 0)
        print_error("none");
}

void print_table(const Column *columns, const json_t *items) {
    Table table = { .columns = columns };
    table_add(&table, items);
    table_end(&table);
}
