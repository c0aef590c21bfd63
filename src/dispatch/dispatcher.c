#include "dispatch/dispatcher.h"

#include "dispatch/calls/tally.h"
#include "dispatch/http/http_job.h"
#include "dispatch/stock/stock.h"
#include "store/history/output.h"

enum {
    OUTPUT_BACKLOG = 1000,
    OUTPUT_DEADLINE_MS = 3000
};

struct Dispatcher {
    DispatcherHost host;
    Sink sink;
    Stock *stock;
    Links *links;
    HttpJobs *http_jobs;
    Tally calling;               /* The runs of `http` jobs whose end is yet to be reported. */
    GThreadPool *output_writers; /* Stores the output of `http` jobs. */
    bool is_closed;
};

/* The end of an `http` job's call. The output is stored before the result is reported, so that
 * whoever sees the result can read it. */
typedef struct {
    Dispatcher *dispatcher; /* A reference. */
    int32_t app_id;
    Event event;
    GString *output;
} Ending;

static void report_ending(void *data) {
    g_autofree Ending *ending = data;
    Dispatcher *dispatcher = ending->dispatcher;
    tally_add(&dispatcher->calling, ending->event.run_id, -1);
    if (!dispatcher->is_closed)
        dispatcher->sink.event(dispatcher->sink.data, &ending->event);
    g_free((char *)ending->event.message);
    g_free((char *)ending->event.outputs);
    g_string_free(ending->output, true);
    g_rc_box_release(dispatcher);
}

static void store_ending(void *data, void *host_data) {
    Ending *ending = data;
    const DispatcherHost *host = host_data;
    g_autoptr(Store) store = store_take(host->stores);
    store_set_deadline(store, OUTPUT_DEADLINE_MS);
    OutputChunk chunk = { .run_id = ending->event.run_id,
                          .bytes = ending->output->str,
                          .length = ending->output->len };
    OutputReport report = { .app_id = ending->app_id, .chunks = &chunk, .chunk_count = 1 };
    g_autoptr(GError) error = NULL;
    if (!store_write_output(store, &report, clock_now_ms(host->clock), &error))
        g_warning("the output of run %" G_GINT64_FORMAT " is lost: %s", chunk.run_id,
                  error->message);
    loop_post(host->loop, report_ending, ending);
}

static void on_http_job_done(const Effect *start, const Event *event, const GString *output,
                             void *data) {
    Dispatcher *dispatcher = data;
    Ending *ending = g_new(Ending, 1);
    *ending = (Ending){ .dispatcher = g_rc_box_acquire(dispatcher),
                        .app_id = start->run.app_id,
                        .event = *event,
                        .output = g_string_new(output ? output->str : NULL) };
    ending->event.message = g_strdup(event->message);
    ending->event.outputs = g_strdup(event->outputs);
    if (ending->output->len > 0 &&
        g_thread_pool_unprocessed(dispatcher->output_writers) < OUTPUT_BACKLOG)
        g_thread_pool_push(dispatcher->output_writers, ending, NULL);
    else
        report_ending(ending);
}

static void start_http_job(Dispatcher *dispatcher, const Effect *effect) {
    if (!dispatcher->sink.may_send(dispatcher->sink.data, effect->run.id)) {
        sink_answer(&dispatcher->sink, effect, EVENT_WITHHELD, NULL);
        return;
    }
    tally_add(&dispatcher->calling, effect->run.id, 1);
    http_jobs_start(dispatcher->http_jobs, effect);
}

void dispatcher_perform(Dispatcher *dispatcher, Effect *effect) {
    bool is_http = effect->job && effect->job->spec->http;
    if (effect->kind == EFFECT_KILL && http_jobs_cancel(dispatcher->http_jobs, effect->run.id))
        tally_add(&dispatcher->calling, effect->run.id, -1);
    else if (effect->kind == EFFECT_KILL && is_http)
        return; /* The call has ended already, and a plain web server knows no kill. */
    else if (effect->kind == EFFECT_START && is_http)
        start_http_job(dispatcher, effect);
    else if (effect->executor && effect->executor->kind == EXECUTOR_LINKED)
        links_perform(dispatcher->links, effect);
    else if (effect->executor && effect->kind != EFFECT_RESHARD)
        stock_perform(dispatcher->stock, effect);
}

Links *dispatcher_links(Dispatcher *dispatcher) {
    return dispatcher->links;
}

PartitionSet dispatcher_starting(const Dispatcher *dispatcher) {
    return stock_starting(dispatcher->stock) | links_unsent(dispatcher->links);
}

PartitionSet dispatcher_calling(const Dispatcher *dispatcher) {
    return dispatcher->calling.any;
}

unsigned dispatcher_call_count(const Dispatcher *dispatcher) {
    return stock_queue_depth(dispatcher->stock) + http_jobs_count(dispatcher->http_jobs);
}

Dispatcher *dispatcher_new(const DispatcherHost *host, const Sink *sink) {
    Dispatcher *dispatcher = g_rc_box_new0(Dispatcher);
    dispatcher->host = *host;
    dispatcher->sink = *sink;
    dispatcher->stock = stock_new(host->loop, host->ca_file, host->roster, host->clock,
                                  &dispatcher->sink, host->shared_token);
    dispatcher->links = links_new(host->loop, host->roster, &dispatcher->sink);
    dispatcher->http_jobs =
        http_jobs_new(host->loop, host->guard, host->ca_file, on_http_job_done, dispatcher);
    dispatcher->output_writers = g_thread_pool_new(store_ending, &dispatcher->host, 2, false, NULL);
    return dispatcher;
}

void dispatcher_free(Dispatcher *dispatcher) {
    if (!dispatcher)
        return;
    dispatcher->is_closed = true;
    g_thread_pool_free(dispatcher->output_writers, false, true);
    http_jobs_free(dispatcher->http_jobs);
    links_free(dispatcher->links);
    stock_free(dispatcher->stock);
    g_rc_box_release(dispatcher);
}
