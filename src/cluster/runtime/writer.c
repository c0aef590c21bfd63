#include "cluster/runtime/writer.h"

#include "store/cluster/recall.h"
#include "store/definitions/unreadable.h"
#include "store/history/firing_keys.h"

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
} Failure;

static void read_takeover(Store *store, Cycle *cycle, GError **error) {
    store_set_deadline(store, TAKEOVER_DEADLINE_MS);
    cycle->takeover = store_read_takeover(store, cycle->gained, error);
    store_set_deadline(store, STORE_DEADLINE_MS);
    if (cycle->takeover)
        store_note_unreadable(store, cycle->fence.node, cycle->takeover->jobs);
}

static void perform(const WriterHost *host, Store *store, Cycle *cycle, GError **error) {
    switch (cycle->step) {
    case CYCLE_COMMIT:
        store_commit(store, cycle->batch, &cycle->fence, error);
        break;
    case CYCLE_RECALL:
        cycle->recalled = store_recall_for(store, cycle->batch, error);
        break;
    case CYCLE_TELL_COMMITTED:
        loop_post(host->loop, host->committed, host->data);
        break;
    case CYCLE_GIVE:
        store_give_partitions(store, cycle->giving, cycle->fence.epochs, cycle->heirs.owners,
                              error);
        break;
    case CYCLE_READ_PARTITIONS:
        store_read_partitions(store, &cycle->table, error);
        break;
    case CYCLE_READ_TAKEOVER:
        read_takeover(store, cycle, error);
        break;
    case CYCLE_READ_MAIL:
        cycle->mail =
            store_read_mail(store, cycle->owned, (const char *const *)cycle->addressees, error);
        break;
    case CYCLE_READ_KEYS:
        store_look_up_keys(store, cycle->keys, error);
        break;
    case CYCLE_READ_DEFINITIONS:
        cycle->definitions = store_read_definitions(store, cycle->revision, cycle->owned, error);
        if (cycle->definitions)
            store_note_unreadable(store, cycle->fence.node, cycle->definitions->jobs);
        break;
    case CYCLE_DONE:
        break;
    }
}

static void tell_failure(void *data) {
    g_autofree Failure *failure = data;
    failure->host.failed(failure->host.data, failure->error);
    g_error_free(failure->error);
}

static void do_cycle(Writer *writer, Store *store, Cycle *cycle) {
    while (cycle->step != CYCLE_DONE) {
        if (writer->is_ended)
            return;
        g_autoptr(GError) error = NULL;
        perform(&writer->host, store, cycle, &error);
        int64_t wait_us = cycle_step(cycle, error, g_get_monotonic_time());
        if (!wait_us)
            continue;
        Failure failure = { writer->host, g_steal_pointer(&error) };
        loop_post(writer->host.loop, tell_failure, g_memdup2(&failure, sizeof failure));
        g_usleep(wait_us);
    }
    loop_post(writer->host.loop, writer->host.done, writer->host.data);
}

static void *run(void *data) {
    Writer *writer = data;
    g_autoptr(Store) store = store_take(writer->host.stores);
    for (Cycle *cycle; (cycle = g_async_queue_pop(writer->cycles)) != data;)
        do_cycle(writer, store, cycle);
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
