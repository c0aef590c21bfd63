/* host.h: what the SDK's core is told, and what it asks for. The library and a simulation each give
 * it a host of their own. */
#pragma once
#include "protocol/link.h"

#define SDK_NEVER INT64_MAX

typedef struct {
    int64_t monotonic_ms; /* Above 0. */
    int64_t unix_ms;      /* Only for the times in results. */
} SdkTime;

/* How a call to a server ended. */
typedef struct {
    const char *failure; /* For the log; NULL if the call succeeded. */
    int status;          /* 0 if no reply came. */
    bool never_left;
} SdkCallEnd;

/* None of these may call back into the core. Arguments last only for the call, unless noted. */
typedef struct {
    /* Each call that these two begin must end, in sdk_core_poll_ended or sdk_core_report_ended.
     * Several polls can be open together, but only one report. */
    void (*poll)(void *data, unsigned server, const LinkPoll *poll, int64_t timeout_ms);
    void (*report)(void *data, unsigned server, const char *text, int64_t timeout_ms);

    /* Returns the host's handle of the run, which must end in sdk_core_run_ended. A run is
     * cancelled at most once, and is to end in that state. `cause` is static text. */
    void *(*start)(void *data, const LinkOffer *offer);
    void (*cancel)(void *data, void *run, LinkState state, const char *cause);
    void (*reshard)(void *data, void *run);

    /* The data folder, for reports that outlast the process. All three are NULL without one.
     * `save` returns a name for `forget`, which the core frees. */
    bool (*has_room_for_output)(void *data, size_t size);
    char *(*save)(void *data, const char *text, GError **error);
    void (*forget)(void *data, const char *name);

    void (*log)(void *data, bool is_warning, const char *message);
    /* On the thread that adds to an empty outbox: sdk_core_note_output is to follow. */
    void (*filled)(void *data);
    void *data;
} SdkHost;

void sdk_host_log(const SdkHost *host, bool is_warning, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
