#include "engine/entry/jobs.h"

#include "engine/flow/notices.h"
#include "engine/place/executors.h"
#include "engine/place/pools.h"
#include "engine/run/kills.h"
#include "engine/run/turns.h"
#include "engine/state/activity.h"
#include "engine/state/backlog.h"
#include "engine/state/detail.h"
#include "engine/state/runs.h"
#include "engine/time/delays.h"
#include "engine/time/due.h"
#include "engine/time/records.h"
#include "engine/time/residents.h"

LiveJob *jobs_find_or_add(Engine *engine, int32_t job_id, int32_t app_id, int partition) {
    LiveJob *job = jobs_find(engine, job_id);
    if (job)
        return job;
    job = g_new0(LiveJob, 1);
    job->app = executors_of_app(engine, app_id);
    job->state = (JobState){ .job_id = job_id, .partition = partition };
    activity_init(job);
    job->rotation = g_rand_int(engine->random) >> 8;
    g_hash_table_insert(engine->jobs, GINT_TO_POINTER(job_id), job);
    return job;
}

static void undefine(Engine *engine, LiveJob *job) {
    backlog_leave(engine, job);
    timers_set(engine->instants, &job->timer, NEVER);
    notices_forget(engine, job);
    residents_forget(engine, job);
    detail_clear(&job->detail);
    text_replace(&job->state.detail, NULL);
    text_replace(&activity_of(job)->unreadable, NULL);
    job->state = (JobState){ .job_id = job->state.job_id, .partition = job->state.partition };
    g_clear_pointer(&activity_of(job)->uses, g_hash_table_unref);
    g_clear_pointer(&job->job, job_unref);
}

void jobs_free_one(Engine *engine, LiveJob *job) {
    undefine(engine, job);
    activity_free(job);
    g_free(job);
}

void jobs_forget_if_done(Engine *engine, LiveJob *job) {
    if (job->job || job->activity->firings || job->changed)
        return;
    g_hash_table_remove(engine->jobs, GINT_TO_POINTER(job->state.job_id));
    jobs_free_one(engine, job);
}

void jobs_drop_waiting(Engine *engine, LiveJob *job) {
    records_close(engine, job);
    const GQueue *lists[] = { &job->activity->queue, &job->activity->active };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (GList *link = lists[i]->head, *next; link; link = next) {
            next = link->next;
            Firing *firing = link->data;
            bool will_end = firing->first->run.cause != CAUSE_RESIDENT;
            kills_stop_firing(engine, firing, REASON_JOB_REMOVED, will_end);
        }
    }
}

static void remove_job(Engine *engine, int32_t job_id) {
    LiveJob *job = jobs_find(engine, job_id);
    if (!job || !job->job)
        return;
    undefine(engine, job);
    jobs_drop_waiting(engine, job);
    delays_wake_job(engine, job);
    jobs_forget_if_done(engine, job);
}

/* A job runs only while this node can read its stored definition, its app's and its calendar's.
 * Returns why it cannot, or NULL. */
static char *why_unreadable(const Engine *engine, const LiveJob *live) {
    const Job *job = live->job;
    const App *app = live->app->app;
    if (job->unreadable)
        return g_strdup_printf("the job's definition cannot be read: %s", job->unreadable);
    if (!app || app->unreadable)
        return g_strdup_printf("app '%s' cannot be read: %s", job->app,
                               app ? app->unreadable : "it is not in the store");
    if (job->spec->calendar && !calendar_of(engine, job))
        return g_strdup_printf("calendar '%s' cannot be read", job->spec->calendar);
    return NULL;
}

void jobs_set_definition(Engine *engine, LiveJob *job, Job *defined) {
    g_autoptr(Job) before = job->job;
    job->job = job_on_calendar(defined, calendar_of(engine, defined));
    backlog_move_job(engine, job, executors_of_app(engine, defined->app_id));
    job->app->has_jobs = true;
    job->state.partition = defined->partition;
    bool was_unreadable = job->activity->unreadable;
    g_autofree char *cause = why_unreadable(engine, job);
    if (cause || was_unreadable)
        text_replace(&activity_of(job)->unreadable, text_new(cause));
    notices_set_unreadable(engine, job, cause != NULL);
    /* A record of missed instants has one message, so another cause needs another record. */
    if (was_unreadable != (job->activity->unreadable != NULL) && job->activity->open_record &&
        job->activity->open_record->first->run.reason == REASON_LATE)
        records_close(engine, job);
    if (was_unreadable && !job->activity->unreadable)
        jobs_wake_now(engine, job);
    delays_wake_job(engine, job);
}

/* An edit may let the job's runs that wait for an executor use another. */
static void place_waiting_anew(Engine *engine, const LiveJob *job) {
    for (const GList *link = job->activity->active.head; link; link = link->next)
        for (LiveRun *run = ((const Firing *)link->data)->first; run; run = run->next)
            if (run->pool)
                runs_place_again(engine, run);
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
    if (job->job && g_strcmp0(job->job->spec->route, defined->spec->route) != 0)
        g_clear_pointer(&activity_of(job)->uses, g_hash_table_unref);

    jobs_set_definition(engine, job, defined);
    activity_of(job)->generation = 0;
    if (!defined->spec->shards)
        detail_set(&job->detail, "shards", NULL);
    else if (job->activity->active.head)
        pools_ask_for_reshard(engine, job->app);

    due_plan(engine, job);
    notices_plan(engine, job);
    turns_grant(engine, job);
    residents_plan(engine, job);
    place_waiting_anew(engine, job);
    activity_trim(engine, job);
}

static void for_each_job(Engine *engine, void (*visit)(Engine *, LiveJob *)) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->jobs);
    for (void *job; g_hash_table_iter_next(&iterator, NULL, &job);)
        if (((LiveJob *)job)->job)
            visit(engine, job);
}

static void leave_old_calendar(Engine *engine, LiveJob *job) {
    if (job->job->spec->calendar)
        due_catch_up_skips(engine, job);
}

static void take_new_calendar(Engine *engine, LiveJob *job) {
    if (!job->job->spec->calendar)
        return;
    jobs_set_definition(engine, job, job->job);
    if (job_follows_calendar(job->job))
        due_plan(engine, job);
    if (job->activity->open_record)
        jobs_wake_now(engine, job);
}

static void take_new_app(Engine *engine, LiveJob *job) {
    if (job->activity->unreadable || !job->app->app || job->app->app->unreadable)
        jobs_set_definition(engine, job, job->job);
}

static void replace_table(GHashTable **table, GHashTable *by) {
    g_clear_pointer(table, g_hash_table_unref);
    *table = g_hash_table_ref(by);
}

void jobs_define(Engine *engine, const Definitions *definitions) {
    engine->revision = MAX(engine->revision, definitions->revision);
    engine->tick = MAX(engine->tick, definitions->tick_floor);
    bool any_app_unreadable = false; /* Before this change, or after it. */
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
