/* overload.h: what happens when instants come due faster than their runs can start.
 *
 * Such jobs are deferred: they wait in their pool's lines, with no run made yet. Pools take turns,
 * so a crowd in one holds up no other. Once the node's backlog is over its budget, the pools of the
 * apps that cause it are overloaded, and their frequent jobs shed instants. docs/policies.md has
 * the rules as users see them. */
#pragma once
#include "engine/state/state.h"

/* A pool that is not overloaded defers a job for room no longer than this. */
#define DEFER_MAX_MS SECOND_MS

typedef enum {
    DRAW_AT_ONCE,
    DRAW_DEFERRED, /* The job may have waited DEFER_MAX_MS, which `misfire` must not count. */
    DRAW_SHEDDING, /* Of the job's due instants, only the latest may run. */
} Draw;

/* For a job whose instant is due. True if the job is now deferred. */
bool overload_defers(Engine *engine, LiveJob *job);

/* Takes the deferred job whose turn it is, or returns NULL if all must wait on. */
LiveJob *overload_next(Engine *engine, Draw *out_draw);

/* When the oldest of the next deferred jobs came due, or NEVER. */
int64_t overload_oldest_due_ms(const Engine *engine);
