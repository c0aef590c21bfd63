/* backlog.h: counts the instants that are due and have not started, for each app and for the node.
 *
 * They are scheduled firings that wait, or instants of a deferred job. That is a job whose instant
 * is due, but which stands in a line of its pool before any run is made: see time/overload.h. */
#pragma once
#include "engine/state/state.h"

/* A job adds no more than this, so that one long queue cannot overload a node. */
#define JOB_BACKLOG_MAX 10

/* Call when the job's `waiting_scheduled` has changed. */
void backlog_recount(Engine *engine, LiveJob *job);
void backlog_move_job(Engine *engine, LiveJob *job, LiveApp *app); /* Sets its app. */

/* The job's timer must be unset, and its `pool` valid for as long as it is deferred. */
void backlog_defer(Engine *engine, LiveJob *job, int rank, int64_t instants);

/* Both take a job out of its line, if it is in one. The second sets its timer again. */
void backlog_leave(Engine *engine, LiveJob *job);
void backlog_wake(Engine *engine, LiveJob *job);

LiveJob *backlog_first(const Pool *pool); /* Of the first rank that has any, or NULL. */
