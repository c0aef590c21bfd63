#include "store/cluster/executors.h"

#include "store/schema/tables.h"

#include <stdlib.h>

void heartbeat_clear(Heartbeat *beat) {
    g_clear_pointer(&beat->executor, executor_unref);
    g_clear_pointer(&beat->key, g_free);
}

GArray *heartbeat_array_new(void) {
    GArray *beats = g_array_new(false, false, sizeof(Heartbeat));
    g_array_set_clear_func(beats, (GDestroyNotify)heartbeat_clear);
    return beats;
}

bool store_write_heartbeats(Store *store, const char *node, const GArray *beats, int64_t now_ms,
                            GError **error) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(free);
    g_autoptr(GArray) values = sql_values_new();
    for (unsigned i = 0; i < beats->len; i++) {
        const Heartbeat *beat = &g_array_index(beats, Heartbeat, i);
        json_auto_t *json = executor_to_json(beat->executor);
        char *id = g_strdup_printf("%s %d %s", node, beat->executor->app_id, beat->key);
        char *executor = json_dumps(json, JSON_COMPACT);
        g_ptr_array_add(texts, id);
        g_ptr_array_add(texts, executor);
        char *abilities = executor_write_abilities(beat->executor);
        g_ptr_array_add(texts, abilities);
        SqlArgs row =
            SQL_ARGS(sql_text(id), sql_text(node), sql_int(now_ms), sql_int(beat->executor->app_id),
                     sql_text(executor), sql_int(beat->presence), sql_int(beat->order),
                     sql_int(beat->seen_ms), sql_int(beat->fresh_until_ms), sql_text(abilities));
        sql_values_add(values, row);
    }
    return sql_write(store, &heartbeats_table, SQL_UPSERT, sql_values(values), error);
}

GArray *store_read_heartbeats(Store *store, const char *node, int64_t since_ms, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store,
                  "SELECT app_id, executor, presence, beat_order, seen_ms, fresh_until_ms, "
                  "abilities "
                  "FROM heartbeats WHERE written_ms >= ? AND node <> ? "
                  "ORDER BY beat_order DESC LIMIT 200000",
                  SQL_ARGS(sql_int(since_ms), sql_text(node)), error);
    if (!rows)
        return NULL;
    g_autoptr(GArray) beats = heartbeat_array_new();
    while (sql_next(rows)) {
        json_auto_t *json = json_loads(sql_text_at(rows, 1), 0, NULL);
        Heartbeat beat = {
            .executor = executor_from_json(json, NULL),
            .presence = (Presence)sql_int_at(rows, 2),
            .order = sql_int_at(rows, 3),
            .seen_ms = sql_int_at(rows, 4),
            .fresh_until_ms = sql_int_at(rows, 5),
        };
        if (!beat.executor)
            continue; /* A heartbeat that a newer release wrote must not hide the others. */
        beat.executor->app_id = (int32_t)sql_int_at(rows, 0);
        if (sql_text_at(rows, 6)) /* A node of dbf48ea leaves it NULL. */
            executor_read_abilities(beat.executor, sql_text_at(rows, 6));
        g_array_append_val(beats, beat);
    }
    return g_steal_pointer(&beats);
}

bool store_forget_heartbeats(Store *store, int64_t written_before_ms, GError **error) {
    return sql_exec(store, "DELETE FROM heartbeats WHERE written_ms < ?",
                    SQL_ARGS(sql_int(written_before_ms)), error);
}

GPtrArray *store_read_discovered(Store *store, int32_t app_id, const char *service,
                                 GError **error) {
    g_auto(GStrv) found =
        sql_query_texts(store, "SELECT executors FROM discovered WHERE app_id = ? AND service = ?",
                        SQL_ARGS(sql_int(app_id), sql_text(service)), error);
    if (!found)
        return NULL;
    if (!*found) {
        error_set(error, BELFRY_ERROR_NOT_FOUND, "no list is stored");
        return NULL;
    }
    json_auto_t *list = json_loads(*found, 0, NULL);
    GPtrArray *executors = g_ptr_array_new_with_free_func((GDestroyNotify)executor_unref);
    for (size_t i = 0; i < json_array_size(list); i++) {
        Executor *executor = executor_from_json(json_array_get(list, i), NULL);
        if (executor)
            g_ptr_array_add(executors, executor);
    }
    return executors;
}

bool store_write_discovered(Store *store, int32_t app_id, const char *service,
                            const GPtrArray *executors, GError **error) {
    json_auto_t *list = json_array();
    for (guint i = 0; i < executors->len; i++)
        json_array_append_new(list, executor_to_json(executors->pdata[i]));
    g_autofree char *text = json_dumps(list, JSON_COMPACT);
    return sql_write(store, &discovered_table, SQL_UPSERT,
                     SQL_ARGS(sql_int(app_id), sql_text(service), sql_text(text)), error);
}

bool store_forget_discovered(Store *store, int32_t app_id, const char *service, GError **error) {
    return sql_exec(store, "DELETE FROM discovered WHERE app_id = ? AND service = ?",
                    SQL_ARGS(sql_int(app_id), sql_text(service)), error);
}

bool store_set_drain(Store *store, const char *key, bool drained, GError **error) {
    if (drained)
        return sql_write(store, &drains_table, SQL_INSERT_IF_ABSENT, SQL_ARGS(sql_text(key)),
                         error);
    return sql_exec(store, "DELETE FROM drains WHERE executor = ?", SQL_ARGS(sql_text(key)), error);
}

GHashTable *store_read_drains(Store *store, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store, "SELECT executor FROM drains LIMIT 100000", SQL_NO_ARGS, error);
    if (!rows)
        return NULL;
    GHashTable *drains = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (sql_next(rows))
        g_hash_table_add(drains, g_strdup(sql_text_at(rows, 0)));
    return drains;
}
