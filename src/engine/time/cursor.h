/* cursor.h: which of a job's instants are accounted for: those up to its cursor, but for the ranges
 * in its detail "reopened". Those exist only while an instant after them has really run, as it may
 * under a wrong clock. A release that knows no such ranges thus skips them, and repeats nothing. */
#pragma once
#include "engine/time/ranges.h"

/* Sets next_ms to the first instant that is not accounted for, after the job was defined. */
void cursor_plan(Engine *engine, LiveJob *job);

/* The instants from next_ms to last_ms are now accounted for. True if the next one follows them
 * directly. */
bool cursor_pass(Engine *engine, LiveJob *job, int64_t last_ms);

/* Nothing in the range has run, and no record covers it any more. */
void cursor_reopen(Engine *engine, LiveJob *job, Range range);

/* The instant has really run, though not by the schedule. */
void cursor_close(Engine *engine, LiveJob *job, int64_t instant_ms);

/* The job's schedule is accounted for up to end_ms, and gives way to another. */
void cursor_change_schedule(Engine *engine, LiveJob *job, int64_t end_ms);

/* The end of the reopened range that holds next_ms; NEVER if there is none. */
int64_t cursor_reopened_until(const LiveJob *job);
