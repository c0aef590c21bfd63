/* lifecycle.h: the moves of a run from phase to phase. Nothing else sets its phase or its state.
 * The table at the top of lifecycle.c says from which phases each may be made. */
#pragma once
#include "engine/state/state.h"

void lifecycle_queue(Engine *engine, LiveRun *run);
void lifecycle_delay(Engine *engine, LiveRun *run, int64_t delay_ms);
void lifecycle_place(Engine *engine, LiveRun *run);
void lifecycle_note_wait(Engine *engine, LiveRun *run, Wait wait); /* Sets only `waits_for`. */

/* The run holds its slots, and its executor has room. Its start leaves after the commit. */
void lifecycle_start(Engine *engine, LiveRun *run);
void lifecycle_start_workflow(Engine *engine, LiveRun *run);
void lifecycle_send(Engine *engine, LiveRun *run);

/* The run never reached its executor, so it is pending again and has used up no attempt. */
void lifecycle_take_back(Engine *engine, LiveRun *run);
void lifecycle_idle(Engine *engine, LiveRun *run);

/* Both give the run its final state. After a stop it keeps its executor and its job's turn until
 * it is released. To end a run that may be at work, use kills.h. `message` may be NULL. */
void lifecycle_end(Engine *engine, LiveRun *run, RunState state, Reason reason,
                   const char *message);
void lifecycle_stop(Engine *engine, LiveRun *run, RunState state, Reason reason,
                    const char *message);
void lifecycle_release(Engine *engine, LiveRun *run);

#define EXECUTOR_GONE_MESSAGE "the executor went away without reporting a result"

/* Nothing more is expected of the run's executor: the run is `lost` or, if stopping, released. */
void lifecycle_give_up(Engine *engine, LiveRun *run, Reason reason, const char *message);

/* A late result gives a `lost` run its real state. */
void lifecycle_correct(Engine *engine, LiveRun *run, RunState state, Reason reason,
                       const char *message);

/* Makes a new run the record of instants that did not run: see time/records.h. */
void lifecycle_record(Engine *engine, LiveRun *run, Reason reason);

/* Gives a run that was loaded from the store the phase that it had. */
void lifecycle_restore(Engine *engine, LiveRun *run);
