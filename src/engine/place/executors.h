/* executors.h: each app's executors in memory, and how to find them. */
#pragma once
#include "engine/state/state.h"

/* Creates the app if need be. It is kept for good, since runs may outlive its definition. */
LiveApp *executors_of_app(Engine *engine, int32_t app_id);
void executors_free_app(void *app);

/* A stock executor has no incarnation. One that is added is unlisted until it is announced. */
LiveExecutor *executors_find(const LiveApp *app, const char *name, const char *incarnation);
LiveExecutor *executors_find_or_add(Engine *engine, LiveApp *app, const char *name,
                                    const char *incarnation);

/* Finds or adds the executor that a stored run names. */
LiveExecutor *executors_named_by(Engine *engine, LiveApp *app, const Run *run);

/* A caller stands in for an executor when an `http` job has a full URL. Each host has its own, so
 * that one which never answers holds up no other. */
LiveExecutor *executors_caller(Engine *engine, LiveApp *app, const char *origin);

/* Frees the callers and unlisted executors that no run is bound to. */
void executors_forget_unused(Engine *engine);

/* Whether another incarnation is listed under the executor's name. */
bool executors_has_successor(const LiveExecutor *executor);

/* An address is the same with or without its trailing slash. */
bool executors_is_named(const LiveExecutor *executor, const char *name);

void executors_end_rest(Engine *engine, LiveExecutor *executor); /* See health.h. */

static inline bool executors_is_reachable(const LiveExecutor *executor) {
    return !executor->failing || !span_is_set(&executor->rest);
}
