/* records.h: `skipped` and `missed` records. A job's open record grows while its instants fail to
 * run for the same reason, and is always stored together with the cursor that it accounts for. */
#pragma once
#include "engine/state/state.h"

/* Accounts for the job's next instant and those up to until_ms. REASON_LATE means `missed`.
 * Returns the record. */
LiveRun *records_cover(Engine *engine, LiveJob *job, Reason reason, int64_t until_ms);
void records_close(Engine *engine, LiveJob *job);

/* Makes due again what was skipped as paused at or after the instant of a resume. */
void records_undo_pause(Engine *engine, LiveJob *job);

/* Takes the instants at from_ms and later out of a record, open or not, so that they come due
 * again. It must have some. A record that is left with none is deleted. */
void records_withdraw(Engine *engine, LiveRun *record, int64_t from_ms);
