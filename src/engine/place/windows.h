/* windows.h: how many starts and calls an executor may have unanswered. A start to a stock executor
 * is stored as sent, so its window is all that a crash can leave in doubt there. */
#pragma once
#include "engine/state/state.h"

void windows_init(LiveExecutor *executor);
void windows_clear(Engine *engine, LiveExecutor *executor);

bool windows_have_room(const Engine *engine, const LiveExecutor *executor, bool for_call);

void windows_answered(const Engine *engine, LiveExecutor *executor);
void windows_failed(LiveExecutor *executor);

/* For when the node has no descriptor for one more call to the executor. The ration allows as many
 * as are open now, and is widened each second. */
void windows_ration(Engine *engine, LiveExecutor *executor);
void windows_widen_ration(Engine *engine, LiveExecutor *executor);
