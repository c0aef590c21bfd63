/* events.h: what news from an executor means for its runs: answers, results, and its coming or
 * going. */
#pragma once
#include "engine/state/state.h"

void events_apply(Engine *engine, LiveRun *run, const Event *event);
void events_presence_changed(Engine *engine, const LiveExecutor *executor);
