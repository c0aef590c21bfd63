/* runs.h: the runs in memory, the lines that they wait in, and their timers. */
#pragma once
#include "engine/state/state.h"

LiveRun *runs_find(const Engine *engine, int64_t run_id);

/* These three add a run to a firing, in PHASE_NEW: the caller moves it on with run/lifecycle.h.
 * runs_add copies from `model` what all runs of a firing share. runs_add_like makes another shard
 * or attempt, and the caller sets which. */
LiveRun *runs_add(Engine *engine, Firing *firing, const Run *model);
LiveRun *runs_add_like(Engine *engine, const LiveRun *sibling);
LiveRun *runs_load(Engine *engine, Firing *firing, const Run *stored, RunPlace place);
void runs_free(Engine *engine, LiveRun *run); /* It must not be bound to an executor. */

Run runs_snapshot(LiveRun *run); /* As it is to be stored or sent. The caller clears it. */
void runs_set_message(LiveRun *run, const char *message);  /* Ignores NULL and "". */
void runs_set_given(LiveRun *run, const Command *trigger); /* Its inputs and body. */

/* The serial of the run's EFFECT_START. It rises each time that the run is taken back. */
int64_t runs_offer_serial(const LiveRun *run);

void runs_join_line(LiveRun *run, GQueue *line); /* A run is in one line at most. */
void runs_leave_line(LiveRun *run);

/* For a run in PHASE_PLACING whose wait is over: puts it in the engine's `ready` line. */
void runs_place_again(Engine *engine, LiveRun *run);

void runs_set_timer(Engine *engine, LiveRun *run); /* Call after changing any of its deadlines. */
void runs_act_in(Engine *engine, LiveRun *run, int64_t delay_ms); /* Sets act_at; accepts NEVER. */
void runs_clear_deadlines(Engine *engine, LiveRun *run);

static inline bool ended_badly(RunState state) {
    return state == RUN_FAILED || state == RUN_TIMED_OUT || state == RUN_LOST ||
           state == RUN_KILLED;
}
