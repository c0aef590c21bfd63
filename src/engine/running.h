/* running.h: a run from its send to its end: offers, probes, timeouts, kills and giving up. */
#pragma once
#include "engine/live.h"

/* Marks it running, to be sent after the commit. It holds its slots, and its executor has room. */
void running_start(Engine *engine, LiveRun *run);

/* Its start leaves now. */
void running_sent(Engine *engine, LiveRun *run);

/* Picks up a stored run that was running or stopping. */
void running_take_over(Engine *engine, LiveRun *run);

/* For the end of a hold, during which nothing could be heard. */
void running_restart_timers(Engine *engine, LiveRun *run);

void running_wake(Engine *engine, LiveRun *run);
void running_presence_changed(Engine *engine, LiveRun *run);

/* Ends any run that is not final, and has its executor told. */
void running_stop(Engine *engine, LiveRun *run, RunState state, Reason reason, const char *message);

/* What answers.c needs. */
int64_t running_offer(const LiveRun *run); /* The serial of its EFFECT_START. */
int64_t running_lost_after_ms(const LiveRun *run);
void running_act_in(Engine *engine, LiveRun *run, int64_t delay_ms);
void running_probe_later(Engine *engine, LiveRun *run);
void running_become_idle(Engine *engine, LiveRun *run);
void running_give_up(Engine *engine, LiveRun *run);

#define REPEAT_MS (2 * SECOND_MS)  /* Of offers and kills. */
#define ANSWER_WITHIN_MS MINUTE_MS /* After this, the answer to a call is taken to be lost. */

/* The last owner's offer may never have left, and its job has waited for the takeover already. */
#define INHERITED_REPEAT_MS 500
