/* bindings.h: what a run holds of its executor. It is bound when the executor is chosen, and
 * occupies it from its start until it is vacated. */
#pragma once
#include "engine/state/state.h"

void bindings_bind(LiveExecutor *executor, LiveRun *run);
void bindings_occupy(LiveRun *run);
void bindings_vacate(Engine *engine, LiveRun *run); /* Releases its slots too. */
void bindings_unbind(Engine *engine, LiveRun *run); /* Vacates first. Accepts an unbound run. */

/* A start counts against the executor's window from the first of these to the second. */
void bindings_await_answer(LiveRun *run);
void bindings_stop_awaiting(Engine *engine, LiveRun *run);

/* Unbinds the executor's runs that have not started, and has them placed again. */
void bindings_displace_pending(Engine *engine, LiveExecutor *executor);
