/* starvation.h: `start_within`. Its time runs, for every run that waits, while no executor that
 * could run it answers. */
#pragma once
#include "engine/live.h"

#define LOOK_AGAIN_MS SECOND_MS

/* Keeps the run's time by the pool's present state. True if that has ended the run. */
bool starvation_ends(Engine *engine, LiveRun *run, const Pool *pool);

/* The same, and sets the run's timer for the next look. */
void starvation_watch(Engine *engine, LiveRun *run, const Pool *pool);
void starvation_watch_queued(Engine *engine, LiveRun *run); /* One that waits for its turn. */

/* Tries a call to a full URL again, until `start_within` is over. */
void starvation_url_unreachable(Engine *engine, LiveRun *run, const char *message);
