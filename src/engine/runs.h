/* runs.h: a run's life in memory: its making, its phase, its timer and its end. */
#pragma once
#include "engine/live.h"

LiveRun *runs_find(const Engine *engine, int64_t run_id);

/* Adds a pending run to the firing. Of `model` it copies all that runs of one firing share. */
LiveRun *runs_add(Engine *engine, Firing *firing, const Run *model);

/* The same, for another shard or attempt; the caller sets which. */
LiveRun *runs_add_like(Engine *engine, const LiveRun *sibling);

/* Adds a stored run to the firing, in PHASE_OVER. */
LiveRun *runs_load(Engine *engine, Firing *firing, const Run *stored, RunPlace place);
void runs_forget(Engine *engine, LiveRun *run);

/* Leaves its line, and keeps the firing's counts. */
void runs_set_phase(LiveRun *run, Phase phase);
void runs_set_state(Engine *engine, LiveRun *run, RunState state);
void runs_set_message(LiveRun *run, const char *message); /* Ignores NULL and "". */

void runs_join_line(LiveRun *run, GQueue *line);
void runs_leave_line(LiveRun *run);
void runs_make_ready(Engine *engine, LiveRun *run);
void runs_queue(Engine *engine, LiveRun *run);               /* Its firing waits for a turn. */
void runs_wait_for(Engine *engine, LiveRun *run, Wait wait); /* Says so in its record. */
void runs_delay(Engine *engine, LiveRun *run, int64_t delay_ms);

/* Call after changing any of its deadlines. */
void runs_set_timer(Engine *engine, LiveRun *run);
void runs_clear_deadlines(Engine *engine, LiveRun *run);

/* Gives it its final state, and a retry if one is due. It keeps what it holds. */
void runs_conclude(Engine *engine, LiveRun *run, RunState state, Reason reason,
                   const char *message);

/* Lets go of its executor, and of its firing, which may end. */
void runs_release(Engine *engine, LiveRun *run);

/* Both at once. */
void runs_end(Engine *engine, LiveRun *run, RunState state, Reason reason, const char *message);

static inline bool ended_badly(RunState state) {
    return state == RUN_FAILED || state == RUN_TIMED_OUT || state == RUN_LOST ||
           state == RUN_KILLED;
}
