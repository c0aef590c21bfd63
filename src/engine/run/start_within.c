#include "engine/run/start_within.h"

#include "engine/place/pools.h"
#include "engine/run/lifecycle.h"
#include "engine/state/activity.h"
#include "engine/state/runs.h"

#define URL_AGAIN_MS (2 * SECOND_MS)

static int64_t gives_up_at(const Engine *engine, const LiveRun *run) {
    return MAX(run->starved_at + job_of(run)->spec->start_within_ms, settled_at(engine, run));
}

static void fail_for_want_of_executor(Engine *engine, LiveRun *run, const Pool *pool) {
    if (!pool->executors->len) {
        g_autofree char *why = pools_explain(run);
        lifecycle_end(engine, run, RUN_FAILED, REASON_NO_EXECUTOR, why);
        return;
    }
    const LiveExecutor *example = pool->executors->pdata[0];
    g_autofree char *why =
        g_strdup_printf("no executor could be reached: %s: %s", example->executor->name,
                        example->failure ? example->failure : "no answer");
    lifecycle_end(engine, run, RUN_FAILED, REASON_UNREACHABLE, why);
}

/* The firings behind one that has found an executor would learn of it only at their next look. */
static void wake_queued(Engine *engine, const LiveJob *job) {
    for (const GList *link = job->activity->queue.head; link; link = link->next) {
        LiveRun *run = ((const Firing *)link->data)->first;
        if (run->phase == PHASE_QUEUED)
            runs_act_in(engine, run, 0);
    }
}

bool start_within_enforce(Engine *engine, LiveRun *run, const Pool *pool) {
    if (!pools_shortage(pool)) {
        if (run->starved_at != NEVER && run->phase != PHASE_QUEUED)
            wake_queued(engine, run->firing->job);
        run->starved_at = NEVER;
        return false;
    }
    run->starved_at = MIN(run->starved_at, engine->steady);
    if (engine->steady < gives_up_at(engine, run))
        return false;
    fail_for_want_of_executor(engine, run, pool);
    return true;
}

void start_within_watch(Engine *engine, LiveRun *run, const Pool *pool) {
    if (start_within_enforce(engine, run, pool))
        return;
    bool is_starved = run->starved_at != NEVER;
    if (is_starved)
        lifecycle_note_wait(engine, run, WAIT_EXECUTOR);
    else
        lifecycle_note_wait(engine, run, run->phase == PHASE_QUEUED ? WAIT_TURN : WAIT_ROOM);
    run->act_at = engine->steady + MAX(job_of(run)->spec->start_within_ms / 4, LOOK_AGAIN_MS);
    if (is_starved)
        run->act_at = MIN(run->act_at, gives_up_at(engine, run));
    runs_set_timer(engine, run);
}

void start_within_watch_queued(Engine *engine, LiveRun *run) {
    const Job *job = job_of(run);
    if (job && !job->spec->steps && !calls_full_url(job))
        start_within_watch(engine, run, pools_for_run(run));
}

void start_within_url_unreachable(Engine *engine, LiveRun *run, const char *message) {
    LiveJob *job = run->firing->job;
    activity_of(job)->unreachable_at = MIN(job->activity->unreachable_at, engine->steady);
    int64_t since_at = run->previous ? engine->steady
                                     : MAX(job->activity->unreachable_at, run->firing->created_at);
    run->starved_at = MIN(run->starved_at, since_at);
    int64_t left_ms = run->starved_at + job->job->spec->start_within_ms - engine->steady;
    if (left_ms <= 0) {
        lifecycle_end(engine, run, RUN_FAILED, REASON_UNREACHABLE, message);
        return;
    }
    lifecycle_delay(engine, run, MIN(left_ms, URL_AGAIN_MS));
    lifecycle_note_wait(engine, run, WAIT_EXECUTOR);
}
