/* The five promises of docs/guarantees.md, checked against what the executors really did. */
#include <inttypes.h>

#include "world.h"

#define CANARY "canary" /* An app whose executor is always well. */
#define CANARY_LATENESS_MAX_MS 1000
#define RECOVERY_MS (15 * SECOND_MS)

static const Start *start_of(const World *world, const Run *run) {
    return g_hash_table_lookup(world->start_ids, &run->id);
}

void promises_check_change(World *world, const Row *before, const RunChange *change) {
    const Run *run = &change->run;
    if (change->was_place != (before ? before->place : PLACE_NOWHERE) ||
        (before &&
         (change->was_state != before->run.state || change->was_count != before->run.count ||
          change->was_ended_ms != before->run.ended_ms)))
        world_violate(world, "store: run %" PRId64 " was not as its change says", run->id);
    if (change->place == PLACE_HISTORY && !run_state_is_final(run->state))
        world_violate(world, "3: run %" PRId64 " went to history while open", run->id);
    RunState was = before ? before->run.state : RUN_PENDING;
    if (was == run->state)
        return;
    if (run_state_is_final(was) && (was != RUN_LOST || !run_state_is_final(run->state)))
        world_violate(world, "3: run %" PRId64 " went from %s to %s", run->id, run_state_name(was),
                      run_state_name(run->state));
    const Start *start = start_of(world, run);
    bool is_working = start && start->fake && !start->ended_ms && !start->was_cut_off;
    if (run->state == RUN_LOST && is_working && run->reason != REASON_NODE_GONE)
        world_violate(world, "3: run %" PRId64 " is lost, but its executor is at work", run->id);
}

/* Only against linked executors' work: a stock one can be misjudged, when a probe overtakes a run.
 */
static void check_overlap(World *world, const Start *start, const Fake *fake) {
    const Run *run = &start->run;
    const Job *job = job_by_id(world, run->job_id);
    for (guint i = 0; job && fake->kind == FAKE_LINKED && i < fake->working->len; i++) {
        const Run *other = &((const Start *)fake->working->pdata[i])->run;
        bool takes_turns = job->spec->overlap != OVERLAP_ALLOW &&
                           job->spec->overlap_scope == OVERLAP_SCOPE_CLUSTER &&
                           (!job->spec->resident || other->shard == run->shard);
        bool is_same_shard = job->spec->shards && other->shard == run->shard && fake != start->fake;
        if (other->job_id == run->job_id && start->fake->kind == FAKE_LINKED &&
            ((takes_turns && other->firing != run->firing) || is_same_shard))
            world_violate(world, "overlap: job %s: run %" PRId64 " started beside %" PRId64,
                          job->name, run->id, other->id);
    }
}

void promises_check_start(World *world, const Start *start) {
    const Run *run = &start->run;
    if (start_of(world, run))
        world_violate(world, "2: run %" PRId64 " started twice", run->id);
    const Run *stored = stored_run(world, run->id);
    if (!stored || !stored->started_ms)
        world_violate(world, "1: run %" PRId64 " was sent before it was stored", run->id);
    for (guint i = 0; start->fake && i < world->fakes->len; i++)
        check_overlap(world, start, world->fakes->pdata[i]);

    const App *app = world->apps->pdata[run->app_id - 1];
    int64_t lateness_ms = world_clock(world) - run->due_ms;
    bool is_calm = world->elapsed_ms - MAX(lateness_ms, 0) > world->upset_until_ms + RECOVERY_MS;
    if (g_str_equal(app->name, CANARY) && is_calm && lateness_ms > CANARY_LATENESS_MAX_MS)
        world_violate(world, "5: another app's trouble made run %" PRId64 " %" PRId64 " ms late",
                      run->id, lateness_ms);
}

static int compare_due(const void *a, const void *b) {
    const Run *left = *(const Run *const *)a;
    const Run *right = *(const Run *const *)b;
    return (left->due_ms > right->due_ms) - (left->due_ms < right->due_ms);
}

/* Walks the schedule instant by instant, so as not to share the engine's way of counting. */
static void check_instants(World *world, const Job *job, GPtrArray *runs) {
    g_ptr_array_sort(runs, compare_due);
    int64_t instant_ms = job->scheduled_ms - 1;
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        if (run->cause != CAUSE_SCHEDULE || run->id != run->firing ||
            run->due_ms < job->scheduled_ms || run->due_ms > world_clock(world))
            continue;
        bool is_next =
            schedule_next(job->schedule, instant_ms, &instant_ms) && instant_ms == run->due_ms;
        for (int64_t k = 1; is_next && k < run->count; k++)
            is_next = schedule_next(job->schedule, instant_ms, &instant_ms);
        if (!is_next || (run->count && (instant_ms != run->due_until_ms || !run->reason))) {
            world_violate(world, "1: job %s: run %" PRId64 " leaves out or repeats an instant",
                          job->name, run->id);
            return;
        }
    }
    if (schedule_next(job->schedule, instant_ms, &instant_ms) &&
        instant_ms < world_clock(world) - 2 * MINUTE_MS)
        world_violate(world, "1: job %s: nothing accounts for %" PRId64, job->name, instant_ms);
}

void promises_check_instants(World *world, int32_t job_id) {
    g_autoptr(GPtrArray) runs = stored_runs(world, job_id);
    check_instants(world, job_by_id(world, job_id), runs);
}

void promises_check_all_instants(World *world, bool with_misfire_all) {
    g_autoptr(GPtrArray) by_job = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    while (by_job->len < world->jobs->len)
        g_ptr_array_add(by_job, g_ptr_array_new());
    g_autoptr(GPtrArray) runs = stored_runs(world, 0);
    for (guint i = 0; i < runs->len; i++)
        g_ptr_array_add(by_job->pdata[((const Run *)runs->pdata[i])->job_id - 1], runs->pdata[i]);
    for (guint i = 0; i < world->jobs->len; i++) {
        const Job *job = world->jobs->pdata[i];
        if (job && job->schedule && (with_misfire_all || job->spec->misfire != MISFIRE_ALL))
            check_instants(world, job, by_job->pdata[i]);
    }
}

static bool never_left(const Run *run) {
    return run->state == RUN_SKIPPED || run->state == RUN_MISSED ||
           (run->state == RUN_FAILED && run->reason);
}

static void check_truth(World *world, const Run *run) {
    const Start *start = start_of(world, run);
    const Job *job = job_by_id(world, run->job_id);
    bool is_reported = !run->reason && (run->state == RUN_SUCCEEDED || run->state == RUN_FAILED);
    if (!run_state_is_final(run->state))
        world_violate(world, "3: run %" PRId64 " of job %d is %s for ever", run->id, run->job_id,
                      run_state_name(run->state));
    else if (start && never_left(run))
        world_violate(world, "3: run %" PRId64 " ran, but is %s", run->id,
                      reason_name(run->reason));
    else if (is_reported && job && !job->spec->steps && (!start || start->reported != run->state))
        world_violate(world, "3: run %" PRId64 " is %s, which its executor did not say", run->id,
                      run_state_name(run->state));

    bool was_stopped = run->state == RUN_KILLED || run->state == RUN_TIMED_OUT;
    if (start && start->acknowledged && !was_stopped && run->state != start->reported)
        world_violate(world, "4: the result of run %" PRId64 " was acknowledged, but it is %s",
                      run->id, run_state_name(run->state));
}

static char *sequel_key(int64_t parent, const char *name) {
    return g_strdup_printf("%" PRId64 " %s", parent, name);
}

static GHashTable *check_sequels_are_single(World *world, const GPtrArray *runs) {
    GHashTable *sequels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        const Job *job = job_by_id(world, run->job_id);
        if (!run->parent || run->id != run->firing || !job)
            continue;
        g_autofree char *name = g_strconcat(job->app, "/", job->name, NULL);
        if (!g_hash_table_add(sequels, sequel_key(run->parent, run->step ? run->step : name)))
            world_violate(world, "3: %s fired twice for %" PRId64, name, run->parent);
    }
    return sequels;
}

static void check_then(World *world, const Run *first, GHashTable *sequels) {
    const Job *job = job_by_id(world, first->job_id);
    if (!job || !job->spec->then)
        return;
    const GPtrArray *rows = g_hash_table_lookup(world->firings, &first->firing);
    g_autofree Run *runs = g_new(Run, rows->len);
    for (guint i = 0; i < rows->len; i++)
        runs[i] = ((const Row *)rows->pdata[i])->run;
    bool succeeded = firing_outcome(runs, rows->len) == RUN_SUCCEEDED;
    g_autofree char *key = sequel_key(first->firing, job->spec->then[0]);
    if (succeeded != g_hash_table_contains(sequels, key))
        world_violate(world, "3: 'then' of firing %" PRId64 " %s", first->firing,
                      succeeded ? "never fired" : "fired without a success");
}

void promises_check_at_rest(World *world) {
    g_autoptr(GPtrArray) runs = stored_runs(world, 0);
    g_autoptr(GHashTable) sequels = check_sequels_are_single(world, runs);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        check_truth(world, run);
        if (run->id == run->firing)
            check_then(world, run, sequels);
    }
    for (guint i = 0; i < world->replies->len; i++) {
        const Run *run = &g_array_index(world->replies, Effect, i).run;
        if (run->id && !stored_run(world, run->id))
            world_violate(world, "4: run %" PRId64 " was acknowledged, but not stored", run->id);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, world->open_rows);
    for (void *row; g_hash_table_iter_next(&iterator, NULL, &row);)
        if (!((const Row *)row)->run.count)
            world_violate(world, "3: run %" PRId64 " never went to history",
                          ((const Row *)row)->run.id);
    promises_check_all_instants(world, true);
}
