/* drain.h: does the work that state/follow_ups.h has gathered. */
#pragma once
#include "engine/state/state.h"

/* Call after whatever may have moved a run, before anything else is decided. */
void drain_follow_ups(Engine *engine);
