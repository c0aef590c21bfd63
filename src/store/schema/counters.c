#include "store/schema/counters.h"

#include "store/schema/tables.h"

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

bool counter_set(Store *store, const char *name, int64_t number, GError **error) {
    return counter_raise(store, name, number, error) &&
           sql_exec(store, "UPDATE belfry SET number = ? WHERE name = ?",
                    SQL_ARGS(sql_int(number), sql_text(name)), error);
}
