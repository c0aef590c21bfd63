/* sqlite.c: the store of a single node, in its data folder. */
#include "store/driver/drivers.h"
#include "store/driver/sqlite_folder.h"
#include "store/sql/spell.h"

enum {
    STATEMENTS_MAX = 256,
    ROWS_TOGETHER = 16, /* In one INSERT: starting a statement costs half as much as a row. */
};

typedef struct {
    SqliteFile *file;
    SqliteHandle handle;
    int64_t until_us;
    bool has_turn, in_transaction;
} Connection;

static int should_stop(void *data) {
    Connection *connection = data;
    return g_atomic_int_get(&connection->handle.interrupted) ||
           g_get_monotonic_time() > connection->until_us;
}

static void *connect_to(void *site, const ConnectOptions *options, GError **error) {
    g_autofree Connection *connection = g_new0(Connection, 1);
    connection->file = sqlite_folder_file(site, options->file);
    connection->handle.should_stop = should_stop;
    connection->handle.data = connection;
    if (!sqlite_file_attach(connection->file, &connection->handle, error))
        return NULL;
    return g_steal_pointer(&connection);
}

static void disconnect(void *data) {
    Connection *connection = data;
    sqlite_handle_close(&connection->handle);
    if (connection->has_turn)
        sqlite_file_end_turn(connection->file);
    sqlite_file_detach(connection->file, &connection->handle);
    g_free(connection);
}

static bool refresh(void *data, int64_t deadline_ms) {
    (void)deadline_ms;
    Connection *connection = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&connection->handle.in_use);
    return connection->handle.database;
}

static bool confirm(void *data, SqlCall *call, GError **error) {
    (void)call;
    return sqlite_file_is_in_place(((Connection *)data)->file, error);
}

static void spell_argument(GString *out, const SqlValue *value, size_t index, void *data) {
    (void)index, (void)data;
    bool is_list = value->kind == SQL_VALUE_LIST;
    g_string_append(out, is_list ? "IN (SELECT value FROM json_each(?))" : "?");
}

static sqlite3_stmt *prepare(Connection *connection, const char *text, SqlArgs args,
                             GError **error) {
    sqlite3_stmt *statement = g_hash_table_lookup(connection->handle.statements, text);
    if (statement)
        return statement;
    g_autoptr(GString) spelled = g_string_new(NULL);
    sql_spell_arguments(spelled, text, args, spell_argument, NULL);
    sqlite3 *database = connection->handle.database;
    if (sqlite3_prepare_v2(database, spelled->str, -1, &statement, NULL) != SQLITE_OK) {
        sqlite_fail(database, error);
        return NULL;
    }
    if (g_hash_table_size(connection->handle.statements) >= STATEMENTS_MAX)
        g_hash_table_remove_all(connection->handle.statements);
    g_hash_table_insert(connection->handle.statements, g_strdup(text), statement);
    return statement;
}

static int bind_list(sqlite3_stmt *statement, int place, const SqlValue *list) {
    GString *json = g_string_new("[");
    sql_spell_numbers(json, list->data, list->number);
    g_string_append_c(json, ']');
    return sqlite3_bind_text(statement, place, g_string_free(json, FALSE), -1, g_free);
}

static int bind_value(sqlite3_stmt *statement, int place, const SqlValue *value) {
    switch (value->kind) {
    case SQL_VALUE_NULL:
        return sqlite3_bind_null(statement, place);
    case SQL_VALUE_INT:
        return sqlite3_bind_int64(statement, place, value->number);
    case SQL_VALUE_TEXT:
        return sqlite3_bind_text(statement, place, value->data, (int)value->number, SQLITE_STATIC);
    case SQL_VALUE_BLOB:
        return sqlite3_bind_blob(statement, place, value->data, (int)value->number, SQLITE_STATIC);
    case SQL_VALUE_LIST:
        return bind_list(statement, place, value);
    }
    g_assert_not_reached();
}

static SqlValue value_at(sqlite3_stmt *statement, int column) {
    sqlite3_value *value = sqlite3_column_value(statement, column);
    switch (sqlite3_value_type(value)) {
    case SQLITE_NULL:
        return sql_text(NULL);
    case SQLITE_INTEGER:
    case SQLITE_FLOAT:
        return sql_int(sqlite3_value_int64(value));
    default: {
        const void *bytes = sqlite3_value_blob(value);
        return sql_blob(bytes, sqlite3_value_bytes(value));
    }
    }
}

static bool is_same(const SqlValue *a, const SqlValue *b) {
    return a->kind == b->kind && a->number == b->number && a->data == b->data;
}

/* `bound` is what the statement last ran with, or NULL. Most values of a batch repeat from row
 * to row, and those need not be bound again. */
static bool execute(sqlite3_stmt *statement, SqlArgs args, const SqlValue *bound, SqlRows *rows,
                    GError **error) {
    int status = SQLITE_OK;
    for (size_t i = 0; status == SQLITE_OK && i < args.count; i++)
        if (!bound || !is_same(&bound[i], &args.values[i]))
            status = bind_value(statement, (int)i + 1, &args.values[i]);
    int width = rows ? sqlite3_column_count(statement) : 0;
    if (rows)
        sql_rows_start(rows, width);
    if (status == SQLITE_OK)
        while ((status = sqlite3_step(statement)) == SQLITE_ROW)
            for (int column = 0; column < width; column++)
                sql_rows_add(rows, value_at(statement, column));
    if (status != SQLITE_DONE)
        sqlite_fail(sqlite3_db_handle(statement), error);
    sqlite3_reset(statement);
    return status == SQLITE_DONE;
}

static bool take_turn(Connection *connection, GError **error) {
    if (!connection->has_turn && !sqlite_file_take_turn(connection->file, connection->until_us))
        return error_set(error, BELFRY_ERROR_UNAVAILABLE, "store: another write took too long");
    connection->has_turn = true;
    return true;
}

/* Runs the statement once for each `width` of the call's arguments. */
static bool run_locked(Connection *connection, const char *text, size_t width, SqlCall *call,
                       GError **error) {
    sqlite3 *database = connection->handle.database;
    if (connection->in_transaction && sqlite3_get_autocommit(database))
        return error_set(error, BELFRY_ERROR_UNAVAILABLE, "store: a read took too long");
    sqlite3_stmt *statement =
        prepare(connection, text, (SqlArgs){ call->args.values, width }, error);
    if (!statement || (!sqlite3_stmt_readonly(statement) && !take_turn(connection, error)))
        return false;
    if (connection->has_turn || !connection->in_transaction)
        g_atomic_int_set(&connection->handle.interrupted, false);
    size_t done = 0;
    do {
        SqlArgs args = { width ? call->args.values + done : NULL, width };
        if (!execute(statement, args, done ? args.values - width : NULL, call->rows, error))
            return false;
        done += width;
    } while (done < call->args.count);
    call->changed = sqlite3_changes(database);
    call->serial = sqlite3_last_insert_rowid(database);
    return true;
}

static bool run_repeated(Connection *connection, const char *text, size_t width, SqlCall *call,
                         GError **error) {
    connection->until_us = g_get_monotonic_time() + call->deadline_ms * 1000;
    g_mutex_lock(&connection->handle.in_use);
    if (!connection->handle.database) {
        g_mutex_unlock(&connection->handle.in_use);
        call->broken = true;
        return error_set(error, BELFRY_ERROR_UNAVAILABLE, "store: all output was just discarded");
    }
    bool done = run_locked(connection, text, width, call, error);
    bool in_transaction = !sqlite3_get_autocommit(connection->handle.database);
    bool is_read_only = sqlite3_errcode(connection->handle.database) == SQLITE_READONLY;
    g_mutex_unlock(&connection->handle.in_use);

    /* SQLite itself rolls back after some errors, and what follows must not commit on its own. And
     * a connection that was made while the files were read-only would stay so. */
    call->broken = !done && (is_read_only || (connection->in_transaction && !in_transaction));
    connection->in_transaction = in_transaction;
    if (connection->has_turn && !in_transaction) {
        sqlite_file_end_turn(connection->file);
        connection->has_turn = false;
    }
    return done;
}

static bool run(void *connection, SqlCall *call, GError **error) {
    return run_repeated(connection, call->text, call->args.count, call, error);
}

/* OR FAIL spares SQLite a copy of each page, for undoing half a statement. After an error the
 * transaction is undone anyway, at least to its savepoint. */
static bool insert_in_groups(Connection *connection, const SqlInsert *insert, size_t group_rows,
                             SqlCall *call, GError **error) {
    if (call->args.count == 0)
        return true;
    g_autoptr(GString) text = g_string_sized_new(2048);
    sql_spell_target(g_string_append(text, "INSERT OR FAIL INTO "), insert);
    for (size_t row = 0; row < group_rows; row++) {
        g_string_append(text, row == 0 ? "VALUES (" : ",(");
        for (size_t i = 1; i <= insert->width; i++)
            g_string_append_c(g_string_append_c(text, '?'), i < insert->width ? ',' : ')');
    }
    sql_spell_on_conflict(text, insert, "MAX");
    return run_repeated(connection, text->str, group_rows * insert->width, call, error);
}

static bool insert_rows(void *connection, const SqlInsert *insert, SqlCall *call, GError **error) {
    size_t rest = call->args.count % (ROWS_TOGETHER * insert->width);
    call->args.count -= rest;
    if (!insert_in_groups(connection, insert, ROWS_TOGETHER, call, error))
        return false;
    call->args = (SqlArgs){ call->args.values + call->args.count, rest };
    return insert_in_groups(connection, insert, 1, call, error);
}

/* Rows are best kept in the order of their key, unless they are large. */
static const char *table_options(const SqlTable *table) {
    for (const SqlColumn *column = table->columns; column->name; column++)
        if (column->type == SQL_BLOB || column->type == SQL_TEXT)
            return "";
    return sql_key_width(table) > 1 ? " WITHOUT ROWID" : "";
}

const Driver sqlite_driver = {
    .name = "sqlite",
    .output_apart = true,
    .types = { [SQL_INT] = "INTEGER NOT NULL",
               [SQL_SERIAL] = "INTEGER PRIMARY KEY AUTOINCREMENT",
               [SQL_NAME] = "TEXT",
               [SQL_TEXT] = "TEXT",
               [SQL_BLOB] = "BLOB" },
    .table_options = table_options,
    .damage_query = "SELECT 'the store is damaged: ' || quick_check FROM pragma_quick_check"
                    " WHERE quick_check <> 'ok' LIMIT 5",
    .begin = "BEGIN IMMEDIATE",
    .begin_snapshot = "BEGIN",
    .open = sqlite_folder_open,
    .close = sqlite_folder_close,
    .connect = connect_to,
    .disconnect = disconnect,
    .refresh = refresh,
    .run = run,
    .insert = insert_rows,
    .confirm = confirm,
    .review = sqlite_folder_review,
    .scrub = sqlite_folder_scrub,
    .output_room = sqlite_folder_output_room,
    .shrink_output = sqlite_folder_shrink_output,
    .discard_output = sqlite_folder_discard_output,
};
