/* keep_alive.h: small POSTs over plain HTTP to numeric addresses, on connections that are kept.
 *
 * It exists for the call that starts a run, where libcurl costs several times the system calls.
 * It has no TLS, no name lookup, no queue and no redirect, and it never sends a request again. */
#pragma once
#include "net/client/client.h"

typedef struct KeepAlive KeepAlive;

KeepAlive *keep_alive_new(Loop *loop, unsigned connections);
void keep_alive_free(KeepAlive *client); /* Calls under way get no callback. Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KeepAlive, keep_alive_free)

/* Sets the bound on its connections anew, and closes idle ones that are beyond it. */
void keep_alive_limit(KeepAlive *client, unsigned connections);

/* All of it is copied. */
typedef struct {
    const char *address;        /* Such as http://10.0.0.7:9999/, perhaps with a path. */
    const char *path;           /* Joined to the address with one slash. */
    const char *const *headers; /* Name, value, name, value, ..., NULL. */
    const char *body;
    size_t body_size;
    int64_t timeout_ms; /* For the whole call. Connecting may take 3 s of it. */
    size_t reply_limit;
} KeepAlivePost;

/* Calls done exactly once, never from in here, with a reply that has no headers. Returns false,
 * having sent nothing, if the request is not of its kind or no connection can be opened: the caller
 * then gives it to an HttpClient, which sends it or says what is wrong. */
bool keep_alive_post(KeepAlive *client, const KeepAlivePost *post, HttpDone done, void *data);
