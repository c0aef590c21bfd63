/* confirm.h: the moment at which a start leaves. A stall of the store may lie between the decision
 * and that moment, so the decision is checked again. */
#pragma once
#include "engine/state/state.h"

/* Removes from the effects of a committed batch the starts that must not leave after all. */
void confirm_starts(Engine *engine, const Batch *batch, GArray *effects);
