#include "alert/channels.h"

#include "model/fields/field.h"
#include "net/client/mail.h"
#include "net/client/retry_after.h"
#include "schedule/duration.h"

enum {
    CONNECT_MS = 10000,
    SECRET_WORD_MIN = 8, /* Shorter parts of a URL are words such as "robot". */
};

/* To give up on a service that has the message means to send it twice. For that reason RFC 5321
 * allows a mail server 10 minutes to accept one. */
static const struct {
    int64_t answer_ms, acceptance_ms;
} waits[] = {
    [PATIENCE_SHORT] = { 10 * SECOND_MS, 15 * SECOND_MS },
    [PATIENCE_USUAL] = { 30 * SECOND_MS, 10 * MINUTE_MS },
    [PATIENCE_LONG] = { 2 * MINUTE_MS, 10 * MINUTE_MS },
};

void receipt_clear(Receipt *receipt) {
    g_clear_pointer(&receipt->answer, g_free);
    g_clear_pointer(&receipt->deferred, g_strfreev);
}

static Receipt send_post(const Channel *channel, const json_t *message,
                         const SendOptions *options) {
    HttpClientOptions client = { .ca_file = options->ca_file,
                                 .guard = options->guard,
                                 .proxy_from_environment = true };
    g_autoptr(HttpSession) session = http_session_new(&client);
    http_session_stop_on(session, options->stop);
    g_auto(ServiceRequest) post = channel_request(channel, message, g_get_real_time() / 1000);
    HttpRequest request = {
        .url = post.url->str,
        .headers = (const char *const *)post.headers->pdata,
        .body = post.body->str,
        .timeout_ms = waits[options->patience].answer_ms,
        .connect_timeout_ms = CONNECT_MS,
        .reply_limit = 64 << 10,
    };
    const HttpReply *reply = http_session_send(session, &request);
    int64_t retry_after_ms = http_reply_retry_after_ms(reply, g_get_real_time() / 1000);
    return (Receipt){
        .verdict = channel_judge(channel, reply),
        .answer = http_reply_describe(reply),
        .retry_after_ms = MIN(retry_after_ms, HOUR_MS),
        .timed_out = reply->timed_out && reply->outcome == HTTP_IN_DOUBT,
    };
}

static Receipt send_email(const Channel *channel, const json_t *message,
                          const SendOptions *options) {
    static const Verdict verdicts[] = {
        [LETTER_SENT] = VERDICT_DELIVERED,
        [LETTER_DEFERRED] = VERDICT_RETRY,
        [LETTER_REFUSED] = VERDICT_REFUSED,
        [LETTER_CONTENT_REFUSED] = VERDICT_CONTENT_REFUSED,
    };
    g_autofree char *subject =
        g_strconcat("[Belfry] ", json_string_value(json_object_get(message, "title")), NULL);
    Letter letter = {
        .host = channel->host,
        .port = channel->port,
        .implicit_tls = channel->tls == MAIL_TLS_IMPLICIT,
        .starttls = channel->tls == MAIL_TLS_STARTTLS,
        .ca_file = options->ca_file,
        .username = channel->username,
        .password = channel->password,
        .from = channel->from,
        .to = (const char *const *)channel->to,
        .recipients = options->recipients ? options->recipients : (const char *const *)channel->to,
        .subject = subject,
        .text = json_string_value(json_object_get(message, "text")),
        .timeout_ms = waits[options->patience].answer_ms,
        .acceptance_ms = waits[options->patience].acceptance_ms,
        .stop = options->stop,
    };
    Posting posting = mail_send(&letter);
    return (Receipt){ .verdict = verdicts[posting.outcome],
                      .answer = posting.answer,
                      .left_some_out = posting.left_some_out,
                      .deferred = posting.deferred };
}

static void mask_words(GString *text, const char *secret) {
    g_auto(GStrv) words = g_strsplit_set(secret ? secret : "", "/?&=\": ", -1);
    for (char **word = words; *word; word++)
        if (strlen(*word) >= SECRET_WORD_MIN)
            g_string_replace(text, *word, SECRET_MASK, 0);
}

/* An error page often quotes the request, and an answer goes into the log. Takes `answer`. */
static char *mask_secrets(const Channel *channel, char *answer) {
    GString *text = g_string_new(answer);
    g_free(answer);
    const char *authority = channel->url ? strchr(channel->url, ':') + strlen("://") : "";
    mask_words(text, authority + strcspn(authority, "/?"));
    mask_words(text, channel->password);
    for (char **pair = channel->headers; pair && *pair; pair += 2)
        if (channel_header_is_secret(channel, pair[0]))
            mask_words(text, pair[1]);
    return g_string_free(text, false);
}

Receipt channel_send(const Channel *channel, const json_t *message, const SendOptions *options) {
    if (channel->unreadable) /* Its news waits, for an edit or for a node that can read it. */
        return (Receipt){ .verdict = VERDICT_RETRY,
                          .answer = g_strdup_printf("the channel '%s' cannot be read: %s",
                                                    channel->name, channel->unreadable) };
    Receipt receipt = channel->type == CHANNEL_EMAIL ? send_email(channel, message, options)
                                                     : send_post(channel, message, options);
    receipt.answer = mask_secrets(channel, receipt.answer);
    return receipt;
}
