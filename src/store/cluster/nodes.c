#include "store/cluster/nodes.h"

#include "store/format.h"
#include "store/keys/sealing.h"
#include "store/schema/tables.h"

bool store_write_node(Store *store, const NodeRecord *node, GError **error) {
    return sql_write(store, &nodes_table, SQL_UPSERT,
                     SQL_ARGS(sql_text(node->id), sql_text(node->name), sql_text(node->url),
                              sql_text(node->version), sql_int(node->started_ms),
                              sql_int(node->seen_ms), sql_int(node->pulses), sql_int(node->skew_ms),
                              sql_int(node->stopping), sql_int(node->format),
                              sql_int(node->lease_ms), sql_int(store_wanted_key(store))),
                     error);
}

static char *text_or_empty(const SqlRows *rows, int column) {
    const char *text = sql_text_at(rows, column);
    return g_strdup(text ? text : "");
}

static void node_record_clear(void *data) {
    NodeRecord *node = data;
    g_free(node->id);
    g_free(node->name);
    g_free(node->url);
    g_free(node->version);
}

GArray *store_read_nodes(Store *store, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store,
                  "SELECT id, name, url, version, started_ms, seen_ms, pulses, skew_ms, stopping, "
                  "format, lease_ms FROM nodes ORDER BY id LIMIT 1000",
                  SQL_NO_ARGS, error);
    if (!rows)
        return NULL;
    GArray *nodes = g_array_new(false, false, sizeof(NodeRecord));
    g_array_set_clear_func(nodes, node_record_clear);
    while (sql_next(rows)) {
        NodeRecord node = {
            .id = text_or_empty(rows, 0),
            .name = text_or_empty(rows, 1),
            .url = text_or_empty(rows, 2),
            .version = text_or_empty(rows, 3),
            .started_ms = sql_int_at(rows, 4),
            .seen_ms = sql_int_at(rows, 5),
            .pulses = sql_int_at(rows, 6),
            .skew_ms = sql_int_at(rows, 7),
            .stopping = sql_int_at(rows, 8),
            .format = MAX(sql_int_at(rows, 9), STORE_FIRST_FORMAT),
            .lease_ms = sql_int_at(rows, 10) > 0 ? sql_int_at(rows, 10) : FIRST_RELEASE_LEASE_MS,
        };
        g_array_append_val(nodes, node);
    }
    return nodes;
}

bool store_remove_node(Store *store, const char *id, int64_t pulses, GError **error) {
    return sql_exec(store, "DELETE FROM nodes WHERE id = ? AND pulses <= ?",
                    SQL_ARGS(sql_text(id), sql_int(pulses)), error);
}

bool store_read_partitions(Store *store, PartitionTable *out, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store, "SELECT owner, epoch FROM partitions WHERE id >= 0 AND id < ? ORDER BY id",
                  SQL_ARGS(sql_int(PARTITION_COUNT)), error);
    if (!rows)
        return false;
    if (sql_row_count(rows) != PARTITION_COUNT)
        return error_set(
            error, BELFRY_ERROR_UNAVAILABLE,
            "the table partitions has %zu of its %d rows; a node will put back the rest",
            sql_row_count(rows), PARTITION_COUNT);
    partition_table_clear(out);
    for (int i = 0; sql_next(rows); i++) {
        out->owners[i] = g_strdup(sql_text_at(rows, 0));
        out->epochs[i] = sql_int_at(rows, 1);
    }
    return true;
}

PartitionSet partition_table_owned_by(const PartitionTable *table, const char *node) {
    PartitionSet owned = 0;
    for (int i = 0; i < PARTITION_COUNT; i++)
        if (g_strcmp0(table->owners[i], node) == 0)
            owned |= partition_bit(i);
    return owned;
}

void partition_table_clear(PartitionTable *table) {
    for (int i = 0; i < PARTITION_COUNT; i++)
        g_clear_pointer(&table->owners[i], g_free);
}

#define MOVE "UPDATE partitions SET owner = ?, epoch = epoch + 1 WHERE id = ? AND epoch = ?"

static bool move(Store *store, const char *statement, PartitionSet partitions,
                 const int64_t *epochs, const char *const *owners, GError **error) {
    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    if (!transaction)
        return false;
    for (int i = 0; i < PARTITION_COUNT; i++)
        if (partition_in(partitions, i) &&
            !sql_exec(store, statement,
                      SQL_ARGS(sql_text(owners[i]), sql_int(i), sql_int(epochs[i])), error))
            return false;
    return sql_commit(transaction, error);
}

bool store_take_partitions(Store *store, PartitionSet partitions, const int64_t *epochs,
                           const char *node, GError **error) {
    const char *owners[PARTITION_COUNT];
    for (int i = 0; i < PARTITION_COUNT; i++)
        owners[i] = node;
    return move(store, MOVE " AND (owner IS NULL OR owner NOT IN (SELECT id FROM nodes))",
                partitions, epochs, owners, error);
}

bool store_give_partitions(Store *store, PartitionSet partitions, const int64_t *epochs,
                           char *const *heirs, GError **error) {
    return move(store, MOVE, partitions, epochs, (const char *const *)heirs, error);
}
