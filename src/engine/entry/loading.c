#include "engine/entry/loading.h"

#include "engine/entry/jobs.h"
#include "engine/flow/notices.h"
#include "engine/place/bindings.h"
#include "engine/place/executors.h"
#include "engine/place/slots.h"
#include "engine/run/cut_off.h"
#include "engine/run/deadlines.h"
#include "engine/run/lifecycle.h"
#include "engine/run/turns.h"
#include "engine/state/activity.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/state/firings.h"
#include "engine/state/follow_ups.h"
#include "engine/state/runs.h"
#include "engine/time/due.h"
#include "engine/time/records.h"
#include "engine/time/residents.h"

static int compare_by_firing(const void *a, const void *b) {
    const Run *left = *(const Run *const *)a;
    const Run *right = *(const Run *const *)b;
    if (left->firing != right->firing)
        return left->firing < right->firing ? -1 : 1;
    return (left->id > right->id) - (left->id < right->id);
}

static void link_attempts(const Firing *firing) {
    if (!firing->first->next)
        return;
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    for (LiveRun *run = firing->first; run; run = run->next) {
        run->previous = g_hash_table_lookup(latest, GINT_TO_POINTER(run->run.shard));
        if (run->previous)
            run->previous->retry = run;
        g_hash_table_insert(latest, GINT_TO_POINTER(run->run.shard), run);
    }
}

/* Returns the new firings, oldest first. What is in memory is newer than what was read. */
static GPtrArray *load_firings(Engine *engine, const GArray *runs, RunPlace place) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(runs->len);
    for (guint i = 0; i < runs->len; i++) {
        Run *run = &g_array_index(runs, Run, i);
        if (!runs_find(engine, run->id) && !run_is_delayed(run) &&
            partition_in(engine->owned, run_id_partition(run->id)))
            g_ptr_array_add(sorted, run);
    }
    g_ptr_array_sort(sorted, compare_by_firing);

    GPtrArray *firings = g_ptr_array_new();
    Firing *firing = NULL;
    for (guint i = 0; i < sorted->len; i++) {
        const Run *run = sorted->pdata[i];
        if (firing && firing->last->run.id == run->id) /* Recalled twice. */
            continue;
        if (!firing || firing->first->run.firing != run->firing) {
            firing = firings_new(engine, jobs_find_or_add(engine, run->job_id, run->app_id,
                                                          run_id_partition(run->id)));
            g_ptr_array_add(firings, firing);
        }
        runs_load(engine, firing, run, place);
        firing->spread |= run->started_ms || run->shard_count > 1 || run->cause == CAUSE_RESIDENT;
    }
    for (guint i = 0; i < firings->len; i++)
        link_attempts(firings->pdata[i]);
    return firings;
}

void loading_recalled(Engine *engine, const GArray *runs) {
    g_autoptr(GPtrArray) firings = load_firings(engine, runs, PLACE_HISTORY);
    for (guint i = 0; i < firings->len; i++) {
        Firing *firing = firings->pdata[i];
        for (LiveRun *run = firing->first; run; run = run->next)
            lifecycle_restore(engine, run);
        firing->ended = true;
        firing->outcome = firings_outcome(firing);
        changes_retire(engine, firing);
    }
}

LiveRun *loading_delayed_to_end(Engine *engine, const Run *stored) {
    LiveJob *job =
        jobs_find_or_add(engine, stored->job_id, stored->app_id, run_id_partition(stored->id));
    LiveRun *run = runs_load(engine, firings_new(engine, job), stored, PLACE_DELAYED);
    run->run.reason = REASON_NONE;
    changes_store_run(engine, run);
    return run;
}

void loading_delayed(Engine *engine, const Run *stored) {
    LiveRun *run = loading_delayed_to_end(engine, stored);
    const Job *job = job_of(run);
    if (!job || job->partition != partition_of(run)) {
        lifecycle_end(engine, run, RUN_SKIPPED, REASON_JOB_REMOVED, NULL);
        return;
    }
    if (job->spec->resident) {
        lifecycle_end(engine, run, RUN_SKIPPED, REASON_OVERLAP, "the job has become resident");
        return;
    }
    run->run.app_id = job->app_id;
    run->run.job_version = job->version;
    g_autoptr(GError) error = NULL;
    if (!job_check_given_inputs(job, detail_get(&run->detail, "inputs"), &error)) {
        detail_set(&run->detail, "unmet", json_true());
        lifecycle_end(engine, run, RUN_FAILED, REASON_REFUSED, error->message);
        return;
    }
    turns_join(engine, run->firing);
}

/* Goes on watching a run that the partition's last owner started. */
static void adopt(Engine *engine, LiveRun *run) {
    const Job *job = job_of(run);
    LiveApp *app = run->firing->job->app;
    if (detail_get(&run->detail, "steps"))
        return;
    if (!run->run.executor || !app->app || (job && job->spec->http && !run->run.incarnation)) {
        run->is_call = true;
        run->lost_at = engine->steady;
        return;
    }
    bindings_bind(executors_named_by(engine, app, &run->run), run);
    bool linked = is_linked(run->executor);
    cut_off_take_over(run);
    if (run->phase != PHASE_IDLE) {
        slots_seize(engine, run);
        bindings_occupy(run);
        run->act_at = engine->steady;
        run->offered_again = linked;
        run->kill_sent = run->phase == PHASE_STOPPING;
    }
    if (run->phase != PHASE_RUNNING || (linked && run->executor->presence != EXECUTOR_LISTED))
        run->lost_at = engine->steady;
}

/* True if the run's executor may be at work on it. */
static bool resume_run(Engine *engine, LiveRun *run) {
    lifecycle_restore(engine, run);
    if (run->run.state == RUN_PENDING || run->phase == PHASE_OVER)
        return false;
    deadlines_take_over(engine, run);
    adopt(engine, run);
    deadlines_restart(engine, run);
    return run->phase != PHASE_IDLE;
}

static void resume_firing(Engine *engine, Firing *firing) {
    bool is_at_work = false;
    for (LiveRun *run = firing->first; run; run = run->next)
        is_at_work |= resume_run(engine, run);
    if (firing->first->run.due_until_ms) {
        records_close(engine, firing->job);
        activity_of(firing->job)->open_record = firing;
    } else if (firing->busy) {
        turns_resume(engine, firing, is_at_work);
    }
}

/* States come first, since a definition may add to a state's detail. */
static void load_jobs(Engine *engine, const Takeover *takeover) {
    for (guint i = 0; i < takeover->jobs->len; i++) {
        const Job *defined = takeover->jobs->pdata[i];
        jobs_find_or_add(engine, defined->id, defined->app_id, defined->partition);
    }
    for (guint i = 0; i < takeover->states->len; i++) {
        const JobState *state = &g_array_index(takeover->states, JobState, i);
        LiveJob *job = jobs_find(engine, state->job_id);
        if (!job)
            continue;
        job->state = *state;
        job->state.detail = text_share(state->detail);
        detail_load(&job->detail, state->detail);
    }
    for (guint i = 0; i < takeover->jobs->len; i++) {
        Job *defined = takeover->jobs->pdata[i];
        jobs_set_definition(engine, jobs_find(engine, defined->id), defined);
    }
}

void loading_take_over(Engine *engine, const Takeover *takeover) {
    engine->owned |= takeover->partitions;
    engine->tick = MAX(engine->tick, takeover->high_tick);
    for (int partition = 0; partition < PARTITION_COUNT; partition++)
        if (partition_in(takeover->partitions, partition))
            engine->partitions[partition].settled_at = engine->steady + SETTLE_MS;

    load_jobs(engine, takeover);
    g_autoptr(GPtrArray) firings = load_firings(engine, takeover->runs, PLACE_OPEN);
    for (guint i = 0; i < firings->len; i++)
        resume_firing(engine, firings->pdata[i]);
    for (guint i = 0; i < takeover->jobs->len; i++) {
        LiveJob *job = jobs_find(engine, ((const Job *)takeover->jobs->pdata[i])->id);
        due_plan(engine, job);
        notices_plan(engine, job);
        turns_grant(engine, job);
        residents_plan(engine, job);
    }
    for (guint i = 0; i < firings->len; i++) {
        Firing *firing = firings->pdata[i];
        if (!firing->job->job)
            jobs_drop_waiting(engine, firing->job);
        if (firing !=
            firing->job->activity->open_record) /* A restore may have ended all its runs. */
            follow_ups_review(engine, firing);
    }
}

void loading_forget_firing(Engine *engine, Firing *firing) {
    for (LiveRun *run = firing->first; run; run = run->next) {
        runs_leave_line(run);
        bindings_unbind(engine, run);
    }
    firings_free(engine, firing);
}

static GPtrArray *firings_in(const Engine *engine, PartitionSet partitions) {
    GPtrArray *firings = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->runs);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const LiveRun *run = value;
        if (run == run->firing->first && partition_in(partitions, partition_of(run)))
            g_ptr_array_add(firings, run->firing);
    }
    return firings;
}

void loading_drop(Engine *engine, PartitionSet partitions) {
    for (guint i = engine->retiring->len; i-- > 0;)
        if (partition_in(partitions, partition_of(((Firing *)engine->retiring->pdata[i])->first)))
            g_ptr_array_remove_index_fast(engine->retiring, i);
    g_autoptr(GPtrArray) firings = firings_in(engine, partitions);
    for (guint i = 0; i < firings->len; i++)
        loading_forget_firing(engine, firings->pdata[i]);

    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->jobs);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        LiveJob *job = value;
        if (!partition_in(partitions, job->state.partition))
            continue;
        g_hash_table_iter_remove(&iterator);
        jobs_free_one(engine, job);
    }
    for (int partition = 0; partition < PARTITION_COUNT; partition++)
        if (partition_in(partitions, partition))
            g_array_set_size(engine->partitions[partition].parked_jobs, 0);
    engine->owned &= ~partitions;
}
