#include "store/history/firing_keys.h"

#include "store/schema/tables.h"

static bool look_up_some(Store *store, FiringKey *keys, size_t count, GError **error) {
    const char *names[SQL_TEXTS_MAX];
    for (size_t i = 0; i < count; i++)
        names[i] = keys[i].name;
    g_auto(SqlBuilder) sql = sql_builder(
        "SELECT name, firing, digest, due_ms, ended_ms FROM firing_keys WHERE name IN ");
    sql_append_texts(&sql, names, count);
    g_autoptr(SqlRows) rows = sql_builder_query(store, &sql, error);
    while (rows && sql_next(rows))
        for (FiringKey *key = keys; key < keys + count; key++)
            if (sql_int_at(rows, 1) > key->firing && g_str_equal(key->name, sql_text_at(rows, 0)))
                *key = (FiringKey){ key->name, sql_int_at(rows, 1), sql_int_at(rows, 2),
                                    sql_int_at(rows, 3), sql_int_at(rows, 4) };
    return rows;
}

bool store_look_up_keys(Store *store, GArray *keys, GError **error) {
    for (guint start = 0; start < keys->len; start += SQL_TEXTS_MAX)
        if (!look_up_some(store, &g_array_index(keys, FiringKey, start),
                          MIN(keys->len - start, SQL_TEXTS_MAX), error))
            return false;
    return true;
}

bool store_find_keyed_firing(Store *store, int32_t job_id, const char *key, int64_t *out,
                             GError **error) {
    g_autofree char *name = firing_key_name(job_id, key);
    FiringKey found = { .name = name };
    if (!look_up_some(store, &found, 1, error))
        return false;
    *out = found.firing;
    return true;
}

bool firing_keys_write(Store *store, const Batch *batch, SqlWrite how, GError **error) {
    g_autoptr(GArray) rows = sql_values_new();
    for (guint i = 0; i < batch->new_keys->len; i++) {
        const FiringKey *key = &g_array_index(batch->new_keys, FiringKey, i);
        sql_values_add(rows, SQL_ARGS(sql_int(key->firing), sql_text(key->name),
                                      sql_int(key->digest), sql_int(key->due_ms), sql_int(0)));
    }
    if (!sql_write(store, &firing_keys_table, how, sql_values(rows), error))
        return false;
    for (guint start = 0; start < batch->ended_keys->len; start += SQL_LIST_MAX)
        if (!sql_exec(store, "UPDATE firing_keys SET ended_ms = ? WHERE firing IN ??",
                      SQL_ARGS(sql_int(batch->keys_ended_ms), sql_page(batch->ended_keys, start)),
                      error))
            return false;
    for (guint start = 0; start < batch->freed_keys->len; start += SQL_LIST_MAX)
        if (!sql_exec(store, "DELETE FROM firing_keys WHERE firing IN ??",
                      SQL_ARGS(sql_page(batch->freed_keys, start)), error))
            return false;
    return true;
}

bool firing_keys_trim(Store *store, int64_t now_ms, int limit, int64_t *out_count, GError **error) {
    g_autoptr(GArray) firings = sql_query_ints(
        store, "SELECT firing FROM firing_keys WHERE ended_ms > 0 AND ended_ms < ? LIMIT ?",
        SQL_ARGS(sql_int(now_ms - FIRING_KEY_KEPT_MS), sql_int(limit)), error);
    if (!firings)
        return false;
    *out_count = firings->len;
    return firings->len == 0 || sql_exec(store, "DELETE FROM firing_keys WHERE firing IN ??",
                                         SQL_ARGS(sql_array(firings)), error);
}

bool store_settle_restored_triggers(Store *store, int64_t now_ms, GError **error) {
    return sql_exec(store,
                    "DELETE FROM delayed_runs"
                    " WHERE EXISTS (SELECT 1 FROM history WHERE history.id = delayed_runs.id)",
                    SQL_NO_ARGS, error) &&
           sql_exec(store,
                    "UPDATE firing_keys SET ended_ms = ? WHERE ended_ms = 0 AND NOT EXISTS"
                    " (SELECT 1 FROM delayed_runs WHERE delayed_runs.id = firing_keys.firing)",
                    SQL_ARGS(sql_int(now_ms)), error);
}
