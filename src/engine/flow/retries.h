/* retries.h: further attempts at a shard. Each is a new run of the same firing. */
#pragma once
#include "engine/state/state.h"

/* For a run that has just ended badly: adds what `retries` or `reassign` asks for. */
void retries_plan(Engine *engine, LiveRun *run);

/* A new attempt that somebody asked for, from `step` on if that is given. NULL if it is refused. */
LiveRun *retries_request(Engine *engine, LiveRun *run, const char *by, const char *step,
                         GError **error);

/* Lets a workflow go on without a step that has failed. Gives the run that goes on, which is a new
 * attempt if this one has ended. NULL if it is refused. */
LiveRun *retries_skip_step(Engine *engine, LiveRun *run, const char *by, const char *step,
                           GError **error);
