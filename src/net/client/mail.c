#include "net/client/mail.h"

#include "net/client/transfer.h"

enum {
    GOODBYE_MS = 1000
};

typedef struct {
    const Letter *letter;
    GString *content;
    size_t sent;
    bool is_with_server;   /* All of the content has been handed over. */
    int64_t deadline_ms;   /* Of the stage in hand, on the monotonic clock. */
    size_t named;          /* How many recipients the server has been told of. */
    const char *recipient; /* Whom the last command named; NULL if it was of another kind. */
    GString *left_out;     /* For people: each one that was not taken, and why. */
    GStrvBuilder *deferred;
    bool has_deferred;
    char answer[256];
    char error[CURL_ERROR_SIZE];
} Sending;

/* Writes a header's text as RFC 2047's encoded words, unless it is short and plain. No line break
 * can get through. */
static void append_header_text(GString *out, const char *text) {
    enum {
        WORD_BYTES = 36,
        PLAIN_LIMIT = 900
    };
    bool is_plain = strlen(text) < PLAIN_LIMIT && !strstr(text, "=?");
    for (const char *byte = text; *byte; byte++)
        is_plain &= g_ascii_isprint(*byte);
    if (is_plain) {
        g_string_append(out, text);
        return;
    }
    for (const char *end = text; *text; text = end) {
        while (*end && end - text < WORD_BYTES)
            end = g_utf8_next_char(end);
        g_autofree char *word = g_base64_encode((const guchar *)text, (gsize)(end - text));
        g_string_append_printf(out, "=?UTF-8?B?%s?=%s", word, *end ? "\r\n " : "");
    }
}

static void append_body(GString *out, const char *text) {
    enum {
        LINE_BYTES = 57
    };
    g_autoptr(GString) body = g_string_new(text);
    g_string_replace(body, "\n", "\r\n", 0);
    for (size_t at = 0; at < body->len; at += LINE_BYTES) {
        g_autofree char *line =
            g_base64_encode((const guchar *)body->str + at, MIN(body->len - at, LINE_BYTES));
        g_string_append_printf(out, "%s\r\n", line);
    }
}

static GString *compose(const Letter *letter) {
    g_autofree char *to = g_strjoinv(",\r\n ", (char **)letter->to);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "From: %s\r\nTo: %s", letter->from, to);
    append_header_text(g_string_append(out, "\r\nSubject: "), letter->subject);

    static const char months[][4] = { "Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                      "Jul", "Aug", "Sep", "Oct", "Nov", "Dec" };
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *year_and_time = g_date_time_format(now, "%Y %H:%M:%S");
    g_autofree char *id = g_uuid_string_random();
    g_string_append_printf(out,
                           "\r\nDate: %d %s %s +0000\r\n"
                           "Message-ID: <%s@%s>\r\n"
                           "Auto-Submitted: auto-generated\r\n"
                           "MIME-Version: 1.0\r\n"
                           "Content-Type: text/plain; charset=UTF-8\r\n"
                           "Content-Transfer-Encoding: base64\r\n\r\n",
                           g_date_time_get_day_of_month(now),
                           months[g_date_time_get_month(now) - 1], year_and_time, id,
                           g_get_host_name());
    append_body(out, letter->text);
    return out;
}

static size_t give_content(char *buffer, size_t unit G_GNUC_UNUSED, size_t room, void *data) {
    Sending *sending = data;
    size_t size = MIN(room, sending->content->len - sending->sent);
    memcpy(buffer, sending->content->str + sending->sent, size);
    sending->sent += size;
    if (size == 0) {
        sending->is_with_server = true;
        sending->deadline_ms = loop_monotonic_ms() + sending->letter->acceptance_ms;
    }
    return size;
}

/* libcurl does not say which recipients were taken, but its trace shows what an answer is to. */
static int note_command(CURL *curl G_GNUC_UNUSED, curl_infotype type, char *text, size_t size,
                        void *data) {
    Sending *sending = data;
    if (type != CURLINFO_HEADER_OUT || g_strstr_len(text, MIN(size, 4), "QUIT"))
        return 0;
    const char *next = sending->letter->recipients[sending->named];
    sending->recipient = g_strstr_len(text, MIN(size, 4), "RCPT") ? next : NULL;
    sending->named += sending->recipient != NULL;
    return 0;
}

static void note_recipient(Sending *sending) {
    char class = sending->answer[0];
    if (class == '2')
        return;
    g_string_append_printf(sending->left_out, "; not for %s: %s", sending->recipient,
                           g_strchomp(sending->answer));
    if (class == '4') {
        g_strv_builder_add(sending->deferred, sending->recipient);
        sending->has_deferred = true;
    }
}

static size_t note_answer(char *line, size_t unit G_GNUC_UNUSED, size_t size, void *data) {
    Sending *sending = data;
    bool is_goodbye = size >= 3 && memcmp(line, "221", 3) == 0;
    if (is_goodbye || (size > 3 && line[3] == '-')) /* A dash: more lines follow. */
        return size;
    g_snprintf(sending->answer, sizeof sending->answer, "%.*s", (int)size, line);
    if (sending->recipient)
        note_recipient(sending);
    if (sending->is_with_server)
        sending->deadline_ms = loop_monotonic_ms() + GOODBYE_MS;
    return size;
}

static int check_stop(void *data, curl_off_t to_get G_GNUC_UNUSED, curl_off_t got G_GNUC_UNUSED,
                      curl_off_t to_send G_GNUC_UNUSED, curl_off_t sent G_GNUC_UNUSED) {
    const Sending *sending = data;
    const Letter *letter = sending->letter;
    return (letter->stop && *letter->stop) || loop_monotonic_ms() > sending->deadline_ms;
}

static curl_socket_t open_socket(void *data G_GNUC_UNUSED, curlsocktype purpose G_GNUC_UNUSED,
                                 struct curl_sockaddr *address) {
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

static CURL *new_handle(Sending *sending) {
    const Letter *letter = sending->letter;
    g_autofree char *url = g_uri_join(G_URI_FLAGS_NONE, letter->implicit_tls ? "smtps" : "smtp",
                                      NULL, letter->host, letter->port, "", NULL, NULL);
    CURL *curl = transfer_curl_new("smtp,smtps", letter->ca_file);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_USE_SSL,
                     (long)(letter->starttls ? CURLUSESSL_ALL : CURLUSESSL_NONE));
    if (letter->username) {
        curl_easy_setopt(curl, CURLOPT_USERNAME, letter->username);
        curl_easy_setopt(curl, CURLOPT_PASSWORD, letter->password);
    }
    curl_easy_setopt(curl, CURLOPT_MAIL_FROM, letter->from);
    /* One mailbox that was closed must not silence the others. */
    curl_easy_setopt(curl, CURLOPT_MAIL_RCPT_ALLLOWFAILS, 1L);
    long longest_ms = letter->timeout_ms + letter->acceptance_ms;
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, longest_ms);
    curl_easy_setopt(curl, CURLOPT_SERVER_RESPONSE_TIMEOUT, longest_ms / 1000);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)letter->timeout_ms);
    curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L); /* So that QUIT is under the timeout too. */
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, sending->error);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, give_content);
    curl_easy_setopt(curl, CURLOPT_READDATA, sending);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, note_answer);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, sending);
    curl_easy_setopt(curl, CURLOPT_DEBUGFUNCTION, note_command);
    curl_easy_setopt(curl, CURLOPT_DEBUGDATA, sending);
    curl_easy_setopt(curl, CURLOPT_VERBOSE, 1L);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_stop);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, sending);
    return curl;
}

static LetterOutcome outcome_of(const Sending *sending, CURLcode result) {
    if (result == CURLE_OK)
        return LETTER_SENT;
    if (sending->answer[0] != '5')
        return LETTER_DEFERRED;
    if (sending->is_with_server)
        return LETTER_CONTENT_REFUSED;
    /* Where no recipient was taken, the last answer speaks only of the last of them. */
    return sending->recipient && sending->has_deferred ? LETTER_DEFERRED : LETTER_REFUSED;
}

Posting mail_send(const Letter *letter) {
    g_autoptr(GString) content = compose(letter);
    g_autoptr(GString) left_out = g_string_new(NULL);
    g_autoptr(GStrvBuilder) deferred = g_strv_builder_new();
    Sending sending = { .letter = letter,
                        .content = content,
                        .deadline_ms = loop_monotonic_ms() + letter->timeout_ms,
                        .left_out = left_out,
                        .deferred = deferred };
    struct curl_slist *recipients = NULL;
    for (const char *const *to = letter->recipients; *to; to++)
        recipients = curl_slist_append(recipients, *to);
    CURL *curl = new_handle(&sending);
    curl_easy_setopt(curl, CURLOPT_MAIL_RCPT, recipients);
    CURLcode result = curl_easy_perform(curl);
    curl_easy_cleanup(curl);
    curl_slist_free_all(recipients);

    const char *said = sending.error[0] ? sending.error : curl_easy_strerror(result);
    if (result == CURLE_OK || sending.answer[0] == '4' || sending.answer[0] == '5')
        said = g_strchomp(sending.answer);
    else if (result == CURLE_ABORTED_BY_CALLBACK)
        said = "the server did not answer in time";
    g_autofree char *answer = g_strconcat(said, left_out->str, NULL);
    return (Posting){
        .outcome = outcome_of(&sending, result),
        .answer = g_utf8_make_valid(answer, -1),
        .deferred =
            result == CURLE_OK && sending.has_deferred ? g_strv_builder_end(deferred) : NULL,
        .left_some_out = result == CURLE_OK && left_out->len > 0,
    };
}
