/* sql_values.c: arguments, results, and queries in parts. */
#include "store/driver/driver.h"

typedef struct {
    SqlValueKind kind;
    uint32_t length;
    int64_t number; /* Or where its bytes start. */
} Cell;

struct SqlRows {
    int width;
    GArray *cells;
    GString *bytes; /* Each value's, and then a NUL. */
    size_t next;    /* The first cell of the row after the current one. */
};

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

SqlBuilder sql_builder(const char *text) {
    return (SqlBuilder){ g_string_new(text), sql_values_new(),
                         g_ptr_array_new_with_free_func(g_free) };
}

void sql_builder_clear(SqlBuilder *builder) {
    g_string_free(builder->text, TRUE);
    g_array_unref(builder->values);
    g_ptr_array_unref(builder->kept);
}

void sql_append(SqlBuilder *builder, const char *text, SqlArgs args) {
    g_string_append(builder->text, text);
    sql_values_add(builder->values, args);
}

/* The last is repeated up to a power of two, so that few statements need preparing. */
void sql_append_texts(SqlBuilder *builder, const char *const *texts, size_t count) {
    g_assert(count > 0 && count <= SQL_TEXTS_MAX);
    for (size_t i = 0; i < count || (i & (i - 1)) != 0; i++)
        sql_append(builder, i == 0 ? "(?" : ", ?", SQL_ARGS(sql_text(texts[MIN(i, count - 1)])));
    g_string_append_c(builder->text, ')');
}

void sql_append_among(SqlBuilder *builder, const char *column, const GArray *ids) {
    if (!ids)
        return;
    int64_t *wide = g_new(int64_t, ids->len);
    for (guint i = 0; i < ids->len; i++)
        wide[i] = g_array_index(ids, int32_t, i);
    g_ptr_array_add(builder->kept, wide);
    g_string_append_printf(builder->text, " AND %s", column);
    sql_append(builder, " IN ??", SQL_ARGS(sql_list(wide, ids->len)));
}

SqlRows *sql_builder_query(Store *store, const SqlBuilder *builder, GError **error) {
    return sql_query(store, builder->text->str, sql_values(builder->values), error);
}
