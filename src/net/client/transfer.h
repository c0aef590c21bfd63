/* transfer.h: one request on one libcurl handle. Private to this layer. */
#pragma once
#include "net/client/client.h"

#include <curl/curl.h>

/* An owned copy of an HttpRequest, with its defaults filled in. */
typedef struct {
    char *method, *url;
    struct curl_slist *headers;
    char *body; /* NULL if there is none. */
    size_t body_size;
    int64_t timeout_ms, connect_timeout_ms;
    size_t reply_limit;
    FILE *sink;
    unsigned redirects_left;
    bool follow_redirects;
    bool redirected;   /* Then the request has been sent once, to its first URL. */
    const char *fault; /* Why it must not be sent, or NULL. */
} Message;

void message_init(Message *message, const HttpRequest *request);
void message_clear(Message *message);
/* Turns it into the request that a redirect asks for. */
void message_redirect(Message *message, int status, const char *location);
/* Scheme, host and port, as they are spelled. The caller frees it. */
char *message_origin(const char *url);

typedef struct {
    CURL *curl; /* Its CURLOPT_PRIVATE is the owner given to transfer_begin. */
    char *url;  /* Of its latest message. */
    CURLU *parsed_url;
    const Guard *guard;
    const Message *message;
    LoopFunc on_resolved;
    void *owner;
    bool resolved; /* The host's address is known. */
    bool sent;     /* Bytes may have left. */
    bool resend_refused, denied, truncated;
    GString *body, *headers;
    char error[CURL_ERROR_SIZE];
} Transfer;

/* A handle with what every outbound call shares: no signals, the CA, no wait for a name lookup. */
CURL *transfer_curl_new(const char *protocols, const char *ca_file);

/* on_resolved gets the owner when the host's address is known. It must not call libcurl. */
Transfer *transfer_new(const HttpClientOptions *options, LoopFunc on_resolved);
void transfer_free(Transfer *transfer);
bool transfer_is_worth_keeping(const Transfer *transfer); /* Not if its buffers have grown large. */

/* Readies the handle. The message is borrowed until the transfer ends. */
void transfer_begin(Transfer *transfer, const Message *message, int64_t timeout_ms, void *owner);
/* The reply's strings last until the next transfer_begin. */
HttpReply transfer_end(Transfer *transfer, CURLcode result);
/* Where a redirect points, or NULL. */
const char *transfer_location(Transfer *transfer);
