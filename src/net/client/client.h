/* client.h: HTTP and HTTPS calls, on a loop or blocking. A request is never sent twice. */
#pragma once
#include "net/client/guard.h"
#include "net/loop.h"

#include <stdatomic.h>
#include <stdio.h>

typedef struct HttpClient HttpClient;
typedef struct HttpCall HttpCall;

/* A field left at zero takes its default. */
typedef struct {
    const char *ca_file;         /* PEM certificates to trust in place of the system's. */
    const char *ca_text;         /* Borrowed. The same as text; it wins over the file. */
    const Guard *guard;          /* Borrowed. Checks each address connected to. NULL: any. */
    bool proxy_from_environment; /* Honours https_proxy and its like. */
    bool anonymous;            /* No User-Agent, which is 7% of libcurl's work for a small call. */
    unsigned host_connections; /* Calls in flight to one host and port; others wait. 32. */
    unsigned connections;      /* To all hosts. Idle ones are closed to keep within it. No limit. */
} HttpClientOptions;

/* All of it is copied. A field left at zero takes its default. */
typedef struct {
    const char *method; /* POST if there is a body, else GET. */
    const char *url;
    const char *const *headers; /* "Name: value" lines, ending in NULL. */
    const char *body;
    size_t body_size;           /* strlen(body). */
    int64_t timeout_ms;         /* For the whole call, its wait for a connection included. 10 s. */
    int64_t connect_timeout_ms; /* 3 s. */
    size_t reply_limit;         /* Bytes of the reply's body that are read. 1 MiB. */
    bool follow_redirects;      /* Up to 5. Another host gets none of `headers`. */
    FILE *sink; /* Borrowed. A 2xx reply's body is written here as it comes, with no limit. */
} HttpRequest;

typedef enum {
    HTTP_NOT_SENT, /* The request provably never left, so sending it again is safe. */
    HTTP_IN_DOUBT, /* It may have arrived, but no whole reply came. */
    HTTP_ANSWERED, /* With any status. */
} HttpOutcome;

typedef struct {
    HttpOutcome outcome;
    const char *error; /* Unless answered: the cause, for people. Never holds a path or query. */
    bool timed_out;
    bool denied;      /* By the guard. */
    int status;       /* 0 unless answered. */
    const char *body; /* Never NULL, and followed by a NUL. */
    size_t body_size;
    bool truncated;      /* The body went on past reply_limit. */
    const char *headers; /* The header lines as received; see http_reply_header. */
} HttpReply;

/* The reply is borrowed. The callback may send and cancel other calls, but not free the client. */
typedef void (*HttpDone)(const HttpReply *reply, void *data);

HttpClient *http_client_new(Loop *loop, const HttpClientOptions *options); /* Options or NULL. */
void http_client_free(HttpClient *client); /* Cancels its calls. Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpClient, http_client_free)

void http_client_limit(HttpClient *client, unsigned connections); /* Replaces that option. */

/* Calls done exactly once unless cancelled, never from in here, and also for a bad URL. The result
 * is valid until done is called or it is cancelled, and may be ignored. */
HttpCall *http_client_send(HttpClient *client, const HttpRequest *request, HttpDone done,
                           void *data);
/* Ends a call with no callback. Returns HTTP_NOT_SENT or HTTP_IN_DOUBT. */
HttpOutcome http_call_cancel(HttpCall *call);

/* The caller frees the value. NULL if there is no such header. */
char *http_reply_header(const HttpReply *reply, const char *name);

/* For people: the error, or the status and the start of the body, on one line of valid UTF-8. The
 * caller frees it. */
char *http_reply_describe(const HttpReply *reply);

/* Blocking calls, for the command line and worker threads. A session keeps its connections, and
 * serves one thread at a time. */
typedef struct HttpSession HttpSession;

HttpSession *http_session_new(const HttpClientOptions *options); /* Options or NULL. */
void http_session_free(HttpSession *session);                    /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpSession, http_session_free)

/* From now on its calls give up soon after any thread sets the flag. Borrows it. */
void http_session_stop_on(HttpSession *session, const atomic_bool *stop);

/* Never NULL. The reply is the session's, and lasts until its next call. */
const HttpReply *http_session_send(HttpSession *session, const HttpRequest *request);
