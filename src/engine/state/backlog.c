#include "engine/state/backlog.h"

static void set_backlog(Engine *engine, LiveJob *job, int32_t backlog) {
    LiveApp *app = job->app;
    engine->apps_with_backlog -= app->backlog > 0;
    app->backlog += backlog - job->backlog;
    engine->backlog += backlog - job->backlog;
    engine->apps_with_backlog += app->backlog > 0;
    job->backlog = (uint8_t)backlog;
}

void backlog_recount(Engine *engine, LiveJob *job) {
    set_backlog(engine, job, MIN(job->waiting_scheduled + job->deferred_instants, JOB_BACKLOG_MAX));
}

void backlog_move_job(Engine *engine, LiveJob *job, LiveApp *app) {
    backlog_wake(engine, job);
    set_backlog(engine, job, 0);
    job->app = app;
    backlog_recount(engine, job);
}

void backlog_defer(Engine *engine, LiveJob *job, int rank, int64_t instants) {
    Pool *pool = job->pool;
    g_queue_push_tail(&pool->deferred[rank], job);
    job->deferred = pool->deferred[rank].tail;
    job->rank = (uint8_t)rank;
    job->deferred_instants = (uint8_t)MIN(instants, JOB_BACKLOG_MAX);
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
    if (!job->deferred)
        return;
    Pool *pool = job->pool;
    g_queue_delete_link(&pool->deferred[job->rank], g_steal_pointer(&job->deferred));
    job->deferred_instants = 0;
    backlog_recount(engine, job);
    if (backlog_first(pool))
        return;
    g_queue_unlink(&engine->deferring, &pool->deferring_link);
    pool->deferring_link.data = NULL;
    pool->is_overloaded = false;
}

void backlog_wake(Engine *engine, LiveJob *job) {
    if (job->deferred)
        jobs_wake_now(engine, job);
    backlog_leave(engine, job);
}
