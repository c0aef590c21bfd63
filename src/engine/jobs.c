#include "engine/jobs.h"

#include "engine/detail.h"
#include "engine/due.h"
#include "engine/executors.h"
#include "engine/firings.h"
#include "engine/notices.h"
#include "engine/readable.h"
#include "engine/runs.h"
#include "engine/shards.h"
#include "engine/stretches.h"

LiveJob *jobs_find(const Engine *engine, int32_t job_id) {
    return g_hash_table_lookup(engine->jobs, GINT_TO_POINTER(job_id));
}

LiveJob *jobs_find_or_add(Engine *engine, int32_t job_id, int32_t app_id, int partition) {
    LiveJob *job = jobs_find(engine, job_id);
    if (job)
        return job;
    job = g_new0(LiveJob, 1);
    job->app = executors_of_app(engine, app_id);
    job->state = (JobState){ .job_id = job_id, .partition = partition };
    job->timer.fire = due_on_timer;
    job->unreachable_at = NEVER;
    job->rotation = g_rand_int(engine->random) >> 8;
    g_hash_table_insert(engine->jobs, GINT_TO_POINTER(job_id), job);
    return job;
}

static void undefine(Engine *engine, LiveJob *job) {
    timers_set(engine->instants, &job->timer, NEVER);
    notices_forget(engine, job);
    detail_clear(&job->detail);
    text_replace(&job->state.detail, NULL);
    text_replace(&job->unreadable, NULL);
    job->state = (JobState){ .job_id = job->state.job_id, .partition = job->state.partition };
    g_clear_pointer(&job->uses, g_hash_table_unref);
    g_clear_pointer(&job->job, job_unref);
}

void jobs_free_one(Engine *engine, LiveJob *job) {
    undefine(engine, job);
    g_free(job);
}

void jobs_forget_if_done(Engine *engine, LiveJob *job) {
    if (job->job || job->firings || job->changed)
        return;
    g_hash_table_remove(engine->jobs, GINT_TO_POINTER(job->state.job_id));
    jobs_free_one(engine, job);
}

void jobs_drop_waiting(Engine *engine, LiveJob *job) {
    stretches_close(engine, job);
    const GQueue *lists[] = { &job->queue, &job->active };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (GList *link = lists[i]->head, *next; link; link = next) {
            next = link->next;
            firings_stop(engine, link->data, REASON_JOB_REMOVED, true);
        }
    }
}

static void remove_job(Engine *engine, int32_t job_id) {
    LiveJob *job = jobs_find(engine, job_id);
    if (!job || !job->job)
        return;
    undefine(engine, job);
    jobs_drop_waiting(engine, job);
    jobs_forget_if_done(engine, job);
}

void jobs_set_definition(Engine *engine, LiveJob *job, Job *defined) {
    g_autoptr(Job) before = job->job;
    job->job = job_on_calendar(defined, calendar_of(engine, defined));
    job->app = executors_of_app(engine, defined->app_id);
    job->app->has_jobs = true;
    job->state.partition = defined->partition;
    bool was_unreadable = job->unreadable;
    readable_review(engine, job);
    /* A record of missed instants gives one cause. */
    if (was_unreadable != (job->unreadable != NULL) && job->stretch &&
        job->stretch->first->run.reason == REASON_LATE)
        stretches_close(engine, job);
    if (was_unreadable && !job->unreadable)
        due_look_now(engine, job);
}

/* The edit may be what they were waiting for. */
static void place_waiting_anew(Engine *engine, const LiveJob *job) {
    for (const GList *link = job->active.head; link; link = link->next)
        for (LiveRun *run = ((const Firing *)link->data)->first; run; run = run->next)
            if (run->phase == PHASE_POOLED)
                runs_make_ready(engine, run);
}

static void define_job(Engine *engine, Job *defined) {
    if (!partition_in(engine->owned, defined->partition))
        return;
    LiveJob *job = jobs_find_or_add(engine, defined->id, defined->app_id, defined->partition);
    if (job->job && job->job->revision >= defined->revision)
        return;
    if (job->job && job->job->scheduled_ms != defined->scheduled_ms)
        due_finish_schedule(engine, job, defined->scheduled_ms);
    else if (job->job)
        due_catch_up_skips(engine, job);
    if (job->job && g_strcmp0(job->job->route, defined->route) != 0)
        g_clear_pointer(&job->uses, g_hash_table_unref);

    jobs_set_definition(engine, job, defined);
    job->generation = 0;
    if (!defined->shards)
        detail_set(&job->detail, "shards", NULL);
    else if (job->active.head)
        shards_review_soon(engine, job->app);
    job->replanned |= job->detail.changed;
    due_plan(engine, job);
    notices_watch(engine, job);
    firings_grant_turns(engine, job);
    place_waiting_anew(engine, job);
}

static void for_each_job(Engine *engine, void (*visit)(Engine *, LiveJob *)) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->jobs);
    for (void *job; g_hash_table_iter_next(&iterator, NULL, &job);)
        if (((LiveJob *)job)->job)
            visit(engine, job);
}

static void leave_old_calendar(Engine *engine, LiveJob *job) {
    if (job->job->calendar)
        due_catch_up_skips(engine, job);
}

static void take_new_calendar(Engine *engine, LiveJob *job) {
    if (!job->job->calendar)
        return;
    jobs_set_definition(engine, job, job->job);
    if (job_follows_calendar(job->job))
        due_plan(engine, job);
    if (job->stretch)
        due_look_now(engine, job);
}

static void take_new_app(Engine *engine, LiveJob *job) {
    if (job->unreadable || !job->app->app || job->app->app->unreadable)
        jobs_set_definition(engine, job, job->job);
}

static void replace_table(GHashTable **table, GHashTable *by) {
    g_clear_pointer(table, g_hash_table_unref);
    *table = g_hash_table_ref(by);
}

void jobs_define(Engine *engine, const Definitions *definitions) {
    engine->revision = MAX(engine->revision, definitions->revision);
    engine->tick = MAX(engine->tick, definitions->tick_floor);
    bool any_app_unreadable = false; /* Before or after. */
    for (guint i = 0; i < definitions->apps->len; i++) {
        App *defined = definitions->apps->pdata[i];
        LiveApp *app = executors_of_app(engine, defined->id);
        any_app_unreadable |=
            defined->unreadable || (app->app ? app->app->unreadable != NULL : app->has_jobs);
        g_clear_pointer(&app->app, app_unref);
        app->app = app_ref(defined);
    }
    if (any_app_unreadable)
        for_each_job(engine, take_new_app);
    if (definitions->targets)
        replace_table(&engine->targets, definitions->targets);
    if (definitions->calendars) {
        for_each_job(engine, leave_old_calendar);
        replace_table(&engine->calendars, definitions->calendars);
        for_each_job(engine, take_new_calendar);
    }
    for (guint i = 0; i < definitions->removed_jobs->len; i++)
        remove_job(engine, g_array_index(definitions->removed_jobs, int32_t, i));
    for (guint i = 0; i < definitions->jobs->len; i++)
        define_job(engine, definitions->jobs->pdata[i]);
}
