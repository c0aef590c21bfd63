/* due.h: draws a job's instants as they come due. Each becomes a firing or joins a stretch. */
#pragma once
#include "engine/live.h"

/* Finds the next instant, for a job that was just loaded or defined, and sets its timer. */
void due_plan(Engine *engine, LiveJob *job);

/* Accounts for the skipped instants that were left for later. Call it before what decides them
 * changes. */
void due_catch_up_skips(Engine *engine, LiveJob *job);

/* Accounts for every instant before end_ms, where the job's schedule gives way to another. */
void due_finish_schedule(Engine *engine, LiveJob *job, int64_t end_ms);

/* No firing keeps the job busy any more. */
void due_job_is_free(Engine *engine, LiveJob *job);

void due_look_now(Engine *engine, LiveJob *job);
void due_replan(Engine *engine, LiveJob *job); /* Has its state stored, by its timer. */
void due_clock_stepped(Engine *engine, LiveJob *job, int64_t by_ms);
void due_on_timer(Engine *engine, Timer *timer);
