/* The five promises of docs/guarantees.md, checked against what the executors really did. */
#include "database.h"

enum {
    RECOVERY_MS = 15000,       /* A fault may have effects for so long after its end. */
    CANARY_LATENESS_MS = 1000, /* The app "canary" has an executor that is always well. */
    TIMEOUT_SLACK_MS = 300,
    CLOCK_SLACK_MS = 100,
    /* What a crash may leave in doubt at the one executor that takes bursts, and at the others. */
    IN_DOUBT_MAX = 256 + 100,
};

static bool was_calm_since(const World *world, const Worker *worker, int64_t at) {
    return MAX(world->last_trouble_at, worker ? worker->last_trouble_at : 0) + RECOVERY_MS < at;
}

static void check_drain(World *world, const Run *run) {
    const Attempt *attempt = attempt_of(world, run->id);
    if (attempt && g_strcmp0(run->message, "its executor is draining") == 0 &&
        !(attempt->worker->drained_lives >> attempt->life % 64 & 1))
        world_violate(world, run->id, "3: the run is stopped for a drain that never was");
}

void promises_check_change(World *world, const RunChange *change) {
    const Run *run = &change->run;
    const Row *before = g_hash_table_lookup(world->database->rows, id_key(run->id));
    if (change->was_place != (before ? before->place : PLACE_NOWHERE) ||
        (before &&
         (change->was_state != before->run.state || change->was_count != before->run.count)))
        world_violate(world, run->id, "store: the run was not as its change says");
    if (change->place == PLACE_HISTORY && !run_state_is_final(run->state))
        world_violate(world, run->id, "3: the run went to history while open");
    if (!before && run->cause == CAUSE_BACKFILL && run->id == run->firing &&
        !g_hash_table_add(world->backfilled, id_key(run->due_ms * 1000 + run->job_id)))
        world_violate(world, run->id, "2: two backfills have fired the same instant");
    if (change->was_place == PLACE_DELAYED && run->state != RUN_KILLED &&
        run->due_ms > world_clock(world) + CLOCK_SLACK_MS &&
        was_calm_since(world, NULL, world->now_at))
        world_violate(world, run->id, "1: the delayed run fires before its time");
    RunState was = before ? before->run.state : RUN_PENDING;
    if (was == run->state)
        return;
    if (run_state_is_final(was) && (was != RUN_LOST || !run_state_is_final(run->state)))
        world_violate(world, run->id, "3: the run went from %s to %s", run_state_name(was),
                      run_state_name(run->state));
    if (run->state == RUN_KILLED)
        check_drain(world, run);
    const Attempt *attempt = run->state == RUN_LOST ? attempt_of(world, run->id) : NULL;
    if (attempt && !attempt->ended_at && was_calm_since(world, attempt->worker, attempt->began_at))
        world_violate(world, run->id, "3: the run is lost, but its executor is at work");
}

static bool is_linked(const Attempt *attempt) {
    return attempt->worker && attempt->worker->kind == WORKER_LINKED;
}

static void check_is_alone(World *world, const Attempt *attempt, const Job *job) {
    const GPtrArray *working = job_facts(world, job->id)->working;
    bool takes_turns =
        job->spec->overlap != OVERLAP_ALLOW && job->spec->overlap_scope == OVERLAP_SCOPE_CLUSTER;
    if (job->spec->resident && !is_linked(attempt))
        world_violate(world, attempt->id, "twins: a resident run is on a stock executor");
    for (guint i = 0; is_linked(attempt) && i < working->len; i++) {
        const Attempt *other = working->pdata[i];
        if (!is_linked(other))
            continue;
        if ((other->firing == attempt->firing || job->spec->resident) &&
            other->shard == attempt->shard &&
            !g_hash_table_contains(world->retried, id_key(attempt->firing)))
            world_violate(world, attempt->id,
                          "twins: the run starts while %" PRId64 " is alive on %s", other->id,
                          other->worker->name);
        if (other->firing != attempt->firing && takes_turns && !job->spec->resident &&
            was_calm_since(world, other->worker, other->began_at))
            world_violate(world, attempt->id,
                          "3: against `overlap`, the run starts beside %" PRId64, other->id);
    }
}

void promises_check_attempt(World *world, const Attempt *attempt) {
    const Run *run = database_run(world->database, attempt->id);
    const Job *job = database_job(world->database, run->job_id);
    if (attempt_of(world, run->id))
        world_violate(world, run->id, "2: the run starts twice");
    if (!run->started_ms)
        world_violate(world, run->id, "1: the run was sent before it was stored as started");
    check_is_alone(world, attempt, job);
    fan_out_check_start(world, run);
    int64_t late_ms = world_clock(world) - run->due_ms;
    if (late_ms > CANARY_LATENESS_MS && g_str_equal(job->app, "canary") &&
        was_calm_since(world, NULL, world->now_at - late_ms))
        world_violate(world, run->id, "5: another app's trouble made the run %" PRId64 " ms late",
                      late_ms);
}

void promises_check_effect(Node *node, const Effect *effect) {
    World *world = node->world;
    if (node->unanswered_starts == IN_DOUBT_MAX)
        world_violate(world, 0, "2: a crash of %s would leave %u starts in doubt", node->id,
                      node->unanswered_starts);
    if (!effect->job || !effect->job->spec->timeout_ms)
        return;
    void *key = id_key(effect->run.id);
    int64_t sent_at = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(node->sent_at, key));
    /* Only a run's first offer counts: a later one may repeat what another node has sent. */
    bool is_first =
        effect->kind == EFFECT_START && !sent_at && effect->run.id >= node->first_run_id;
    if (is_first)
        g_hash_table_insert(node->sent_at, key, id_key(world->now_at));
    if (effect->kind == EFFECT_KILL && effect->run.reason == REASON_TIMEOUT && sent_at &&
        world->now_at - sent_at < effect->job->spec->timeout_ms - TIMEOUT_SLACK_MS)
        world_violate(world, effect->run.id,
                      "3: the run times out %" PRId64 " ms after it was sent",
                      world->now_at - sent_at);
}

/* A run that is left open so would hold up its job until `lost_after` has passed. */
void promises_check_stop(World *world, const char *incarnation) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, world->database->open_rows);
    for (void *row; g_hash_table_iter_next(&iterator, NULL, &row);) {
        const Run *run = &((const Row *)row)->run;
        if (run->state == RUN_RUNNING && g_strcmp0(run->incarnation, incarnation) == 0 &&
            !attempt_of(world, run->id))
            world_violate(world, run->id, "3: the run is left running, though %s left in order",
                          incarnation);
    }
}

/* A shard that has only just exited may still wait for its delay. */
static void check_resides(World *world, const Job *job) {
    const JobFacts *facts = job_facts(world, job->id);
    guint count = job->spec->shards ? (guint)job->spec->shards->count : 1;
    if (facts->working->len != count && facts->last_ended_at + 5 * SECOND_MS < world->now_at)
        world_violate(world, 0, "liveness: %u of the %u shards of job %s run", facts->working->len,
                      count, job->name);
}

void promises_check_progress(World *world, int64_t since_at) {
    for (guint i = 0; i < world->database->jobs->len; i++) {
        const Job *job = world->database->jobs->pdata[i];
        if (job->spec->resident)
            check_resides(world, job);
        /* What a job with `misfire: all` ran under a clock that was ahead does not run again. */
        bool has_run_ahead = job->spec->misfire == MISFIRE_ALL && world->has_leapt;
        if (job->when != WHEN_ON_DEMAND && !job->spec->steps && !has_run_ahead &&
            job_facts(world, job->id)->last_scheduled_at < since_at)
            world_violate(world, 0, "liveness: job %s has not run since the faults stopped",
                          job->name);
    }
}

static int by_job_and_due(const void *a, const void *b) {
    const Run *left = *(const Run *const *)a, *right = *(const Run *const *)b;
    return left->job_id != right->job_id
               ? left->job_id - right->job_id
               : (left->due_ms > right->due_ms) - (left->due_ms < right->due_ms);
}

/* Walks the schedule instant by instant, so as not to share the engine's way of counting. Returns
 * the place of the next job's first run. */
static guint check_instants(World *world, const Job *job, const GPtrArray *runs, guint place,
                            int64_t until_ms) {
    int64_t instant_ms = job->scheduled_ms - 1;
    bool is_whole = job->schedule;
    for (; place < runs->len && ((const Run *)runs->pdata[place])->job_id == job->id; place++) {
        const Run *run = runs->pdata[place];
        if (!is_whole || run->cause != CAUSE_SCHEDULE || run->id != run->firing ||
            run->due_ms >= until_ms)
            continue;
        is_whole =
            schedule_next(job->schedule, instant_ms, &instant_ms) && instant_ms == run->due_ms;
        for (int64_t k = 1; is_whole && k < run->count; k++)
            is_whole = schedule_next(job->schedule, instant_ms, &instant_ms);
        is_whole &= !run->count || (instant_ms == run->due_until_ms && run->reason);
        if (!is_whole)
            world_violate(world, run->id,
                          "1: the run leaves out or repeats an instant, at %+" PRId64 " ms",
                          run->due_ms - instant_ms);
    }
    if (is_whole && schedule_next(job->schedule, instant_ms, &instant_ms) && instant_ms < until_ms)
        world_violate(world, 0, "1: nothing accounts for the instant %" PRId64 " of job %s",
                      instant_ms, job->name);
    return place;
}

static void check_truth(World *world, const Run *run) {
    const Attempt *attempt = attempt_of(world, run->id);
    bool is_reported = !run->reason && (run->state == RUN_SUCCEEDED || run->state == RUN_FAILED);
    bool never_left = run->state == RUN_SKIPPED || run->state == RUN_MISSED ||
                      (run->state == RUN_FAILED && run->reason);
    if (!run_state_is_final(run->state))
        world_violate(world, run->id, "liveness: the run is %s for ever",
                      run_state_name(run->state));
    else if (attempt && never_left)
        world_violate(world, run->id, "3: the run ran, but is stored as one that never left");
    else if (is_reported && !database_job(world->database, run->job_id)->spec->steps &&
             (!attempt || attempt->reported != run->state))
        world_violate(world, run->id, "3: the run is %s, which its executor did not say",
                      run_state_name(run->state));
    if (!attempt || run->state == RUN_KILLED || run->state == RUN_TIMED_OUT ||
        run->state == attempt->reported)
        return;
    if (attempt->is_acknowledged)
        world_violate(world, run->id, "4: the run's result was acknowledged, but is not stored");
    else if (is_linked(attempt) && attempt->life == attempt->worker->life)
        world_violate(world, run->id, "4: a linked executor has dropped the run's result");
}

static bool has_succeeded(const World *world, const Run *first) {
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(Run));
    for (const Row *row = g_hash_table_lookup(world->database->rows, id_key(first->id)); row;
         row = row->next)
        g_array_insert_val(runs, MIN(runs->len, 1), row->run);
    return firing_outcome((const Run *)runs->data, runs->len) == RUN_SUCCEEDED;
}

static void check_sequels(World *world, const GPtrArray *runs) {
    g_autoptr(GHashTable) sequels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        if (run->parent && run->id == run->firing &&
            !g_hash_table_contains(world->retried, id_key(run->parent)) &&
            !g_hash_table_add(sequels, g_strdup_printf("%" PRId64 " %s", run->parent,
                                                       run->step ? run->step : "then")))
            world_violate(world, run->id, "3: a step or a `then` has fired twice");
    }
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        if (run->id != run->firing || !database_job(world->database, run->job_id)->spec->then ||
            g_hash_table_contains(world->retried, id_key(run->id)))
            continue;
        g_autofree char *key = g_strdup_printf("%" PRId64 " then", run->id);
        if (has_succeeded(world, run) != g_hash_table_contains(sequels, key))
            world_violate(world, run->id, "3: `then` does not follow the firing's outcome");
    }
}

void promises_check_at_rest(World *world, int64_t until_ms) {
    const Database *database = world->database;
    g_autoptr(GPtrArray) runs = database_runs(database);
    for (guint i = 0; i < runs->len; i++)
        check_truth(world, runs->pdata[i]);
    check_sequels(world, runs);
    for (guint i = 0; i < world->answered->len; i++)
        if (!database_run(database, g_array_index(world->answered, int64_t, i)))
            world_violate(world, 0, "4: a command was answered with a run that is not stored");
    g_ptr_array_sort(runs, by_job_and_due);
    for (guint i = 0, place = 0; i < database->jobs->len; i++)
        place = check_instants(world, database->jobs->pdata[i], runs, place, until_ms);
}
