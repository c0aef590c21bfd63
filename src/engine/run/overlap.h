/* overlap.h: `overlap` and `queue_limit`: what becomes of a firing or a run that meets an earlier
 * one. */
#pragma once
#include "engine/place/slots.h"

/* Why a firing of this cause would have to be skipped now, or REASON_NONE. */
Reason overlap_obstacle(const LiveJob *job, Cause cause);

/* For `overlap: replace`: stops the job's other firings. */
void overlap_replace_firings(Engine *engine, const Firing *newest);

/* For a run that needs a slot which another holds: skips it, or has it wait in the slot's line. */
void overlap_meet_slot(Engine *engine, Slot *slot, LiveRun *run);
