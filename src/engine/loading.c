#include "engine/loading.h"

#include "engine/detail.h"
#include "engine/due.h"
#include "engine/firings.h"
#include "engine/jobs.h"
#include "engine/notices.h"
#include "engine/output.h"
#include "engine/running.h"
#include "engine/runs.h"
#include "engine/stretches.h"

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
        if (!runs_find(engine, run->id) && partition_in(engine->owned, run_id_partition(run->id)))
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
        firing->spread |= run->started_ms || run->shard_count > 1;
    }
    for (guint i = 0; i < firings->len; i++)
        link_attempts(firings->pdata[i]);
    return firings;
}

void loading_recalled(Engine *engine, const GArray *runs) {
    g_autoptr(GPtrArray) firings = load_firings(engine, runs, PLACE_HISTORY);
    for (guint i = 0; i < firings->len; i++) {
        Firing *firing = firings->pdata[i];
        firing->ended = true;
        firing->outcome = firings_outcome(firing);
        output_retire(engine, firing);
    }
}

/* Never more than the retry's whole delay, though the clock may have been set back. */
static int64_t delay_left_ms(const Engine *engine, const LiveRun *retry) {
    int64_t since_ms = MAX(engine->now_ms, retry->previous->run.ended_ms);
    return MAX(retry->run.not_before_ms - since_ms, 0);
}

/* True if it keeps its executor busy. */
static bool resume_run(Engine *engine, LiveRun *run) {
    if (run->run.state == RUN_PENDING) {
        if (run->previous)
            runs_delay(engine, run, delay_left_ms(engine, run));
        else
            runs_queue(engine, run);
        return false;
    }
    if (run->run.state == RUN_RUNNING)
        runs_set_phase(run, detail_get(&run->detail, "idle") ? PHASE_IDLE : PHASE_RUNNING);
    else if (detail_get(&run->detail, "stopping"))
        runs_set_phase(run, PHASE_STOPPING);
    else
        return false;
    running_take_over(engine, run);
    return run->phase != PHASE_IDLE;
}

static void resume_firing(Engine *engine, Firing *firing) {
    if (firing->first->run.due_until_ms) {
        stretches_close(engine, firing->job);
        firing->job->stretch = firing;
        return;
    }
    bool is_out = false;
    for (LiveRun *run = firing->first; run; run = run->next)
        is_out |= resume_run(engine, run);
    if (firing->busy)
        firings_resume(engine, firing, is_out);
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
        notices_watch(engine, job);
        firings_grant_turns(engine, job);
    }
    for (guint i = 0; i < firings->len; i++) {
        Firing *firing = firings->pdata[i];
        if (!firing->job->job)
            jobs_drop_waiting(engine, firing->job);
        if (firing != firing->job->stretch) /* A restore may have ended all its runs. */
            firings_review(engine, firing);
    }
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
        firings_forget(engine, firings->pdata[i]);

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
