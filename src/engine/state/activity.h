/* activity.h: gives a job its own JobActivity only while it needs one. */
#pragma once
#include "engine/state/state.h"

void activity_init(LiveJob *job);

/* The job's own, to be changed. The pointer is good until one of the next two is called. */
JobActivity *activity_of(LiveJob *job);

/* Frees it if it holds nothing that is needed, unless the job's next instant is near. */
void activity_trim(const Engine *engine, LiveJob *job);
void activity_free(LiveJob *job);
