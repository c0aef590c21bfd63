#include "store/backup/backup_reader.h"

#include <errno.h>
#include <jansson.h>

#include "store/format.h"
#include "store/schema/tables.h"

enum {
    LINE_BYTES_MAX = 64 << 20,
    ROWS_TOGETHER = 2000,
    BYTES_TOGETHER = 4 << 20,
};

struct BackupReader {
    FILE *in;
    GString *text;
    int64_t line_number, first_line;
    json_t *line; /* The line to be taken next; NULL at the end of the file. */
    const SqlTable *table;
    int64_t rows;
    GArray *values;
    GStringChunk *bytes;
};

static bool refuse(const BackupReader *reader, const char *cause, GError **error) {
    return error_set(error, BELFRY_ERROR_INVALID, "line %" G_GINT64_FORMAT " of the backup: %s",
                     reader->line_number, cause);
}

static bool read_text(BackupReader *reader, GError **error) {
    GString *text = g_string_truncate(reader->text, 0);
    reader->line_number++;
    for (int byte = 0; byte != '\n' && (byte = getc_unlocked(reader->in)) != EOF;) {
        if (text->len == LINE_BYTES_MAX)
            return refuse(reader, "it is longer than 64 MB", error);
        g_string_append_c(text, (char)byte);
    }
    return !ferror(reader->in) ||
           error_set(error, BELFRY_ERROR_FAILED, "cannot read the backup: %s", g_strerror(errno));
}

static bool read_line(BackupReader *reader, GError **error) {
    g_clear_pointer(&reader->line, json_decref);
    const GString *text = reader->text;
    size_t start = 0;
    do {
        if (!read_text(reader, error))
            return false;
        start = g_str_has_prefix(text->str, "\xef\xbb\xbf") ? 3 : 0;
        start += strspn(text->str + start, " \t\r\n");
    } while (start == text->len && !feof(reader->in));
    if (start == text->len)
        return true;
    reader->line = json_loadb(text->str + start, text->len - start, 0, NULL);
    /* Jansson's own message would quote the line, which may hold a secret. */
    return reader->line ||
           refuse(reader, feof(reader->in) ? "the file is cut short" : "it is not JSON", error);
}

static bool read_start(BackupReader *reader, BackupStart *out, GError **error) {
    g_autoptr(GError) failure = NULL;
    if (!read_line(reader, &failure) && failure->code != BELFRY_ERROR_INVALID) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    json_int_t format = 0, taken_ms = 0, high_tick = 0;
    if (json_unpack(reader->line, "{sI}", "belfry_backup", &format) != 0)
        return error_set(error, BELFRY_ERROR_INVALID,
                         "the file is not a Belfry backup: that is plain UTF-8 text, which starts "
                         "with {\"belfry_backup\"; if it is compressed, unpack it first");
    if (format < STORE_FIRST_FORMAT || format > STORE_FORMAT)
        return error_set(error, BELFRY_ERROR_INVALID,
                         "the backup has format %lld, and Belfry " BELFRY_VERSION
                         " reads up to format %d; restore it with the version that wrote it",
                         format, STORE_FORMAT);
    if (json_unpack(reader->line, "{sI sI}", "taken_ms", &taken_ms, "high_tick", &high_tick) != 0 ||
        taken_ms <= 0 || high_tick < 0 || high_tick >= INT64_C(1) << 47)
        return refuse(reader, "taken_ms or high_tick is missing or out of range", error);
    *out = (BackupStart){ format, taken_ms, high_tick };
    return read_line(reader, error);
}

BackupReader *backup_reader_new(FILE *in, BackupStart *out_start, GError **error) {
    g_autoptr(BackupReader) reader = g_new(BackupReader, 1);
    *reader = (BackupReader){ .in = in,
                              .text = g_string_new(NULL),

                              .values = sql_values_new(),
                              .bytes = g_string_chunk_new(1 << 16) };
    return read_start(reader, out_start, error) ? g_steal_pointer(&reader) : NULL;
}

void backup_reader_free(BackupReader *reader) {
    if (!reader)
        return;
    g_string_free(reader->text, TRUE);
    json_decref(reader->line);
    g_array_unref(reader->values);
    g_string_chunk_free(reader->bytes);
    g_free(reader);
}

static bool has_columns(const SqlTable *table, const json_t *columns) {
    if (json_array_size(columns) != sql_table_width(table))
        return false;
    for (size_t i = 0; table->columns[i].name; i++)
        if (g_strcmp0(json_string_value(json_array_get(columns, i)), table->columns[i].name) != 0)
            return false;
    return true;
}

static const SqlTable *table_named(const char *name) {
    const SqlTable *const *const lists[] = { (const SqlTable *const[]){ &counters_table, NULL },
                                             main_tables, output_tables };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const SqlTable *const *table = lists[i]; *table; table++)
            if (g_strcmp0(name, (*table)->name) == 0)
                return *table;
    return NULL;
}

static bool take_heading(BackupReader *reader, GError **error) {
    const SqlTable *table = table_named(json_string_value(json_object_get(reader->line, "table")));
    if (!table || table->transient || table == &open_runs_table)
        return refuse(reader, "no such table belongs in a backup", error);
    if (!has_columns(table, json_object_get(reader->line, "columns")))
        return refuse(reader, "these are not the table's columns", error);
    reader->table = table;
    return read_line(reader, error);
}

static bool take_value(BackupReader *reader, const json_t *json, SqlType type, SqlValue *out) {
    if (type != SQL_NAME && type != SQL_TEXT && type != SQL_BLOB) {
        *out = sql_int(json_integer_value(json));
        return json_is_integer(json);
    }
    *out = sql_text(NULL);
    if (!json_is_string(json))
        return json_is_null(json);
    char *text = g_string_chunk_insert(reader->bytes, json_string_value(json));
    gsize length = 0;
    if (type == SQL_BLOB && strlen(text) > 1)
        g_base64_decode_inplace(text, &length);
    *out = type == SQL_BLOB ? sql_blob(text, length) : sql_text(text);
    return type != SQL_NAME || out->number <= SQL_NAME_MAX;
}

static bool take_row(BackupReader *reader, GError **error) {
    const SqlTable *table = reader->table;
    if (!table || json_array_size(reader->line) != sql_table_width(table))
        return refuse(reader, "the row does not have the columns of a table before it", error);
    for (size_t i = 0; table->columns[i].name; i++) {
        SqlValue value = { 0 };
        if (!take_value(reader, json_array_get(reader->line, i), table->columns[i].type, &value) ||
            ((int)i < sql_key_width(table) && value.kind == SQL_VALUE_NULL)) {
            g_autofree char *cause = g_strdup_printf("%s.%s cannot have that value", table->name,
                                                     table->columns[i].name);
            return refuse(reader, cause, error);
        }
        g_array_append_val(reader->values, value);
    }
    reader->rows++;
    return read_line(reader, error);
}

static bool take_end(BackupReader *reader, GError **error) {
    if (!reader->line)
        return refuse(reader, "the file is cut short", error);
    if (json_integer_value(json_object_get(reader->line, "rows")) != reader->rows)
        return refuse(reader, "rows have been lost or added since it was written", error);
    return read_line(reader, error) &&
           (!reader->line || refuse(reader, "it is past the end", error));
}

bool backup_reader_next(BackupReader *reader, BackupRows *out, GError **error) {
    while (json_object_get(reader->line, "table"))
        if (!take_heading(reader, error))
            return false;
    *out = (BackupRows){ 0 };
    if (!json_is_array(reader->line))
        return take_end(reader, error);

    g_array_set_size(reader->values, 0);
    g_string_chunk_clear(reader->bytes);
    reader->first_line = reader->line_number;
    size_t bytes = 0;
    for (int i = 0; i < ROWS_TOGETHER && bytes < BYTES_TOGETHER && json_is_array(reader->line);
         i++) {
        bytes += reader->text->len;
        if (!take_row(reader, error))
            return false;
    }
    *out = (BackupRows){ reader->table, sql_values(reader->values) };
    return true;
}

void backup_reader_locate(const BackupReader *reader, GError **error) {
    g_prefix_error(error, "lines %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT " of the backup: ",
                   reader->first_line, reader->line_number - 1);
}
