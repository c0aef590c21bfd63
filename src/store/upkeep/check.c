/* check.c: looks for what is wrong with a store. */
#include "store/definitions/unreadable.h"
#include "store/sql/connection.h"

#define CHECK_DEADLINE_MS 3600000

static bool check_database(Store *store, GPtrArray *problems, GError **error) {
    if (!store->driver->damage_query)
        return true;
    g_autoptr(GError) failure = NULL;
    g_auto(GStrv) found =
        sql_query_texts(store, store->driver->damage_query, SQL_NO_ARGS, &failure);
    for (GStrv problem = found; problem && *problem; problem++)
        g_ptr_array_add(problems, g_strdelimit(g_strdup(*problem), "\n", ' '));
    if (found)
        return true;
    if (failure->code != BELFRY_ERROR_FAILED) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    /* Some damage stops the check itself. */
    g_ptr_array_add(problems, g_strconcat("the store is damaged: ", failure->message, NULL));
    return true;
}

bool store_check(Store *store, GPtrArray *problems, GError **error) {
    store_set_deadline(store, CHECK_DEADLINE_MS);
    return check_database(store, problems, error) &&
           store_check_definitions(store, problems, error);
}
