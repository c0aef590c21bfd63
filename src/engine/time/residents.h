/* residents.h: keeps one run going for each shard of a resident job.
 *
 * Each run is a firing of its own, so that history and retention treat it like any other. A review
 * compares the open runs with the job, and starts or stops some. A shard gets its next run only
 * when the last is over, which is when its executor has said so or has lost its lease. */
#pragma once
#include "engine/state/state.h"

/* For a job that was just loaded or defined, also if it is no longer resident. */
void residents_plan(Engine *engine, LiveJob *job);

/* At the first end of a firing. */
void residents_firing_ended(Engine *engine, const Firing *firing);

void residents_on_timer(Engine *engine, Span *span);
void residents_forget(Engine *engine, LiveJob *job);
