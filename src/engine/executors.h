/* executors.h: each app's executors, how much each has been given, and how well it answers. */
#pragma once
#include "engine/live.h"

/* Creates it if need be. An app is kept for good, since runs may outlive its definition. */
LiveApp *executors_of_app(Engine *engine, int32_t app_id);
void executors_free_app(void *app);

void executors_up(Engine *engine, Executor *executor);
void executors_down(Engine *engine, const Executor *executor, Departure why);

LiveExecutor *executors_find_stock(const LiveApp *app, const char *address); /* Or NULL. */

/* The one that a stored run names, which is unlisted until it is announced. */
LiveExecutor *executors_named_by(Engine *engine, LiveApp *app, const Run *run);

/* Each host has a caller of its own, so that one which never answers holds up no other. */
LiveExecutor *executors_caller(Engine *engine, LiveApp *app, const char *origin);
void executors_forget_unused(Engine *engine);

/* Whether another incarnation is listed under its name. */
bool executors_has_successor(const LiveExecutor *executor);

/* Drops the app's pools, if that is a change. */
void executors_set_refuses_scripts(Engine *engine, LiveExecutor *executor, bool refuses);

/* An address is the same with or without its trailing slash. */
bool executors_is_named(const LiveExecutor *executor, const char *name);

static inline bool executors_is_reachable(const LiveExecutor *executor) {
    return !executor->failing || !timer_is_set(&executor->rest);
}

/* Whether a run that reserves this much could be sent now. */
bool executors_have_room(const Engine *engine, const LiveExecutor *executor, bool for_call,
                         int64_t cpu_millis, int64_t memory_bytes);

/* Has the runs that wait for it looked at again. */
void executors_mark_freed(Engine *engine, LiveExecutor *executor);

/* A run is bound first, then occupies its executor from the send until it is vacated. */
void executors_bind(LiveExecutor *executor, LiveRun *run);
void executors_occupy(LiveRun *run);
void executors_vacate(Engine *engine, LiveRun *run); /* Its slots too. */
void executors_unbind(Engine *engine, LiveRun *run); /* Vacates it first. */

/* A send counts against the window from the first of these to the second. */
void executors_await_answer(Engine *engine, LiveRun *run);
void executors_stop_awaiting(Engine *engine, LiveRun *run);

void executors_answered(Engine *engine, LiveExecutor *executor);
void executors_full(Engine *engine, LiveExecutor *executor);

/* Rests it, and places the runs that were only bound to it anew. `message` may be NULL. */
void executors_failed(Engine *engine, LiveExecutor *executor, const char *message);
