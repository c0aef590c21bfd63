/* kills.h: ends runs before their time, and tells their executors until they answer. */
#pragma once
#include "engine/state/state.h"

/* Ends a run in any phase. Does nothing if its state is final. `message` may be NULL. */
void kills_stop_run(Engine *engine, LiveRun *run, RunState state, Reason reason,
                    const char *message);

/* Ends the firing's pending runs and, without `only_pending`, kills those that are at work. */
void kills_stop_firing(Engine *engine, Firing *firing, Reason reason, bool only_pending);

void kills_repeat(Engine *engine, LiveRun *run);
void kills_on_answer(Engine *engine, LiveRun *run, const Event *event);
