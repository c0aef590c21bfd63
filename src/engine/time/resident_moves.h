/* resident_moves.h: stops a resident job's runs that are in the wrong place, or of an old version.
 * residents.h then starts each again. */
#pragma once
#include "engine/state/residence.h"

/* Every shard that is not disabled must have its `run`. */
void resident_moves_review(Engine *engine, Residence *residence);
