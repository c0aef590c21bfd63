/* values.c: the arguments of statements, and the rows that they give. */
#include "store/sql/driver.h"

typedef struct {
    SqlValueKind kind;
    uint32_t length;
    int64_t number; /* For a text or blob: where its bytes start. */
} Cell;

struct SqlRows {
    int width;
    GArray *cells;
    GString *bytes; /* The bytes of each text and blob, with a NUL after each. */
    size_t next;    /* The first cell of the row after the current one. */
};

size_t sql_table_width(const SqlTable *table) {
    size_t width = 0;
    while (table->columns[width].name)
        width++;
    return width;
}

int sql_key_width(const SqlTable *table) {
    return MAX(table->key_count, 1);
}

GArray *sql_values_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(SqlValue));
}

void sql_values_add(GArray *values, SqlArgs more) {
    g_array_append_vals(values, more.values, more.count);
}

SqlArgs sql_values(const GArray *values) {
    return (SqlArgs){ (const SqlValue *)values->data, values->len };
}

SqlRows *sql_rows_new(void) {
    SqlRows *rows = g_new(SqlRows, 1);
    *rows = (SqlRows){ .width = 1,
                       .cells = g_array_new(FALSE, FALSE, sizeof(Cell)),
                       .bytes = g_string_new(NULL) };
    return rows;
}

void sql_rows_free(SqlRows *rows) {
    if (!rows)
        return;
    g_array_unref(rows->cells);
    g_string_free(rows->bytes, TRUE);
    g_free(rows);
}

void sql_rows_start(SqlRows *rows, int width) {
    rows->width = MAX(width, 1);
}

void sql_rows_add(SqlRows *rows, SqlValue value) {
    Cell cell = { .kind = value.kind, .number = value.number };
    if (value.kind == SQL_VALUE_BLOB) {
        cell.length = value.number;
        cell.number = (int64_t)rows->bytes->len;
        g_string_append_len(rows->bytes, value.data, value.number);
        g_string_append_c(rows->bytes, '\0');
    }
    g_array_append_val(rows->cells, cell);
}

size_t sql_row_count(const SqlRows *rows) {
    return rows->cells->len / rows->width;
}

bool sql_next(SqlRows *rows) {
    if (rows->next >= rows->cells->len)
        return false;
    rows->next += rows->width;
    return true;
}

static const Cell *cell_at(const SqlRows *rows, int column) {
    g_assert(rows->next > 0 && column < rows->width);
    return &g_array_index(rows->cells, Cell, rows->next - rows->width + column);
}

int64_t sql_int_at(const SqlRows *rows, int column) {
    const Cell *cell = cell_at(rows, column);
    return cell->kind == SQL_VALUE_INT ? cell->number : 0;
}

const char *sql_text_at(const SqlRows *rows, int column) {
    const Cell *cell = cell_at(rows, column);
    return cell->kind == SQL_VALUE_BLOB ? rows->bytes->str + cell->number : NULL;
}

const void *sql_blob_at(const SqlRows *rows, int column, size_t *out_length) {
    *out_length = cell_at(rows, column)->length;
    return sql_text_at(rows, column);
}

void sql_row_values(const SqlRows *rows, const SqlTable *table, SqlValue *out) {
    for (int i = 0; table->columns[i].name; i++) {
        const Cell *cell = cell_at(rows, i);
        out[i] = (SqlValue){ cell->kind, cell->number, NULL };
        if (cell->kind == SQL_VALUE_BLOB)
            out[i] = (SqlValue){ table->columns[i].type == SQL_BLOB ? cell->kind : SQL_VALUE_TEXT,
                                 cell->length, rows->bytes->str + cell->number };
    }
}
