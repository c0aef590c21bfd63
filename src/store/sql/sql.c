/* sql.c: statements and transactions. */
#include "store/sql/sql.h"

#include "store/sql/connection.h"

struct SqlTransaction {
    Store *store; /* NULL once it is committed. */
    bool writes;
};

void store_disconnect(Store *store) {
    g_clear_pointer(&store->connection, store->driver->disconnect);
}

/* The server may never have learnt that the last connection was given up, and would keep its
 * locks from this very node. So the new connection ends the old one. */
static bool reconnect(Store *store, GError **error) {
    ConnectOptions options = { store->file, store->deadline_ms, store->node,
                               g_random_int_range(1, INT32_MAX) };
    store->connection = store->driver->connect(store->site, &options, error);
    if (store->connection && store->mark && store->driver->shared) {
        g_autoptr(GError) failure = NULL;
        store->depth++; /* Keeps a loss of the new connection from reconnecting again. */
        if (!store->driver->end_connections(store, store->node, store->mark, &failure))
            g_debug("ending a lost connection: %s", failure->message);
        store->depth--;
        store->doomed = false;
        if (!store->connection)
            g_propagate_error(error, g_steal_pointer(&failure));
    }
    if (store->connection)
        store->mark = options.mark;
    return store->connection;
}

/* A transaction never gets a new connection: its rest would commit without its start. */
static bool ensure_connected(Store *store, GError **error) {
    const Driver *driver = store->driver;
    if (store->depth > 0)
        return store->connection ||
               error_set(error, BELFRY_ERROR_UNAVAILABLE, "store: the transaction was cut off");
    if (store->connection && driver->refresh &&
        !driver->refresh(store->connection, store->deadline_ms))
        store_disconnect(store);
    return store->connection || reconnect(store, error);
}

/* A server fails the whole transaction for one text that is not UTF-8. Returns what holds the
 * repaired arguments, or NULL if all were sound. */
static GPtrArray *repair_texts(SqlArgs *args) {
    GPtrArray *kept = NULL;
    SqlValue *copy = NULL;
    for (size_t i = 0; i < args->count; i++) {
        const SqlValue *value = &args->values[i];
        if (value->kind != SQL_VALUE_TEXT || g_utf8_validate_len(value->data, value->number, NULL))
            continue;
        if (!kept) {
            kept = g_ptr_array_new_with_free_func(g_free);
            args->values = copy = g_memdup2(args->values, args->count * sizeof(SqlValue));
            g_ptr_array_add(kept, copy);
        }
        char *repaired = g_utf8_make_valid(value->data, value->number);
        g_ptr_array_add(kept, repaired);
        copy[i] = sql_text(repaired);
    }
    return kept;
}

static bool perform(Store *store, const SqlInsert *insert, SqlCall *call, GError **error) {
    if (!ensure_connected(store, error))
        return false;
    g_autoptr(GPtrArray) repaired = repair_texts(&call->args);
    call->deadline_ms = store->deadline_ms;
    bool done = insert ? store->driver->insert(store->connection, insert, call, error)
                       : store->driver->run(store->connection, call, error);
    if (!done && call->broken)
        store_disconnect(store);
    store->doomed |= !done && store->depth > 0;
    store->changed = call->changed;
    return done;
}

/* Asks the driver whether the last commit will last. If not, its outcome is as open as after a
 * lost reply. */
static bool confirm(Store *store, GError **error) {
    SqlCall call = { .deadline_ms = store->deadline_ms };
    if (!store->driver->confirm || store->driver->confirm(store->connection, &call, error))
        return true;
    if (call.broken)
        store_disconnect(store);
    return false;
}

static bool perform_write(Store *store, const SqlInsert *insert, SqlCall *call, GError **error) {
    return perform(store, insert, call, error) && (store->depth > 0 || confirm(store, error));
}

SqlRows *sql_query(Store *store, const char *text, SqlArgs args, GError **error) {
    g_autoptr(SqlRows) rows = sql_rows_new();
    SqlCall call = { .text = text, .args = args, .rows = rows };
    return perform(store, NULL, &call, error) ? g_steal_pointer(&rows) : NULL;
}

bool sql_query_int(Store *store, const char *text, SqlArgs args, int64_t *out, GError **error) {
    g_autoptr(SqlRows) rows = sql_query(store, text, args, error);
    if (rows)
        *out = sql_next(rows) ? sql_int_at(rows, 0) : 0;
    return rows;
}

GArray *sql_query_ints(Store *store, const char *text, SqlArgs args, GError **error) {
    g_autoptr(SqlRows) rows = sql_query(store, text, args, error);
    if (!rows)
        return NULL;
    GArray *numbers = g_array_sized_new(FALSE, FALSE, sizeof(int64_t), sql_row_count(rows));
    while (sql_next(rows)) {
        int64_t number = sql_int_at(rows, 0);
        g_array_append_val(numbers, number);
    }
    return numbers;
}

GStrv sql_query_texts(Store *store, const char *text, SqlArgs args, GError **error) {
    g_autoptr(SqlRows) rows = sql_query(store, text, args, error);
    if (!rows)
        return NULL;
    GStrv texts = g_new0(char *, sql_row_count(rows) + 1);
    for (size_t i = 0; sql_next(rows); i++)
        texts[i] = g_strdup(sql_text_at(rows, 0));
    return texts;
}

bool sql_exec(Store *store, const char *text, SqlArgs args, GError **error) {
    SqlCall call = { .text = text, .args = args, .deferred = store->deferring };
    return perform_write(store, NULL, &call, error);
}

int64_t sql_changed(const Store *store) {
    return store->changed;
}

static SqlInsert insert_into(const SqlTable *table, SqlWrite how) {
    size_t skipped = table->columns[0].type == SQL_SERIAL;
    return (SqlInsert){ .table = table,
                        .how = how,
                        .columns = table->columns + skipped,
                        .width = sql_table_width(table) - skipped };
}

static bool write_rows(Store *store, const SqlInsert *insert, SqlArgs rows, GError **error) {
    g_assert(rows.count % insert->width == 0);
    if (rows.count == 0)
        return true;
    SqlCall call = { .args = rows, .deferred = store->deferring };
    if (store->depth > 0 || rows.count == insert->width)
        return perform_write(store, insert, &call, error);
    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    call.deferred = true;
    return transaction && perform(store, insert, &call, error) && sql_commit(transaction, error);
}

bool sql_write(Store *store, const SqlTable *table, SqlWrite how, SqlArgs rows, GError **error) {
    bool is_all_key = sql_table_width(table) == (size_t)sql_key_width(table);
    SqlInsert insert =
        insert_into(table, how == SQL_UPSERT && is_all_key ? SQL_INSERT_IF_ABSENT : how);
    return write_rows(store, &insert, rows, error);
}

bool sql_write_numbered(Store *store, const SqlTable *table, SqlArgs rows, GError **error) {
    SqlInsert insert = { .table = table,
                         .columns = table->columns,
                         .width = sql_table_width(table) };
    return write_rows(store, &insert, rows, error);
}

bool sql_insert_numbered(Store *store, const SqlTable *table, SqlArgs row, int64_t *out_key,
                         GError **error) {
    SqlInsert insert = insert_into(table, SQL_INSERT);
    g_assert(row.count == insert.width);
    insert.wants_serial = true;
    SqlCall call = { .args = row };
    if (!perform_write(store, &insert, &call, error))
        return false;
    *out_key = call.serial;
    return true;
}

static SqlTransaction *begin(Store *store, const char *text, GError **error) {
    SqlCall call = { .text = text, .deferred = true };
    if (store->depth == 0 && !perform(store, NULL, &call, error))
        return NULL;
    store->depth++;
    SqlTransaction *transaction = g_new(SqlTransaction, 1);
    *transaction = (SqlTransaction){ .store = store };
    return transaction;
}

SqlTransaction *sql_begin(Store *store, GError **error) {
    SqlTransaction *transaction = begin(store, store->driver->begin, error);
    if (transaction)
        transaction->writes = true;
    return transaction;
}

SqlTransaction *sql_begin_snapshot(Store *store, GError **error) {
    return begin(store, store->driver->begin_snapshot, error);
}

void sql_defer(SqlTransaction *transaction) {
    /* An inner transaction defers nothing: the outer one's owner may count on sql_changed. */
    transaction->store->deferring |= transaction->store->depth == 1;
}

bool sql_save(Store *store, GError **error) {
    return sql_exec(store, "SAVEPOINT attempt", SQL_NO_ARGS, error);
}

bool sql_undo(Store *store, GError **error) {
    store->doomed = false;
    return sql_exec(store, "ROLLBACK TO SAVEPOINT attempt", SQL_NO_ARGS, error);
}

static void leave(SqlTransaction *transaction) {
    Store *store = g_steal_pointer(&transaction->store);
    if (--store->depth == 0)
        store->deferring = store->doomed = false;
}

bool sql_commit(SqlTransaction *transaction, GError **error) {
    Store *store = transaction->store;
    if (store->doomed)
        return error_set(error, BELFRY_ERROR_FAILED, "store: a part of the transaction failed");
    if (store->depth == 1 && !perform(store, NULL, &(SqlCall){ .text = "COMMIT" }, error))
        return false;
    leave(transaction);
    return store->depth > 0 || !transaction->writes || confirm(store, error);
}

void sql_transaction_free(SqlTransaction *transaction) {
    if (!transaction)
        return;
    Store *store = transaction->store;
    if (store) {
        store->doomed |= transaction->writes;
        if (store->depth == 1 && !perform(store, NULL, &(SqlCall){ .text = "ROLLBACK" }, NULL))
            store_disconnect(store);
        leave(transaction);
    }
    g_free(transaction);
}
