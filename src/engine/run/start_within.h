/* start_within.h: fails a pending run that has had no executor for its job's `start_within`. That
 * time runs only while no executor that could run it answers. */
#pragma once
#include "engine/state/state.h"

#define LOOK_AGAIN_MS SECOND_MS

/* Starts or stops the run's time by the pool's present state. True if the run has failed. */
bool start_within_enforce(Engine *engine, LiveRun *run, const Pool *pool);

/* The same, and sets the run's timer for the next look. */
void start_within_watch(Engine *engine, LiveRun *run, const Pool *pool);
void start_within_watch_queued(Engine *engine, LiveRun *run); /* For a run in PHASE_QUEUED. */

/* For a call to a full URL that did not get through: tries it again until the time is over. */
void start_within_url_unreachable(Engine *engine, LiveRun *run, const char *message);
