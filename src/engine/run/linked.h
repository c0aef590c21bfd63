/* linked.h: watches a run on a linked executor. Its offer is repeated until it is acknowledged, and
 * the run lives as long as the executor's lease, which the roster keeps. */
#pragma once
#include "engine/state/state.h"

void linked_offer_again(Engine *engine, LiveRun *run);
void linked_on_lost_after(Engine *engine, LiveRun *run);
void linked_on_presence(Engine *engine, LiveRun *run); /* Its executor's has changed. */
