#include "engine/time/overload.h"

#include "engine/place/pools.h"
#include "engine/state/backlog.h"
#include "engine/time/backfills.h"
#include "engine/time/instants.h"

#define NODE_BUDGET 50000 /* Instants that may be due and not started: see state/backlog.h. */
#define LINE_LONG 64      /* Runs that wait for room in a pool. More would not start any sooner. */
#define BEHIND_MS 100     /* A timer that comes this late shows that the node is behind. */
#define FREQUENT_MS MINUTE_MS /* Only an instant that another follows so soon may be shed. */
/* An overloaded pool defers a job no longer than this, so that its records do not lag for ever. */
#define SHED_WITHIN_MS MINUTE_MS
#define RANK_NEVER_SHED 0

static int64_t waited_ms(const Engine *engine, const LiveJob *job) {
    return engine->now_ms - instants_jitter_ms(job->job) - job->state.next_ms;
}

/* The time from the job's due instant to the next, if that instant may be shed; or else 0. A late
 * one is left to `misfire`. */
static int64_t sheddable_period_ms(const Engine *engine, const LiveJob *job) {
    const Job *policy = job->job;
    int64_t due_ms = job->state.next_ms;
    if (policy->when == WHEN_FIXED_DELAY || policy->spec->misfire == MISFIRE_ALL ||
        backfills_are_waiting(job) || waited_ms(engine, job) > policy->spec->misfire_after_ms ||
        instants_closure(engine, policy, due_ms).reason)
        return 0;
    int64_t period_ms = instants_after(policy, due_ms) - due_ms;
    return period_ms > 0 && period_ms <= FREQUENT_MS ? period_ms : 0;
}

/* The more often a job fires, the later it is served: one rank for each doubling, down to 1 s. */
static int rank_of(int64_t period_ms) {
    return RANK_COUNT - (int)g_bit_storage((gulong)(period_ms / SECOND_MS));
}

/* An app with less than half of an even share is not the cause, and is spared. */
static bool is_over_budget(const Engine *engine, const LiveApp *app) {
    return engine->backlog > NODE_BUDGET &&
           (int64_t)app->backlog * 2 * engine->apps_with_backlog >= engine->backlog;
}

bool overload_defers(Engine *engine, LiveJob *job) {
    if (job->activity->unreadable)
        return false;
    Pool *pool = pools_for_job(job);
    bool is_overloaded = pool->is_overloaded || is_over_budget(engine, job->app);
    bool is_behind = waited_ms(engine, job) > BEHIND_MS;
    /* A run that would only join a long line costs memory and a row, and gains nothing. A busy job
     * is not deferred for that, since `overlap` must see it busy. */
    bool lacks_room = (pool->line.length >= LINE_LONG || backlog_first(pool)) && !job_is_busy(job);
    if (!is_overloaded && !is_behind && !lacks_room)
        return false;
    int64_t period_ms = sheddable_period_ms(engine, job);
    if (period_ms)
        backlog_defer(engine, job, rank_of(period_ms), 1 + waited_ms(engine, job) / period_ms);
    else
        backlog_defer(engine, job, RANK_NEVER_SHED, 1);
    pool->is_overloaded = is_overloaded;
    return true;
}

/* A job that has waited too long goes first, so that no rank starves. */
static LiveJob *next_in(const Engine *engine, const Pool *pool) {
    if (pool->deferred[RANK_NEVER_SHED].head)
        return backlog_first(pool);
    int64_t longest_ms = pool->is_overloaded ? SHED_WITHIN_MS : DEFER_MAX_MS;
    for (int rank = RANK_NEVER_SHED + 1; rank < RANK_COUNT; rank++) {
        const GList *first = pool->deferred[rank].head;
        if (first && waited_ms(engine, first->data) >= longest_ms)
            return first->data;
    }
    return pool->line.length < LINE_LONG ? backlog_first(pool) : NULL;
}

LiveJob *overload_next(Engine *engine, Draw *out_draw) {
    for (guint left = engine->deferring.length; left > 0; left--) {
        GList *turn = g_queue_pop_head_link(&engine->deferring);
        g_queue_push_tail_link(&engine->deferring, turn);
        const Pool *pool = turn->data;
        LiveJob *job = next_in(engine, pool);
        if (!job)
            continue;
        if (job->activity->rank == RANK_NEVER_SHED)
            *out_draw = DRAW_AT_ONCE;
        else
            *out_draw = pool->is_overloaded ? DRAW_SHEDDING : DRAW_DEFERRED;
        backlog_leave(engine, job);
        return job;
    }
    return NULL;
}

int64_t overload_oldest_due_ms(const Engine *engine) {
    int64_t oldest_ms = NEVER;
    for (const GList *link = engine->deferring.head; link; link = link->next) {
        for (int rank = 0; rank < RANK_COUNT; rank++) {
            const GList *first = ((const Pool *)link->data)->deferred[rank].head;
            if (first)
                oldest_ms = MIN(oldest_ms, engine->now_ms - waited_ms(engine, first->data));
        }
    }
    return oldest_ms;
}
