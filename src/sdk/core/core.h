/* core.h: every decision of an executor: what to poll and report, which runs to start and stop, and
 * how to stop in order.
 *
 * Pure, as is all of this folder: the ends of calls and of runs, and the time, go in, and what is
 * to be done comes out through the SdkHost. For one thread; only the outbox may be shared. */
#pragma once
#include "sdk/core/poller.h"

typedef struct SdkCore SdkCore;

/* All that this points to must outlast the core. */
typedef struct {
    /* What every poll says: the sender, the limits and the abilities. `replaces` is the dead
     * predecessor, or NULL. */
    LinkPoll description;
    const char *const *servers; /* URLs, for the log; it ends with NULL. */
    int64_t grace_ms;
    bool serves_xxl_job; /* Then it makes no polls: the host starts runs in `held`. */
    uint32_t seed;
} SdkSetup;

SdkCore *sdk_core_new(const SdkSetup *setup, const SdkHost *host);
/* Calls no host function, like a crash. An orderly end first calls reporter_leave. */
void sdk_core_free(SdkCore *core);

/* For the phase, the outbox and the choice of server, and for reporter_inherit. */
SdkParts *sdk_core_parts(SdkCore *core);
int64_t sdk_core_lease_ms(const SdkCore *core); /* As a node last gave it; 0 before that. */

/* When sdk_core_tick is due, in monotonic time, which may have passed. Any call may change it. */
int64_t sdk_core_due_ms(const SdkCore *core);
void sdk_core_tick(SdkCore *core, SdkTime now);

/* `reply` is NULL unless the call succeeded. */
void sdk_core_poll_ended(SdkCore *core, int64_t sequence, const SdkCallEnd *end,
                         const LinkReply *reply, SdkTime now);
void sdk_core_report_ended(SdkCore *core, const SdkCallEnd *end, SdkTime now);
/* The same for an XXL-JOB centre. `is_in_touch` is as for reporter_call_ended. */
void sdk_core_callback_ended(SdkCore *core, const SdkCallEnd *end, bool is_in_touch, SdkTime now);

void sdk_core_run_ended(SdkCore *core, const LinkResult *result, SdkTime now);
void sdk_core_note_output(SdkCore *core); /* Something was added to the outbox. */

typedef enum {
    SDK_STOP_NEVER,
    SDK_STOP_WHEN_DONE, /* It takes no more runs, and those that it has may take their time. */
    SDK_STOP_IN_GRACE,
    SDK_STOP_NOW, /* It cancels its runs. */
} SdkStop;

/* The most urgent request stands. The process may end once the phase is SDK_STOPPED. */
void sdk_core_stop(SdkCore *core, SdkStop stop, SdkTime now);
