/* firings.h: the firings in memory. */
#pragma once
#include "engine/state/state.h"

Firing *firings_new(Engine *engine, LiveJob *job); /* With no run yet. */
void firings_free(Engine *engine, Firing *firing); /* With its runs, which must be unbound. */

void firings_set_waiting(Engine *engine, Firing *firing, bool waiting);

/* To the end of the job's `active` or `queue`; with NULL, out of both. */
void firings_move_to(Firing *firing, GQueue *list);

/* Brings a firing that has ended back from history, for a late result or a retry by hand. */
void firings_reopen(Engine *engine, Firing *firing);

RunState firings_outcome(const Firing *firing);

/* The run that notices and mail speak of: the last one whose state is the firing's outcome. */
const LiveRun *firings_telling_run(const Firing *firing);
