#include "store/format.h"

#include "store/schema/counters.h"
#include "store/sql/connection.h"

bool format_check(int64_t format, GError **error) {
    return (format >= 0 && format <= STORE_FORMAT) ||
           error_set(error, BELFRY_ERROR_CONFLICT,
                     "the store has format %" G_GINT64_FORMAT ", written by a newer Belfry; "
                     "version " BELFRY_VERSION " reads up to format %d",
                     format, STORE_FORMAT);
}

bool store_format(Store *store, int64_t *out, GError **error) {
    if (!counter_read(store, COUNTER_FORMAT, out, error))
        return false;
    return *out > 0 ||
           error_set(error, BELFRY_ERROR_UNAVAILABLE,
                     "the table belfry has lost its row 'format', which a node will put back");
}

/* A node that has died still counts, until the others have removed its row. */
bool store_check_nodes(Store *store, int64_t format, const char *what, GError **error) {
    if (!store->driver->shared) /* It is locked, so any other node that it lists is dead. */
        return true;
    g_auto(GStrv) nodes = sql_query_texts(
        store, "SELECT COALESCE(name, '') FROM nodes WHERE format < ? ORDER BY id LIMIT 1000",
        SQL_ARGS(sql_int(format)), error);
    if (!nodes)
        return false;
    unsigned behind = g_strv_length(nodes);
    g_autofree char *names = g_strjoinv("', '", nodes);
    return behind == 0 ||
           error_set(error, BELFRY_ERROR_CONFLICT,
                     "%s needs a later release than the %s '%s' %s; upgrade or stop %s first", what,
                     behind == 1 ? "node" : "nodes", names, behind == 1 ? "runs" : "run",
                     behind == 1 ? "it" : "them");
}

bool store_require_format(Store *store, int64_t format, const char *what, GError **error) {
    g_assert(format <= STORE_FORMAT);
    if (format <= STORE_FIRST_FORMAT)
        return true;
    return store_check_nodes(store, format, what, error) &&
           counter_raise(store, COUNTER_FORMAT, format, error);
}

bool store_raise_format(Store *store, int64_t format, const char *what, GError **error) {
    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    return transaction && store_require_format(store, format, what, error) &&
           sql_commit(transaction, error);
}
