#include "cluster/writer.h"

#include "store/cluster/recall.h"
#include "store/definitions/unreadable.h"

enum {
    FIRST_RETRY_US = 20 * 1000,
    LAST_RETRY_US = 500 * 1000
};

/* Loading a million jobs is one long read. */
#define TAKEOVER_DEADLINE_MS 120000

struct Writer {
    WriterHost host;
    GThread *thread;
    GAsyncQueue *cycles; /* The writer itself stands for the end. */
    _Atomic bool is_ended;
};

typedef struct {
    WriterHost host;
    GError *error;
} Trouble;

void cycle_free(Cycle *cycle) {
    if (!cycle)
        return;
    batch_free(cycle->batch);
    g_clear_pointer(&cycle->recalled, g_array_unref);
    partition_table_clear(&cycle->heirs);
    g_strfreev(cycle->addressees);
    g_clear_pointer(&cycle->takeover, takeover_free);
    g_clear_pointer(&cycle->mail, g_array_unref);
    g_clear_pointer(&cycle->definitions, definitions_free);
    g_free(cycle);
}

static bool commit(Store *store, Cycle *cycle, GError **error) {
    /* With no rows, a batch may still have to prove that its partitions are ours. */
    if (!batch_has_writes(cycle->batch) && !cycle->batch->partitions)
        return true;
    int64_t from_us = g_get_monotonic_time();
    bool committed = store_commit(store, cycle->batch, &cycle->fence, error);
    cycle->commit_us = g_get_monotonic_time() - from_us;
    return committed;
}

static bool recall(Store *store, Cycle *cycle, GError **error) {
    cycle->recalled = store_recall_for(store, cycle->batch, error);
    return cycle->recalled;
}

static bool give(Store *store, Cycle *cycle, GError **error) {
    return !cycle->giving || store_give_partitions(store, cycle->giving, cycle->fence.epochs,
                                                   cycle->heirs.owners, error);
}

static bool load_gains(Store *store, Cycle *cycle, GError **error) {
    g_auto(PartitionTable) table = { 0 };
    if (!store_read_partitions(store, &table, error))
        return false;
    for (int i = 0; i < PARTITION_COUNT; i++)
        if (partition_in(cycle->owned, i) && table.epochs[i] != cycle->fence.epochs[i])
            return error_set(error, BELFRY_ERROR_FENCED, "another node has taken partition %d", i);
    PartitionSet gained = partition_table_owned_by(&table, cycle->fence.node) & ~cycle->owned;
    if (!gained)
        return true;
    store_set_deadline(store, TAKEOVER_DEADLINE_MS);
    cycle->takeover = store_read_takeover(store, gained, error);
    store_set_deadline(store, STORE_DEADLINE_MS);
    if (!cycle->takeover)
        return false;
    store_note_unreadable(store, cycle->fence.node, cycle->takeover->jobs);
    cycle->owned |= gained;
    memcpy(cycle->fence.epochs, table.epochs, sizeof table.epochs);
    return true;
}

static bool read_mail(Store *store, Cycle *cycle, GError **error) {
    cycle->looked_us = g_get_monotonic_time();
    cycle->mail =
        store_read_mail(store, cycle->owned, (const char *const *)cycle->addressees, error);
    return cycle->mail;
}

static bool read_definitions(Store *store, Cycle *cycle, GError **error) {
    cycle->definitions = store_read_definitions(store, cycle->revision, cycle->owned, error);
    if (cycle->definitions)
        store_note_unreadable(store, cycle->fence.node, cycle->definitions->jobs);
    return cycle->definitions;
}

static void tell_trouble(void *data) {
    g_autofree Trouble *trouble = data;
    trouble->host.troubled(trouble->host.data, trouble->error);
    g_error_free(trouble->error);
}

typedef bool (*Stage)(Store *store, Cycle *cycle, GError **error);

static bool insist(Writer *writer, Store *store, Cycle *cycle, Stage stage) {
    for (gulong wait_us = FIRST_RETRY_US; !writer->is_ended;
         wait_us = MIN(2 * wait_us, LAST_RETRY_US)) {
        g_autoptr(GError) error = NULL;
        if (stage(store, cycle, &error))
            return true;
        if (g_error_matches(error, BELFRY_ERROR, BELFRY_ERROR_FENCED)) {
            cycle->is_fenced = true;
            return false;
        }
        Trouble trouble = { writer->host, g_steal_pointer(&error) };
        loop_post(writer->host.loop, tell_trouble, g_memdup2(&trouble, sizeof trouble));
        g_usleep(wait_us);
    }
    return false;
}

static bool do_cycle(Writer *writer, Store *store, Cycle *cycle) {
    if (!insist(writer, store, cycle, commit) || !insist(writer, store, cycle, recall))
        return false;
    loop_post(writer->host.loop, writer->host.committed, writer->host.data);
    if (!insist(writer, store, cycle, give))
        return false;
    /* A new engine learns the apps first, or its jobs would be read twice. */
    bool has_apps = cycle->revision >= 0;
    cycle->revision = MAX(cycle->revision, 0);
    return !cycle->look || ((!has_apps || insist(writer, store, cycle, load_gains)) &&
                            insist(writer, store, cycle, read_mail) &&
                            insist(writer, store, cycle, read_definitions));
}

static void *run(void *data) {
    Writer *writer = data;
    g_autoptr(Store) store = store_take(writer->host.stores);
    for (Cycle *cycle; (cycle = g_async_queue_pop(writer->cycles)) != data;)
        if (do_cycle(writer, store, cycle) || cycle->is_fenced)
            loop_post(writer->host.loop, writer->host.finished, writer->host.data);
    return NULL;
}

Writer *writer_start(const WriterHost *host) {
    Writer *writer = g_new(Writer, 1);
    *writer = (Writer){ .host = *host, .cycles = g_async_queue_new() };
    writer->thread = g_thread_new("writer", run, writer);
    return writer;
}

void writer_submit(Writer *writer, Cycle *cycle) {
    g_async_queue_push(writer->cycles, cycle);
}

void writer_stop(Writer *writer) {
    if (!writer)
        return;
    writer->is_ended = true;
    g_async_queue_push(writer->cycles, writer);
    g_thread_join(writer->thread);
    g_async_queue_unref(writer->cycles);
    g_free(writer);
}
