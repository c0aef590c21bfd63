/* seats.h: `max_parallel`. An item of `for_each` needs one of its firing's seats before it is
 * placed, and keeps it until it is over. Other runs need none. */
#pragma once
#include "engine/state/state.h"

/* False if all are taken. The run then waits in the firing's line, and is placed again with one. */
bool seats_acquire(LiveRun *run);

void seats_seize(LiveRun *run); /* For a run that the partition's last owner started. */
void seats_release(Engine *engine, LiveRun *run);
