#include "store/open/migrate.h"

#include "model/partition.h"
#include "store/cluster/mend.h"
#include "store/format.h"
#include "store/keys/key_change.h"
#include "store/schema/counters.h"
#include "store/schema/create.h"
#include "store/schema/tables.h"
#include "store/sql/connection.h"

#define MIGRATION_DEADLINE_MS 600000
/* While an ALTER waits for its lock, so does every node that uses the table. */
#define ALTER_DEADLINE_MS 1500

enum {
    ALTER_TRIES = 20
};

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

/* MySQL commits each table by itself, so this may run again after it was cut off. A new store
 * has the first format, so that any release can join it. A used store that has lost its format's
 * row may hold anything, so it gets the latest. */
static bool create_tables(Store *store, GError **error) {
    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    if (!transaction)
        return false;
    for (guint i = 0; main_tables[i]; i++)
        if (!schema_create_table(store, main_tables[i], error))
            return false;
    int64_t is_used = 0;
    return schema_create_output_tables(store, error) &&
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

static bool check_absent(Store *store, const SqlTable *const *tables, GError **error) {
    for (bool found = false; *tables; tables++) {
        if (!has_table(store, *tables, &found, error))
            return false;
        if (found)
            return error_set(error, BELFRY_ERROR_CONFLICT,
                             "the database has a table '%s' that is not Belfry's; give Belfry a "
                             "database of its own",
                             (*tables)->name);
    }
    return true;
}

static bool claim_database(Store *store, GError **error) {
    bool found = false;
    if (!has_table(store, &counters_table, &found, error))
        return false;
    if (found)
        return true;
    return check_absent(store, main_tables, error) && check_absent(store, output_tables, error) &&
           schema_create_table(store, &counters_table, error);
}

/* Refuses a store that this process could not read. */
static bool read_format(Store *store, int64_t *out, GError **error) {
    return counter_read(store, COUNTER_FORMAT, out, error) && format_check(*out, error) &&
           (*out <= STORE_FIRST_FORMAT || store_check_key(store, error));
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
    *out = true;
    for (guint i = 0; *out && main_tables[i]; i++) {
        const SqlTable *table = main_tables[i];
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
    store_set_deadline(store, ALTER_DEADLINE_MS);
    bool added = schema_add_column(store, table, column, error);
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

/* A table of the first release that backups hold is never made anew: that would hide the loss of
 * its rows. */
static bool complete_table(Store *store, const SqlTable *table, GError **error) {
    bool found = true;
    if ((table->transient || schema_is_added_table(table)) &&
        !has_table(store, table, &found, error))
        return false;
    if (!found) {
        g_message("adding the table %s to the store", table->name);
        return schema_create_table(store, table, error);
    }
    for (const SqlColumn *column = table->columns; column->name; column++)
        if (schema_is_added_column(table, column) && !add_column(store, table, column, error))
            return false;
    return true;
}

/* A migration only adds, and leaves the format alone, so that nodes of earlier releases go on. */
static bool migrate(Store *store, GError **error) {
    int64_t format = 0;
    if (!claim_database(store, error) || !read_format(store, &format, error) ||
        (format == 0 && !(create_tables(store, error) && store_check_key(store, error))))
        return false;
    for (guint i = 0; main_tables[i]; i++)
        if (!complete_table(store, main_tables[i], error))
            return false;
    return store_mend_revision(store, error);
}

bool schema_prepare(Store *store, GError **error) {
    const Driver *driver = store->driver;
    store_set_deadline(store, MIGRATION_DEADLINE_MS);
    if (!driver->shared) /* The file of output may be deleted to make room. */
        return migrate(store, error) && schema_create_output_tables(store, error);

    int64_t locked = 0;
    if (!sql_query_int(store, driver->lock_schema, SQL_NO_ARGS, &locked, error))
        return false;
    if (!locked)
        return error_set(error, BELFRY_ERROR_UNAVAILABLE, "another node is migrating the store");
    bool done = migrate(store, error);
    store_disconnect(store); /* That releases the schema's lock. */
    return done;
}
