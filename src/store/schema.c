#include "store/schema.h"

#include "model/partition.h"
#include "store/cluster/executors.h"
#include "store/cluster/mend.h"
#include "store/sql/connection.h"

#define MIGRATION_DEADLINE_MS 600000
/* While an ALTER waits for its lock, so does every node that uses the table. */
#define ALTER_DEADLINE_MS 1500

enum {
    ALTER_TRIES = 20
};

/* The columns that dbf48ea's tables lack, each last in its table. Its nodes leave them 0 or NULL.
 */
static const struct {
    const SqlTable *table;
    const char *name;
} added_columns[] = {
    { &nodes_table, "format" },
    { &nodes_table, "lease_ms" },
    { &heartbeats_table, "abilities" },
};

const SqlTable counters_table = {
    .name = "belfry",
    .columns = SQL_COLUMNS({ "name", SQL_NAME }, { "number", SQL_PEAK }),
};

bool counter_read(Store *store, const char *name, int64_t *out, GError **error) {
    return sql_query_int(store, "SELECT number FROM belfry WHERE name = ?",
                         SQL_ARGS(sql_text(name)), out, error);
}

bool counter_add(Store *store, const char *name, int64_t amount, GError **error) {
    if (!sql_exec(store, "UPDATE belfry SET number = number + ? WHERE name = ?",
                  SQL_ARGS(sql_int(amount), sql_text(name)), error))
        return false;
    return sql_changed(store) == 1 ||
           error_set(error, BELFRY_ERROR_UNAVAILABLE,
                     "the table belfry has lost its row '%s', which a node will put back", name);
}

bool counter_raise(Store *store, const char *name, int64_t number, GError **error) {
    return sql_write(store, &counters_table, SQL_UPSERT, SQL_ARGS(sql_text(name), sql_int(number)),
                     error);
}

GPtrArray *schema_tables(void) {
    static const SqlTable *const *const lists[] = {
        definition_tables, ownership_tables, run_tables,   run_index_tables, count_tables,
        access_tables,     audit_tables,     alert_tables, cluster_tables,
    };
    GPtrArray *tables = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const SqlTable *const *table = lists[i]; *table; table++)
            g_ptr_array_add(tables, (void *)*table);
    return tables;
}

static bool is_added(const SqlTable *table, const SqlColumn *column) {
    for (size_t i = 0; i < G_N_ELEMENTS(added_columns); i++)
        if (added_columns[i].table == table && g_str_equal(added_columns[i].name, column->name))
            return true;
    return false;
}

static void spell_column(GString *text, const Driver *driver, const SqlTable *table,
                         const SqlColumn *column) {
    SqlType type = column->type > SQL_BLOB ? SQL_INT : column->type;
    g_string_append_printf(text, "%s %s%s", column->name, driver->types[type],
                           type == SQL_INT && is_added(table, column) ? " DEFAULT 0" : "");
}

static char *table_definition(const Driver *driver, const SqlTable *table) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "CREATE TABLE IF NOT EXISTS %s (", table->name);
    for (const SqlColumn *column = table->columns; column->name; column++) {
        g_string_append(text, column == table->columns ? "" : ", ");
        spell_column(text, driver, table, column);
    }
    if (table->columns[0].type != SQL_SERIAL) {
        g_string_append(text, ", PRIMARY KEY (");
        sql_spell_key(text, table);
        g_string_append_c(text, ')');
    }
    for (size_t i = 0; driver->indexes_inline && i < G_N_ELEMENTS(table->indexes); i++)
        if (table->indexes[i].columns)
            g_string_append_printf(text, ", %sINDEX %s_index_%zu (%s)",
                                   table->indexes[i].unique ? "UNIQUE " : "", table->name, i + 1,
                                   table->indexes[i].columns);
    g_string_append_printf(text, ")%s", driver->table_options ? driver->table_options(table) : "");
    return g_string_free(text, FALSE);
}

bool schema_create_table(Store *store, const SqlTable *table, GError **error) {
    g_autofree char *definition = table_definition(store->driver, table);
    if (!sql_exec(store, definition, SQL_NO_ARGS, error)) {
        g_prefix_error(error, "creating the table %s: ", table->name);
        return false;
    }
    for (size_t i = 0; !store->driver->indexes_inline && i < G_N_ELEMENTS(table->indexes); i++) {
        const SqlIndex *index = &table->indexes[i];
        if (!index->columns)
            break;
        g_autofree char *text = g_strdup_printf(
            "CREATE %sINDEX IF NOT EXISTS %s_index_%zu ON %s (%s)", index->unique ? "UNIQUE " : "",
            table->name, i + 1, table->name, index->columns);
        if (!sql_exec(store, text, SQL_NO_ARGS, error))
            return false;
    }
    return true;
}

static bool create_output_tables(Store *store, GError **error) {
    for (const SqlTable *const *table = output_tables; *table; table++)
        if (!schema_create_table(store_for_output(store), *table, error))
            return false;
    return true;
}

static bool add_first_rows(Store *store, GError **error) {
    static const char *const counters[] = { COUNTER_REVISION, COUNTER_HISTORY };
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
        if (!counter_raise(store, counters[i], 0, error))
            return false;
    g_autoptr(GArray) rows = sql_values_new();
    for (int id = 0; id < PARTITION_COUNT; id++)
        sql_values_add(rows,
                       SQL_ARGS(sql_int(id), sql_text(NULL), sql_int(0), sql_int(0), sql_int(0)));
    return sql_write(store, &partitions_table, SQL_INSERT_IF_ABSENT, sql_values(rows), error);
}

/* MySQL commits each table by itself, so this may run again after it was cut off. A new store has
 * the first format, so that any release can join it. If it is not new, but has lost the row that
 * says its format, it may hold anything. */
static bool create_tables(Store *store, GError **error) {
    g_autoptr(GPtrArray) tables = schema_tables();
    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    if (!transaction)
        return false;
    for (guint i = 0; i < tables->len; i++)
        if (!schema_create_table(store, tables->pdata[i], error))
            return false;
    int64_t is_used = 0;
    return create_output_tables(store, error) &&
           sql_query_int(store, "SELECT 1 FROM definitions LIMIT 1", SQL_NO_ARGS, &is_used,
                         error) &&
           (is_used || add_first_rows(store, error)) &&
           counter_raise(store, COUNTER_FORMAT, is_used ? STORE_FORMAT : STORE_FIRST_FORMAT,
                         error) &&
           sql_commit(transaction, error);
}

/* No two databases say "no such table" or "no such column" alike, but each gives
 * BELFRY_ERROR_FAILED. */
static bool has_column(Store *store, const SqlTable *table, const char *column, bool *out,
                       GError **error) {
    g_autofree char *text = g_strdup_printf("SELECT %s FROM %s WHERE 1 = 0", column, table->name);
    g_autoptr(GError) failure = NULL;
    g_autoptr(SqlRows) rows = sql_query(store, text, SQL_NO_ARGS, &failure);
    *out = rows;
    if (rows || failure->code == BELFRY_ERROR_FAILED)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static bool has_table(Store *store, const SqlTable *table, bool *out, GError **error) {
    return has_column(store, table, "1", out, error);
}

static bool claim_database(Store *store, GError **error) {
    bool found = false;
    if (!has_table(store, &counters_table, &found, error))
        return false;
    if (found)
        return true;
    g_autoptr(GPtrArray) tables = schema_tables();
    for (const SqlTable *const *table = output_tables; *table; table++)
        g_ptr_array_add(tables, (void *)*table);
    for (guint i = 0; i < tables->len; i++) {
        const SqlTable *table = tables->pdata[i];
        if (!has_table(store, table, &found, error))
            return false;
        if (found)
            return error_set(error, BELFRY_ERROR_CONFLICT,
                             "the database has a table '%s' that is not Belfry's; give Belfry a "
                             "database of its own",
                             table->name);
    }
    return schema_create_table(store, &counters_table, error);
}

static bool read_format(Store *store, int64_t *out, GError **error) {
    return counter_read(store, COUNTER_FORMAT, out, error) && format_check(*out, error);
}

bool schema_inspect(Store *store, GError **error) {
    bool found = false;
    int64_t format = 0;
    if (!has_table(store, &counters_table, &found, error) ||
        (found && !read_format(store, &format, error)))
        return false;
    return format > 0 ||
           error_set(error, BELFRY_ERROR_NOT_FOUND, "no node has set up this store yet");
}

bool store_is_migrated(Store *store, bool *out, GError **error) {
    g_autoptr(GPtrArray) tables = schema_tables();
    *out = true;
    for (guint i = 0; *out && i < tables->len; i++) {
        const SqlTable *table = tables->pdata[i];
        if (!has_column(store, table, table->columns[sql_table_width(table) - 1].name, out, error))
            return false;
    }
    return true;
}

static bool try_to_add_column(Store *store, const SqlTable *table, const SqlColumn *column,
                              GError **error) {
    bool found = false;
    if (!has_column(store, table, column->name, &found, error))
        return false;
    if (found)
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "ALTER TABLE %s ADD COLUMN ", table->name);
    spell_column(text, store->driver, table, column);
    store_set_deadline(store, ALTER_DEADLINE_MS);
    bool added = sql_exec(store, text->str, SQL_NO_ARGS, error);
    store_set_deadline(store, MIGRATION_DEADLINE_MS);
    return added;
}

static bool add_column(Store *store, const SqlTable *table, const SqlColumn *column,
                       GError **error) {
    for (int tries = 1;; tries++) {
        g_autoptr(GError) failure = NULL;
        if (try_to_add_column(store, table, column, &failure))
            return true;
        if (failure->code != BELFRY_ERROR_UNAVAILABLE || tries == ALTER_TRIES) {
            g_propagate_prefixed_error(error, g_steal_pointer(&failure),
                                       "adding the column %s.%s, for which the account must own "
                                       "the table or have ALTER on it: ",
                                       table->name, column->name);
            return false;
        }
        g_warning("adding the column %s.%s has to wait: %s", table->name, column->name,
                  failure->message);
        g_usleep(ALTER_DEADLINE_MS * 1000UL);
    }
}

/* A table that backups hold is never made anew: that would hide the loss of its rows. */
static bool complete_table(Store *store, const SqlTable *table, GError **error) {
    bool found = true;
    if (table->transient && !has_table(store, table, &found, error))
        return false;
    if (!found) {
        g_message("adding the table %s to the store", table->name);
        return schema_create_table(store, table, error);
    }
    for (const SqlColumn *column = table->columns; column->name; column++)
        if (is_added(table, column) && !add_column(store, table, column, error))
            return false;
    return true;
}

/* It only adds, and leaves the format alone, so nodes of earlier releases go on beside it. */
static bool migrate(Store *store, GError **error) {
    int64_t format = 0;
    if (!claim_database(store, error) || !read_format(store, &format, error) ||
        (format == 0 && !create_tables(store, error)))
        return false;
    g_autoptr(GPtrArray) tables = schema_tables();
    for (guint i = 0; i < tables->len; i++)
        if (!complete_table(store, tables->pdata[i], error))
            return false;
    return store_mend_revision(store, error);
}

bool schema_prepare(Store *store, GError **error) {
    const Driver *driver = store->driver;
    store_set_deadline(store, MIGRATION_DEADLINE_MS);
    if (!driver->shared) /* The file of output may be deleted to make room. */
        return migrate(store, error) && create_output_tables(store, error);

    int64_t locked = 0;
    if (!sql_query_int(store, driver->lock_schema, SQL_NO_ARGS, &locked, error))
        return false;
    if (!locked)
        return error_set(error, BELFRY_ERROR_UNAVAILABLE, "another node is migrating the store");
    bool done = migrate(store, error);
    store_disconnect(store); /* Which releases the lock. */
    return done;
}
