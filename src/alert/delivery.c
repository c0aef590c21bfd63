#include "alert/delivery.h"

#include "dispatch/stock/log.h"
#include "store/definitions/definitions.h"
#include "store/history/output.h"
#include "store/history/runs.h"

enum {
    NEWS_LIMIT = 50000, /* In one message. */
    TAIL_LINES = 20,
    TAIL_SIZE = 8192,
    STOCK_TAIL_SIZE = 64 << 10, /* Most of it may be a stack's frames. */
    LOG_PATIENCE_MS = 3000,
};

struct Delivery {
    const AlerterHost *host;
    const atomic_bool *stop;
    Channel *channel;
    Manner manner;
    GStrv recipients; /* Of an e-mail: those whom this try is for, */
    GStrv behind;     /* and those who get its news by their own queues. */
    GArray *news;
    /* Of the item that the message shows in full. A run of id 0 and NULLs stand for none. */
    Job *job;
    App *app;
    Run run;
    GString *output;
    char *log_notice;

    GThread *thread;
    Receipt receipt;
    atomic_bool ended;
};

/* A message is worth sending without its run, job and log, so failing to read them is no error. */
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
        if (!*log.text) { /* An empty page shows that the lines before were the last. */
            g_autofree char *tidy = excerpt_tidy_stock_log(tail->str);
            g_string_assign(delivery->output, tidy);
            delivery->log_notice = line == 1 ? g_steal_pointer(&log.notice) : NULL;
            return;
        }
        g_string_append(tail, log.text);
        g_string_erase(tail, 0, (gssize)(tail->len - MIN(tail->len, STOCK_TAIL_SIZE)));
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
    if (delivery->recipients && !*delivery->recipients) {
        delivery->receipt = (Receipt){ .verdict = VERDICT_DELIVERED };
        delivery->ended = true;
        return NULL;
    }
    if (log_is_on_executor(delivery))
        fetch_stock_log(delivery);
    Detail detail = {
        .run = &delivery->run,
        .output = delivery->output->str,
        .output_size = delivery->output->len,
        .zone = delivery->job ? delivery->job->spec->zone : NULL,
        .console_url = host->console_url,
        .unreadable = why_unreadable(delivery),
        .log_notice = delivery->log_notice,
        .brevity = delivery->manner.brevity,
    };
    json_auto_t *message = message_new(delivery->news, &detail);
    SendOptions options = { host->guard, host->ca_file, delivery->stop, delivery->manner.patience,
                            (const char *const *)delivery->recipients };
    delivery->receipt = channel_send(delivery->channel, message, &options);
    delivery->ended = true;
    return NULL;
}

char *queue_channel_name(const char *queue) {
    return g_strndup(queue, strcspn(queue, " "));
}

static const char *queue_recipient(const char *queue) {
    const char *space = strchr(queue, ' ');
    return space ? space + 1 : NULL;
}

static char *queue_of(const Channel *channel, const char *recipient) {
    return g_strconcat(channel->name, " ", recipient, NULL);
}

/* BELFRY_ERROR_NOT_FOUND also if the queue's recipient is no longer the channel's. */
static Channel *find_channel(Store *store, const char *queue, GError **error) {
    g_autofree char *name = queue_channel_name(queue);
    g_autoptr(Channel) channel = store_find_channel(store, name, error);
    const char *recipient = queue_recipient(queue);
    if (!channel || !recipient || channel->unreadable ||
        (channel->to && g_strv_contains((const char *const *)channel->to, recipient)))
        return g_steal_pointer(&channel);
    error_set(error, BELFRY_ERROR_NOT_FOUND, "the channel no longer has that recipient");
    return NULL;
}

/* A recipient who is behind must not get a recovery before the failure that it ends. */
static void choose_recipients(Delivery *delivery, const char *queue, GHashTable *queues_in_use) {
    const char *only = queue_recipient(queue);
    g_autoptr(GStrvBuilder) recipients = g_strv_builder_new();
    g_autoptr(GStrvBuilder) behind = g_strv_builder_new();
    if (only)
        g_strv_builder_add(recipients, only);
    for (char **to = delivery->channel->to; !only && *to; to++) {
        g_autofree char *own = queue_of(delivery->channel, *to);
        g_strv_builder_add(g_hash_table_contains(queues_in_use, own) ? behind : recipients, *to);
    }
    delivery->recipients = g_strv_builder_end(recipients);
    delivery->behind = g_strv_builder_end(behind);
}

Delivery *delivery_start(Store *store, const char *queue, Manner manner, const AlerterHost *host,
                         const atomic_bool *stop, GError **error) {
    g_autoptr(GError) fault = NULL;
    g_autoptr(Channel) found = find_channel(store, queue, &fault);
    if (g_error_matches(fault, BELFRY_ERROR, BELFRY_ERROR_NOT_FOUND)) {
        g_warning("dropping the alerts for %s: %s", queue, fault->message);
        store_trim_outbox(store, queue, INT64_MAX, error);
        return NULL;
    }
    if (fault) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return NULL;
    }
    g_autoptr(GHashTable) queues_in_use = store_count_outbox(store, error);
    g_autoptr(GArray) news =
        queues_in_use ? store_read_outbox(store, queue, NEWS_LIMIT, error) : NULL;
    if (!news || news->len == 0)
        return NULL;
    g_array_set_size(news, message_extent(news));
    Delivery *delivery = g_new0(Delivery, 1);
    delivery->host = host;
    delivery->stop = stop;
    delivery->manner = manner;
    delivery->channel = g_steal_pointer(&found);
    delivery->news = g_steal_pointer(&news);
    delivery->output = g_string_new(NULL);
    if (delivery->channel->to)
        choose_recipients(delivery, queue, queues_in_use);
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
    g_free(delivery->log_notice);
    g_strfreev(delivery->recipients);
    g_strfreev(delivery->behind);
    receipt_clear(&delivery->receipt);
    g_free(delivery);
}

const Receipt *delivery_receipt(const Delivery *delivery) {
    return delivery->ended ? &delivery->receipt : NULL;
}

const Channel *delivery_channel(const Delivery *delivery) {
    return delivery->channel;
}

Brevity delivery_briefer(const Delivery *delivery) {
    Brevity brevity = delivery->manner.brevity;
    if (brevity == BREVITY_NAMES_ONLY)
        return BREVITY_NONE;
    return brevity == BREVITY_NONE && delivery->output->len ? BREVITY_NO_OUTPUT
                                                            : BREVITY_NAMES_ONLY;
}

bool delivery_settle(const Delivery *delivery, Store *store, GError **error) {
    GStrv lists[] = { delivery->behind, delivery->receipt.deferred };
    g_autoptr(GPtrArray) queues = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (char **recipient = lists[i]; recipient && *recipient; recipient++)
            g_ptr_array_add(queues, queue_of(delivery->channel, *recipient));
    g_ptr_array_add(queues, NULL);
    return store_pass_news_on(store, delivery->news, (const char *const *)queues->pdata, error);
}
