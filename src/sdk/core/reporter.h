/* reporter.h: delivers the outbox, one batch at a time, until each is acknowledged. It divides a
 * batch that is refused, and while the node is away it has batches saved in the data folder. */
#pragma once
#include "sdk/core/outbox.h"
#include "sdk/core/servers.h"

typedef struct Reporter Reporter;

/* Borrows all of these. `can_probe`: the server takes an empty report, as a node does. */
Reporter *reporter_new(const SdkHost *host, Servers *servers, Outbox *outbox, bool can_probe);
void reporter_free(Reporter *reporter);

/* Takes a report that an earlier process saved under that name. Oldest first, before any tick. */
void reporter_inherit(Reporter *reporter, const char *text, const char *name);
/* Saves what is undelivered, as the process ends. */
void reporter_leave(Reporter *reporter);

void reporter_nudge(Reporter *reporter, SdkTime now); /* The outbox may have something new. */
int64_t reporter_due_ms(const Reporter *reporter);
void reporter_tick(Reporter *reporter, SdkTime now);
/* `is_in_touch`: the executor's other calls succeed, so the report itself may be the cause of a
 * failure. Returns whether the delivery has got further. */
bool reporter_call_ended(Reporter *reporter, const SdkCallEnd *end, bool is_in_touch, SdkTime now);

bool reporter_is_idle(const Reporter *reporter);
bool reporter_is_stalled(const Reporter *reporter, SdkTime now);
bool reporter_has_inherited(const Reporter *reporter); /* Batches that are yet to be delivered. */
