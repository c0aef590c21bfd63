/* presence.h: executors that come, change and go. */
#pragma once
#include "engine/state/state.h"

/* Each returns the executor if its open runs must hear of a change of presence, or else NULL. */
LiveExecutor *presence_up(Engine *engine, Executor *executor);
LiveExecutor *presence_down(Engine *engine, const Executor *executor, Departure why);
