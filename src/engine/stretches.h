/* stretches.h: the record of instants that did not run. It grows while the instants that follow go
 * the same way, and is always stored together with the cursor that it accounts for. */
#pragma once
#include "engine/live.h"

/* Accounts for the job's next instant and those that follow it up to until_ms. */
void stretches_cover(Engine *engine, LiveJob *job, Reason reason, int64_t until_ms);
void stretches_close(Engine *engine, LiveJob *job);

/* Makes due again what was skipped as paused at or after the instant of a resume. */
void stretches_take_back(Engine *engine, LiveJob *job);

/* Takes the instants at from_ms and later out of a record, open or not, so that they come due
 * again. It must have some. A record that is left with none is deleted. */
void stretches_withdraw(Engine *engine, LiveRun *record, int64_t from_ms);
