/* timeouts.h: decides about a run that has started when one of its deadlines passes: `warn_after`,
 * `lost_after`, `timeout`, or the time for its next probe, offer or kill. */
#pragma once
#include "engine/state/state.h"

void timeouts_on_timer(Engine *engine, LiveRun *run);
