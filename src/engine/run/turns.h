/* turns.h: makes firings, and gives them their job's turn in order. Only the runs of a firing that
 * has the turn are placed. If the job does not take turns, every firing has it at once. */
#pragma once
#include "engine/state/state.h"

/* Puts a firing whose one run is in PHASE_NEW last in its job's queue. */
void turns_join(Engine *engine, Firing *firing);

/* Makes a firing with one pending run, like `model`, and returns that run. */
LiveRun *turns_open_firing(Engine *engine, LiveJob *job, const Run *model);

/* The same, but the run is skipped from the start. */
LiveRun *turns_skip_firing(Engine *engine, LiveJob *job, const Run *model, Reason reason);

/* Puts a loaded firing back in its job's lists: with the turn if a run of it is at work. */
void turns_resume(Engine *engine, Firing *firing, bool is_at_work);
void turns_grant(Engine *engine, LiveJob *job);

/* After moves of its runs, the firing may give up the turn or ask for it again. True if that has
 * left the job free. */
bool turns_review(Engine *engine, Firing *firing);
