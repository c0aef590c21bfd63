#include "engine/state/backlog.h"

#include "engine/state/activity.h"

static void set_backlog(Engine *engine, LiveJob *job, int32_t backlog) {
    if (backlog == job->activity->backlog)
        return;
    LiveApp *app = job->app;
    engine->apps_with_backlog -= app->backlog > 0;
    app->backlog += backlog - job->activity->backlog;
    engine->backlog += backlog - job->activity->backlog;
    engine->apps_with_backlog += app->backlog > 0;
    activity_of(job)->backlog = (uint8_t)backlog;
}

void backlog_recount(Engine *engine, LiveJob *job) {
    set_backlog(
        engine, job,
        MIN(job->activity->waiting_scheduled + job->activity->deferred_instants, JOB_BACKLOG_MAX));
}

void backlog_move_job(Engine *engine, LiveJob *job, LiveApp *app) {
    backlog_wake(engine, job);
    set_backlog(engine, job, 0);
    job->app = app;
    backlog_recount(engine, job);
}

void backlog_defer(Engine *engine, LiveJob *job, int rank, int64_t instants) {
    Pool *pool = job->activity->pool;
    g_queue_push_tail(&pool->deferred[rank], job);
    activity_of(job)->deferred = pool->deferred[rank].tail;
    activity_of(job)->rank = (uint8_t)rank;
    activity_of(job)->deferred_instants = (uint8_t)MIN(instants, JOB_BACKLOG_MAX);
    backlog_recount(engine, job);
    if (!pool->deferring_link.data) {
        pool->deferring_link.data = pool;
        g_queue_push_tail_link(&engine->deferring, &pool->deferring_link);
    }
}

LiveJob *backlog_first(const Pool *pool) {
    for (int rank = 0; rank < RANK_COUNT; rank++)
        if (pool->deferred[rank].head)
            return pool->deferred[rank].head->data;
    return NULL;
}

void backlog_leave(Engine *engine, LiveJob *job) {
    if (!job->activity->deferred)
        return;
    Pool *pool = job->activity->pool;
    g_queue_delete_link(&pool->deferred[job->activity->rank],
                        g_steal_pointer(&activity_of(job)->deferred));
    activity_of(job)->deferred_instants = 0;
    backlog_recount(engine, job);
    if (backlog_first(pool))
        return;
    g_queue_unlink(&engine->deferring, &pool->deferring_link);
    pool->deferring_link.data = NULL;
    pool->is_overloaded = false;
}

void backlog_wake(Engine *engine, LiveJob *job) {
    if (job->activity->deferred)
        jobs_wake_now(engine, job);
    backlog_leave(engine, job);
}
