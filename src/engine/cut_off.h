/* cut_off.h: what a linked executor that is not heard from may still be doing with a run. A run is
 * repeated only if every offer of it told the executor to stop when cut off, or that is dead. */
#pragma once
#include "engine/live.h"

void cut_off_note_offer(Engine *engine, LiveRun *run); /* For each offer, repeats too. */
void cut_off_take_over(LiveRun *run);                  /* It is bound to its executor. */

/* Whether the run was offered with `continue`, and its executor is unheard but may live. */
bool cut_off_goes_on_unheard(const LiveRun *run);

/* Whether a run that is given up now may still be going on. */
bool cut_off_may_live_on(const LiveRun *run);

/* For a run that goes on unheard, in place of giving it up. */
void cut_off_wait(Engine *engine, LiveRun *run);

/* The executor of a run that is being stopped is back. */
void cut_off_heard_again(Engine *engine, LiveRun *run);
