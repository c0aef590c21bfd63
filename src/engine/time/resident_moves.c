#include "engine/time/resident_moves.h"

#include "engine/place/admission.h"
#include "engine/place/bindings.h"
#include "engine/place/pools.h"
#include "engine/place/shards.h"
#include "engine/run/kills.h"
#include "engine/run/lifecycle.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/state/runs.h"

/* An edit goes on to the next shard once the last has run this long, so a bad one stops early. */
#define PROBATION_MS (3 * SECOND_MS)
#define HOME_WAIT_MS (3 * SECOND_MS) /* For room on its own executor, before any other will do. */

static const LiveRun *any_run(const Residence *residence) {
    for (int32_t i = 0; i < residence->count; i++)
        if (residence->shards[i].run)
            return residence->shards[i].run;
    return NULL;
}

/* The same on every node. Never 0. */
static uint64_t signature_of(const Job *job, const Pool *pool) {
    const Shards *shards = job->spec->shards;
    uint64_t signature = pool->signature * 31 + g_str_hash(shards->strategy);
    return (signature * 31 + (uint64_t)shards->count) >> 12 | 1;
}

static void fail_pending(Engine *engine, const Residence *residence, const char *message) {
    for (int32_t i = 0; i < residence->count; i++) {
        LiveRun *run = residence->shards[i].run;
        if (run && run->phase == PHASE_PLACING)
            lifecycle_end(engine, run, RUN_FAILED, REASON_STRATEGY, message);
    }
}

/* Deals only when the executors have changed, since `shuffle` would move every shard each time.
 * Just after a takeover they are not all announced yet, and a quiet one may come back. */
static void deal(Engine *engine, Residence *residence, const LiveRun *example) {
    LiveJob *job = residence->job;
    const Pool *pool = pools_for_job(job);
    uint64_t signature = signature_of(job->job, pool);
    bool was_dealt = detail_get(&job->detail, "shards");
    if (!pool->executors->len || signature == residence->dealt ||
        signature == (uint64_t)number_in(job->detail.json, "dealt") ||
        (was_dealt && (engine->steady < settled_at(engine, example) || pools_await_quiet(job))))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) candidates = g_ptr_array_copy(pool->executors, NULL, NULL);
    g_autoptr(GPtrArray) homes = shards_deal(engine, example, pool, candidates, &error);
    if (!homes) {
        fail_pending(engine, residence, error->message);
        return;
    }
    residence->dealt = signature;
    detail_set(&job->detail, "dealt", NULL);
    changes_store_job(engine, job);
    for (int32_t i = 0; i < residence->count; i++) {
        const LiveExecutor *home = homes->pdata[i];
        text_replace(&residence->shards[i].home, text_share(home->key));
    }
}

/* The shard's own executor, if it could start the run now. */
static LiveExecutor *home_with_room(const Engine *engine, const ResidentShard *shard) {
    const Job *job = job_of(shard->run);
    LiveExecutor *home = g_hash_table_lookup(shard->run->firing->job->app->executors, shard->home);
    bool has_room =
        home && pools_can_run(home, job) && !home->failing &&
        admission_allows(engine, home, shard->run, job->spec->cpu_millis, job->spec->memory_bytes);
    return has_room ? home : NULL;
}

/* A full executor may never have room again, since resident runs do not end. */
static void direct(Engine *engine, const ResidentShard *shard) {
    LiveRun *run = shard->run;
    if (!run->pool || !run->executor) {
        text_replace(&run->preferred, text_share(shard->home));
        return;
    }
    if (engine->steady - MAX(run->firing->created_at, shard->resume_at) < HOME_WAIT_MS)
        return;
    GPtrArray *others = admission_candidates(engine, run, pools_for_run(run), NEED_ROOM);
    if (!others->len)
        return;
    const LiveExecutor *other = others->pdata[(guint)run->run.shard % others->len];
    bindings_unbind(engine, run);
    text_replace(&run->preferred, text_share(other->key));
    runs_place_again(engine, run);
}

static bool is_outdated(const LiveRun *run) {
    return run->run.job_version != job_of(run)->version;
}

/* False if the shard has yet to reach its home. An outdated run moves when it is replaced. */
static bool bring_home(Engine *engine, const ResidentShard *shard) {
    LiveRun *run = shard->run;
    if (run->run.state == RUN_PENDING)
        direct(engine, shard);
    if (run->phase != PHASE_RUNNING || run->executor->presence != EXECUTOR_LISTED)
        return false;
    if (run->executor->executor->draining) {
        kills_stop_run(engine, run, RUN_KILLED, REASON_REPLACED, "its executor is draining");
        return false;
    }
    if (!shard->home || g_str_equal(shard->home, run->executor->key))
        return true;
    if (!is_outdated(run) && !run->executor->executor->quiet && home_with_room(engine, shard))
        kills_stop_run(engine, run, RUN_KILLED, REASON_REPLACED, "it moves to another executor");
    return false;
}

/* An agent does not say when a fetch has ended, so each gets the job's `start_within` for it. */
static bool may_be_fetching(const Engine *engine, const Residence *residence) {
    int64_t fetch_ms = residence->job->job->spec->start_within_ms + PROBATION_MS;
    g_autoptr(GHashTable) have_files = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) need_files = g_hash_table_new(NULL, NULL);
    for (int32_t i = 0; i < residence->count; i++) {
        const LiveRun *run = residence->shards[i].run;
        if (!run || run->run.job_version < residence->files_version)
            continue;
        g_hash_table_add(need_files, run->executor);
        if (resident_has_lasted(engine, run, fetch_ms))
            g_hash_table_add(have_files, run->executor);
    }
    return g_hash_table_size(have_files) < g_hash_table_size(need_files);
}

static void replace_next(Engine *engine, const Residence *residence) {
    LiveRun *next = NULL;
    for (int32_t i = 0; i < residence->count; i++) {
        LiveRun *run = residence->shards[i].run;
        if (!run)
            continue;
        if (!resident_is_at_work(run) || run->executor->executor->quiet ||
            (!is_outdated(run) && !resident_has_lasted(engine, run, PROBATION_MS)))
            return;
        if (!next && is_outdated(run))
            next = run;
    }
    if (!next)
        return;
    bool will_fetch = residence->files && next->run.job_version < residence->files_version;
    if (!will_fetch || !may_be_fetching(engine, residence))
        kills_stop_run(engine, next, RUN_KILLED, REASON_REPLACED, "the job was edited");
}

void resident_moves_review(Engine *engine, Residence *residence) {
    LiveJob *job = residence->job;
    const LiveRun *example = any_run(residence);
    if (example && job->job->spec->shards)
        deal(engine, residence, example);
    bool are_home = true;
    for (int32_t i = 0; i < residence->count; i++)
        are_home &= !residence->shards[i].run || bring_home(engine, &residence->shards[i]);
    /* Stored only now, so that a new owner finishes a move that this one began. */
    if (are_home && residence->dealt && !detail_get(&job->detail, "dealt")) {
        detail_set(&job->detail, "dealt", json_integer((int64_t)residence->dealt));
        changes_store_job(engine, job);
    }
    replace_next(engine, residence);
}
