#include "database.h"

typedef struct {
    const Node *node;
    Heartbeat beat;
    int64_t written_ms;
} HeartbeatRow;

static NodeRecord *find_node(const Database *database, const char *id) {
    for (guint i = 0; id && i < database->nodes->len; i++)
        if (g_str_equal(g_array_index(database->nodes, NodeRecord, i).id, id))
            return &g_array_index(database->nodes, NodeRecord, i);
    return NULL;
}

static int by_id(const void *a, const void *b) {
    return strcmp(((const NodeRecord *)a)->id, ((const NodeRecord *)b)->id);
}

void database_write_node(Database *database, const NodeRecord *record) {
    NodeRecord *row = find_node(database, record->id);
    if (row)
        *row = *record;
    else
        g_array_sort(g_array_append_vals(database->nodes, record, 1), by_id);
}

static void record_clear(void *record) {
    g_free(((NodeRecord *)record)->id);
}

GArray *database_read_nodes(const Database *database) {
    GArray *nodes = g_array_copy(database->nodes);
    g_array_set_clear_func(nodes, record_clear);
    for (guint i = 0; i < nodes->len; i++)
        g_array_index(nodes, NodeRecord, i).id = g_strdup(g_array_index(nodes, NodeRecord, i).id);
    return nodes;
}

void database_remove_node(Database *database, const char *id, int64_t pulses) {
    const NodeRecord *row = find_node(database, id);
    if (row && row->pulses <= pulses)
        g_array_remove_index(database->nodes, row - (const NodeRecord *)database->nodes->data);
}

void database_read_partitions(const Database *database, PartitionTable *out) {
    partition_table_clear(out);
    for (int i = 0; i < PARTITION_COUNT; i++) {
        out->owners[i] = g_strdup(database->owners[i]);
        out->epochs[i] = database->epochs[i];
    }
}

static void move(Database *database, int partition, int64_t epoch, const char *owner) {
    if (database->epochs[partition] != epoch)
        return;
    database->epochs[partition]++;
    database->owners[partition] = g_intern_string(owner);
}

void database_take(Database *database, PartitionSet partitions, const int64_t *epochs,
                   const char *node) {
    for (int i = 0; i < PARTITION_COUNT; i++)
        if (partition_in(partitions, i) && !find_node(database, database->owners[i]))
            move(database, i, epochs[i], node);
}

void database_give(Database *database, PartitionSet partitions, const int64_t *epochs,
                   char *const *heirs) {
    for (int i = 0; i < PARTITION_COUNT; i++)
        if (partition_in(partitions, i))
            move(database, i, epochs[i], heirs[i]);
}

static void heartbeat_row_free(void *row) {
    heartbeat_clear(&((HeartbeatRow *)row)->beat);
    g_free(row);
}

static HeartbeatRow *row_for(Database *database, const Node *node, const Heartbeat *beat) {
    for (guint i = 0; i < database->heartbeats->len; i++) {
        HeartbeatRow *row = database->heartbeats->pdata[i];
        if (row->node == node && row->beat.executor->app_id == beat->executor->app_id &&
            g_str_equal(row->beat.key, beat->key)) {
            heartbeat_clear(&row->beat);
            return row;
        }
    }
    HeartbeatRow *row = world_own(database->world, g_new0(HeartbeatRow, 1), heartbeat_row_free);
    g_ptr_array_add(database->heartbeats, row);
    return row;
}

void database_write_heartbeats(Database *database, const Node *node, const GArray *beats) {
    for (guint i = 0; i < beats->len; i++) {
        const Heartbeat *beat = &g_array_index(beats, Heartbeat, i);
        HeartbeatRow *row = row_for(database, node, beat);
        *row = (HeartbeatRow){ node, *beat, node_time(node).clock_ms };
        row->beat.executor = executor_copy(beat->executor);
        row->beat.key = g_strdup(beat->key);
    }
}

static int by_highest_order(const void *a, const void *b) {
    const Heartbeat *left = a, *right = b;
    return (left->order < right->order) - (left->order > right->order);
}

GArray *database_read_heartbeats(const Database *database, const Node *node, int64_t since_ms) {
    GArray *beats = heartbeat_array_new();
    for (guint i = 0; i < database->heartbeats->len; i++) {
        const HeartbeatRow *row = database->heartbeats->pdata[i];
        if (row->node == node || row->written_ms < since_ms)
            continue;
        Heartbeat beat = row->beat;
        beat.executor = executor_copy(beat.executor);
        beat.key = NULL;
        g_array_append_val(beats, beat);
    }
    g_array_sort(beats, by_highest_order);
    return beats;
}
