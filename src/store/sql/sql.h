/* sql.h: the SQL that all three databases share. Only the store uses it.
 *
 *     g_autoptr(SqlRows) rows = sql_query(store, "SELECT name FROM users WHERE id = ?",
 *                                         SQL_ARGS(sql_int(id)), error);
 *     while (rows && sql_next(rows))
 *         puts(sql_text_at(rows, 0));
 *
 * Statements are prepared once and cached by their text, so values belong in arguments. Names are
 * not quoted: avoid what any dialect reserves (key, user, by, to, set, partition, before, offset,
 * rank, read, condition, range, interval, change, long, usage). */
#pragma once
#include "store/sql/numbers.h"
#include "store/store.h"

/* Tables. The store's own are in schema/tables.h. */

typedef enum {
    SQL_INT,    /* 64 bits, signed; never NULL. Booleans and times too. */
    SQL_SERIAL, /* A first column that the database numbers, and never with the same twice. */
    SQL_NAME,   /* Text of up to SQL_NAME_MAX bytes, compared bytewise: for keys and indexes. */
    SQL_TEXT,
    SQL_BLOB,
    SQL_SUM,  /* A SQL_INT to which SQL_UPSERT adds. */
    SQL_PEAK, /* A SQL_INT that SQL_UPSERT only raises. */
} SqlType;

#define SQL_NAME_MAX 600

typedef struct {
    const char *name;
    SqlType type;
} SqlColumn;

typedef struct {
    const char *columns; /* "app_id, name" */
    bool unique;         /* NULLs never collide. */
} SqlIndex;

typedef struct {
    const char *name;
    const SqlColumn *columns; /* Ends with a NULL name. */
    int key_count;            /* The first columns make the primary key; 0 means 1. */
    SqlIndex indexes[4];
    bool is_rewritten; /* Its rows are updated all the time, so its pages should keep room for that.
                        */
    bool transient; /* Its rows are about running processes, or can be made anew: not in backups. */
} SqlTable;

#define SQL_COLUMNS(...) ((const SqlColumn[]){ __VA_ARGS__, { 0 } })

size_t sql_table_width(const SqlTable *table);
int sql_key_width(const SqlTable *table);

/* Values. They borrow what they point to. */

typedef enum {
    SQL_VALUE_NULL,
    SQL_VALUE_INT,
    SQL_VALUE_TEXT,
    SQL_VALUE_BLOB,
    SQL_VALUE_LIST,
} SqlValueKind;

typedef struct {
    SqlValueKind kind;
    int64_t number; /* Or the length of `data`. */
    const void *data;
} SqlValue;

static inline SqlValue sql_int(int64_t number) {
    return (SqlValue){ SQL_VALUE_INT, number, NULL };
}

/* NULL gives SQL's NULL. Bytes that are not UTF-8 are stored as U+FFFD. */
static inline SqlValue sql_text(const char *text) {
    return (SqlValue){ text ? SQL_VALUE_TEXT : SQL_VALUE_NULL, text ? strlen(text) : 0, text };
}

static inline SqlValue sql_blob(const void *bytes, size_t length) {
    return (SqlValue){ SQL_VALUE_BLOB, length, length ? bytes : "" };
}

/* For the placeholder `IN ??`, as in "id IN ??". It may be empty, and must not be negated. */
static inline SqlValue sql_list(const int64_t *numbers, size_t count) {
    return (SqlValue){ SQL_VALUE_LIST, count, numbers };
}

/* For "LIMIT ?", where 0 means none. */
static inline SqlValue sql_limit(int64_t limit) {
    return sql_int(limit > 0 ? limit : INT32_MAX);
}

static inline SqlValue sql_array(const GArray *numbers) {
    return sql_list((const int64_t *)numbers->data, numbers->len);
}

/* The most numbers in one list: more may not fit in MySQL's smallest packet. */
#define SQL_LIST_MAX 10000

/* Up to SQL_LIST_MAX of the numbers, from `start` on. */
static inline SqlValue sql_page(const GArray *numbers, guint start) {
    return sql_list(&g_array_index(numbers, int64_t, start),
                    MIN(numbers->len - start, SQL_LIST_MAX));
}

typedef struct {
    const SqlValue *values;
    size_t count;
} SqlArgs;

#define SQL_ARGS(...)                                                                              \
    ((SqlArgs){ (const SqlValue[]){ __VA_ARGS__ },                                                 \
                sizeof((const SqlValue[]){ __VA_ARGS__ }) / sizeof(SqlValue) })
#define SQL_NO_ARGS ((SqlArgs){ NULL, 0 })

/* For arguments and rows that are gathered one by one. */
GArray *sql_values_new(void);
void sql_values_add(GArray *values, SqlArgs more);
SqlArgs sql_values(const GArray *values);

/* Reading. A result is copied out whole, so it holds no lock: give every query a LIMIT. */

typedef struct SqlRows SqlRows;

SqlRows *sql_query(Store *store, const char *text, SqlArgs args, GError **error);
void sql_rows_free(SqlRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SqlRows, sql_rows_free)

size_t sql_row_count(const SqlRows *rows);
bool sql_next(SqlRows *rows);                             /* Call it before the first row too. */
int64_t sql_int_at(const SqlRows *rows, int column);      /* 0 for NULL. */
const char *sql_text_at(const SqlRows *rows, int column); /* Borrowed from rows; may be NULL. */
const void *sql_blob_at(const SqlRows *rows, int column, size_t *out_length);
/* A row that has all of a table's columns, in order. The values borrow from rows. */
void sql_row_values(const SqlRows *rows, const SqlTable *table, SqlValue *out);

/* The first column of the first row; 0 if there is none. */
bool sql_query_int(Store *store, const char *text, SqlArgs args, int64_t *out, GError **error);

/* The first column, as an array of int64_t or as texts. The caller owns them. */
GArray *sql_query_ints(Store *store, const char *text, SqlArgs args, GError **error);
GStrv sql_query_texts(Store *store, const char *text, SqlArgs args, GError **error);

/* A query that is put together from optional parts. */
typedef struct {
    GString *text;
    GArray *values;
    GPtrArray *kept; /* What values point to, where the builder owns it. */
} SqlBuilder;

SqlBuilder sql_builder(const char *text);
void sql_builder_clear(SqlBuilder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SqlBuilder, sql_builder_clear)
void sql_append(SqlBuilder *builder, const char *text, SqlArgs args);
/* Appends "(?, ?, ...)" for up to SQL_TEXTS_MAX texts. */
void sql_append_texts(SqlBuilder *builder, const char *const *texts, size_t count);
#define SQL_TEXTS_MAX 256
/* Appends " AND column IN (...)" for an array of int32_t; nothing for NULL. */
void sql_append_among(SqlBuilder *builder, const char *column, const GArray *ids);
SqlRows *sql_builder_query(Store *store, const SqlBuilder *builder, GError **error);

/* Writing. Outside a transaction, each call is one. A duplicate key is BELFRY_ERROR_CONFLICT, and
 * a value that the database refuses is BELFRY_ERROR_INVALID. */

bool sql_exec(Store *store, const char *text, SqlArgs args, GError **error);
int64_t sql_changed(const Store *store); /* The rows that the last sql_exec matched. */

typedef enum {
    SQL_INSERT,
    SQL_UPSERT, /* Only for tables with no unique index, which MySQL would take for the key. */
    SQL_INSERT_IF_ABSENT,
} SqlWrite;

/* Writes any number of rows in few round trips. `rows` has a value for each column of each row, in
 * the table's order, but none for a SQL_SERIAL. No two rows may have one key. */
bool sql_write(Store *store, const SqlTable *table, SqlWrite how, SqlArgs rows, GError **error);

/* Inserts one row as sql_write does, and gives its SQL_SERIAL. */
bool sql_insert_numbered(Store *store, const SqlTable *table, SqlArgs row, int64_t *out_key,
                         GError **error);

/* Transactions. They roll back unless committed, and after any error can only be freed. One begun
 * inside another is part of it. */

typedef struct SqlTransaction SqlTransaction;

/* READ COMMITTED: to lock a row, update it. On SQLite writers take turns, so keep it short. */
SqlTransaction *sql_begin(Store *store, GError **error);
SqlTransaction *sql_begin_snapshot(Store *store, GError **error); /* Reads one moment's state. */

/* From here on sql_exec and sql_write need not wait for the database, which saves round trips. A
 * later query or the commit reports their errors, and sql_changed means nothing. */
void sql_defer(SqlTransaction *transaction);

/* A transaction survives an error by going back to the last point that it saved. */
bool sql_save(Store *store, GError **error);
bool sql_undo(Store *store, GError **error);

bool sql_commit(SqlTransaction *transaction, GError **error);
void sql_transaction_free(SqlTransaction *transaction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SqlTransaction, sql_transaction_free)
