/* sending.h: the moment at which a start leaves. A stall of the store may lie between the decision
 * and that moment, so the decision is checked, and the run's limits count from here. */
#pragma once
#include "engine/live.h"

/* Removes from the effects of a committed batch the starts that must not leave after all. */
void sending_confirm(Engine *engine, const Batch *batch, GArray *effects);

/* The run never reached its executor, so it is pending again at no cost. */
void sending_take_back(Engine *engine, LiveRun *run);
