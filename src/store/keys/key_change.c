#include "store/keys/key_change.h"

#include "store/format.h"
#include "store/schema/counters.h"
#include "store/schema/tables.h"
#include "store/sql/connection.h"
#include "store/sql/page.h"

#define SCRUB_DEADLINE_MS 3600000
#define FROM_THE_CLEAR 1 /* As COUNTER_OLD_KEY, where 0 means that no change is under way. */

enum {
    SEALED_FORMAT = 2,
    PAGE_ROWS = 250,
};

static const struct {
    const SqlTable *table;
    const char *column;
} sealed_columns[] = {
    { &definitions_table, "spec" },
    { &jobs_table, "spec" },
    { &job_versions_table, "spec" },
    { &audit_table, "fields" },
};

struct KeyChange {
    size_t table;
    SqlRows *page;
    SqlValue *last; /* The last row of `page`, or NULL at a table's start. */
    bool has_told_of_wait;
};

int sealed_column(const SqlTable *table) {
    for (size_t i = 0; i < G_N_ELEMENTS(sealed_columns); i++)
        for (int j = 0; sealed_columns[i].table == table && table->columns[j].name; j++)
            if (g_str_equal(table->columns[j].name, sealed_columns[i].column))
                return j;
    return -1;
}

bool keyring_check(const Keyring *keyring, int64_t key_id, int64_t old_id, const char *what,
                   GError **error) {
    if (!keyring_find(keyring, key_id) && !keyring->wanted.id && !keyring->old.id)
        return error_set(error, BELFRY_ERROR_CONFLICT,
                         "%s is encrypted, and BELFRY_STORE_KEY is not set; set it, or name its "
                         "file in BELFRY_STORE_KEY_FILE",
                         what);
    if (!keyring_find(keyring, key_id))
        return error_set(error, BELFRY_ERROR_CONFLICT,
                         "BELFRY_STORE_KEY is not the key that %s is encrypted with; to change the "
                         "key, also give the present one as BELFRY_STORE_OLD_KEY",
                         what);
    return old_id == FROM_THE_CLEAR || keyring_find(keyring, old_id) ||
           error_set(error, BELFRY_ERROR_CONFLICT,
                     "a part of %s is still encrypted with the key before this one; give that as "
                     "BELFRY_STORE_OLD_KEY",
                     what);
}

typedef struct {
    int64_t key_id, old_id;
} Keys;

/* One query, since a change writes both at once. */
static bool read_keys(Store *store, Keys *out, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store, "SELECT name, number FROM belfry WHERE name IN (?, ?)",
                  SQL_ARGS(sql_text(COUNTER_KEY), sql_text(COUNTER_OLD_KEY)), error);
    *out = (Keys){ 0 };
    while (rows && sql_next(rows))
        *(g_str_equal(sql_text_at(rows, 0), COUNTER_KEY) ? &out->key_id : &out->old_id) =
            sql_int_at(rows, 1);
    return rows;
}

static bool write_keys(Store *store, Keys keys, GError **error) {
    return (!keys.key_id || store_require_format(store, SEALED_FORMAT, "encryption", error)) &&
           sql_exec(store, "DELETE FROM belfry WHERE name IN (?, ?)",
                    SQL_ARGS(sql_text(COUNTER_KEY), sql_text(COUNTER_OLD_KEY)), error) &&
           (!keys.key_id || counter_raise(store, COUNTER_KEY, keys.key_id, error)) &&
           (!keys.old_id || counter_raise(store, COUNTER_OLD_KEY, keys.old_id, error));
}

/* If the store has lost its counter, its definitions still name their key. */
bool store_check_key(Store *store, GError **error) {
    Keys keys;
    if (!read_keys(store, &keys, error))
        return false;
    if (keys.key_id || keys.old_id)
        return keyring_check(store->keyring, keys.key_id, keys.old_id, "the store", error);
    g_auto(GStrv) sealed =
        sql_query_texts(store, "SELECT spec FROM definitions WHERE spec LIKE 'sealed:%' LIMIT 1",
                        SQL_NO_ARGS, error);
    return sealed && keyring_check(store->keyring, sealed_by(sealed[0]), 0, "the store", error);
}

bool store_start_with_key(Store *store, GError **error) {
    return write_keys(store, (Keys){ .key_id = store_wanted_key(store) }, error);
}

KeyChange *key_change_new(void) {
    return g_new0(KeyChange, 1);
}

static void go_to_table(KeyChange *change, size_t table) {
    g_clear_pointer(&change->page, sql_rows_free);
    g_clear_pointer(&change->last, g_free);
    change->table = table;
}

void key_change_free(KeyChange *change) {
    if (change)
        go_to_table(change, 0);
    g_free(change);
}

/* A store that is not shared is locked, so any other node that it lists is dead. */
static bool all_nodes_agree(KeyChange *change, Store *store, bool *out, GError **error) {
    *out = !store->driver->shared;
    if (*out)
        return true;
    g_auto(GStrv) nodes = sql_query_texts(
        store, "SELECT COALESCE(name, '') FROM nodes WHERE key_id <> ? ORDER BY id LIMIT 1000",
        SQL_ARGS(sql_int(store_wanted_key(store))), error);
    if (!nodes)
        return false;
    *out = !nodes[0];
    if (*out || change->has_told_of_wait)
        return true;
    change->has_told_of_wait = true;
    g_autofree char *names = g_strjoinv("', '", nodes);
    g_message("the store does not use this node's BELFRY_STORE_KEY yet; it will once these nodes "
              "have the same, or have stopped: '%s'",
              names);
    return true;
}

static bool begin(KeyChange *change, Store *store, Keys keys, GError **error) {
    int64_t wanted = store_wanted_key(store);
    go_to_table(change, 0);
    return write_keys(store, (Keys){ wanted, keys.key_id ? keys.key_id : FROM_THE_CLEAR }, error);
}

/* What cannot be opened is left as it is. It is a stand-in already, which says so. */
static bool convert_row(Store *store, const SqlTable *table, const SqlValue *row, GError **error) {
    const SealKey *key = &store->keyring->wanted;
    int column = sealed_column(table);
    const char *stored = row[column].data;
    g_autofree char *text =
        stored && sealed_by(stored) != key->id ? keyring_open(store->keyring, stored, NULL) : NULL;
    if (!text)
        return true;
    g_autofree char *converted = seal_if_keyed(key, text);
    g_auto(SqlBuilder) sql = sql_builder("");
    g_string_printf(sql.text, "UPDATE %s SET %s", table->name, table->columns[column].name);
    sql_append(&sql, " = ?", SQL_ARGS(sql_text(converted)));
    for (int i = 0; i < sql_key_width(table); i++) {
        g_string_append_printf(sql.text, " %s %s", i ? "AND" : "WHERE", table->columns[i].name);
        sql_append(&sql, " = ?", SQL_ARGS(row[i]));
    }
    return sql_exec(store, sql.text->str, sql_values(sql.values), error);
}

static bool convert_page(KeyChange *change, Store *store, GError **error) {
    const SqlTable *table = sealed_columns[change->table].table;
    SqlRows *page = sql_read_page(store, table, change->last, PAGE_ROWS, error);
    if (!page)
        return false;
    go_to_table(change, change->table);
    change->page = page;
    change->last = g_new(SqlValue, sql_table_width(table));
    while (sql_next(page)) {
        sql_row_values(page, table, change->last);
        if (!convert_row(store, table, change->last, error))
            return false;
    }
    if (sql_row_count(page) < PAGE_ROWS)
        go_to_table(change, change->table + 1);
    return true;
}

static bool scrub(Store *store, GError **error) {
    int64_t deadline_ms = store->deadline_ms;
    store_set_deadline(store, SCRUB_DEADLINE_MS);
    bool done = !store->driver->scrub || store->driver->scrub(store, error);
    store_set_deadline(store, deadline_ms);
    if (!done)
        g_prefix_error(error, "writing the store anew, which needs twice its size in free space: ");
    return done;
}

/* The lock is that of edits, so none writes with the old key behind a page that is done. */
static bool advance(KeyChange *change, Store *store, GError **error) {
    bool is_converted = change->table == G_N_ELEMENTS(sealed_columns);
    if (is_converted && !scrub(store, error))
        return false;
    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    Keys keys;
    if (!transaction || !counter_add(store, COUNTER_REVISION, 0, error) ||
        !read_keys(store, &keys, error) ||
        !keyring_check(store->keyring, keys.key_id, keys.old_id, "the store", error))
        return false;
    if (keys.key_id != store_wanted_key(store))
        return begin(change, store, keys, error) && sql_commit(transaction, error);
    if (!is_converted) {
        sql_defer(transaction);
        return convert_page(change, store, error) && sql_commit(transaction, error);
    }
    if (!write_keys(store, (Keys){ .key_id = keys.key_id }, error) ||
        !sql_commit(transaction, error))
        return false;
    g_message("%s", keys.key_id ? "the store is now encrypted with BELFRY_STORE_KEY alone"
                                : "the store is no longer encrypted");
    return true;
}

bool key_change_step(KeyChange *change, Store *store, bool *more, GError **error) {
    Keys keys;
    if (store->keyring->is_settled)
        return true;
    if (!read_keys(store, &keys, error))
        return false;
    bool may_go_on = keys.key_id == store_wanted_key(store);
    if (may_go_on && !keys.old_id) {
        store->keyring->is_settled = true;
        return true;
    }
    if (!may_go_on && !all_nodes_agree(change, store, &may_go_on, error))
        return false;
    if (may_go_on && !advance(change, store, error)) {
        go_to_table(change, 0);
        g_prefix_error(error, "changing the store's key: ");
        return false;
    }
    *more |= may_go_on;
    return true;
}

bool store_change_key(Store *store, GError **error) {
    g_autoptr(KeyChange) change = key_change_new();
    for (bool more = true; more;) {
        more = false;
        if (!key_change_step(change, store, &more, error))
            return false;
    }
    return true;
}
