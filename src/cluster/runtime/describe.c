/* The cluster as users see it. */
#include "cluster/runtime/state.h"
#include "schedule/instant.h"
#include "store/format.h"

static json_t *describe_node(const NodeRecord *node, PartitionSet owned, bool is_live) {
    json_t *partitions = json_array();
    for (int i = 0; i < PARTITION_COUNT; i++)
        if (partition_in(owned, i))
            json_array_append_new(partitions, json_integer(i));
    char started[INSTANT_TEXT_SIZE], seen[INSTANT_TEXT_SIZE];
    return json_pack(
        "{ss ss ss ss ss ss sb sb sI sI sI so}", "id", node->id, "name", node->name, "url",
        node->url, "version", node->version, "started", instant_format(node->started_ms, started),
        "seen", instant_format(node->seen_ms, seen), "live", is_live, "stopping", node->stopping,
        "skew_ms", (json_int_t)node->skew_ms, "format", (json_int_t)node->format, "lease_ms",
        (json_int_t)node->lease_ms, "partitions", partitions);
}

json_t *owner_describe_cluster(Owner *owner, GError **error) {
    g_autoptr(Store) store = store_take(owner->host.stores);
    g_auto(PartitionTable) table = { 0 };
    g_autoptr(GArray) nodes = store_read_nodes(store, error);
    int64_t format = 0;
    if (!nodes || !store_read_partitions(store, &table, error) ||
        !store_format(store, &format, error))
        return NULL;
    json_t *list = json_array();
    PartitionSet unowned = PARTITIONS_ALL;
    for (unsigned i = 0; i < nodes->len; i++) {
        const NodeRecord *node = &g_array_index(nodes, NodeRecord, i);
        PartitionSet owned = partition_table_owned_by(&table, node->id);
        bool is_live = !owner->is_shared || owner_now_ms(owner) - node->seen_ms < node->lease_ms;
        if (is_live)
            unowned &= ~owned;
        json_array_append_new(list, describe_node(node, owned, is_live));
    }
    return json_pack("{ss sI si si so}", "store", store_pool_kind(owner->host.stores), "format",
                     (json_int_t)format, "partitions", PARTITION_COUNT, "unowned",
                     __builtin_popcountll(unowned), "nodes", list);
}
