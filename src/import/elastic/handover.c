#include "import/elastic/handover.h"

enum {
    TRANSACTION_BYTES_MAX = 1000000, /* ZooKeeper hangs up on a request above 1 MiB. */
    OPERATION_BYTES = 72,            /* Beside its path. */
};

Handover handover_new(const ElasticNamespace *namespace, bool starts) {
    return (Handover){ .namespace = namespace,
                       .starts = starts,
                       .nodes = g_ptr_array_new_with_free_func(g_free),
                       .parents = g_ptr_array_new_with_free_func(g_free) };
}

void handover_clear(Handover *handover) {
    g_ptr_array_unref(handover->nodes);
    g_ptr_array_unref(handover->parents);
}

/* An instance may make the node at any moment, so it is not left to the transaction. */
static bool ensure_node(Zookeeper *session, const char *path, GError **error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_add(paths, (char *)path);
    g_autoptr(GError) refusal = NULL;
    if (zookeeper_create(session, paths, "", &refusal))
        return true;
    g_autoptr(GString) data = zookeeper_read(session, path, NULL);
    return data || error_set(error, BELFRY_ERROR_FAILED, "%s", refusal->message);
}

bool handover_add(Handover *handover, const ElasticJob *job, GError **error) {
    g_autofree char *parent =
        g_build_path("/", handover->namespace->path, job->name, "sharding", NULL);
    for (int shard = 0; shard < job->shard_count; shard++) {
        ElasticShard state = job->shards[shard];
        if (state == SHARD_DISABLED || (state == SHARD_MOVED) != handover->starts)
            continue;
        g_autofree char *path = g_strdup_printf("%s/%d", parent, shard);
        if (state == SHARD_ABSENT && shard == 0)
            g_ptr_array_add(handover->parents, g_strdup(parent));
        if (state == SHARD_ABSENT)
            g_ptr_array_add(handover->parents, g_strdup(path));
        g_ptr_array_add(handover->nodes, g_strconcat(path, "/disabled", NULL));
        handover->bytes += strlen(path) + OPERATION_BYTES;
    }
    return handover->bytes <= TRANSACTION_BYTES_MAX ||
           error_set(error, BELFRY_ERROR_LIMIT,
                     "%u shards are too many for one transaction; move them as several apps",
                     handover->nodes->len);
}

bool handover_prepare(const Handover *handover, GError **error) {
    for (unsigned i = 0; i < handover->parents->len; i++)
        if (!ensure_node(handover->namespace->session, handover->parents->pdata[i], error))
            return false;
    return true;
}

bool handover_commit(const Handover *handover, GError **error) {
    Zookeeper *session = handover->namespace->session;
    return handover->starts ? zookeeper_delete(session, handover->nodes, error)
                            : zookeeper_create(session, handover->nodes, ELASTIC_MOVED_MARK, error);
}
