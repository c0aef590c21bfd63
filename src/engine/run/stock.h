/* stock.h: watches a run on a stock executor. Its start is never sent twice, and its result may get
 * lost, so the node probes the executor with `idleBeat`. */
#pragma once
#include "engine/state/state.h"

void stock_probe_later(Engine *engine, LiveRun *run); /* The older the run, the later. */
void stock_probe(Engine *engine, LiveRun *run);
void stock_on_probe_answer(Engine *engine, LiveRun *run, EventKind answer);

/* The run's start may or may not have arrived. */
void stock_on_in_doubt(Engine *engine, LiveRun *run, const char *message);
void stock_on_lost_after(Engine *engine, LiveRun *run);
void stock_on_presence(Engine *engine, LiveRun *run); /* Its executor's has changed. */
