#include "alert/delivery.h"

#include "alert/message.h"
#include "dispatch/stock_log.h"
#include "store/definitions.h"
#include "store/output.h"
#include "store/runs.h"

enum {
    NEWS_LIMIT = 50000, /* In one message. */
    TAIL_LINES = 20,
    TAIL_SIZE = 8192,
    LOG_PATIENCE_MS = 3000,
};

struct Delivery {
    const AlerterHost *host;
    const atomic_bool *stop;
    Channel *channel;
    GArray *news;
    /* Of the item that the message shows in full. A run of id 0 and NULLs stand for none. */
    Job *job;
    App *app;
    Run run;
    GString *output;

    GThread *thread;
    Receipt receipt;
    atomic_bool ended;
};

/* The message is worth sending without these, so a failure to read one is no error. */
static void read_detail(Delivery *delivery, Store *store) {
    const News *sample = message_sample(delivery->news);
    const Notice *notice = &sample->notice;
    delivery->job = store_find_job_id(store, notice->job_id, NULL);
    delivery->app = store_find_app_id(store, notice->app_id, NULL);
    if (sample->status == NEWS_RECOVERED || !notice->run_id ||
        !store_find_run(store, notice->run_id, &delivery->run, NULL))
        return;
    g_autoptr(Output) tail =
        store_read_output_tail(store, notice->run_id, notice->app_id, TAIL_LINES, TAIL_SIZE, NULL);
    if (tail)
        g_string_append_len(delivery->output, tail->text->str, (gssize)tail->text->len);
}

static bool log_is_on_executor(const Delivery *delivery) {
    const Run *run = &delivery->run;
    return delivery->output->len == 0 && delivery->app && delivery->job &&
           delivery->job->work != WORK_HTTP && run->executor && !run->incarnation &&
           run->started_ms;
}

static void fetch_stock_log(Delivery *delivery) {
    StockLogOptions options = {
        .shared_token = delivery->host->shared_token,
        .ca_file = delivery->host->ca_file,
        .now_ms = g_get_real_time() / 1000,
    };
    int64_t end_ms = loop_monotonic_ms() + LOG_PATIENCE_MS;
    g_autoptr(GString) tail = g_string_new(NULL);
    for (int32_t line = 1; loop_monotonic_ms() < end_ms && !*delivery->stop;) {
        g_auto(StockLog) log = { 0 };
        if (!stock_log_read(&options, delivery->app, &delivery->run, line, &log, NULL))
            return;
        if (!*log.text) { /* Only now are these known to be the last lines. */
            g_string_assign(delivery->output, tail->str);
            return;
        }
        g_string_append(tail, log.text);
        g_string_erase(tail, 0, (gssize)(tail->len - MIN(tail->len, TAIL_SIZE)));
        line = log.next_line;
    }
}

static const char *why_unreadable(const Delivery *delivery) {
    if (delivery->job && delivery->job->unreadable)
        return delivery->job->unreadable;
    return delivery->app ? delivery->app->unreadable : NULL;
}

static void *deliver(void *data) {
    Delivery *delivery = data;
    const AlerterHost *host = delivery->host;
    if (log_is_on_executor(delivery))
        fetch_stock_log(delivery);
    Detail detail = {
        .run = &delivery->run,
        .output = delivery->output->str,
        .output_size = delivery->output->len,
        .zone = delivery->job ? delivery->job->zone : NULL,
        .console_url = host->console_url,
        .unreadable = why_unreadable(delivery),
    };
    json_auto_t *message = message_new(delivery->news, &detail);
    delivery->receipt = channel_send(delivery->channel, message,
                                     &(Courier){ host->guard, host->ca_file, delivery->stop });
    delivery->ended = true;
    return NULL;
}

Delivery *delivery_start(Store *store, const char *channel, const AlerterHost *host,
                         const atomic_bool *stop, GError **error) {
    g_autoptr(GError) fault = NULL;
    g_autoptr(Channel) found = store_find_channel(store, channel, &fault);
    if (g_error_matches(fault, BELFRY_ERROR, BELFRY_ERROR_NOT_FOUND)) {
        g_warning("dropping the alerts for %s, since there is no such channel", channel);
        store_trim_outbox(store, channel, INT64_MAX, error);
        return NULL;
    }
    if (fault) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return NULL;
    }
    g_autoptr(GArray) news = store_read_outbox(store, channel, NEWS_LIMIT, error);
    if (!news || news->len == 0)
        return NULL;
    g_array_set_size(news, message_extent(news));
    Delivery *delivery = g_new0(Delivery, 1);
    delivery->host = host;
    delivery->stop = stop;
    delivery->channel = g_steal_pointer(&found);
    delivery->news = g_steal_pointer(&news);
    delivery->output = g_string_new(NULL);
    read_detail(delivery, store);
    delivery->thread = g_thread_new("delivery", deliver, delivery);
    return delivery;
}

void delivery_free(Delivery *delivery) {
    g_thread_join(delivery->thread);
    channel_unref(delivery->channel);
    g_array_unref(delivery->news);
    g_clear_pointer(&delivery->job, job_unref);
    g_clear_pointer(&delivery->app, app_unref);
    run_clear(&delivery->run);
    g_string_free(delivery->output, true);
    g_free(delivery->receipt.answer);
    g_free(delivery);
}

const Receipt *delivery_receipt(const Delivery *delivery) {
    return delivery->ended ? &delivery->receipt : NULL;
}

const Channel *delivery_channel(const Delivery *delivery) {
    return delivery->channel;
}

bool delivery_settle(const Delivery *delivery, Store *store, GError **error) {
    const News *last = &g_array_index(delivery->news, News, delivery->news->len - 1);
    return store_trim_outbox(store, delivery->channel->name, last->position, error);
}
