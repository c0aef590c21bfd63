#include "net/client/transfer.h"

enum {
    /* Some executors close a connection after 5 idle seconds. A request that crossed that close
     * would be in doubt. libcurl rounds the age down, so this means "under 4". */
    IDLE_CONNECTION_SECONDS = 3,
    HEADERS_LIMIT = 64 << 10,
    KEPT_BUFFER_SIZE = 16 << 10,
};

static void note_resolved(Transfer *transfer) {
    transfer->resolved = true;
    transfer->on_resolved(transfer->owner);
}

static curl_socket_t open_socket(void *data, curlsocktype purpose G_GNUC_UNUSED,
                                 struct curl_sockaddr *address) {
    Transfer *transfer = data;
    note_resolved(transfer);
    transfer->denied = transfer->guard && !guard_allows(transfer->guard, &address->addr);
    if (transfer->denied)
        return CURL_SOCKET_BAD;
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

/* libcurl comes here once connected, just before it writes. It comes a second time when a reused
 * connection closed with no reply and it means to send the request again. */
static int before_sending(void *data, char *peer G_GNUC_UNUSED, char *local G_GNUC_UNUSED,
                          int peer_port G_GNUC_UNUSED, int local_port G_GNUC_UNUSED) {
    Transfer *transfer = data;
    transfer->resend_refused = transfer->sent;
    transfer->sent = true;
    note_resolved(transfer);
    return transfer->resend_refused ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

static int status_of(const Transfer *transfer) {
    long status = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static size_t on_body(char *bytes, size_t unit G_GNUC_UNUSED, size_t size, void *data) {
    Transfer *transfer = data;
    if (transfer->message->sink && status_of(transfer) / 100 == 2)
        return fwrite(bytes, 1, size, transfer->message->sink);
    size_t taken = MIN(size, transfer->message->reply_limit - transfer->body->len);
    g_string_append_len(transfer->body, bytes, (gssize)taken);
    transfer->truncated = taken < size;
    return taken;
}

static size_t on_header(char *bytes, size_t unit G_GNUC_UNUSED, size_t size, void *data) {
    Transfer *transfer = data;
    if (transfer->headers->len + size > HEADERS_LIMIT)
        return 0;
    g_string_append_len(transfer->headers, bytes, (gssize)size);
    return size;
}

static void *start_libcurl(void *data G_GNUC_UNUSED) {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    return NULL;
}

CURL *transfer_curl_new(const char *protocols, const char *ca_file) {
    static GOnce once = G_ONCE_INIT;
    g_once(&once, start_libcurl, NULL);
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, protocols);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    /* Without this, a timeout during a name lookup would block until the lookup's thread ends. */
    curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
    /* With a folder of certificates, libcurl would read the bundle again for each connection. */
    curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    if (ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file);
    return curl;
}

Transfer *transfer_new(const HttpClientOptions *options, LoopFunc on_resolved) {
    Transfer *transfer = g_new0(Transfer, 1);
    transfer->guard = options->guard;
    transfer->on_resolved = on_resolved;
    transfer->body = g_string_new(NULL);
    transfer->headers = g_string_new(NULL);
    CURL *curl = transfer->curl = transfer_curl_new("http,https", options->ca_file);
    if (options->ca_text)
        curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB,
                         (&(struct curl_blob){ (char *)options->ca_text, strlen(options->ca_text),
                                               CURL_BLOB_COPY }));
    if (!options->proxy_from_environment)
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    if (!options->anonymous)
        curl_easy_setopt(curl, CURLOPT_USERAGENT, "Belfry/" BELFRY_VERSION);
    curl_easy_setopt(curl, CURLOPT_MAXAGE_CONN, (long)IDLE_CONNECTION_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->error);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, before_sending);
    curl_easy_setopt(curl, CURLOPT_PREREQDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    return transfer;
}

void transfer_free(Transfer *transfer) {
    curl_easy_cleanup(transfer->curl);
    curl_url_cleanup(transfer->parsed_url);
    g_free(transfer->url);
    g_string_free(transfer->body, true);
    g_string_free(transfer->headers, true);
    g_free(transfer);
}

bool transfer_is_worth_keeping(const Transfer *transfer) {
    return transfer->body->allocated_len + transfer->headers->allocated_len <= KEPT_BUFFER_SIZE;
}

/* Parsing a URL again would be a seventh of libcurl's work for a small call. */
static void set_url(Transfer *transfer, const char *url) {
    if (g_strcmp0(transfer->url, url) == 0)
        return;
    g_free(transfer->url);
    transfer->url = g_strdup(url);
    curl_url_cleanup(transfer->parsed_url);
    transfer->parsed_url = curl_url();
    /* A bad one leaves it empty, and the transfer then fails as malformed. */
    curl_url_set(transfer->parsed_url, CURLUPART_URL, url, 0);
    curl_easy_setopt(transfer->curl, CURLOPT_URL, NULL);
    curl_easy_setopt(transfer->curl, CURLOPT_CURLU, transfer->parsed_url);
}

void transfer_begin(Transfer *transfer, const Message *message, int64_t timeout_ms, void *owner) {
    transfer->message = message;
    transfer->owner = owner;
    transfer->resolved = transfer->sent = transfer->resend_refused = false;
    transfer->denied = transfer->truncated = false;
    transfer->error[0] = '\0';
    g_string_truncate(transfer->body, 0);
    g_string_truncate(transfer->headers, 0);

    CURL *curl = transfer->curl;
    curl_easy_setopt(curl, CURLOPT_PRIVATE, owner);
    set_url(transfer, message->url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, message->headers);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)MAX(timeout_ms, 1));
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)message->connect_timeout_ms);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, message->method);
    curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L); /* Undoes the handle's last use. */
    if (g_str_equal(message->method, "HEAD")) {
        curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    } else if (message->body) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)message->body_size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, message->body);
    }
}

static const char *explain(const Transfer *transfer, CURLcode result) {
    if (transfer->resend_refused)
        return "the connection closed with no reply";
    if (transfer->denied)
        return "the address is denied; an admin can allow it with --allow-net";
    if (transfer->message->sink && ferror(transfer->message->sink))
        return "cannot write the reply to its file";
    if (result == CURLE_WRITE_ERROR)
        return "the reply's headers are too large";
    if (result == CURLE_URL_MALFORMAT)
        return "the URL is malformed";
    return transfer->error[0] ? transfer->error : curl_easy_strerror(result);
}

HttpReply transfer_end(Transfer *transfer, CURLcode result) {
    if (result != CURLE_OK && !transfer->truncated)
        return (HttpReply){
            .outcome = transfer->sent ? HTTP_IN_DOUBT : HTTP_NOT_SENT,
            .error = explain(transfer, result),
            .timed_out = result == CURLE_OPERATION_TIMEDOUT,
            .denied = transfer->denied,
            .body = "",
            .headers = "",
        };
    return (HttpReply){
        .outcome = HTTP_ANSWERED,
        .status = status_of(transfer),
        .body = transfer->body->str,
        .body_size = transfer->body->len,
        .truncated = transfer->truncated,
        .headers = transfer->headers->str,
    };
}

const char *transfer_location(Transfer *transfer) {
    char *location = NULL;
    curl_easy_getinfo(transfer->curl, CURLINFO_REDIRECT_URL, &location);
    return location;
}
