/* readable.h: a job runs only while this node can read its stored definition, its app's and its
 * calendar's. Otherwise its instants are missed, and nothing is sent from the stand-in. */
#pragma once
#include "engine/live.h"

/* Sets the job's `unreadable`. Call it when any of the three was loaded or defined. */
void readable_review(Engine *engine, LiveJob *job);
