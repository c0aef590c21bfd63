#include "store/sql/page.h"

#include "store/sql/spell.h"

/* "a >= ? AND (a > ? OR b > ?)": MySQL would scan for "(a, b) > (?, ?)". */
static void append_after(SqlBuilder *sql, const SqlTable *table, const SqlValue *last) {
    int width = sql_key_width(table);
    for (int i = 0; i < width - 1; i++) {
        const char *name = table->columns[i].name;
        g_string_append_printf(sql->text, "%s >= ? AND (%s > ? OR ", name, name);
        sql_values_add(sql->values, SQL_ARGS(last[i], last[i]));
    }
    sql_append(sql, table->columns[width - 1].name, SQL_NO_ARGS);
    sql_append(sql, " > ?", SQL_ARGS(last[width - 1]));
    for (int i = 0; i < width - 1; i++)
        sql_append(sql, ")", SQL_NO_ARGS);
}

SqlRows *sql_read_page(Store *store, const SqlTable *table, const SqlValue *last, int limit,
                       GError **error) {
    g_auto(SqlBuilder) sql = sql_builder("SELECT ");
    for (const SqlColumn *column = table->columns; column->name; column++)
        g_string_append_printf(sql.text, "%s%s", column->name, column[1].name ? ", " : " FROM ");
    sql_append(&sql, table->name, SQL_NO_ARGS);
    if (last) {
        sql_append(&sql, " WHERE ", SQL_NO_ARGS);
        append_after(&sql, table, last);
    }
    sql_append(&sql, " ORDER BY ", SQL_NO_ARGS);
    sql_spell_key(sql.text, table);
    sql_append(&sql, " LIMIT ?", SQL_ARGS(sql_int(limit)));
    return sql_builder_query(store, &sql, error);
}
