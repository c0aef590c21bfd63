#include "store/schema/create.h"

#include "store/schema/tables.h"
#include "store/sql/connection.h"
#include "store/sql/spell.h"

static void spell_column(GString *text, const Driver *driver, const SqlTable *table,
                         const SqlColumn *column) {
    SqlType type = column->type > SQL_BLOB ? SQL_INT : column->type;
    g_string_append_printf(text, "%s %s%s", column->name, driver->types[type],
                           type == SQL_INT && schema_is_added_column(table, column) ? " DEFAULT 0"
                                                                                    : "");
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

bool schema_create_output_tables(Store *store, GError **error) {
    for (const SqlTable *const *table = output_tables; *table; table++)
        if (!schema_create_table(store_for_output(store), *table, error))
            return false;
    return true;
}

bool schema_add_column(Store *store, const SqlTable *table, const SqlColumn *column,
                       GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "ALTER TABLE %s ADD COLUMN ", table->name);
    spell_column(text, store->driver, table, column);
    return sql_exec(store, text->str, SQL_NO_ARGS, error);
}
