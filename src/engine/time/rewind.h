/* rewind.h: sets schedules back with the clock. After a clock that was ahead has been put right,
 * `missed` and `skipped` records cover instants that are still to come. They are fetched from
 * history and withdrawn. An instant that really ran stays accounted for. */
#pragma once
#include "engine/state/state.h"

/* For a job that was just loaded, or whose clock has stepped back. True if its cursor is
 * ahead of the clock; its records are then recalled. */
bool rewind_check(Engine *engine, LiveJob *job);

/* `recalled` has the records that the batch asked for, already loaded. */
void rewind_finish(Engine *engine, const Batch *batch, const GArray *recalled);
