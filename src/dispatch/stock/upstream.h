/* upstream.h: relays executors' calls to the XXL-JOB centre that is being replaced, so that its
 * open runs finish and it can take its jobs back. Use it on the loop's thread only. */
#pragma once
#include "net/loop.h"
#include "protocol/xxl_centre.h"

typedef struct Upstream Upstream;

/* The URL is the one that executors had, such as http://old:8080/xxl-job-admin. */
Upstream *upstream_new(Loop *loop, const char *url, GError **error);
void upstream_free(Upstream *upstream); /* Fails the relays under way. Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Upstream, upstream_free)

/* The headers of an executor's call. They are what its old centre expects, so they are passed on.
 */
typedef struct {
    const char *app;   /* Its XXL_APP_HEADER, or NULL. Only 3.5 sends one. */
    const char *token; /* Its XXL_TOKEN_HEADER, or NULL. */
} UpstreamCaller;

/* Passes on a heartbeat, or with `leaving` a removal. A failure is only logged. */
void upstream_relay_registration(Upstream *upstream, const UpstreamCaller *caller,
                                 const XxlRegistration *registration, bool leaving);

/* Passes on results of runs that are not ours. Calls done once, perhaps from in here. Unless they
 * were `taken`, refuse the executor's call, so that it sends them again. */
typedef void (*UpstreamDone)(bool taken, void *data);
void upstream_relay_results(Upstream *upstream, const UpstreamCaller *caller,
                            const XxlResult *results, size_t count, UpstreamDone done, void *data);
