/* due.h: accounts for a job's instants as they come due. Each becomes a firing, or joins a record.
 * `misfire`, `jitter` and `fixed_delay` are decided here. */
#pragma once
#include "engine/state/state.h"

/* Finds the next instant, for a job that was just loaded or defined, and sets its timer. */
void due_plan(Engine *engine, LiveJob *job);
void due_on_timer(Engine *engine, LiveJob *job);

/* Gives one deferred job its turn: see overload.h. False if none can have it now. */
bool due_step_deferred(Engine *engine);

/* Stores the state of one job whose next instant has changed. False if there is none. */
bool due_step_replanned(Engine *engine);

/* Brings a lagging record of a pause or a closed day up to now. Call it before either changes. */
void due_catch_up_skips(Engine *engine, LiveJob *job);

/* Accounts for every instant before end_ms, where the job's schedule gives way to another. */
void due_finish_schedule(Engine *engine, LiveJob *job, int64_t end_ms);

/* No firing keeps the job busy any more. */
void due_job_is_free(Engine *engine, LiveJob *job);

/* For a job whose next instant was changed: stores that, and looks at the job at once. */
void due_replan(Engine *engine, LiveJob *job);
void due_clock_stepped(Engine *engine, LiveJob *job, int64_t by_ms);
