/* health.h: how well an executor answers. One that fails or is full rests: it gets nothing new for
 * a time that doubles while the trouble lasts. */
#pragma once
#include "engine/state/state.h"

void health_answered(Engine *engine, LiveExecutor *executor);
void health_full(Engine *engine, LiveExecutor *executor);

/* Also has the runs that waited for the executor placed again. `message` may be NULL. */
void health_failed(Engine *engine, LiveExecutor *executor, const char *message);

/* For every start. One run tries a failing executor, and the others keep away meanwhile. */
void health_note_start(Engine *engine, LiveExecutor *executor);
