/* The store is the truth: after any error what is in memory is dropped, and read again. */
#include "alert/alerter.h"

#include "alert/alert_book.h"
#include "alert/channels.h"
#include "alert/message.h"
#include "alert/outbox.h"
#include "store/alerts/notices.h"
#include "store/alerts/on_call.h"
#include "store/definitions/definitions.h"

enum {
    TURN_MS = 500,
    FAREWELL_MS = 2000,
    FAREWELL_TURN_MS = 20,
    NOTICES_AT_ONCE = 5000,
};

struct Alerter {
    AlerterHost host;
    GStringChunk *texts; /* Copies of the texts in `host`. */
    atomic_bool enabled;
    atomic_uint open_count;
    GThread *thread;
    Loop *loop;
    Outbox *outbox;

    /* Only the alerter's thread uses the members below. */
    LoopTimer *timer;
    Store *store;
    AlertBook *book; /* NULL until it has been read. */
    bool failing;
    int64_t silences_sum; /* When withheld alerts were last reviewed; -1 while there are none. */
    /* The members below belong to the step in hand. */
    int64_t now_ms;
    Job *job;
    App *app;
    char *job_name;
    GError *lookup_error;
};

static void forget_lookup(Alerter *alerter) {
    g_clear_pointer(&alerter->job, job_unref);
    g_clear_pointer(&alerter->app, app_unref);
    g_clear_pointer(&alerter->job_name, g_free);
}

static AlertPolicy find_policy(int32_t job_id, void *data) {
    Alerter *alerter = data;
    forget_lookup(alerter);
    if (alerter->lookup_error)
        return (AlertPolicy){ 0 };
    const Job *job = alerter->job =
        store_find_job_id(alerter->store, job_id, &alerter->lookup_error);
    if (job)
        alerter->app = store_find_app_id(alerter->store, job->app_id, &alerter->lookup_error);
    if (g_error_matches(alerter->lookup_error, BELFRY_ERROR, BELFRY_ERROR_NOT_FOUND))
        g_clear_error(&alerter->lookup_error);
    if (!job)
        return (AlertPolicy){ 0 };
    alerter->job_name = g_strconcat(job->app, "/", job->name, NULL);
    GStrv app_channels = alerter->app ? alerter->app->alert : NULL;
    AlertPolicy policy = {
        .job = alerter->job_name,
        .channels = (const char *const *)(job->spec->alert ? job->spec->alert : app_channels),
        .app_channels = (const char *const *)app_channels,
        .remind_every_ms = job->spec->remind_every_ms,
        .paused = job_is_paused_at(job, alerter->now_ms),
    };
    for (NoticeKind kind = 0; kind < NOTICE_KIND_COUNT; kind++)
        policy.unwanted |= (uint32_t)!notice_is_wanted(kind, job) << kind;
    if (!alerter->lookup_error)
        store_read_marks(alerter->store, job_id, alerter->now_ms, &policy.acknowledged,
                         &policy.silenced, &alerter->lookup_error);
    return policy;
}

/* Any node may end a silence, and tells only the store. */
static bool watch_silences(Alerter *alerter, GError **error) {
    int64_t sum = -1;
    if (alert_book_withholds(alerter->book)) {
        if (!store_sum_silences(alerter->store, alerter->now_ms, &sum, error))
            return false;
        if (sum != alerter->silences_sum)
            alert_book_review(alerter->book);
    }
    alerter->silences_sum = sum;
    return true;
}

static bool load(Alerter *alerter, GError **error) {
    if (!outbox_load(alerter->outbox, alerter->store, error))
        return false;
    g_autoptr(GPtrArray) stored = store_read_alerts(alerter->store, error);
    if (stored)
        alerter->book = alert_book_new(stored, find_policy, alerter);
    return stored != NULL;
}

/* A step of the clock is over as soon as it happens, so it has no alert, and is told just once. */
static bool tell_every_channel(Alerter *alerter, const Notice *notice, GArray *news,
                               GError **error) {
    g_autoptr(GPtrArray) channels = store_list_channels(alerter->store, error);
    for (guint i = 0; channels && i < channels->len; i++) {
        News item = {
            .channel = g_ref_string_new_intern(((const Channel *)channels->pdata[i])->name),
            .job = g_ref_string_new("Belfry's clock"), /* What an older node would call it. */
            .notice = *notice,
            .at_ms = notice->at_ms,
        };
        g_array_append_val(news, item);
    }
    return channels != NULL;
}

static bool step(Alerter *alerter, bool *out_has_more, GError **error) {
    g_autoptr(GArray) stored = store_read_notices(alerter->store, NOTICES_AT_ONCE, error);
    if (!stored || !store_now_ms(alerter->store, &alerter->now_ms, error) ||
        !watch_silences(alerter, error))
        return false;
    g_autofree Notice *notices = g_new(Notice, stored->len);
    size_t count = 0;
    g_autoptr(GArray) news = news_array_new();
    for (guint i = 0; i < stored->len; i++) {
        const Notice *notice = &g_array_index(stored, StoredNotice, i).notice;
        if (notice->kind != NOTICE_CLOCK_STEPPED)
            notices[count++] = *notice;
        else if (!tell_every_channel(alerter, notice, news, error))
            return false;
    }
    const GPtrArray *changed =
        alert_book_step(alerter->book, notices, count, alerter->now_ms, news);
    forget_lookup(alerter);
    if (alerter->lookup_error) {
        g_propagate_error(error, g_steal_pointer(&alerter->lookup_error));
        return false;
    }
    outbox_sift(alerter->outbox, news);
    if ((stored->len > 0 || changed->len > 0) &&
        !store_commit_alerts(alerter->store, stored, changed, news, error))
        return false;
    outbox_note(alerter->outbox, news);
    *out_has_more = stored->len == NOTICES_AT_ONCE;
    return true;
}

static void turn(void *data) {
    Alerter *alerter = data;
    g_autoptr(GError) error = NULL;
    bool enabled = alerter->enabled;
    bool has_more = false;
    if (outbox_collect(alerter->outbox, alerter->store, &error) && enabled &&
        (alerter->book || load(alerter, &error)) && step(alerter, &has_more, &error))
        outbox_send(alerter->outbox, alerter->store, &error);
    if (error && !alerter->failing)
        g_warning("alerts are held up: %s", error->message);
    alerter->failing = error != NULL;
    if (error || !enabled)
        g_clear_pointer(&alerter->book, alert_book_free);
    alerter->open_count = alerter->book ? alert_book_open_count(alerter->book) : 0;
    loop_timer_start(alerter->timer, has_more ? 1 : TURN_MS);
}

static void *run(void *data) {
    Alerter *alerter = data;
    g_autoptr(Store) store = alerter->store = store_take(alerter->host.stores);
    g_autoptr(LoopTimer) timer = alerter->timer = loop_timer_new(alerter->loop, turn, alerter);
    loop_timer_start(timer, TURN_MS);
    loop_run(alerter->loop);
    /* A message whose delivery is not recorded will be sent again. */
    int64_t end_ms = loop_monotonic_ms() + FAREWELL_MS;
    while (outbox_collect(alerter->outbox, store, NULL) && outbox_is_sending(alerter->outbox) &&
           loop_monotonic_ms() < end_ms)
        g_usleep(FAREWELL_TURN_MS * G_TIME_SPAN_MILLISECOND);
    return NULL;
}

static const char *keep(Alerter *alerter, const char *text) {
    return text ? g_string_chunk_insert(alerter->texts, text) : NULL;
}

Alerter *alerter_new(const AlerterHost *host) {
    Alerter *alerter = g_new0(Alerter, 1);
    alerter->texts = g_string_chunk_new(256);
    alerter->host = *host;
    alerter->host.ca_file = keep(alerter, host->ca_file);
    alerter->host.shared_token = keep(alerter, host->shared_token);
    alerter->host.console_url = keep(alerter, host->console_url);
    alerter->outbox = outbox_new(&alerter->host);
    alerter->loop = loop_new();
    alerter->thread = g_thread_new("alerter", run, alerter);
    return alerter;
}

void alerter_free(Alerter *alerter) {
    if (!alerter)
        return;
    loop_stop(alerter->loop);
    g_thread_join(alerter->thread);
    outbox_free(alerter->outbox);
    alert_book_free(alerter->book);
    loop_free(alerter->loop);
    g_string_chunk_free(alerter->texts);
    g_free(alerter);
}

void alerter_enable(Alerter *alerter, bool enabled) {
    alerter->enabled = enabled;
}

bool alerter_test(Alerter *alerter, const Channel *channel, char **out_answer) {
    const AlerterHost *host = &alerter->host;
    json_auto_t *message = message_new_test(channel->name, host->console_url);
    g_auto(Receipt) receipt = channel_send(
        channel, message, &(SendOptions){ .guard = host->guard, .ca_file = host->ca_file });
    *out_answer = g_steal_pointer(&receipt.answer);
    return receipt.verdict == VERDICT_DELIVERED;
}

void alerter_write_metrics(Alerter *alerter, GString *out) {
    g_string_append_printf(out,
                           "# HELP belfry_alerts_open Jobs in trouble, once for each channel.\n"
                           "# TYPE belfry_alerts_open gauge\n"
                           "belfry_alerts_open %u\n",
                           (unsigned)alerter->open_count);
    outbox_write_metrics(alerter->outbox, alerter->enabled, out);
}
