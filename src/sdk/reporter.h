/* reporter.h: delivers the outbox, one batch at a time, until each is acknowledged. While the node
 * is away, it copies batches to the data folder. For the loop's thread only. */
#pragma once
#include "sdk/executor.h"
#include "sdk/outbox.h"

/* Starts with the batches that an earlier process left in the folder. */
Reporter *reporter_new(BelfryExecutor *executor);
void reporter_free(Reporter *reporter); /* Leaves what is undelivered in the folder. */

Outbox *reporter_outbox(Reporter *reporter); /* Any thread. */
void reporter_add_result(Reporter *reporter, const LinkResult *result);
/* The outbox may have something new. */
void reporter_nudge(Reporter *reporter);

/* One of these two ends the wire's `deliver`, whose text lasts until then. A report that failed is
 * sent again, whole or in parts. `is_in_touch`: the wire's other calls succeed, so the report
 * itself may be the cause. */
void reporter_succeed(Reporter *reporter);
void reporter_fail(Reporter *reporter, unsigned server, const HttpReply *reply, const char *cause,
                   bool is_in_touch);
/* Whether that status, while in touch, is taken as a refusal of something in the report. */
bool reporter_may_blame_text(int status);

bool reporter_is_idle(const Reporter *reporter);
bool reporter_is_stalled(const Reporter *reporter);
bool reporter_has_inherited(const Reporter *reporter); /* batches that are yet to be delivered */
