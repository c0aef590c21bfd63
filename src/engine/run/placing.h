/* placing.h: takes a pending run as far towards its start as it can go: to an executor, that one's
 * slots, and room there. It leaves the run in the line for whatever it lacks. */
#pragma once
#include "engine/state/state.h"

/* Places one run: first those that waited for room, then the ready ones. False if none can move. */
bool placing_step(Engine *engine);

void placing_on_timer(Engine *engine, LiveRun *run); /* For any pending run. */

/* The answer to a probe of the routes `failover` and `busy-over`. */
void placing_probe_answered(Engine *engine, LiveRun *run, EventKind answer);
