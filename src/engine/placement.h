/* placement.h: takes a pending run as far towards its start as it can go, and leaves it in the line
 * for whatever it lacks. */
#pragma once
#include "engine/live.h"

/* Places one run, if any can move: first those that waited for room, then the ready ones. */
bool placement_step(Engine *engine);

void placement_wake(Engine *engine, LiveRun *run);

/* The answer to the probe of a route that asks. */
void placement_answered(Engine *engine, LiveRun *run, EventKind answer);
