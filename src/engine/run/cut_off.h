/* cut_off.h: `when_cut_off`: what a linked executor that is not heard from may still be doing with
 * a run. The run is repeated only if every offer told the executor to stop, or the executor is
 * dead. */
#pragma once
#include "engine/state/state.h"

void cut_off_note_offer(Engine *engine, LiveRun *run); /* For each offer, repeats too. */
void cut_off_take_over(LiveRun *run);                  /* For a loaded run, once it is bound. */

/* Whether the run was offered with `continue`, and its executor is unheard but may live. */
bool cut_off_goes_on_unheard(const LiveRun *run);

/* Whether a run that is given up now may still be going on. */
bool cut_off_may_live_on(const LiveRun *run);
