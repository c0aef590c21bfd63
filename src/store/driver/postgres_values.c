#include "store/driver/postgres_values.h"

/* Fixed in PostgreSQL's catalogue. */
enum {
    OID_INFERRED = 0,
    OID_BOOL = 16,
    OID_BYTEA = 17,
    OID_INT8 = 20,
    OID_INT2 = 21,
    OID_INT4 = 23,
    OID_TEXT = 25,
    OID_BYTEA_ARRAY = 1001,
    OID_TEXT_ARRAY = 1009,
    OID_INT8_ARRAY = 1016,
    OID_NUMERIC = 1700,
};

enum {
    ARRAY_HEADER_BYTES = 20,
    FIELD_BYTES = 12, /* A length and an integer. */
};

/* These write into room that was made beforehand, and return where they ended. */

static char *put_bytes(char *at, const void *bytes, size_t length) {
    return (char *)memcpy(at, bytes, length) + length;
}

static char *put_int32(char *at, int32_t number) {
    return put_bytes(at, &(uint32_t){ GUINT32_TO_BE(number) }, sizeof number);
}

static char *put_int64(char *at, int64_t number) {
    return put_bytes(at, &(uint64_t){ GUINT64_TO_BE(number) }, sizeof number);
}

/* An element of an array, or a field of COPY: its length, and its bytes. */
static char *put_field(char *at, SqlValue value) {
    if (value.kind == SQL_VALUE_NULL)
        return put_int32(at, -1);
    if (value.kind == SQL_VALUE_INT)
        return put_int64(put_int32(at, sizeof(int64_t)), value.number);
    return put_bytes(put_int32(at, (int32_t)value.number), value.data, value.number);
}

/* The most that put_field needs for every `step`th of the values, from `first` on. */
static size_t room_for(SqlArgs args, size_t first, size_t step) {
    size_t size = 0;
    for (size_t i = first; i < args.count; i += step)
        size += FIELD_BYTES + (args.values[i].data ? args.values[i].number : 0);
    return size;
}

static char *put_array_header(char *at, Oid element, size_t count) {
    at = put_int32(at, 1); /* Dimensions. */
    at = put_int32(at, 0); /* Flags, which the server works out itself. */
    at = put_int32(at, (int32_t)element);
    at = put_int32(at, (int32_t)count);
    return put_int32(at, 1); /* The first index. */
}

static PostgresValues values_new(size_t count) {
    return (PostgresValues){ .types = g_new(Oid, count),
                             .bytes = g_new(const char *, count),
                             .lengths = g_new(int, count),
                             .formats = g_new(int, count),
                             .buffers = g_ptr_array_new_with_free_func(g_free) };
}

static void values_add(PostgresValues *values, Oid type, const char *bytes, size_t length) {
    values->types[values->count] = type;
    values->bytes[values->count] = bytes;
    values->lengths[values->count] = (int)length;
    values->formats[values->count++] = 1;
}

static void values_take(PostgresValues *values, Oid type, char *buffer, const char *end) {
    values_add(values, type, buffer, end - buffer);
    g_ptr_array_add(values->buffers, buffer);
}

static void values_add_argument(PostgresValues *values, const SqlValue *value) {
    char *buffer = NULL, *at = NULL;
    switch (value->kind) {
    case SQL_VALUE_NULL:
        values_add(values, OID_INFERRED, NULL, 0);
        break;
    case SQL_VALUE_TEXT:
        values_add(values, OID_TEXT, value->data, value->number);
        break;
    case SQL_VALUE_BLOB:
        values_add(values, OID_BYTEA, value->data, value->number);
        break;
    case SQL_VALUE_INT:
        buffer = g_malloc(sizeof(int64_t));
        values_take(values, OID_INT8, buffer, put_int64(buffer, value->number));
        break;
    case SQL_VALUE_LIST:
        buffer = g_malloc(ARRAY_HEADER_BYTES + FIELD_BYTES * value->number);
        at = put_array_header(buffer, OID_INT8, value->number);
        for (int64_t i = 0; i < value->number; i++)
            at = put_field(at, sql_int(((const int64_t *)value->data)[i]));
        values_take(values, OID_INT8_ARRAY, buffer, at);
        break;
    }
}

PostgresValues postgres_values(SqlArgs args) {
    PostgresValues values = values_new(args.count);
    for (size_t i = 0; i < args.count; i++)
        values_add_argument(&values, &args.values[i]);
    return values;
}

PostgresValues postgres_columns(const SqlInsert *insert, SqlArgs rows) {
    static const Oid types[][2] = {
        [SQL_INT] = { OID_INT8, OID_INT8_ARRAY },    [SQL_SERIAL] = { OID_INT8, OID_INT8_ARRAY },
        [SQL_SUM] = { OID_INT8, OID_INT8_ARRAY },    [SQL_PEAK] = { OID_INT8, OID_INT8_ARRAY },
        [SQL_NAME] = { OID_TEXT, OID_TEXT_ARRAY },   [SQL_TEXT] = { OID_TEXT, OID_TEXT_ARRAY },
        [SQL_BLOB] = { OID_BYTEA, OID_BYTEA_ARRAY },
    };
    PostgresValues values = values_new(insert->width);
    for (size_t column = 0; column < insert->width; column++) {
        const Oid *type = types[insert->columns[column].type];
        char *array = g_malloc(ARRAY_HEADER_BYTES + room_for(rows, column, insert->width));
        char *at = put_array_header(array, type[0], rows.count / insert->width);
        for (size_t i = column; i < rows.count; i += insert->width)
            at = put_field(at, rows.values[i]);
        values_take(&values, type[1], array, at);
    }
    return values;
}

GString *postgres_copy_rows(const SqlInsert *insert, SqlArgs rows) {
    static const char header[19] = "PGCOPY\n\377\r\n"; /* Zeroes follow: no flags, no extension. */
    uint16_t width = GUINT16_TO_BE(insert->width), end = UINT16_MAX;
    GString *out = g_string_sized_new(sizeof header + room_for(rows, 0, 1) +
                                      rows.count / insert->width * sizeof width + sizeof end);
    char *at = put_bytes(out->str, header, sizeof header);
    for (size_t row = 0; row < rows.count; row += insert->width) {
        at = put_bytes(at, &width, sizeof width);
        for (size_t i = row; i < row + insert->width; i++)
            at = put_field(at, rows.values[i]);
    }
    at = put_bytes(at, &end, sizeof end);
    return g_string_set_size(out, at - out->str);
}

void postgres_values_clear(PostgresValues *values) {
    g_free(values->types);
    g_free((void *)values->bytes);
    g_free(values->lengths);
    g_free(values->formats);
    g_ptr_array_unref(values->buffers);
}

static int64_t read_integer(const uint8_t *bytes, int length) {
    uint64_t number = bytes[0] & 0x80 ? UINT64_MAX : 0;
    for (int i = 0; i < length; i++)
        number = number << 8 | bytes[i];
    return (int64_t)number;
}

/* The whole part of what SUM gives: four 16-bit fields, and then digits to base 10,000. */
static int64_t read_numeric(const uint8_t *bytes) {
    int64_t digits = read_integer(bytes, 2), weight = read_integer(bytes + 2, 2);
    uint64_t number = 0;
    for (int64_t i = 0; i <= weight; i++)
        number = number * 10000 + (i < digits ? read_integer(bytes + 8 + 2 * i, 2) : 0);
    return (int64_t)(read_integer(bytes + 4, 2) != 0 ? -number : number);
}

static SqlValue value_at(const PGresult *result, int row, int column) {
    if (PQgetisnull(result, row, column))
        return sql_text(NULL);
    const uint8_t *bytes = (const uint8_t *)PQgetvalue(result, row, column);
    int length = PQgetlength(result, row, column);
    switch (PQftype(result, column)) {
    case OID_BOOL:
    case OID_INT2:
    case OID_INT4:
    case OID_INT8:
        return sql_int(read_integer(bytes, length));
    case OID_NUMERIC:
        return sql_int(read_numeric(bytes));
    default:
        return sql_blob(bytes, length);
    }
}

void postgres_read_rows(const PGresult *result, SqlRows *rows) {
    int width = PQnfields(result);
    sql_rows_start(rows, width);
    for (int row = 0; row < PQntuples(result); row++)
        for (int column = 0; column < width; column++)
            sql_rows_add(rows, value_at(result, row, column));
}
